// retry repeats only what is safe to repeat.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

/** `Flaky` fails as it is told to for the first `times` calls with each `id`. */
function tools() {
  const seen = new Map()
  return {
    Send: () => 'sent',
    Look: () => ({ state: 'done', text: 'seen', readOnly: true }),
    Flaky: ({ id, times = 2, ...answer }) =>
      seen.set(id, (seen.get(id) ?? 0) + 1).get(id) > times ? 'ok' : { state: 'failed', text: 'Busy', ...answer },
  }
}

const quick = work => `await retry(${work}, { delayMs: 1 })`
const flaky = (input = '') => quick(`() => tools.Flaky({ ${input} })`)
const TOO_LONG = ms => fails(`a wait of ${ms} ms`, 'maxWaitMs')

/** Each has a name, a script, its result, and the tools that it calls in order. */
const CASES = [
  ['a failure', flaky(), 'ok', 'Flaky Flaky Flaky'],
  ['up to its attempts', flaky('times: 9'), fails('Busy', 'failed 5 times', 'line 1'), 'Flaky Flaky Flaky Flaky Flaky'],
  ['never a denial', flaky("state: 'denied'"), fails('was denied'), 'Flaky'],
  ['nor an unknown call', flaky("state: 'unknown'"), fails('retry stopped: Flaky may have taken effect'), 'Flaky'],
  [
    'nor a write that may have been done',
    flaky("text: 'Network Error'"),
    fails('had no effect', 'idempotent'),
    'Flaky',
  ],
  [
    'or one that timed out',
    flaky("text: '504 Gateway Timeout'"),
    fails('does not show that it had no effect'),
    'Flaky',
  ],
  ['or partly done', flaky("text: 'Created, but the mailer is unavailable'"), fails('had no effect'), 'Flaky'],
  [
    'but a rate limit',
    flaky("text: 'API rate limit exceeded. (But signing in raises it.)'"),
    'ok',
    'Flaky Flaky Flaky',
  ],
  ['and a read that timed out', flaky("text: 'Timed out', readOnly: true"), 'ok', 'Flaky Flaky Flaky'],
  ['nor a command that ran', flaky('exitCode: 1'), fails('Flaky ran'), 'Flaky'],
  ['the error names the way to allow that', flaky('exitCode: 1'), fails('{ idempotent: true }'), 'Flaky'],
  [
    'which works',
    'await retry(() => tools.Flaky({ exitCode: 1 }), { delayMs: 1, idempotent: true })',
    'ok',
    'Flaky Flaky Flaky',
  ],
  ['nor bad arguments', flaky("text: 'MCP error -32602: no'"), fails('-32602'), 'Flaky'],
  ['nor a mistake in the script', quick('async () => (await tools.Look()).a.b'), fails('TypeError'), 'Look'],
  [
    'nor an effect before the failure',
    quick('async () => { await null; await tools.Send(); await tools.Flaky() }'),
    fails('Send ran'),
    'Send Flaky',
  ],
  ['or beside it', quick('() => Promise.all([tools.Flaky(), tools.Send()])'), fails('Send ran'), 'Flaky Send'],
  [
    'or behind a timer',
    quick('async () => { await new Promise(go => setTimeout(go, 1)); await tools.Send(); throw 1 }'),
    fails('Thrown: 1'),
    'Send',
  ],
  [
    'or in an inner retry',
    quick('async () => { await retry(() => tools.Send()); await tools.Flaky() }'),
    fails('Send ran'),
    'Send Flaky',
  ],
  [
    'or after one',
    quick('async () => { await retry(() => tools.Look()); await tools.Send(); await tools.Flaky() }'),
    fails('Send ran'),
    'Look Send Flaky',
  ],
  [
    'or after a wait for something from outside',
    `const shared = new Promise(go => setTimeout(go, 1)); ${quick("async () => { await shared; await tools.Send(); throw new Error('no') }")}`,
    fails('started outside'),
    'Send',
  ],
  [
    'but a read',
    quick('async () => { await tools.Look(); return tools.Flaky({ times: 1 }) }'),
    'ok',
    'Look Flaky Look Flaky',
  ],
  [
    'and a poll',
    quick("async n => { await tools.Look(); if (n < 2) throw new Error('not yet'); return n }"),
    '2',
    'Look Look',
  ],
  [
    'the effects of others do not stop it',
    `(await Promise.all([0, 1, 2].map(id => retry(() => tools.Flaky({ id, times: id }), { delayMs: 1 })))).join()`,
    'ok,ok,ok',
    'Flaky '.repeat(6).trim(),
  ],
  ['a wait in words', flaky("text: 'Rate limited. Try again in 2 minutes.'"), TOO_LONG(120_000), 'Flaky'],
  ['in a header', flaky("text: '429, Retry-After: 90'"), TOO_LONG(90_000), 'Flaky'],
  ['in JSON', flaky(`text: '{"retry_after_ms": 70000}'`), TOO_LONG(70_000), 'Flaky'],
  ["in the error's data", flaky(`structured: '{"limit":{"waitSeconds":61}}'`), TOO_LONG(61_000), 'Flaky'],
  [
    'a wait is kept to',
    `const start = Date.now(); ${flaky("times: 1, text: 'retry after 0.3s'")}; Date.now() - start >= 295`,
    'true',
    'Flaky Flaky',
  ],
  ['a promise in place of a function', 'await retry(tools.Look())', fails('takes a function'), 'Look'],
]

for (const [name, code, expected, called] of CASES) {
  test(name, async () => {
    const run = await runChild(code, { tools: tools() })
    check(run, expected)
    assert.equal(run.calls.map(({ tool }) => tool).join(' '), called)
  })
}

test('a command runs again only if it is one request that was turned away', async () => {
  const status = code => [22, `curl: (22) The requested URL returned error: ${code}`]
  const rows = [
    ['curl -sSfi "http://h/users?page=3"', status(429), true],
    ['cd a && curl -fL -H "Authorization: Bearer $T" http://h | jq .', status(503), true],
    ['curl -si http://h', [0, 'HTTP/2 429'], true],
    ['curl -sSf -XPOST --json {} http://h', status(429), true],
    ['gh api repos/a/b/issues --paginate', [1, 'gh: API rate limit exceeded for user (HTTP 403)'], true],
    ['gh api repos/a/b/issues -f title=x', [1, 'gh: Too Many Requests (HTTP 429)'], true],
    ['curl -s http://h', [0, 'done'], false],
    ['curl -sSf http://h', status(504), false],
    ['curl -sf http://h', [22, ''], false],
    ['curl -sS http://h', [28, 'curl: (28) Operation timed out after 503 milliseconds'], false],
    ['curl -sSf -T "{a,b}" http://h/', status(429), false],
    ['curl -sSf -d a http://h/{1..3}', status(429), false],
    ['curl -sfd a http://h', [22, ''], false],
    ['curl -sSf -d a http://h', status(503), false],
    ['curl -s -d a http://h', [0, 'sent, then HTTP 429'], false],
    ['curl -sSfL -d a http://h', status(429), false],
    ['curl -sSf -d a http://h/1 http://h/2', status(429), false],
    ['curl -sSf -d a "http://h/[1-2]"', status(429), false],
    ['for n in 1 2; do curl -sSf -d $n http://h; done', status(429), false],
    ['./pay && curl -sSf http://h', status(429), false],
    ['curl -sSf http://h >> log', status(429), false],
    ['curl -sSf -K options http://h', status(429), false],
    ['gh issue create -t x', [1, 'gh: Too Many Requests (HTTP 429)'], false],
  ]
  const Bash = ({ command }) => {
    const [exitCode, text] = rows.find(row => row[0] === command)[1]
    return { state: exitCode ? 'failed' : 'done', text, exitCode }
  }
  const code = `for (const command of ${JSON.stringify(rows.map(row => row[0]))})
    await retry(async () => { await tools.Bash({ command }); throw new Error('no') }, { attempts: 2, delayMs: 1 }).catch(() => {})`
  const { calls } = await runChild(code, { tools: { Bash } })
  const expected = rows.flatMap(([command, , isRepeated]) => (isRepeated ? [command, command] : [command]))
  assert.deepEqual(
    calls.map(({ input }) => input.command),
    expected,
  )
})
