// A script always ends, and says why.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { runChild } from '../harness/child.mjs'
import { check, fails, has } from '../harness/table.mjs'

const tools = {
  Echo: () => 'ok',
  Hang: () => new Promise(() => {}),
  mcp__s__deep: () => '['.repeat(1e6) + ']'.repeat(1e6),
}
const timed = code => `// @options: {"timeout_ms": 1000}\ntext('so far'); ${code}`
const outOfTime = fails(/^so far\n/, 'time limit of 1 s', 'timeout_ms')
const outOfMemory = fails('heap limit is 16 MiB', 'heapMib')

const CASES = [
  ['an endless loop that catches', timed('for (;;) try { for (;;); } catch {}'), outOfTime],
  ['endless microtasks', timed('for (;;) await 0'), outOfTime],
  ['endless executors', timed('for (;;) new Promise(() => { for (;;); })'), outOfTime],
  ['a built-in that ignores interrupts', timed('Array(2 ** 32 - 1).reverse()'), outOfTime],
  ['a regular expression that backtracks', timed('/(a+)+$/.test("a".repeat(60) + "b")'), outOfTime],
  [
    'a call that is never answered',
    timed('await tools.Hang()'),
    fails('time limit', /#1 Hang \{\} — unknown: .*may have taken effect/),
  ],
  ['an interval that is never cleared', timed('setInterval(() => {}, 5)'), outOfTime],
  ['a full heap, caught', 'const all = []; for (;;) try { all.push({ n: [1] }) } catch {}', outOfMemory],
  [
    'a full heap after an await',
    'await tools.Echo(); let s = "x"; for (const all = [];;) all.push(s.repeat(1e6))',
    outOfMemory,
  ],
  ['one huge buffer', 'new ArrayBuffer(2 ** 31 - 1)', outOfMemory],
  ['large queued inputs', 'const big = "x".repeat(1e6); for (;;) tools.Hang({ big })', outOfMemory],
  ['deep recursion', 'const down = n => down(n + 1) + 1; down(0)', fails('stack limit')],
  ['deep brackets', '('.repeat(100_000), fails('nesting limit')],
  ['a deep chain', `${'!'.repeat(100_000)}1`, fails('nesting limit')],
  ['deep JSON in a script', 'JSON.parse("[".repeat(1e6))', fails('stack limit')],
  ['deep JSON from a tool', 'await mcp.s.deep()', fails('the call was made', 'stack')],
  ['a deep value to print', 'let a = []; for (let i = 0; i < 5e4; i++) a = [a]; return a', fails('stack limit')],
  ['too much source', `// ${'x'.repeat(2 ** 20)}`, fails('source limit of 1 MiB')],
  ['a print flood', 'for (;;) text("x".repeat(1000))', fails('output limit of 16 MiB', 'The whole is in /spill')],
  ['a call flood', 'for (;;) tools.Echo()', fails('limit of 100 tool calls', 'maxCalls')],
]

for (const [name, code, expected] of CASES) {
  test(name, async () => check(await runChild(code, { tools, limits: { heapMib: 16, maxCalls: 100 } }), expected))
}

test('a timer flood', async () => check(await runChild('for (;;) setTimeout(text, 1e6)'), fails('pending timers')))

test('a large store value', async () => check(await runChild('store("a", "x".repeat(9e6))'), fails('limit is 8 MiB')))

test('a large store', async () =>
  check(await runChild('for (const key of "abcde") store(key, "x".repeat(8e6))'), fails('32 MiB in all')))

test('sixteen calls run at once, and the rest wait', async () => {
  let [open, most] = [0, 0]
  let release
  const full = new Promise(resolve => (release = resolve))
  const Count = async () => {
    most = Math.max(most, ++open)
    if (open === 16) release()
    await full
    // Answers come in later turns, so that a call too many is counted first.
    await sleep(1)
    open -= 1
    return 'ok'
  }
  check(
    await runChild('(await Promise.all(Array.from({ length: 50 }, () => tools.Count()))).length', { tools: { Count } }),
    '50',
  )
  assert.equal(most, 16)
})

test('the clock stands still while it is paused', async () => {
  const Slow = async (_, run) => {
    run.send({ paused: true })
    // Time is what is tested: the pause must outlast the limit.
    await sleep(2500)
    run.send({ paused: false })
    return 'in time'
  }
  check(await runChild('// @options: {"timeout_ms": 2000}\nawait tools.Slow()', { tools: { Slow } }), 'in time')
})

test('calls that are alike are folded, and others are not', async () => {
  const code = `for (let n = 0; n < 22; n++) await tools.Echo({ query: (n === 9 ? 'DELETE ' : 'INSERT ') + n })
    await tools.Write({ file_path: 'a' }); throw 1`
  const { text } = await runChild(code, { tools: { ...tools, Write: () => 'File created successfully' } })
  assert.deepEqual(text.match(/^#\d+/gm), ['#1', '#2', '#10', '#22', '#23'])
  has(text, '— done: File created successfully\n… and 18 more, listed in /spill (all done')
})

test('a long ledger says where the rest is, and the rest is there', async () => {
  const { text, report } = await runChild(
    'for (let n = 0; n < 300; n++) await tools.Echo({ n }); throw new Error("x".repeat(1e5))',
    { tools },
  )
  has(text, /… and \d+ more, listed in \/spill/, 'resume: true')
  assert.ok(text.length < 10_000)
  assert.equal(report.spill.match(/— done/g).length, 300)
})
