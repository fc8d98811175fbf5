import assert from 'node:assert/strict'
import { test } from 'node:test'
import { SERVERS, allow, call, session } from '../harness/session.mjs'
import { GATEWAY, workspace } from '../harness/workspace.mjs'
import { configFlag, httpServer } from './harness.mjs'

test('the real Claude Code finds, describes and calls the reference servers through the gateway', async t => {
  const space = workspace({ 'a.txt': 'one' })
  const behind = {
    files: SERVERS.filesystem(space),
    memory: SERVERS.memory(space),
    remote: { url: (await httpServer(t)).url },
  }
  const remember = `
    const { content } = await files.read_text_file({ path: ${JSON.stringify(space.path('a.txt'))} })
    const echoed = await remote.echo({ message: content })
    await memory.create_entities({ entities: [{ name: echoed, entityType: 'note', observations: [] }] });`
  const { results, requests } = await session({
    space,
    plugins: [],
    servers: { gateway: { command: GATEWAY, args: ['serve', configFlag(space, behind)] } },
    settings: allow('mcp__gateway'),
    steps: [
      call('mcp__gateway__search', { query: 'read a text file' }),
      call('mcp__gateway__describe', { target: 'memory.create_entities' }),
      call('mcp__gateway__execute', { code: `${remember} typo` }),
      call('mcp__gateway__execute', {
        code: `${remember} return (await memory.read_graph()).entities.map(({ name }) => name)`,
        resume: true,
      }),
      call('mcp__gateway__execute', { code: 'image((await remote.get_tiny_image()).content[1])' }),
    ],
  })
  const offered = requests
    .at(-1)
    .body.tools.map(({ name }) => name)
    .filter(name => name.startsWith('mcp__'))
  assert.deepEqual(offered.toSorted(), ['mcp__gateway__describe', 'mcp__gateway__execute', 'mcp__gateway__search'])
  assert.deepEqual(
    results.map(({ isError }) => isError),
    [false, false, true, false, false],
  )
  assert.match(results[0].text, /mcp\.files\.read_text_file\(/)
  assert.match(results[1].text, /entityType: string/)
  assert.match(results[2].text, /typo is not defined[^]*create_entities.* — done/)
  assert.match(results[3].text, /^\["Echo: one"\]\n.*3 calls/)
  assert.ok(results[4].parts.some(({ type }) => type === 'image'))
})

test('the real Claude Code is asked before calls, past its limit on rounds by a resume, and gives its roots', async () => {
  const space = workspace()
  const { command, args } = SERVERS.filesystem(space)
  const behind = { lab: SERVERS.lab(space), files: { command, args: args.slice(0, 1) } }
  const yes = JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', action: 'accept', content: {} } })
  const person = { type: 'command', command: `echo asked >> "${space.path('asked')}"; echo '${yes}'` }
  const code = 'for (const title of "abcdefghijkl") await lab.create_ticket({ title })'
  const { results } = await session({
    space,
    plugins: [],
    args: [`--add-dir=${space.home}`],
    servers: { gateway: { command: GATEWAY, args: ['serve', configFlag(space, behind), '--ask=lab.*'] } },
    settings: { ...allow('mcp__gateway'), hooks: { Elicitation: [{ hooks: [person] }] } },
    steps: [
      call('mcp__gateway__execute', { code }),
      call('mcp__gateway__execute', { code: `${code}; return files.list_allowed_directories()`, resume: true }),
    ],
  })
  assert.match(results[0].text, /can be asked only 9 times[^]*"i"\} — denied/)
  assert.ok(results[1].text.includes(space.home), results[1].text)
  assert.deepEqual(
    [space.read('tickets.txt').replaceAll('\n', ''), space.read('asked')],
    ['abcdefghijkl', 'asked\n'.repeat(12)],
  )
})
