// Runs the pinned Codex, OpenCode, Gemini CLI and Pi in a throwaway home, with loopback as their only network.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { execute } from '../harness/session.mjs'
import { CLAUDE, GATEWAY, ROOT, environment } from '../harness/workspace.mjs'
import { scriptedModel } from './models.mjs'

/** It also holds the newer Node.js that Pi needs. */
const BIN = join(ROOT, 'tests/clients/node_modules/.bin')
const KEY = 'not-a-real-key'

export const writeHome = (space, name, content) =>
  space.write(join(space.home, name), typeof content === 'string' ? content : JSON.stringify(content))

/** Changes a JSON file in place. */
export function amend(space, path, change) {
  const value = existsSync(space.path(path)) ? JSON.parse(space.read(path)) : {}
  change(value)
  space.write(path, JSON.stringify(value))
}

/** For each client: the variables that point it at the model at `url`, and the arguments of one headless turn. */
const CLIENTS = {
  claude: { program: CLAUDE, prepare: () => ({}) },
  codex: {
    prepare: () => ({ MODEL_KEY: KEY }),
    turn: url => [
      ...[
        'model_provider="s"',
        `model_providers.s={name="s",base_url="${url}/v1",env_key="MODEL_KEY",wire_api="responses"}`,
        'analytics.enabled=false',
        'features.plugins=false',
      ].flatMap(setting => ['-c', setting]),
      ...'exec --skip-git-repo-check go'.split(' '),
    ],
  },
  opencode: {
    prepare(_, url) {
      const s = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1`, apiKey: KEY }, models: { m: {} } }
      return {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { s }, model: 's/m' }),
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        npm_config_offline: 'true',
      }
    },
    turn: () => ['run', '--pure', '--title=test', 'go'],
  },
  gemini: {
    prepare(space, url) {
      amend(space, join(space.home, '.gemini/settings.json'), settings =>
        Object.assign(settings, {
          security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        }),
      )
      return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_NO_RELAUNCH: 'true' }
    },
    turn: () => ['-m', 'gemini-2.5-pro', '--yolo', '-p', 'go'],
  },
  pi: {
    prepare(space, url) {
      const s = { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: KEY, models: [{ id: 'm' }] }
      writeHome(space, '.pi/agent/models.json', { providers: { s } })
      return { PI_OFFLINE: '1' }
    },
    turn: () => ['--provider', 's', '--model', 'm', '-p', 'go'],
  },
}

async function start(name, space, argsFor, { code, env, cwd = space.cwd } = {}) {
  const { url, seen, close } = await scriptedModel(code)
  const { program = join(BIN, name), prepare } = CLIENTS[name]
  const own = {
    PATH: `${BIN}:${dirname(GATEWAY)}:/usr/bin:/bin`,
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1,localhost',
    ...prepare(space, url),
  }
  const ended = await execute(program, argsFor(url), { cwd, env: environment(space, { ...own, ...env }) }).finally(
    close,
  )
  if (ended.exitCode !== 0) throw new Error(`${name} ended with ${ended.exitCode}: ${ended.stdout}${ended.stderr}`)
  return { ...ended, ...seen }
}

/** One of a client's own commands, such as `mcp add`. */
export const client = (name, space, args, options) => start(name, space, () => args, options)

/** One turn, in which the model gives `code` to the gateway's `execute`. */
export const turn = (name, space, options) => start(name, space, CLIENTS[name].turn, options)
