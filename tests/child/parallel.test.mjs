// Which calls overlap, seen from the host's side.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

/** Holds each call until the script has come to rest, and gives the groups of calls that were open together. */
async function waves(code) {
  const [open, seen] = [[], []]
  const hold = ({ n }) => new Promise(resolve => open.push({ n, resolve }))
  function release() {
    const wave = open.splice(0).sort((a, b) => (a.n < b.n ? 1 : -1))
    if (wave.length > 0)
      seen.push(
        wave
          .map(({ n }) => n)
          .toReversed()
          .join(''),
      )
    for (const { n, resolve } of wave) resolve(n === 'x' ? { state: 'failed', text: 'refused' } : `did ${n}`)
    return ''
  }
  const tools = { mcp__a__put: hold, mcp__a__get: hold, mcp__b__put: hold, Release: release, Sync: () => '' }
  // After two round trips the child has sent all that it is going to.
  const script = `const [put, get, other] = [tools.mcp__a__put, tools.mcp__a__get, tools.mcp__b__put].map(tool => n => tool({ n }))
let isOver = false
const job = (async () => ${code})().finally(() => (isOver = true))
job.catch(() => {})
// Made at once, these would count among the calls of the job's Promise.all.
await sleep(1)
while (!isOver) { await tools.Sync(); await tools.Sync(); await tools.Release() }
return job`
  return { ...(await runChild(script, { tools, readers: ['mcp__a__get'] })), waves: seen.join(' ') }
}

for (const [name, code, wanted] of [
  ['changes take turns on each server', 'Promise.all([put(1), put(2), other(3), other(4)])', '13 24'],
  ['reads overlap each other, and no change', 'Promise.all([get(1), get(2), put(3), get(4), get(5)])', '12 3 45'],
  ['parallel keeps to its limit', 'parallel([1, 2, 3, 4, 5], put, { limit: 2 })', '12 34 5'],
  ['also for later calls of an item', 'parallel([1, 3], async n => [await put(n), await put(n + 1)])', '13 24'],
  ['a call beside it takes its turn', 'Promise.all([put(1), parallel([2, 3], put), put(4)])', '1 23 4'],
  ['and so do those after it', 'parallel([1, 2], put).then(() => Promise.all([put(3), put(4)]))', '12 3 4'],
  ['one within another overlaps with it', 'parallel([1, 3], n => parallel([n, n + 1], put))', '1234'],
  [
    'an item may wait for a promise from outside',
    '(token => parallel([1, 2], async n => (await token, put(n))))(other(0))',
    '0 12',
  ],
  [
    'and code outside for one from inside, without joining it',
    '{ let token; await Promise.all([parallel([0], () => (token = other(0)).then(() => other(9))), ...[1, 2].map(async n => (await token, put(n)))]) }',
    '0 19 2',
  ],
  ['what follows it waits for all its items', 'Promise.all([parallel([1, 2, 3], put, 2), put(4)])', '12 3 4'],
  ['a retry keeps its place', 'Promise.all([put(1), retry(() => other(2)), put(3), retry(() => put(4))])', '1 2 3 4'],
  [
    'with all its tries',
    "Promise.all([retry(n => put(n > 1 ? 1 : 'x'), { delayMs: 1, idempotent: true }), retry(() => put(2)), get(3)])",
    'x 1 2 3',
  ],
  [
    'and one that reads overlaps with reads',
    'Promise.all([retry(() => get(1)), retry(() => get(2)), get(3), put(4)])',
    '123 4',
  ],
  ['as does one in an item of parallel', 'Promise.all([parallel([1, 2], n => retry(() => put(n))), put(3)])', '12 3'],
  ['one within another has its turn too', 'Promise.all([put(1), retry(() => retry(() => put(2))), put(3)])', '1 2 3'],
  [
    'one that is put aside holds up nothing',
    '{ const aside = retry(() => put(1)); await other(2); await aside }',
    '12',
  ],
  [
    'paginate reads all its pages before a change',
    'Promise.all([paginate(({ cursor }) => get(cursor ?? 1).then(() => ({ items: [cursor ?? 1], next_cursor: cursor ? null : 3 }))), get(2), put(4)])',
    '12 3 4',
  ],
  [
    'a retry may wait for a sign-in that a later function makes',
    '{ let token; const api = async n => (await (token ??= other(0)), get(n)); await Promise.all([retry(() => api(1)), api(2)]) }',
    '0 12',
  ],
  ['a read waits for a retry within a retry', 'Promise.all([retry(() => retry(() => put(1))), get(2)])', '1 2'],
  [
    'and for items that first await something',
    'Promise.all([parallel([1, 2], async n => (await Promise.resolve(), other(n))), get(3)])',
    '12 3',
  ],
  [
    'an item after one that is skipped waits too',
    'Promise.all([retry(() => put(1)), parallel([0, 2, 3], n => n && other(n), 2)])',
    '1 23',
  ],
  [
    'and so does what follows such items',
    'Promise.all([retry(() => put(1)), parallel([0, 0, 2], n => n && other(n), 2), put(3)])',
    '1 2 3',
  ],
  ['groups that read overlap', 'Promise.all([parallel([1, 2], get), parallel([3, 4], get), get(5)])', '12345'],
  ['it takes functions, and a bare limit', 'parallel([() => put(1), () => put(2), () => put(3)], 2)', '12 3'],
])
  test(name, async () => {
    const run = await waves(code)
    assert.deepEqual([run.isError, run.waves], [false, wanted], run.text)
  })

test('results are in the order of the items', async () =>
  check(
    await waves('parallel(new Set([1, 2, 3]), async (n, at) => `${at} ${await put(n)}`)'),
    '["0 did 1","1 did 2","2 did 3"]',
  ))

test('after a failure it starts no more, and throws', async () => {
  const run = await waves("parallel([1, 'x', 3, 4], put, { limit: 2 })")
  check(run, fails('refused'))
  assert.equal(run.waves, '1x')
})

test('exit() lets the calls that wait have their turn', async () => {
  const run = await runChild('for (const n of [1, 2, 3]) tools.mcp__a__put({ n }); exit()', {
    tools: { mcp__a__put: () => '' },
  })
  assert.deepEqual(
    run.calls.map(({ input }) => input.n),
    [1, 2, 3],
  )
})

for (const [code, advice] of [
  ['parallel([Promise.resolve()])', 'takes a function'],
  ['parallel(x => x, [1])', 'takes an array first'],
  ['parallel([1], x => x, { limit: 0 })', '1 or more'],
  ['parallel([1], x => x, { max: 2 })', 'no option "max"'],
])
  test(`${code} says what to write`, async () =>
    check(await runChild(`await ${code}`), fails(advice, 'Write await parallel(')))

test('a read that is refused for rate is not made again after a later change', async () => {
  async function after(follower) {
    const answers = [{ state: 'failed', text: 'Rate limit exceeded', readOnly: true }]
    const tools = { mcp__a__get: () => answers.shift() ?? 'read', mcp__a__put: () => 'done', mcp__b__put: () => 'done' }
    return runChild(`await Promise.all([mcp.a.get({}), mcp.${follower}({})])`, { tools, readers: ['mcp__a__get'] })
  }
  check(await after('a.get'), '["read","read"]')
  check(await after('b.put'), '["read","done"]')
  check(await after('a.put'), fails('Rate limit', 'write retry(() => call)', 'never ran'))
})

test('a write after a helper that failed with no call still belongs to its try', async () => {
  const code = `await Promise.all([retry(async () => {
    const slow = mcp.a.get({})
    await tools.grep({}).catch(() => readBytes()).catch(() => {})
    await mcp.b.put({}); await slow; throw new Error('late')
  }, { delayMs: 1 }), retry(() => mcp.c.get({}))])`
  let resolve
  const written = new Promise(done => (resolve = done))
  const read = { state: 'done', text: '', readOnly: true }
  const tools = {
    mcp__a__get: () => written.then(() => read),
    mcp__b__put: () => (setImmediate(resolve), ''),
    mcp__c__get: () => read,
    Bash: () => '',
    Read: () => '',
  }
  const run = await runChild(code, { tools, readers: ['mcp__a__get', 'mcp__c__get'] })
  check(run, fails('retry stopped: mcp__b__put ran'))
  assert.equal(run.calls.filter(({ tool }) => tool === 'mcp__b__put').length, 1)
})

test('edits of one file keep their order, though a helper makes the first', async () => {
  for (const first of ['retry(() => add(1))', 'parallel([0, 1], add, 1)']) {
    let text = '[]'
    const tools = { Read: () => text, Write: ({ content }) => ((text = content), '') }
    const code = `const add = n => editData('a.json', list => void (n && list.push(n)))
    setInterval(() => {}, 50)
    await Promise.all([${first}, add(2)]); return 1`
    check(await runChild(code, { tools }), '1')
    assert.deepEqual(JSON.parse(text), [1, 2], first)
  }
})

test('a helper may wait for a call that follows it, though a time limit is set', async () => {
  const code = `let known; const users = () => (known ??= mcp.a.get({}))
  const work = Promise.all([parallel([1, 2], async () => (await mcp.a.put({}), users())), users()])
  return Promise.race([work, sleep(20_000).then(() => 'too late')])`
  const tools = { mcp__a__get: () => 'x', mcp__a__put: () => '' }
  check(await runChild(code, { tools, readers: ['mcp__a__get'] }), '[["x","x"],"x"]')
})

test('retry does not repeat a try whose calls went through a queue', async () => {
  const code = `let last = Promise.resolve(); const inTurn = job => (last = last.then(job))
  await Promise.all([1, 2].map(n => retry(async () => {
    const read = mcp.b.get({}); await inTurn(() => mcp.a.put({ n })); await read
    if (n === 2) throw new Error('late')
  }, { delayMs: 1 })))`
  const tools = { mcp__b__get: () => ({ state: 'done', text: '', readOnly: true }), mcp__a__put: () => '' }
  const run = await runChild(code, { tools, readers: ['mcp__b__get'] })
  check(run, fails('retry stopped', 'queue'))
  assert.equal(run.calls.filter(({ tool }) => tool === 'mcp__a__put').length, 2)
})

test('a helper that waits for a timer is not taken to be stuck', async () => {
  const order = []
  const tools = { mcp__a__put: ({ n }) => (order.push(n), '') }
  const code = `const slots = []; setInterval(() => slots.shift()?.(), 20)
  const put = async n => { await mcp.a.put({ n }); await new Promise(go => slots.push(go)) }
  await Promise.all([parallel([1, 2], put, 1), mcp.a.put({ n: 3 })]); return 1`
  check(await runChild(code, { tools }), '1')
  assert.deepEqual(order, [1, 2, 3])
})

test('workers may wait for jobs that a later call brings', async () => {
  const code = `let job; const work = async () => { while (!job) await sleep(5); return job }
  return Promise.all([parallel([1, 2], work), mcp.a.put({}).then(made => (job = made))])`
  check(await runChild(code, { tools: { mcp__a__put: () => 'x' } }), '[["x","x"],"x"]')
})
