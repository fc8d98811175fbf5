// A failed script says what it did, and can go on without doing it again.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { allow, script, session, subagent } from '../harness/session.mjs'
import { check, conversation, fails, has } from '../harness/table.mjs'

const resume = code => script(code, { resume: true })
const settings = { permissions: { allow: ['Bash', 'Edit', 'Write', 'Agent', 'mcp__lab'], deny: ['Bash(rm:*)'] } }
const TICKETS =
  'const made = await Promise.all(Array.from({ length: 40 }, (_, n) => mcp.lab.create_ticket({ title: "t" + (n % 20) })))'
const ONE_MORE = `${TICKETS}; await mcp.lab.create_ticket({ title: "extra" })`

conversation('resume', { settings, servers: ['lab'] }, [
  [
    'needs a failed run',
    resume('await $`touch early`'),
    (result, run) => {
      fails('no failed run')(result)
      assert.ok(!run.has('early'))
    },
  ],
  [
    'is offered after side effects',
    `${TICKETS}\nmade.lenght.toString()`,
    fails('#1 mcp__lab__create_ticket {"title":"t0"} — done: created t0', 'resume: true'),
  ],
  [
    'outlasts a look round that fails',
    'await tools.Read({ file_path: "absent" })',
    result => assert.ok(result.isError && !result.text.includes('resume')),
  ],
  ['chains', resume(`${ONE_MORE}; oops`), fails('40 calls replayed', 'resume: true', 'the failure before it')],
  [
    'names what was not reached',
    resume(`${TICKETS}; made.length`),
    '40\n[Resumed: 40 calls replayed. Recorded but not reached: mcp__lab__create_ticket {"title":"extra"}.]',
  ],
  [
    'made nothing twice, and is over',
    resume('1'),
    (result, run) => {
      fails('no failed run')(result)
      assert.equal(run.read('tickets.txt').trim().split('\n').length, 41)
    },
  ],
])

const STATES =
  'await $`echo once >> log`; await $`echo again >> log; exit 1`.nothrow(); await $`rm log`.catch(() => {})'
const SLOW = 'await $`echo slow >> slow; test -e go || sleep 60`; "finished"'

conversation('each state', { settings }, [
  ['is in the ledger', `${STATES}; oops`, fails(/#1 .* — done/, /#2 .* — failed: exit 1/, /#3 .* — denied/)],
  [
    'and only done calls are replayed',
    resume(`${STATES}; await $\`cat log\`.lines()`),
    '["once","again","again"]\n[Resumed: 1 call replayed.]',
  ],
  [
    'a call cut by the deadline is unknown',
    `// @options: {"timeout_ms": 3000}\n${SLOW}`,
    fails('time limit', /— unknown: .*may have taken effect/),
  ],
  ['a script that succeeds leaves the record', 'await $`touch go; cat slow`.text()', 'slow'],
  ['the first resume refuses the unknown call', resume(SLOW), fails('Check whether it did')],
  [
    'and the next runs it',
    resume(SLOW),
    (result, run) => {
      check(result, /^finished/)
      assert.equal(run.read('slow'), 'slow\nslow\n')
    },
  ],
])

const BATCH = broken =>
  `await Promise.all(Array.from({ length: 20 }, (_, n) => n === 3 && ${broken} ? $\`exit 2\` : $\`echo \${n} >> batch; sleep 2\`)); "all"`
const LATE = timeout =>
  `await tools.Bash({ command: 'echo x >> late; sleep 2', timeout: ${timeout} }).catch(error => text(error.message)); ${timeout < 1000 ? 'oops' : ''}`

conversation('calls in doubt', { settings }, [
  [
    "one failure lets a batch's other calls finish",
    BATCH(true),
    result => assert.ok(result.isError && !result.text.includes('unknown'), result.text),
  ],
  [
    'so one resume completes it',
    resume(BATCH(false)),
    (result, run) => {
      check(result, /^all/)
      assert.equal(run.read('batch').trim().split('\n').length, 20)
    },
  ],
  ['a command times out', LATE(200), fails('— unknown')],
  [
    'a longer timeout does not hide it, nor does a catch',
    resume(LATE(9000)),
    (result, run) => {
      check(result, /Not made again, so check before the next resume: Bash/)
      assert.equal(run.read('late'), 'x\n')
    },
  ],
  [
    'a plain failure is not in doubt',
    'await tools.Edit({ file_path: "late", old_string: "timed out", new_string: "" })',
    fails('— failed'),
  ],
])

const READ = name => `const old = await tools.Read({ file_path: '${name}' })`
const WRITE = (name, tail) => `await tools.Write({ file_path: '${name}', content: old + '${tail}' })`

conversation('a replayed Read', { settings, files: { 'a.txt': 'a', 'b.txt': 'b', 'big.txt': 'x'.repeat(3e7) } }, [
  ['is recorded', `${READ('a.txt')}; ${READ('b.txt').replace('old', 'other')}; oops`, fails('oops')],
  ['the file changes', 'await $`echo newer > a.txt`.text()', /no output/],
  [
    'never feeds a Write over newer content',
    resume(`${READ('a.txt')}; ${WRITE('a.txt', '!')}`),
    (result, run) => {
      fails('has changed since the Read')(result)
      assert.equal(run.read('a.txt'), 'newer\n')
    },
  ],
  ['feeds one where nothing changed', resume(`${READ('b.txt')}; ${WRITE('b.txt', '1')}; oops`), fails('oops')],
  [
    "and after the script's own Write",
    resume(`${READ('b.txt')}; ${WRITE('b.txt', '1')}; ${WRITE('b.txt', '2')}`),
    (_, run) => assert.equal(run.read('b.txt'), 'b2'),
  ],
  [
    'a record can grow too large',
    'for (const n of [1, 2, 3]) await tools.Read({ file_path: "big.txt" }); await $`touch c`; oops',
    fails('oops'),
  ],
  ['and then nothing runs', resume('1'), fails('record limit of 64 MiB')],
])

test("a subagent cannot resume another agent's run, and no record outlives the conversation", async () => {
  const code = 'await $`echo x >> log`'
  const first = await session({
    settings,
    steps: [script(`${code}; oops`), subagent('other')],
    agents: { other: [resume(code)] },
  })
  check(first.resultsFor('other')[0], fails('no failed run'))
  const second = await session({
    space: first.space,
    settings,
    prompt: 'later',
    args: ['--continue'],
    steps: [resume(code)],
  })
  check(second.results.at(-1), fails('no failed run'))
  assert.equal(second.read('log'), 'x\n')
})

test('a thousand reads cost one line', async () => {
  const code =
    'await Promise.all(Array.from({ length: 1000 }, () => tools.Read({ file_path: "a" }))); await $`touch b`; oops'
  const run = await session({ files: { a: 'a' }, settings: allow('Bash'), steps: [script(code)] })
  has(run.results[0].text, /Calls that ran:\n#1001 Bash .*\nRead-only: 1000 Read\n/)
})
