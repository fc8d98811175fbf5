// Starts the gateway in a throwaway home, behind the official MCP client or as a command.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { Client as ModernClient } from '@modelcontextprotocol/client'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { execute, serverConfigs } from '../harness/session.mjs'
import { GATEWAY, ROOT, environment, workspace } from '../harness/workspace.mjs'

/** Writes `servers` (as for `serverConfigs`) to a file, and gives the flag that names it. */
export const configFlag = (space, servers) =>
  `--config=${space.write(join(space.root, 'servers.json'), JSON.stringify({ mcpServers: serverConfigs(servers, space) }))}`

export const command = (space, args, { env, ...options } = {}) =>
  execute(GATEWAY, args, { cwd: space.cwd, env: environment(space, env), ...options })

/** A client offers a feature only if it has a handler for it. */
const featuresOf = ({ onElicit, onSample, onRoots }) =>
  [
    ['elicitation', { form: {}, url: {} }, ElicitRequestSchema, onElicit],
    ['sampling', {}, CreateMessageRequestSchema, onSample],
    ['roots', { listChanged: true }, ListRootsRequestSchema, onRoots],
  ].filter(([, , , handler]) => handler)

function clientWith({ isModern, ...handlers }) {
  const features = featuresOf(handlers)
  const pinned = isModern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }
  const options = { capabilities: Object.fromEntries(features), ...pinned }
  const client = new (isModern ? ModernClient : Client)({ name: 'test', version: '1.0.0' }, options)
  for (const [, , schema, handler] of features)
    client.setRequestHandler(isModern ? schema.shape.method.value : schema, ({ params }, extra) =>
      handler(params, extra),
    )
  return client
}

/** As `gateway`, with a client that speaks only MCP 2026-07-28. */
export const modernGateway = (t, servers, options) => gateway(t, servers, { ...options, isModern: true })

/** A connected client, closed when the test `t` ends. `handlers` are as for `featuresOf`. */
export async function gateway(t, servers, { space = workspace(), args = [], env, ...handlers } = {}) {
  const transport = new StdioClientTransport({
    command: GATEWAY,
    args: ['serve', configFlag(space, servers), ...args],
    cwd: space.cwd,
    env: environment(space, env),
    stderr: 'pipe',
  })
  let log = ''
  transport.stderr.on('data', chunk => (log += chunk))
  const client = clientWith(handlers)
  t.after(() => client.close())
  await client.connect(transport)
  const call = async (name, input, options) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, undefined, options)
    return { isError, content, text: content.flatMap(block => block.text ?? []).join('\n') }
  }
  const run = (code, more, options) => call('execute', { code, ...more }, options)
  /** The output of a script that must succeed. */
  const output = async (code, more) => {
    const { isError, text } = await run(code, more)
    if (isError) throw new Error(text)
    return text
  }
  return { client, space, pid: transport.pid, log: () => log, call, run, output }
}

export async function httpServer(t, env = {}) {
  const server = spawn(process.execPath, [join(ROOT, 'tests/servers/http-everything.mjs')], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  t.after(() => server.kill())
  const [line] = await once(server.stdout, 'data')
  const origin = String(line).trim()
  return { origin, url: `${origin}/mcp`, port: new URL(origin).port }
}

const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map(line => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(' ') }))

export const descendants = (pid, all = processes()) =>
  all.filter(({ parent }) => parent === pid).flatMap(child => [child, ...descendants(child.pid, all)])

export const survivors = among => processes().filter(({ pid }) => among.some(known => known.pid === pid))
