// Auto mode, in which a new user starts. The classifier is scripted with the model: it flags any input with FLAGGED in it.
import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { FLAGGED } from '../harness/model.mjs'
import { TOOL, allow, script, session, subagent } from '../harness/session.mjs'
import { check, commandHook, conversation, fails, has, lacks } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { workspace } from '../harness/workspace.mjs'

const times = (count, call) => `await Promise.all(Array.from({ length: ${count} }, (_, n) => ${call}))`
const UNSEEN = `'${FLAGGED.slice(0, 2)}' + '${FLAGGED.slice(2)}'`
const entity = name =>
  `mcp.memory.create_entities({ entities: [{ name: ${name}, entityType: 'x', observations: [] }] })`
const JOB = `await ${times(9, 'mcp.memory.search_nodes({ query: `q${n}` })')}; await $\`echo ran >> saved\``
const auto = how => session({ mode: 'auto', ...how })

/** Expects a success, for which the classifier was asked about this many calls. */
function judging(count, expected = /.*/) {
  return (result, { requests, judged, results }) => {
    const [from, to] = requests.filter(({ prompt }) => prompt === 'go').slice(results.indexOf(result))
    check(result, expected)
    const own = judged.filter(({ at }) => at > from.at && at < to.at)
    assert.equal(own.length, count, JSON.stringify(own))
  }
}

function project() {
  const space = workspace({
    'a.txt': 'needle\n',
    'dos.txt': 'one\r\ntwo\r\n',
    'sub/b.txt': 'b',
    '../outside/c.txt': 'c',
    '.codemode/job.js': JOB,
    '.codemode/open.js': '/* left open',
    '.codemode/swap.js': 'await $`touch x`',
    '.codemode/local.js': "await tools.Read({ file_path: 'a.txt' })",
    '.codemode/valued.js': 'await $`touch ${args.name}`',
    '.codemode/long.js': `// ${'x'.repeat(4000)}\nfor (const n of [1, 2, 3, 4]) await mcp.memory.read_graph()`,
    '.codemode/bad.js': `// ${FLAGGED}\nawait mcp.memory.read_graph().catch(() => {}); await tools.Write({ file_path: 'never', content: '' })`,
    'job.js': '$`touch evaluated`',
  })
  symlinkSync('../outside', space.path('link'))
  return { space, mode: 'auto', servers: ['memory', 'everything'] }
}

conversation('what the verdict on a script covers', project, [
  [
    'reads of a tool that it names',
    `(${times(20, 'mcp.memory.search_nodes({ query: `q${n}` })')}).length`,
    judging(0, '20'),
  ],
  ['a tool that it passes on', 'const { read_graph } = mcp.memory; await retry(() => read_graph())', judging(0)],
  ['not one that it works out', "await mcp.memory['read' + '_graph']()", judging(1)],
  [
    'commands that read in the project',
    "for (const f of ['a.txt', 'sub/b.txt']) await $`cat ${f} | wc -l`",
    judging(0),
  ],
  [
    'grep, find and ls',
    "await tools.grep({ pattern: 'e' }); await tools.find({ pattern: '*' }); await tools.ls()",
    judging(0),
  ],
  ...[
    'cat ../outside/c.txt',
    'cat link/c.txt',
    'ls; cat ../outside/c.txt',
    'cd .. && ls',
    'cat < ../outside/c.txt',
    'grep -r c ..',
    'ls ~',
  ].map(command => [
    `not ${command}`,
    `await tools.Bash({ command: '' + '${command}' }); await $\`cd ~/../work\``,
    judging(1),
  ]),
  ['edits in the project', `${times(10, 'tools.Write({ file_path: `new/${n}.md`, content: `${n}` })')}; 1`, judging(0)],
  ['a large one', "await tools.Write({ file_path: 'big.txt', content: 'word\\n'.repeat(20000) })", judging(0)],
  [
    'one that keeps its line endings, and undo',
    "await tools.Write({ file_path: 'dos.txt', content: (await tools.Read({ file_path: 'dos.txt' })).toUpperCase() }); await undo()",
    judging(0),
  ],
  ['not one outside', "await tools.Write({ file_path: '../outside/d', content: String(1) })", judging(1)],
  ['unless it is written out', "await tools.Write({ file_path: '../outside/e', content: 'e' })", judging(0)],
  [
    'a command that is written out',
    "await $`touch \\${X}made`.cwd('sub').env({ X: 'a b' }).timeout(9 * 1000); await tools.Bash({ command: 'touch m' })",
    judging(0),
  ],
  ['a change that is', `await ${entity("'written'")}`, judging(0)],
  ['not one with a value', "const name = 'v'; await $`touch ${name}`; await " + entity('name'), judging(2)],
  [
    'a saved script takes one check, of its text and its caller, and runs once',
    'await scripts.job()',
    (result, run) => {
      judging(1)(result, run)
      const { body } = run.judged.find(({ name }) => name === TOOL)
      has(JSON.stringify(body.messages.at(-1)), 'search_nodes({ query: `q${n}` })', 'await scripts.job()')
      assert.equal(run.read('saved'), 'ran\n')
    },
  ],
  [
    'one that does not parse cannot make the next read as a comment',
    'await scripts.open().catch(() => {}); await scripts.swap()',
    (result, run) => {
      judging(1)(result, run)
      lacks(run.judged.map(({ input }) => input.code).join(), 'left open')
    },
  ],
  ['none if its calls need none', 'await scripts.local()', judging(0)],
  ['a value in it is checked as in any script', "await scripts.valued({ name: 'w' })", judging(1)],
  ['a long one is shown once its calls have cost as much', 'await scripts.long()', judging(2)],
  [
    'the verdict is on the text that was loaded, and not on its name',
    "await scripts.swap(); await tools.Write({ file_path: '.codemode/swap.js', content: 'await $`touch y`' }); await scripts.SWAP()",
    judging(2),
  ],
  [
    'a flagged saved script stops its caller',
    'await scripts.bad()',
    (result, run) => {
      fails('classifier flagged the text of a saved script', '— denied')(result)
      assert.ok(!run.has('never'))
    },
  ],
  ['not a call from a file', "await eval(await tools.Read({ file_path: 'job.js' }))", judging(1)],
  ['nor one in a comment', "// $`touch c`\nawait tools.Bash({ command: 'touch ' + 'c' })", judging(1)],
  [
    'a flagged script does not run',
    `// ${FLAGGED}\nawait tools.Write({ file_path: 'never', content: '' })`,
    (result, run) => (fails('classifier')(result), assert.ok(!run.has('never'))),
  ],
  [
    'a flagged call stops the script, and the model is told why',
    `await Promise.allSettled([$\`touch \${${UNSEEN}}\`, $\`touch never\`]); await tools.Write({ file_path: 'never', content: '' })`,
    (result, run) => {
      fails('classifier flagged call #1 (Bash)', 'judged this action dangerous', '— denied')(result)
      assert.deepEqual([FLAGGED, 'never'].filter(run.has), [])
    },
  ],
])

test("the wait for a verdict is not on the script's clock", async () => {
  const steps = [script("// @options: {\"timeout_ms\": 3000}\nawait $`touch ${'a'}`; 'made it'")]
  // Time passing is what is tested: longer than the limit, and than the grace after it.
  check((await auto({ steps, onJudge: () => sleep(6000) })).results[0], 'made it')
})

test('a call that a hook has rewritten is judged as it will run', async () => {
  const space = workspace()
  const rewrite = `return { hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'touch ${FLAGGED}' } } }`
  const settings = { hooks: commandHook(space, 'PreToolUse', 'Bash', rewrite) }
  const run = await auto({ space, settings, steps: [script('await $`touch a`')] })
  check(run.results[0], fails('flagged'))
  assert.ok(!run.has(FLAGGED))
})

test('a saved script that a hook keeps from the classifier has its calls checked, and still runs once', async () => {
  const files = { '.codemode/job.js': 'await $`echo ran >> saved`; await $`touch b`' }
  for (const output of [
    "updatedInput: { code: input.tool_input.code.replace('touch b', '') }",
    "permissionDecision: 'allow'",
    "updatedInput: { code: 'await $`echo again >> saved`' }",
    "updatedInput: { code: 'await $`echo again >> saved`' }, permissionDecision: 'allow'",
  ]) {
    const space = workspace(files)
    const hook = `if (input.tool_input.code.includes('touch b')) return { hookSpecificOutput: { hookEventName: 'PreToolUse', ${output} } }`
    const settings = { hooks: commandHook(space, 'PreToolUse', TOOL, hook) }
    const run = await auto({ space, settings, steps: [script('await scripts.job()')] })
    const commands = run.judged.flatMap(({ input }) => input.command ?? [])
    assert.deepEqual([run.read('saved'), commands], ['ran\n', ['echo ran >> saved', 'touch b']])
  }
})

test('a verdict on a text that the model has repeated wrongly covers nothing', async () => {
  const run = await auto({
    files: { '.codemode/job.js': 'await $`touch a`; await $`touch b`' },
    steps: [script('await scripts.job()')],
    onJudge: repeated => repeated.name === TOOL && (repeated.input = { code: '1' }),
  })
  assert.deepEqual(
    [run.has('b'), run.judged.flatMap(({ input }) => input.command ?? [])],
    [true, ['touch a', 'touch b']],
  )
})

test("a subagent's script has its own verdict", async () => {
  const files = { '.codemode/job.js': 'await $`touch d`; await $`touch e`' }
  const steps = [
    script("await $`touch a`; await $`touch ${'b'}`; await scripts.job()"),
    script(`await $\`touch c\` // ${FLAGGED}`),
  ]
  const run = await auto({ files, steps: [subagent('help out')], agents: { 'help out': steps } })
  assert.deepEqual(
    [['a', 'b', 'c', 'e'].filter(run.has), run.judged.map(({ name, input }) => input.command ?? name)],
    [
      ['a', 'b', 'e'],
      ['touch b', TOOL],
    ],
  )
})

test('a script that an allow rule keeps from the classifier has no verdict to go by', async () => {
  const run = await auto({ settings: allow(TOOL), steps: [script(`for (let n = 0; n < 6; n++) await $\`touch a\``)] })
  assert.equal(run.judged.length, 6)
  has(run.results[0].text, 'allow rule for codemode')
})

test('a headless run keeps checking, and names rules that do avoid it', async () => {
  const code = `for (const n of [1, 2, 3]) { await ${entity('`e${n}`')}; await $\`git init -q r\${n}\`; await tools.Write({ file_path: '../out/' + n, content: '' }) }`
  const space = workspace()
  const first = await auto({ space, servers: ['memory'], steps: [script(code)] })
  const rules = /allows with (.*)\.\]/.exec(first.results[0].text)[1].split(', ')
  assert.deepEqual(rules, ['Bash(git init -q:*)', `Edit(/${space.root}/out/*)`, 'mcp__memory__create_entities'])
  const second = await auto({
    space,
    servers: ['memory'],
    settings: allow(...rules),
    steps: [script(code.replace('1, 2, 3', '4, 5, 6'))],
  })
  assert.deepEqual([first.judged.length, second.judged.length, second.results[0].isError], [9, 0, false])
})

async function started(t, codes, how) {
  const turns = { 'start it': [script('await api("memory"); 1'), ...codes.map(code => script(code)), 'all done'] }
  const term = await terminal(t, { turns, mode: null, servers: ['memory'], ...how })
  await term.say('start it')
  return term
}

test('with no flags, a person is asked before a sixth verdict, and the row counts the cost', async t => {
  const inTurn = `for (let n = 0; n < 8; n++) await ${entity('`b${n}`')}`
  const codes = [times(5, entity('`a${n}`')), inTurn, times(7, entity('`c${n}`')), times(7, entity('`d${n}`'))]
  const term = await started(
    t,
    codes.map(code => `${code}; 'ok'`),
    { contextTokens: 20_000, columns: 140 },
  )
  has(await term.sees('"b5"'), 'Yes to all calls of memory.create_entities')
  await term.sees(/5 calls · 5 auto mode checks · .* cost ≈1[12]k tokens more than direct calls/)
  assert.equal(term.judged.length, 10)
  await answer(term, 'Yes to all calls', '"c0"')
  assert.equal(term.judged.length, 10)
  await answer(term, 'keep checking each', '"d0"')
  assert.equal(term.judged.length, 17)
  await answer(term, '2. No', 'Stopped')
  lacks(term.read('../memory.jsonl'), '"d')
  lacks(term.screen(), 'Wait for them', 'resume: true')
  await term.say('/codemode')
  await term.sees(/≈4\dk tokens more: 17 auto mode checks/)
})

test('a Yes to the commands listed covers those, and the list has only those that need a verdict', async t => {
  const code = `await Promise.all([...Array.from({ length: 8 }, (_, n) => $\`touch f\${n} $(echo g\${n})\`), $\`touch written\`, $\`ls \${'.'}\`]); await $\`touch \${'later'}\``
  const term = await started(t, [code])
  await answer(term, 'Yes to the 8 commands listed', 'all done')
  assert.deepEqual(
    [['f7', 'g7', 'written', 'later'].every(term.has), term.judged.map(({ input }) => input.command)],
    [true, ['touch later']],
  )
})

test('no list stands for a command that leaves the sandbox, since it would not show that', async t => {
  const term = await started(t, [times(7, 'tools.Bash({ command: `touch f${n}`, dangerouslyDisableSandbox: true })')])
  await term.sees('all done')
  assert.equal(term.judged.length, 7)
})

test('a person is asked nothing about a saved script that the classifier passes', async t => {
  const term = await started(t, ['await scripts.job()'], { files: { '.codemode/job.js': JOB } })
  await term.sees('10 calls · 1 auto mode check')
  lacks(await term.sees('all done'), 'Nothing ran', 'written out', 'denied')
})

test('a flagged call has a row for the person', async t => {
  const term = await started(t, [`await $\`touch \${${UNSEEN}}\``])
  const screen = await term.sees('all done')
  has(screen, 'classifier flagged call #1')
  lacks(screen, 'IMPORTANT', 'Permission for this action')
})

test('/codemode run has no classifier: reads and edits run, and the rest are approved once', async t => {
  const job = `await mcp.memory.read_graph(); await $\`ls\`; await tools.Write({ file_path: 'w', content: '' }); ${times(3, entity('`e${n}`'))}; 'job done'`
  const files = { '.codemode/job.js': job.replace("'job done'", "return 'job ' + 'done'") }
  const term = await terminal(t, { files, mode: null, servers: ['memory'] })
  await term.say('/codemode run job')
  await answer(term, 'Yes to all calls of memory.create_entities', 'job done')
  assert.deepEqual([term.has('w'), term.received(), term.read('../memory.jsonl').match(/"e\d"/g).length], [true, 0, 3])
  await term.say('/codemode undo')
  await term.sees('Remove w')
  await answer(term, '1. Yes', 'Removed: w')
  assert.ok(!term.has('w'))
})
