// An MCP server that is not there to answer.
import { test } from 'node:test'
import { SERVERS, allow, script } from '../harness/session.mjs'
import { check, conversation, fails } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { ROOT, plugin, workspace } from '../harness/workspace.mjs'

function withDeadServer() {
  const space = workspace()
  return {
    space,
    servers: { lab: SERVERS.lab(space), everything: SERVERS.everything(), 'my-db': { command: 'false' } },
    settings: allow('mcp__lab'),
  }
}

conversation('a server', withDeadServer, [
  ['that is down is named', 'mcp.my_db.query({})', fails('"my-db" is down', '/mcp')],
  ['also in the string form', 'tools["mcp__my-db__query"]({})', fails('"my-db" is down')],
  [
    'that sends too much is closed',
    `mcp.lab.repeat({ text: 'x', times: 17e6 })`,
    fails('A reply passed', '16 MB', '— unknown'),
  ],
  ['that exits is told from that', 'mcp.lab.die()', fails('The server exited during the call', '— unknown')],
  [
    'that is down has no list of resources',
    `tools.ListMcpResourcesTool({ server: 'my-db' })`,
    fails('"my-db" is down'),
  ],
  [
    'gives the bytes of a resource',
    `const uri = 'demo://resource/dynamic/blob/1'
     const [{ blob, text }] = parseData(await tools.ReadMcpResourceTool({ server: 'everything', uri })).contents
     return [atob(blob).slice(0, 10), text]`,
    '["Resource 1",null]',
  ],
])

const WITHHOLDS = `export function register(on) { on('tool.offer', { tool: 'mcp__lateLab__say' }, () => ({ isOffered: false })) }`

function withoutHooks(space, name) {
  space.write(`${space.root}/${name}/.claude-plugin/plugin.json`, JSON.stringify({ name }))
  return `${space.root}/${name}`
}

/** The results of scripts that call a server, which connects while the first of them waits. */
async function callsWhileConnecting(t, space, plugins, { tools = ['say'], first } = {}) {
  const steps = [
    script(`'no mcp here'`),
    ...tools.map(tool => script(`mcp.lateLab.${tool}({ text: 'joined', times: 1 })`)),
    'all done',
  ]
  const term = await terminal(t, {
    space,
    plugins,
    servers: ['lateLab'],
    settings: allow('mcp__lateLab'),
    turns: { go: steps },
  })
  await first?.(term)
  await term.say('go')
  await term.sees('mcp.lateLab.say')
  space.write('join', '')
  await term.sees('all done')
  return term.resultsFor('go').slice(1)
}

test('a script waits for a server that is still connecting, beside plugins that withhold nothing', async t => {
  const space = workspace()
  const hooked = plugin(space, 'hooked', `export function register(on) { on('session.end', ($, e, next) => next(e)) }`)
  const [result] = await callsWhileConnecting(t, space, [withoutHooks(space, 'plain'), ROOT, hooked])
  check(result, 'joined')
})

test('beside a plugin that may withhold its tools, a script gets them once that has been asked', async t => {
  const space = workspace()
  const plugins = [ROOT, plugin(space, 'withholder', WITHHOLDS)]
  const [early, withheld, offered] = await callsWhileConnecting(t, space, plugins, { tools: ['say', 'say', 'repeat'] })
  check(early, fails('Send the script again'))
  check(withheld, fails('No tool named'))
  check(offered, 'joined')
})

test('a plugin that has gained a hooks module may withhold them, however it is reloaded', async t => {
  const space = workspace()
  const first = () => plugin(space, 'changed', WITHHOLDS)
  const [early] = await callsWhileConnecting(t, space, [withoutHooks(space, 'changed'), ROOT], { first })
  check(early, fails('Send the script again'))
})
