// The rules of resume, one row each: a script that fails, its correction, and the calls that the correction makes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runRecorded } from '../harness/record.mjs'
import { has, lacks } from '../harness/table.mjs'
import { until, workspace } from '../harness/workspace.mjs'

/**
 * A call fails if its arguments hold "bad", or "flaky" in the first run. One to "slow" outlasts the timer,
 * and one with a `time` is answered once the clock has passed that.
 */
function tools(isFirst) {
  let hasPosted = false
  const answer = async input => {
    // A random key may spell "bad".
    const text = JSON.stringify({ ...input, key: undefined })
    hasPosted ||= input.after === 'timer'
    if (input.to === 'slow') await until(() => hasPosted)
    if (input.time) await until(() => Date.now() > input.time)
    const fails = text.includes('bad') || (isFirst && text.includes('flaky'))
    return { state: fails ? 'failed' : 'done', text: isFirst ? 'old' : 'new', exitCode: Number(fails) }
  }
  return Object.fromEntries(['Send', 'Post', 'Read', 'Write', 'Bash', 'Judge'].map(name => [name, answer]))
}

const send = (to, more = '') => `await tools.Send({ to: ${to}, ${more} });`
const write = (file, content) => `await tools.Write({ file_path: ${file}, content: ${content} });`
const read = file => `await tools.Read({ file_path: ${file} })`
const sh = command => `await $\`${command}\`;`
const each = (items, body) => `for (const item of '${items}'.split(' ')) try { ${body} } catch {};`
const RACE = `let n = 0; await Promise.all([
  new Promise(wake => setTimeout(wake, 10)).then(() => tools.Post({ after: 'timer', n: ++n })),
  tools.Send({ to: 'slow' }).then(() => tools.Post({ after: 'call', n: ++n }))]);`
const TWO_STEPS = `${send('item', 'key: crypto.randomUUID()')} await tools.Post({ to: item === 'eve' ? 'eveflaky' : item + '2' })`
const SAME = undefined

const NEW = { redo: ['new'] }

/** `expected` is the first argument of each call that is made, or what a stop says. The last is what the model names. */
const ROWS = [
  [
    'a row that is now left out stops the rest',
    each('ann bob', send('item')),
    each('ann cyd dan', send('item')),
    /"all-new"[^]*Send {"to":"cyd"} is never to be made/,
  ],
  [
    'until the model says that all are new',
    each('ann bob', send('item')),
    each('ann cyd dan', send('item')),
    ['cyd', 'dan'],
    { redo: ['all-new'] },
  ],
  [
    "the rest of a retried item is not taken for another's failed step",
    each('ann flaky cyd eve', TWO_STEPS),
    SAME,
    ['flaky', 'flaky2', 'eveflaky'],
    NEW,
  ],
  [
    'unnamed, it could be a later item changed',
    each('ann flaky cyd', TWO_STEPS),
    SAME,
    /to was "cyd2" and is now "flaky2"\nIf it is another call/,
  ],
  ['unless it is the last', each('ann cyd flaky', TWO_STEPS), SAME, ['flaky', 'flaky2']],
  [
    'or the items run side by side',
    `await Promise.allSettled(['flaky', 'cyd'].map(async item => { ${TWO_STEPS} }));`,
    SAME,
    ['flaky', 'flaky2'],
  ],
  [
    'failed calls of a loop are retried unasked',
    each('flaky1 ann flaky2 cyd', send('item')),
    SAME,
    ['flaky1', 'flaky2'],
  ],
  [
    'names that have become ids are not taken for the failed one',
    each('margaret bad', send('item')),
    each('U01 U02', send('item')),
    /to was "margaret" and is now "U01"/,
  ],
  [
    'done skips the first of them',
    each('margaret bad', send('item')),
    each('U01 U02', send('item')),
    ['U02'],
    { done: [1] },
  ],
  [
    'done does not lose a new call in silence',
    send("'ann'"),
    send("'bob'") + send("'ann'"),
    /taken for it, and was not made/,
    { done: [1] },
  ],
  ['a new call waits for those of its tool', sh('mkdir out'), sh('tar c dist'), /could repeat or alter #1/],
  ['also at exit()', send("'ann'"), "tools.Send({ to: 'bob' }); exit()", /changed #1/],
  [
    'a corrected item of a batch is made once the others are replayed',
    "await Promise.allSettled(['ann', 'bad', 'cyd'].map(to => tools.Send({ to })));",
    "await Promise.allSettled(['ann', 'bod', 'cyd'].map(to => tools.Send({ to })));",
    ['bod'],
  ],
  [
    'a call in redo leaves the side effects with the same input replayed',
    sh('./rows.sh') + each('ann bob', send('item')),
    sh('./rows.sh') + each('ann bob cyd', send('item')),
    ['./rows.sh', 'cyd'],
    { redo: [1] },
  ],
  [
    'and so do the reads',
    sh('cat rows.json') + sh('pay rows.json') + 'await tools.Judge({ text: 1 });',
    SAME,
    ['cat rows.json'],
    { redo: ['reads'] },
  ],
  [
    'a new read that sees a side effect too early stops it',
    sh('date >> log'),
    sh('cat log') + sh('date >> log'),
    /too early/,
  ],
  ['an exit code that was accepted is done', 'await $`pay bad`.nothrow();' + send("'ann'"), SAME, []],
  ["and so is one that Pi's bash gave", "await tools.bash({ command: 'pay bad' });", SAME, []],
  [
    "the rest of a retried item does not take the next one's random values",
    each(
      'ann flaky cyd',
      `${send('item', 'key: crypto.randomUUID()')} await tools.Post({ to: item + '2', key: Math.random() })`,
    ),
    SAME,
    ['flaky', 'flaky2'],
    NEW,
  ],
  [
    'also where a read had failed',
    each('flaky flaky2 cyd', `${read('item')}; ${send('item', 'key: crypto.randomUUID()')}`),
    SAME,
    ['flaky', 'flaky', 'flaky2', 'flaky2'],
    NEW,
  ],
  [
    'key order and timeouts do not count',
    `${send("'a'", 'n: 1')} await tools.Bash({ command: 'make', timeout: 1 });`,
    `await tools.Send({ n: 1, to: 'a' }); ${sh('make')}`,
    [],
  ],
  [
    "an MCP tool's own timeout does",
    send("'a'", 'timeout: 1'),
    send("'a'", 'timeout: 2'),
    /timeout was 1 and is now 2/,
  ],
  ['the same call once more is new', send("'a'"), send("'a'") + send("'a'"), ['a']],
  [
    'a corrected item of a loop is made alone',
    each('ann bad cyd', send('item')),
    each('ann bod cyd', send('item')),
    ['bod'],
    NEW,
  ],
  [
    'a done item is not taken for the failed one',
    each('bad cyd', send('item', "body: item === 'bad' ? 'Hello' : 'Hi'")),
    each('cyd', send('item', "body: 'Hello'")),
    /changed #2/,
  ],
  [
    'a count that a retry shifts is a change',
    `let n = 0; ${each('ann flaky cyd', `${send('item', 'n')} n++`)}`,
    SAME,
    /n was 1 and is now 2/,
  ],
  [
    'which "new" does not cover if it was said of another call',
    `let n = 0; ${each('ann flaky cyd', `${send('item', 'n')} await tools.Post({ to: item + '2' }); n++`)}`,
    SAME,
    /n was 1 and is now 2/,
    NEW,
  ],
  [
    'nor a call of another tool, whose like the script has left out',
    send("'margaret'") + sh('make'),
    sh('mkdir out') + sh('make') + send("'U01'"),
    /to was "margaret" and is now "U01"/,
    { ...NEW, done: [2] },
  ],
  [
    "a step after a loop is outdated by a retry, though it has the last item's words",
    each('flaky web', sh('build ${item}')) + sh('deploy web'),
    SAME,
    /before #3 .* out of date/,
  ],
  [
    'a retry outdates a later step',
    `try { ${sh('npm run flaky')} } catch {}; ${sh('npm run deploy')}`,
    SAME,
    /before #2 .* out of date/,
  ],
  [
    'also through a helper',
    `const run = command => tools.Bash({ command }).catch(() => {}); await run('git flaky'); await run('git push');`,
    SAME,
    /out of date/,
  ],
  [
    'but not one that ran beside it',
    `await Promise.allSettled([$\`npm run flaky\`, $\`npm run lint\`]);`,
    SAME,
    ['npm run flaky'],
  ],
  [
    'a retry does not have other files read and changed again',
    each('one flaky two', write('item', "await $`cat ${item}`.text() + '!'")),
    SAME,
    ['cat flaky', 'flaky'],
  ],
  [
    'a changed Write leaves other files replayed',
    write("'a'", "'1'") + write("'b'", "'1'") + read("'b'") + ';',
    write("'a'", "'2'") + write("'b'", "'1'") + read("'b'"),
    ['a'],
  ],
  [
    'a Write is not built on itself',
    write("'a'", "await $`cat a`.text() + '!'"),
    write("'a'", "await $`head a`.text() + '!'"),
    /changed #2 Write/,
  ],
  [
    'a file that was absent stays absent until its Write',
    `const text = ${read("'flaky/../a'")}.catch(() => ''); ${write("'a'", "text + '!'")}`,
    SAME,
    [],
  ],
  [
    'a changed read is made',
    sh('git log -1') + sh('git push'),
    sh('git log -9 | head') + sh('git push'),
    ['git log -9 | head'],
  ],
  ['the same effect by another tool is in the way', send("'annika'"), sh('mail annika'), /could repeat or alter #1/],
  [
    'a done call may be left out',
    sh('mkdir out') + sh('make flaky'),
    sh('make flaky') + sh('tar c dist'),
    ['make flaky', 'tar c dist'],
    NEW,
  ],
  [
    'steps that change places are outdated',
    sh('cp src dist') + write("'src'", "'2'"),
    write("'src'", "'2'") + sh('cp src dist'),
    /before #1 .* out of date/,
  ],
  [
    'a paid answer is replayed after any change',
    write("'a'", "'1'") + 'await tools.Judge({ text: 1 });',
    write("'a'", "'2'") + 'await tools.Judge({ text: 1 })',
    ['a'],
  ],
  ['timers keep their place among the answers', RACE, SAME, []],
  [
    'a new reading of the clock shifts no other',
    `${send('Date.now()', 'time: Date.now()')} ${send('Date.now()')}`,
    `Date.now(); ${send('Date.now()', 'time: Date.now()')} ${send('Date.now()')}`,
    [],
  ],
  [
    'a loop that waits for the clock ends',
    `Date.now(); ${send("'a'")}`,
    `for (const end = Date.now() + 5; Date.now() < end; ); ${send("'a'")}`,
    [],
  ],
  ['random bytes replay', send('crypto.getRandomValues(new Uint8Array(8)).join()'), SAME, []],
]

for (const [name, first, second = first, expected, named] of ROWS) {
  test(name, async () => {
    const { root } = workspace()
    await runRecorded(root, `${first} throw 1`, tools(true))
    const { text, isError, calls } = await runRecorded(root, second, tools(false), { resume: true, ...named })
    lacks(text, '"redo"')
    if (expected instanceof RegExp) return has(text, 'The resume stopped', expected)
    assert.deepEqual([isError, calls.map(({ input }) => Object.values(input)[0])], [false, expected], text)
  })
}

test("a script's own retry is not retried", async () => {
  const [{ root }, code] = [workspace(), `for (;;) try { ${send("'a'")} break } catch {}`]
  const states = ['failed', 'done']
  const once = { Send: () => ({ state: states.shift(), text: '' }) }
  await runRecorded(root, `${code} throw 1`, once)
  const { isError, calls } = await runRecorded(root, code, once, { resume: true })
  assert.deepEqual([isError, calls], [false, []])
})

/** Publishes two packages, of which the first fails once. Gives the resumed run and where each success was. */
async function publishBoth(enter) {
  const { root } = workspace()
  const published = []
  let [place, hasFailed] = ['', false]
  const Bash = ({ command }) => {
    const [program, name] = command.split(' ')
    if (program !== 'npm')
      return ((place = name), { state: 'done', text: '', exitCode: 0, ...(program === 'cd' && { folder: name }) })
    if (!hasFailed) return ((hasFailed = true), { state: 'failed', text: '', exitCode: 1 })
    return (published.push(place), { state: 'done', text: '', exitCode: 0 })
  }
  const code = `const bad = []
    for (const name of ['/api', '/web']) { await tools.Bash({ command: '${enter} ' + name }); await $\`npm publish\`.catch(() => bad.push(name)) }
    if (bad.length) throw new Error('failed: ' + bad)`
  await runRecorded(root, code, { Bash }, { folder: '/' })
  return { ...(await runRecorded(root, code, { Bash }, { resume: true, folder: '/web' })), published }
}

test('the same command in another folder is not an attempt at the one that failed', async () => {
  const { isError, published, text } = await publishBoth('cd')
  assert.deepEqual([isError, published], [false, ['/web', '/api']], text)
})

test("after another change, a failed call is not given the same call's later success", async () => {
  const { published, text } = await publishBoth('switch')
  has(text, 'failed: /api', 'redo')
  assert.deepEqual(published, ['/web'])
})

test('a changed call that was named, and failed, is retried in place of the old one', async () => {
  const [{ root }, code] = [workspace(), send("'flaky'") + send("'bob'")]
  await runRecorded(root, `${send("'ann'")} throw 1`, tools(true))
  await runRecorded(root, code, tools(true), { redo: [1] })
  const { text, calls } = await runRecorded(root, code, tools(false), { resume: true })
  assert.deepEqual([text, calls.map(({ input }) => input.to)], ['new\n[Resumed: 0 calls replayed.]', ['flaky', 'bob']])
})

test('an undone call is made again', async () => {
  const [{ root }, code] = [workspace(), write("'a'", "'1'") + write("'b'", "'1'")]
  await runRecorded(root, `${code} throw 1`, tools(true), { undone: [2] })
  const { calls } = await runRecorded(root, code, tools(false), { resume: true })
  assert.deepEqual(
    calls.map(({ input }) => input.file_path),
    ['b'],
  )
})

const made = ({ calls }) => calls.map(({ input }) => Object.values(input)[0])

test('true is the latest run, unless the calls are those of an older one', async () => {
  const { root } = workspace()
  const east = await runRecorded(root, `${send("'east'")} throw 1`, tools(true))
  const west = await runRecorded(root, `${send("'west'")} throw new Error('in quite other words')`, tools(true))
  const resume = code => runRecorded(root, code, tools(false), { resume: true })
  assert.equal((await resume(`${send("'north'")} throw 1`)).id, west.id)
  const older = await resume(send("'east'") + send("'more'"))
  assert.deepEqual([older.id, made(older), older.isError], [east.id, ['more'], false])

  for (const again of [send("'east'"), 'await undo()']) has((await resume(again)).text, 'resumed to its end', west.id)
  const last = await resume(send("'west'"))
  assert.deepEqual([last.id, made(last), last.isError], [west.id, [], false])
})

test('what another open record has as done is not made unnamed, not even as a retry', async () => {
  const [{ root }, code] = [workspace(), send("'a'") + send("'flaky'")]
  const { id: other } = await runRecorded(root, `${send("'flaky'")} throw 1`, tools(false))
  const { id } = await runRecorded(root, code, tools(true))
  for (const resume of [true, id]) {
    const stopped = await runRecorded(root, code, tools(false), { resume })
    has(stopped.text, `{"resume":"${other}"}`)
    assert.deepEqual(made(stopped), [])
  }
  assert.deepEqual(made(await runRecorded(root, code, tools(false), { resume: id, redo: [other] })), ['flaky'])
})

test('a look round that failed does not hide the run before it', async () => {
  const { root } = workspace()
  const { id } = await runRecorded(root, `${send("'margaret'")} throw 1`, tools(true))
  await runRecorded(root, read("'bad'"), tools(true))
  const stopped = await runRecorded(root, send("'U01'"), tools(false), { resume: true })
  has(stopped.text, `the earlier ${id}`)
  assert.deepEqual(made(stopped), [])
})

test('a script that no longer accepts an exit code gets the failure, and the command is not made again', async () => {
  const { root } = workspace()
  has((await runRecorded(root, 'await $`pay bad`.nothrow(); throw 1', tools(true))).text, '— done: exit 1')
  const resumed = await runRecorded(root, sh('pay bad'), tools(false), { resume: true })
  has(resumed.text, 'exited with code 1')
  assert.deepEqual(made(resumed), [])
})

test('an exit code is accepted even if it comes after the script has failed', async () => {
  for (const command of ['$`pay bad`.nothrow()', "tools.bash({ command: 'pay bad' })"]) {
    const { root } = workspace()
    const failed = await runRecorded(root, `${command}; await 0; await 0; throw 1`, tools(true))
    has(failed.text, '— done: exit 1')
    const resumed = await runRecorded(root, `await ${command}`, tools(false), { resume: true })
    assert.deepEqual([resumed.isError, made(resumed)], [false, []], resumed.text)
  }
})

test('done says that the call has no result, or takes one', async () => {
  const code = "text(await tools.Send({ to: 'a' })); throw 1"
  const cut = { Send: () => ({ state: 'unknown', text: 'cut' }) }
  for (const [done, shown] of [
    [1, /with no result, as named in done: \[1\]/],
    [{ id: 1, result: 'T-7' }, /^T-7\n/],
  ]) {
    const { root } = workspace()
    await runRecorded(root, code, cut)
    has((await runRecorded(root, code, cut, { resume: true })).text, 'has no result', '{"id":1,"result":…}')
    has((await runRecorded(root, code, cut, { done: [done] })).text, shown)
    if (done.result) has((await runRecorded(root, code, cut, { resume: true })).text, shown)
  }
})

test('mended data takes one resume, or two if the read is not marked', async () => {
  const code = `for (const [to, iban] of JSON.parse(await tools.Rows({ bank: 'north' }))) {
    if (!iban) throw new Error('no IBAN'); await tools.Send({ to, bank: 'north' }) }`
  for (const readOnly of [true, false]) {
    const [{ root }, paid] = [workspace(), []]
    let rows = '[["ann",1],["bob",0]]'
    const bank = { Rows: () => ({ state: 'done', text: rows, readOnly }), Send: ({ to }) => (paid.push(to), 'paid') }
    await runRecorded(root, code, bank)
    rows = rows.replace('0', '1')
    let result = await runRecorded(root, code, bank, { resume: true })
    if (!readOnly) {
      has(result.text, 'No call was made', '#1 Rows')
      lacks(result.text, '"redo"')
      result = await runRecorded(root, code, bank, { redo: [1] })
    }
    assert.deepEqual([result.isError, paid], [false, ['ann', 'bob']], result.text)
  }
})

const REFUSED = 'Database error: CHECK constraint failed'

/** A table that sends `error` as its result for each row with "bad". */
function table(error = REFUSED) {
  const answer = input =>
    JSON.stringify(input).includes('bad') ? { state: 'unknown', text: error, isDisguised: true } : 'stored'
  return { mcp__db__insert: answer }
}
const insert = rows => `for (const row of ${JSON.stringify(rows)}) await mcp.db.insert({ row });`

test('a row that was refused may be corrected or left out, time after time', async () => {
  const { root } = workspace()
  const run = (rows, named) => runRecorded(root, insert(rows.split(' ')), table(), named)
  has((await run('ann bad1 cyd bad2 dan')).text, 'If you correct #2 or leave it out')
  assert.deepEqual(made(await run('ann bob cyd bad2 dan', { resume: true })), ['bob', 'cyd', 'bad2'])
  const last = await run('ann bob cyd dan', { resume: true })
  assert.deepEqual([last.isError, made(last)], [false, ['dan']], last.text)
  has(last.text, '#5 was taken as failed')
})

test('a refused row does not free the same call, or a done one that has changed', async () => {
  for (const rows of [['ann', 'bad'], ['U01', 'bob'], ['bob']]) {
    const { root } = workspace()
    await runRecorded(root, insert(['ann', 'bad']), table())
    const resumed = await runRecorded(root, insert(rows), table(), { resume: true })
    has(resumed.text, 'The resume stopped')
    assert.deepEqual(made(resumed), [])
  }
})

test('where some of the work may be done, the first error says what to send', async () => {
  for (const [first, error] of [
    [insert([['ann', 'bad']]), REFUSED],
    [insert(['insert ann; insert bad']), REFUSED],
    [insert(['bad']), 'Error: request timed out'],
    [insert(['bad']), 'Error: the row was inserted, but its address is invalid'],
    [insert(['bad']), 'Error: invalid date in row 34'],
    [insert(['bad']), '{"ok":false,"error":"invalid_user","invited":["ann"]}'],
    [insert(['bad']), `Error: invalid ${'x '.repeat(600)}`],
    [insert(['bad.csv']), REFUSED],
    [`try { ${insert(['bad'])} } catch {} throw 1`, REFUSED],
  ]) {
    const { root } = workspace()
    has((await runRecorded(root, first, table(error))).text, 'resume with redo: [1]')
    const stopped = await runRecorded(root, insert(['ann']), table(), { resume: true })
    has(stopped.text, /is now "ann"\nIf the recorded call had no effect/)
    assert.deepEqual(made(stopped), [])
    assert.deepEqual(made(await runRecorded(root, insert(['ann']), table(), { redo: [1] })), ['ann'])
  }
})

/** Runs `body` for each file of a folder, which it then removes. A file in `broken` ends the script. */
function inbox(body = '') {
  const { root } = workspace()
  const state = { files: ['in/a.json', 'in/b.json', 'in/c.json', 'in/d.json', 'in/e.json'], broken: ['in/c.json'] }
  const Bash = ({ command }) => {
    state.files = state.files.filter(file => command !== `rm ${file}`)
    return { state: 'done', text: command === 'ls in/*' ? state.files.join('\n') : '', exitCode: 0 }
  }
  const Read = ({ file_path }) => (state.broken.includes(file_path) ? '{' : '{}')
  const code = `const files = await $\`ls in/*\`.lines()
    for (const [n, file] of files.entries()) { ${body} JSON.parse(${read('file')}); ${sh('rm ${file}')} } ${sh('make')}`
  return Object.assign(state, { run: named => runRecorded(root, code, { Bash, Read, Send: () => 'sent' }, named) })
}
const READS = { redo: ['reads'] }
const effects = run => made(run).filter(first => !/^(ls|in\/)/.test(first))

test('a fresh listing that lacks the done items lets the rest run, time after time', async () => {
  for (const named of [READS, { resume: true }]) {
    const folder = inbox(send("'about ' + file"))
    await folder.run()
    folder.broken = ['in/e.json']
    const second = await folder.run(named)
    assert.deepEqual(
      effects(second),
      ['rm in/c.json', 'about in/d.json', 'rm in/d.json', 'about in/e.json'],
      second.text,
    )
    folder.broken = []
    const last = await folder.run(named)
    assert.deepEqual([last.isError, effects(last)], [false, ['rm in/e.json', 'make']], last.text)
  }
})

test('but not a call that may be a done one', async () => {
  for (const [body, renamed = []] of [
    [send("'about ' + file", 'n')],
    [`if (n === 0) ${send("'starting at ' + file")}`],
    [send("'number ' + files.length + n")],
    [send("'about ' + file", 'key: Math.random()')],
    ['', ['in/a.old.json']],
  ]) {
    const folder = inbox(body)
    await folder.run()
    Object.assign(folder, { broken: [], files: [...renamed, ...folder.files] })
    const stopped = await folder.run(READS)
    has(stopped.text, 'The resume stopped')
    assert.deepEqual(effects(stopped), [])
  }
})

/** Runs `body` for each open ticket. The first run ends where it calls `stop()`, and the second is `corrected`. */
async function tickets(body, corrected = body) {
  const { root } = workspace()
  let open = [1, 2, 3, 4]
  const desk = {
    List: () => ({ state: 'done', text: JSON.stringify(open.map(id => ({ id }))), readOnly: true }),
    Close: ({ id }) => ((open = open.filter(each => each !== id)), 'closed'),
    Send: () => 'sent',
  }
  const code = (steps, stop) => `let n = 0; const stop = () => { ${stop} }
    for (const { id } of JSON.parse(await tools.List({}))) { n++; ${steps} }`
  await runRecorded(root, code(body, 'if (n === 3) throw 1'), desk)
  return runRecorded(root, code(corrected, ''), desk, READS)
}
const CLOSE = 'await tools.Close({ id });'

test('a short number names an item only as its id', async () => {
  const rest = await tickets(`stop(); ${CLOSE}`)
  assert.deepEqual([rest.isError, rest.calls.map(({ input }) => input.id)], [false, [undefined, 3, 4]], rest.text)
  for (const [first, corrected] of [
    [`stop(); ${CLOSE} ${send("'ann'", 'part: n')}`, `${CLOSE} ${send("'U01'", 'part: n + 2')}`],
    [`stop(); ${CLOSE} ${send("'ann'", 'id')}`, `${CLOSE} ${send("'U01'")}`],
  ]) {
    const { text, calls } = await tickets(first, corrected)
    has(text, 'The resume stopped')
    assert.ok(!calls.some(({ tool }) => tool === 'Send'), text)
  }
})

test('an item that is gone, but was only half done, stops the resume', async () => {
  has((await tickets(`${CLOSE} stop(); ${send("'ann'", 'id')}`)).text, 'The resume stopped')
})

test('a new call does not run with the random values or the time of a done one', async () => {
  const keyed = (key, items) => each(items, send('item', `key: ${key}`))
  const drawnFirst = items => `const keys = [1, 2, 3].map(() => crypto.randomUUID()); ${keyed('keys.pop()', items)}`
  for (const [first, second, word] of [
    [keyed('Math.random()', 'ann bob'), keyed('Math.random()', 'cyd'), 'new'],
    [drawnFirst('ann bob cyd'), drawnFirst('ann cyd'), 'all-new'],
    [keyed('performance.now()', 'ann bob cyd'), keyed('performance.now()', 'ann cyd'), 'all-new'],
  ]) {
    const { root } = workspace()
    await runRecorded(root, `${first} throw 1`, tools(true))
    const { text, calls } = await runRecorded(root, second, tools(false), { redo: [word] })
    has(text, 'random values or the time of', 'with no resume')
    assert.deepEqual(calls, [])
  }
})

test('a piece of a file is read again, and stops a side effect on that file only if it has changed', async () => {
  const piece = "await tools.Read({ file_path: 'log', $lines: {} });"
  for (const [now, isError] of [
    ['old', false],
    ['old and a line', true],
  ]) {
    const [{ root }, code] = [workspace(), piece + sh('date >> log')]
    await runRecorded(root, `${code} throw 1`, tools(true))
    const changed = { ...tools(false), Read: () => now }
    await runRecorded(root, `${code} throw 2`, changed, { resume: true })
    const resumed = await runRecorded(root, code, changed, { resume: true })
    assert.deepEqual([resumed.isError, made(resumed)], [isError, ['log']], resumed.text)
  }
})

test('Date is still Date', async () => {
  const code = `class Day extends Date {}
    return [new Date(0).toJSON(), Date.UTC(1970), Date.parse('1970'), new Day() instanceof Date, new Day().constructor === Day,
      new Date().constructor === Date, typeof Date(), Date.name, Date.length, Number.isInteger(Date.now()), performance.now() >= 0]`
  const { text } = await runRecorded(workspace().root, code, {})
  assert.deepEqual(JSON.parse(text), [
    '1970-01-01T00:00:00.000Z',
    0,
    0,
    true,
    true,
    true,
    'string',
    'Date',
    7,
    true,
    true,
  ])
})
