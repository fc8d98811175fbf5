// A failed script says what it did, and can go on without doing it again or being told what is no longer true.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { allow, call, script, session, subagent } from '../harness/session.mjs'
import { check, conversation, fails, has } from '../harness/table.mjs'
import { isRunning, until, workspace } from '../harness/workspace.mjs'

const resume = (code, more) => script(code, { resume: true, ...more })
const bash = command => call('Bash', { command })
const settings = { permissions: { allow: ['Bash', 'Edit', 'Write', 'Agent', 'mcp__lab'], deny: ['Bash(rm:*)'] } }
const succeeds = result => assert.ok(!result.isError, result.text)

/** Sends `code` with the arguments that the last result offers for `choice`. */
const asOffered = (code, choice) => results =>
  script(code, JSON.parse(new RegExp(`\\{"resume":"\\w+","${choice}".*?\\}`).exec(results.at(-1).text)[0]))

/** Expects a result, and these lines in a file by the end of the conversation. */
const leaves =
  (expected, file, ...lines) =>
  (result, run) => {
    check(result, expected, run)
    assert.deepEqual(run.read(file).trim().split('\n'), lines)
  }

const TICKETS =
  'const made = await Promise.all(Array.from({ length: 40 }, (_, n) => mcp.lab.create_ticket({ title: "t" + (n % 20) })))'
const ONE_MORE = `${TICKETS}; await mcp.lab.create_ticket({ title: "extra" })`

conversation('resume', { settings, servers: ['lab'] }, [
  [
    'needs a failed run',
    resume('await $`touch early`'),
    (result, run) => {
      fails('no failed run', 'may already have run')(result)
      assert.ok(!run.has('early'))
    },
  ],
  [
    'is offered after side effects',
    `${TICKETS}\nmade.lenght.toString()`,
    fails('#1 mcp__lab__create_ticket {"title":"t0"} — done: created t0', 'resume: true', /resume: "r\w{8}"/),
  ],
  [
    'outlasts a look round that fails',
    'await tools.Read({ file_path: "absent" })',
    result => assert.ok(result.isError && !result.text.includes('resume')),
  ],
  ['chains', resume(`${ONE_MORE}; oops`), fails('40 calls replayed', '#41 mcp__lab__create_ticket', 'resume: true')],
  [
    'names what was not reached',
    resume(`${TICKETS}; made.length`),
    '40\n[Resumed: 40 calls replayed. Recorded but not reached: #41 mcp__lab__create_ticket {"title":"extra"}.]',
  ],
  ['keeps the record after a part', resume(`${ONE_MORE}; "all"`), 'all\n[Resumed: 41 calls replayed.]'],
  [
    'made nothing twice, and is over',
    resume(ONE_MORE),
    (result, run) => {
      fails('has been resumed to its end')(result)
      assert.equal(run.read('tickets.txt').trim().split('\n').length, 41)
    },
  ],
])

const STATES =
  'await $`echo once >> log`; await $`rm log`.catch(() => {}); await $`echo accepted >> log; exit 1`.nothrow(); await $`echo again >> log; exit 1`.catch(() => {})'
const SLOW = 'await $`echo slow >> slow; test -e go || sleep 60`; "finished"'
const LATE = timeout =>
  `await tools.Bash({ command: 'echo x >> late; sleep 4', timeout: ${timeout} }).catch(error => text(error.message)); ${timeout < 2000 ? 'oops' : '"on"'}`
/** The others must end after the script has failed, and nothing shows that moment until they have. */
const BATCH = code =>
  `await Promise.all(Array.from({ length: 20 }, (_, n) => n === 3 ? $\`exit ${code}\` : $\`echo \${n} >> batch; sleep 1\`)); "all"`

conversation('each state', { settings }, [
  [
    'is in the ledger',
    `${STATES}; oops`,
    fails(/#1 .* — done/, /#2 .* — denied/, /#3 .* — done: exit 1/, /#4 .* — failed: exit 1/),
  ],
  [
    'and only done calls are replayed',
    resume(`${STATES}; await $\`cat log\`.lines()`),
    '["once","accepted","again","again"]\n[Resumed: 2 calls replayed.]',
  ],
  [
    'a call cut by the deadline is unknown',
    `// @options: {"timeout_ms": 3000}\n${SLOW}`,
    fails('time limit', /— unknown: .*may have taken effect/),
  ],
  ['a script that succeeds leaves the record', 'await $`touch go; cat slow`.text()', 'slow'],
  ['a resume stops before the unknown call', resume(SLOW), fails('Check whether it did')],
  ['and so does the next', resume(SLOW), fails('Check whether it did')],
  ['until redo names it', resume(SLOW, { redo: [1] }), leaves(/^finished/, 'slow', 'slow', 'slow')],
  ['a command times out', LATE(1000), fails('— unknown')],
  ['a longer timeout does not hide it, nor does a catch', resume(LATE(90000)), fails('Check whether it did')],
  ['done goes on past it', asOffered(LATE(90000), 'done'), leaves(/^on\n.*named in done: \[1\]/, 'late', 'x')],
  [
    'a plain failure is not in doubt',
    'await tools.Edit({ file_path: "late", old_string: "timed out", new_string: "" })',
    fails('— failed'),
  ],
  [
    "one failure lets a batch's other calls finish",
    BATCH(2),
    result => assert.ok(result.isError && !result.text.includes('unknown'), result.text),
  ],
  [
    'so one resume completes it',
    resume(BATCH(0)),
    (result, run) => {
      check(result, /^all/)
      assert.equal(run.read('batch').trim().split('\n').length, 19)
    },
  ],
])

const STAMPED =
  'await $`echo ${Date.now()} ${new Date().toISOString()} ${Math.random()} ${crypto.randomUUID()} >> stamps`'
const GREET = word => `for (const name of ['ada', 'lin']) await $\`echo ${word} \${name} >> greetings\``
const CLONE =
  "let failed = 0; for (const repo of ['api', 'web', 'cli']) try { await $`ls ${repo}.git && echo got ${repo} >> repos`; await $`echo built ${repo} >> repos` } catch { failed++ }\nif (failed) throw new Error('not all'); await $`grep -c built repos`.text()"
const BUILD = text => `await tools.Write({ file_path: 'page.md', content: '${text}' }); await $\`cp page.md site.md\``
const VERIFY = "if (await $`sh verify.sh`.text() !== 'green') throw new Error('red'); 'verified'"
const PAY =
  "for (const row of (await $`cat rows`.text()).split(' ')) { const [who, iban] = row.split(':'); if (!iban) throw new Error('no IBAN'); await $`echo ${who} >> paid` }"
const ticket = title => `await mcp.lab.create_ticket({ title: '${title}' })`

conversation(
  'a corrected script',
  { settings, servers: ['lab'], files: { 'api.git': '', 'cli.git': '', 'verify.sh': 'echo red', rows: 'ann:1 bob' } },
  [
    ['reads the clock and draws random values', `${STAMPED}; oops`, fails('oops')],
    [
      'and gets them again, and new ones past the record',
      resume(`${STAMPED}; ${STAMPED}`),
      (result, run) => {
        check(result, /1 call replayed/)
        const words = run.read('stamps').trim().split(/\s/)
        assert.deepEqual([words.length, new Set(words).size], [8, 8])
      },
    ],
    ['has done calls', `${GREET('hi')}; oops`, fails('oops')],
    [
      'stops where it changes them',
      resume(GREET('hey')),
      fails('command was "echo hi ada >> greetings" and is now "echo hey ada >> greetings"', 'each of [1,2]'),
    ],
    [
      'makes or skips them as named',
      resume(GREET('hey'), { done: [1], redo: [2] }),
      leaves(/Resumed/, 'greetings', 'hi ada', 'hi lin', 'hey lin'),
    ],
    ['fails for one item of a loop', CLONE, fails('not all')],
    ['whose cause is mended', bash('touch web.git'), succeeds],
    ['retries it, and stops at the step that it never got to', resume(CLONE), fails('built web', '"new"')],
    [
      'and does that item alone',
      resume(CLONE, { redo: ['new'] }),
      leaves(/^3\n/, 'repos', 'got api', 'built api', 'got cli', 'built cli', 'got web', 'built web'),
    ],
    ['builds on a file', `${BUILD('one')}; oops`, fails('oops')],
    ['stops before a step that a change outdates', resume(BUILD('two')), fails('#2 Bash', 'may be out of date')],
    ['also when it is sent again', resume(BUILD('two')), fails('may be out of date')],
    ['and does that step when named', resume(BUILD('two'), { redo: [2] }), leaves(/Resumed/, 'site.md', 'two')],
    ['judges a result', VERIFY, fails('red')],
    ['which has changed since', bash('echo echo green > verify.sh'), succeeds],
    ['is told that it saw the old one', resume(VERIFY), fails('No call was made', '#1 Bash')],
    ['and sees the new one', resume(VERIFY, { redo: [1] }), /^verified/],
    ['pays until a row is wrong', PAY, fails('no IBAN', 'redo: ["reads"]')],
    ['which is mended', bash('echo ann:1 bob:1 > rows'), succeeds],
    ['and pays the rest', resume(PAY), leaves(/read afresh/, 'paid', 'ann', 'bob')],
    ['files a ticket', `${ticket('north')}; oops`, fails('oops')],
    [
      'is refused if it names a call that is not there',
      resume(ticket('north'), { redo: [7] }),
      fails('redo names call #7'),
    ],
  ],
)

test('each failed run has its own record, and two resumes of one do not both run', async () => {
  const job = name => `await $\`echo ${name} >> log\`;`
  const idOf = ({ text }) => /resume: "(\w+)"/.exec(text)[1]
  const rest = job('west') + job('rest')
  const run = await session({
    settings,
    steps: [
      ['east', 'west', 'south'].map(name => script(`${job(name)} oops`)),
      resume(job('east')),
      results => script(job('south'), { resume: idOf(results.find(({ text }) => text.includes('south'))) }),
      [resume(rest), resume(rest)],
    ],
  })
  assert.deepEqual(run.read('log').trim().split('\n').sort(), ['east', 'rest', 'south', 'west'])
  assert.deepEqual(
    run.results
      .slice(3)
      .map(({ isError }) => isError)
      .sort(),
    [false, false, false, true],
  )
})

const READ = name => `const old = await tools.Read({ file_path: '${name}' })`
const WRITE = (name, tail) => `await tools.Write({ file_path: '${name}', content: old + '${tail}' })`
const CAT = 'const old = await $`cat c.txt`.text(); await $`touch marker`'
const LINES =
  'let count = 0; for (const n of [1, 2, 3]) for await (const line of lines("long.txt")) count++; await $`echo ${count} >> counted`'
const TIDY = 'await $`cd out`; await $`touch made`'

conversation(
  'what a replay could get wrong',
  {
    settings,
    files: {
      'a.txt': 'a',
      'b.txt': 'b',
      'c.txt': 'c',
      'out/x': '',
      'big.txt': 'x'.repeat(3e7),
      'long.txt': `${'x'.repeat(1e6)}\n`.repeat(24),
    },
  },
  [
    ['a Read is recorded', `${READ('a.txt')}; oops`, fails('oops')],
    ['the file changes', bash('echo newer > a.txt'), succeeds],
    ['a resume stops at a Write', resume(`${READ('a.txt')}; ${WRITE('a.txt', '!')}`), fails('is older than a.txt')],
    [
      'it never feeds a Write over newer content',
      resume(`${READ('a.txt')}; ${WRITE('a.txt', '!')}`, { done: [1] }),
      leaves(fails('has changed since the Read'), 'a.txt', 'newer'),
    ],
    ['another is recorded', `${READ('b.txt')}; other`, fails('other')],
    ['it feeds one where nothing changed', resume(`${READ('b.txt')}; ${WRITE('b.txt', '1')}; other`), fails('other')],
    [
      "and after the script's own Write",
      resume(`${READ('b.txt')}; ${WRITE('b.txt', '1')}; ${WRITE('b.txt', '2')}`),
      leaves(/2 calls replayed/, 'b.txt', 'b2'),
    ],
    ['a cat is recorded', `${CAT}; oops`, fails('oops')],
    ['its file changes', bash('printf newer > c.txt'), succeeds],
    ['the model sees that', call('Read', { file_path: 'c.txt' }), succeeds],
    [
      'it feeds no Write either',
      resume(`${CAT}; ${WRITE('c.txt', '!')}`, { done: [1] }),
      fails('has changed since', 'redo: [1]'),
    ],
    [
      'until it is redone',
      resume(`${CAT}; ${WRITE('c.txt', '!')}`, { redo: [1] }),
      leaves(/Resumed/, 'c.txt', 'newer!'),
    ],
    ['a cd is recorded', 'await $`cd out`; oops', fails('oops')],
    ['the shell moves back', bash('cd ..'), succeeds],
    [
      'what follows the cd runs in its folder',
      resume(`${TIDY}; await $\`cd ..\``),
      (result, run) => assert.deepEqual([result.isError, run.has('made'), run.has('out/made')], [false, false, true]),
    ],
    ['a folder is listed', 'const names = await $`ls -d c.*`.lines(); listed', fails('listed')],
    ['the shell moves away', bash('cd out'), succeeds],
    [
      'the script goes on where it was',
      resume('const names = await $`ls -d c.*`.lines(); await $`cp ${names} copy`'),
      leaves(/It started in/, 'copy', 'newer!'),
    ],
    ['lines() reads more than a record holds', `${LINES}; oops`, fails('oops', 'resume: true')],
    ['and a resume reads them again', resume(`${LINES}; count`), leaves(/^72\n/, 'counted', '72')],
    [
      'a record can grow too large',
      'for (const n of [1, 2, 3]) await tools.Read({ file_path: "big.txt" }); await $`touch c`; oops',
      fails('oops', 'cannot be resumed'),
    ],
    [
      'and then nothing runs',
      resume('for (const n of [1, 2, 3]) await tools.Read({ file_path: "big.txt" }); await $`touch c`'),
      fails('record limit of 64 MiB'),
    ],
  ],
)

const recordsOf = space => join(space.home, '.claude/plugins/data/codemode-inline/records')
const recordFiles = space =>
  readdirSync(recordsOf(space), { recursive: true })
    .filter(name => name.endsWith('.jsonl'))
    .map(name => join(recordsOf(space), name))
const later = (space, prompt, ...steps) => session({ space, settings, prompt, args: ['--continue'], steps })

test("a record is private, is its agent's alone, and outlives Claude Code", async () => {
  const code = 'await $`echo x >> log`'
  const { space, resultsFor } = await session({
    settings,
    steps: [script('await $`touch fine`'), script(`${code}; oops`), subagent('other')],
    agents: { other: [resume(code)] },
  })
  check(resultsFor('other')[0], fails('no failed run'))
  assert.deepEqual(
    recordFiles(space).map(file => statSync(file).mode & 0o777),
    [0o600],
  )
  const gone = () => (rmSync(recordsOf(space), { recursive: true }), resume(code))
  const { results } = await later(space, 'later', resume(`${code}; again`), gone)
  check(results.at(-2), fails('1 call replayed'))
  check(results.at(-1), fails('no failed run', 'may already have run'))
  assert.ok(space.read('log') === 'x\n' && !existsSync(recordsOf(space)))
})

test('after a crash of Claude Code, done calls are replayed and the one in flight is in doubt', async () => {
  const space = workspace()
  const code =
    'await $`echo one >> log`; await $`echo two >> log; echo $$ > pid; exec sleep 600`; await $`echo three >> log`'
  const onStart = async host => {
    const pid = await until(() => space.has('pid') && Number(space.read('pid')))
    host.kill('SIGKILL')
    await until(() => !isRunning(host.pid))
    if (isRunning(pid)) process.kill(pid)
  }
  await session({ space, settings, onStart, steps: [bash('true'), script(code)] })
  const { results } = await later(space, 'later', resume(code), asOffered(code, 'done'))
  check(results.at(-2), fails('stopped before #2', 'Check whether it did'))
  leaves(/2 calls replayed/, 'log', 'one', 'two', 'three')(results.at(-1), space)
})

test('an agent that breaks off is in doubt, and one that never began is not', async () => {
  const agent = more => script(`await tools.Agent({ description: 'part', prompt: 'part', ${more} })`)
  const outage = new Error('the model is down')
  let results
  const steps = [agent(''), agent("subagent_type: 'absent'"), seen => ((results = seen), 'done')]
  await assert.rejects(session({ settings, steps, agents: { part: [() => Promise.reject(outage)] } }), outage)
  check(results[0], fails('— unknown'))
  check(results[1], fails('— failed'))
})

test('a thousand reads cost one line', async () => {
  const code =
    'await Promise.all(Array.from({ length: 1000 }, () => tools.Read({ file_path: "a" }))); await $`touch b`; oops'
  const run = await session({ files: { a: 'a' }, settings: allow('Bash'), steps: [script(code)] })
  has(run.results[0].text, /Calls that ran:\n#1001 Bash .*\nRead-only: 1000 Read\n/)
})
