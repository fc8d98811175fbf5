// The tool is there, costs little, and reaches what the agent has.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { SERVERS, TOOL, allow, script, session, untilJoined } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { workspace } from '../harness/workspace.mjs'

test('a script finds the TODOs among the files changed in a real repository', async () => {
  const space = workspace({ 'a.js': '', 'b.js': '', 'c.js': '// TODO old' })
  for (const words of [
    ['init', '-qb', 'main'],
    ['add', '.'],
    ['commit', '-qm', 'start'],
  ])
    space.git(...words)
  space.write('a.js', '// TODO new')
  space.write('b.js', '// SEEN-ONLY-BY-THE-SCRIPT')
  const code = `const root = (await tools.Bash({ command: 'pwd' })).trim()
    const files = (await tools.Bash({ command: 'git diff --name-only main' })).split('\\n').filter(Boolean)
    for (const file of files) {
      const source = await tools.Read({ file_path: \`\${root}/\${file}\` })
      if (source.includes('TODO')) text(file)
    }`
  const run = await session({ space, steps: [script(code)] })
  check(run.results[0], 'a.js')
  lacks(JSON.stringify(run.requests.at(-1).body), 'SEEN-ONLY')
})

test('the tool, the guideline and the note on Bash are in the first request, in under 2,000 bytes', async () => {
  const space = workspace()
  const [without, added] = [await session({ space, plugins: [] }), await session({ space })].map(run => run.requests[0])
  const tool = name => added.body.tools.find(entry => entry.name === name)
  assert.ok(!tool(TOOL).defer_loading)
  has(tool('Bash').description.slice(0, 4096), TOOL)
  has(JSON.stringify(added.body.system), '# Code mode')
  assert.ok(added.bytes - without.bytes < 2000, `${added.bytes - without.bytes} bytes`)
})

conversation(
  'tools',
  {
    settings: allow('Bash', 'Edit', 'NotebookEdit'),
    files: { 'n.ipynb': '{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}' },
  },
  [
    // Each command waits for the other's file, so they can only finish together.
    [
      'parallel overlaps',
      'await parallel([["a", "b"], ["b", "a"]], ([mine, theirs]) => $`touch ${mine}; until [ -e ${theirs} ]; do sleep 0.05; done; echo ${mine}`.text())',
      '["a","b"]',
    ],
    [
      "ALL_TOOLS has the agent's tools",
      '["Read", "WebFetch", "Agent", "ToolSearch", "mcp__codemode__codemode"].map(name => ALL_TOOLS.some(tool => tool.name === name && tool.description))',
      '[true,true,true,false,false]',
    ],
    [
      'any other tool gives its text',
      'await tools.Read({ file_path: "n.ipynb" }); await tools.NotebookEdit({ notebook_path: await $`pwd`.text() + "/n.ipynb", new_source: "1", edit_mode: "insert", cell_type: "code" })',
      /^Inserted cell/,
    ],
    [
      'the web tools are checked',
      'await tools.WebFetch({ url: "http://localhost/", prompt: "read" }).catch(error => error.denied)',
      'true',
    ],
    ['a tool that steers the conversation', 'await tools.Skill({ skill: "x" })', fails('steers the conversation')],
    ['codemode itself', 'await tools.mcp__codemode__codemode({ code: "1" })', fails('steers the conversation')],
  ],
)

test('a server that joins late is callable', async t => {
  const space = workspace()
  // A script that named the server would wait for it.
  const say = 'const name = Object.keys(tools).find(key => key.endsWith("__say"))'
  const ask = script(`${say}; name ? await tools[name]({ text: "here" }) : "absent"`)
  const term = await terminal(t, {
    space,
    servers: { lab: SERVERS.lateLab(space) },
    settings: allow('mcp__lab'),
    turns: { 'start it': untilJoined(space, ask, 'here') },
  })
  await term.say('start it')
  await term.sees('it joined')
  assert.equal(term.resultsFor('start it')[0].text, 'absent')
})

for (const [name, content, says] of [
  ['missing', undefined, 'cannot be run'],
  ['of another protocol', '#!/bin/sh\necho "codemode 9.0.0 (protocol 99)"', 'speaks protocol 99'],
]) {
  test(`a binary that is ${name} gives one message that says what to run`, async () => {
    const space = workspace()
    if (content) space.write('binary', content, 0o755)
    const run = await session({ space, env: { CODEMODE_BIN: space.path('binary') }, steps: [script('1')] })
    check(run.results[0], fails(says, 'cargo build --release'))
  })
}
