// Runs the pinned Claude Code headless against the scripted model.
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { resultsOf, scriptedModel } from './model.mjs'
import { BINARY, CLAUDE, ROOT, environment, workspace } from './workspace.mjs'

/** Only keeps a broken test from hanging. */
const PATIENCE_MS = 300_000

export const TOOL = 'mcp__codemode__codemode'
export const call = (name, input) => ({ name, input })
export const script = (code, more) => call(TOOL, { code, ...more })
export const allow = (...rules) => ({ permissions: { allow: rules } })
export const subagent = (prompt, more) =>
  call('Agent', { description: 'helper', prompt, run_in_background: false, ...more })

const reference = (name, ...args) => ({
  command: process.execPath,
  args: [join(ROOT, `tests/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
})

/** How to start each MCP server that tests use. */
export const SERVERS = {
  everything: () => reference('everything'),
  filesystem: space => reference('filesystem', space.cwd),
  memory: space => ({ ...reference('memory'), env: { MEMORY_FILE_PATH: join(space.root, 'memory.jsonl') } }),
  lab: space => ({
    command: process.execPath,
    args: [join(ROOT, 'tests/servers/lab.mjs')],
    env: { LAB_FOLDER: space.cwd },
  }),
  desk: space => ({
    command: process.execPath,
    args: [join(ROOT, 'tests/servers/desk.mjs')],
    env: { DESK_LOG: space.path('desk.log') },
  }),
  lateLab: space => ({ ...SERVERS.lab(space), env: { LAB_FOLDER: space.cwd, LAB_WAIT_FOR: space.path('join') } }),
}

/** Steps that let `lateLab` start after the first result, and repeat `step` until it gives `text`. */
export function untilJoined(space, step, text) {
  const again = results => {
    space.write('join', '')
    return results.at(-1).text === text ? 'it joined' : sleep(300, step)
  }
  return [step, ...Array(100).fill(again)]
}

/** `servers` is a list of names from SERVERS, or a map of names to configs. */
export const serverConfigs = (servers, space) =>
  Array.isArray(servers) ? Object.fromEntries(servers.map(name => [name, SERVERS[name](space)])) : servers

/** The arguments and environment of one start of Claude Code. `options` are the plugin's settings; a null `mode` gives no flag. */
export function launch(
  space,
  url,
  { settings = {}, options, servers = [], plugins = [ROOT], mode = 'default', args = [], env, debug = true },
) {
  const merged = { ...settings, ...(options && { pluginConfigs: { codemode: { options } } }) }
  return {
    args: [
      `--settings=${JSON.stringify(merged)}`,
      `--mcp-config=${JSON.stringify({ mcpServers: serverConfigs(servers, space) })}`,
      ...(debug ? [`--debug-file=${join(space.root, 'debug.log')}`] : []),
      ...(mode ? [`--permission-mode=${mode}`] : []),
      ...plugins.map(folder => `--plugin-dir=${folder}`),
      ...args,
    ],
    env: environment(space, { ANTHROPIC_BASE_URL: url, CODEMODE_BIN: BINARY, ...env }),
  }
}

/** Runs a program to its end and gives what it wrote. */
export function execute(command, args, { input, onStart, ...options } = {}) {
  const child = spawn(command, args, {
    timeout: PATIENCE_MS,
    ...options,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  })
  child.stdin?.on('error', () => {}).end(input)
  onStart?.(child)
  const written = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', text => (written[name] += text))
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', exitCode => resolve({ exitCode, ...written })),
  )
}

/** One headless run. `steps` answer `prompt`; `agents` holds the steps for subagents' prompts. */
export async function session({
  steps = [],
  prompt = 'go',
  agents,
  files,
  space = workspace(files),
  onStart,
  answersCounts,
  onAsk,
  onJudge,
  contextTokens,
  timeout = PATIENCE_MS,
  ...how
}) {
  const model = await scriptedModel({ [prompt]: steps, ...agents }, { answersCounts, onAsk, onJudge, contextTokens })
  const { args, env } = launch(space, model.url, how)
  const ended = await execute(CLAUDE, ['-p', prompt, ...args], { cwd: space.cwd, env, onStart, timeout })
  model.close()
  const resultsFor = text => resultsOf(model.requests.findLast(request => request.prompt === text)?.body)
  return {
    ...space,
    ...ended,
    space,
    requests: model.requests,
    counts: model.counts,
    asks: model.asks,
    judged: model.judged,
    received: model.received(),
    results: resultsFor(prompt),
    resultsFor,
  }
}
