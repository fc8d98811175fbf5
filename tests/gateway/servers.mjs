// Starts the servers that test the gateway's transports.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { ROOT } from '../harness/workspace.mjs'

const own = name => join(ROOT, `tests/servers/${name}.mjs`)
const EVERYTHING = join(ROOT, 'tests/node_modules/@modelcontextprotocol/server-everything/dist/index.js')

async function listening(t, program, args, { env = {}, path = '/mcp', execArgv = [] }) {
  const server = fork(program, args, { env, execArgv, stdio: ['ignore', 'pipe', 'ignore', 'ipc'] })
  const exited = once(server, 'exit')
  const kill = () => (server.kill('SIGKILL'), exited)
  let log = ''
  server.stdout.on('data', chunk => (log += chunk))
  t.after(kill)
  const [port] = await once(server, 'message')
  return { entry: { url: `http://127.0.0.1:${port}${path}` }, port, kill, log: () => log }
}

/** The config entry of a server in `tests/servers`, over `stdio` or `http`. */
export const ownServer = async (t, name, transport, env = {}) =>
  transport === 'stdio'
    ? { command: process.execPath, args: [own(name)], env }
    : (await listening(t, own(name), ['http'], { env })).entry

/** The reference server as its own command line starts it, with `streamableHttp` or `sse`. */
export const everythingOver = (t, transport, port = 0) =>
  listening(t, EVERYTHING, [transport], {
    env: { PORT: String(port) },
    path: transport === 'sse' ? '/sse' : '/mcp',
    execArgv: ['--import', own('loopback')],
  })
