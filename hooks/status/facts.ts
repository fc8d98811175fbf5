// Gathers what /codemode reports. A check that fails is a finding, and the others go on.
import type { EngineInterface, PluginState } from 'claude-code'
import { type Binary, findBinary } from '../binary.ts'
import { serverOf } from '../host/tools.ts'
import { tooOld, untested } from '../host/version.ts'
import { type Problems, settingsProblems } from '../problems.ts'
import { TOOL } from '../prompt.ts'
import type { Plan, Probe } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import type { Plugin } from '../state.ts'
import type { CodemodeHistory } from '../transcript.d.ts'
import { messageOf } from '../text.ts'
import { retriedExposure } from '../tools/exposure.ts'
import { readHistory } from '../view/kept.ts'
import { definitionsKeptOut, ownPromptChars } from './definitions.ts'
import { probeConfinement, runTestScript } from './self-test.ts'

export type Server = NonNullable<PluginState['engine']['servers']>[number]
export type Tried<T> = { value: T; problem?: undefined } | { problem: string; value?: undefined }

export type Facts = {
  hostVersion: string
  hostProblem: string | undefined
  binary: Binary
  /** These two are absent without a binary. The first is a time in ms. */
  testScript?: Tried<number>
  probe?: Tried<Probe>
  settings: Settings
  problems: Problems
  plan: Plan
  servers: Server[]
  tools: string[]
  hasTool: boolean
  history: CodemodeHistory
  definitionChars: number
  promptChars: number
}

const tried = <T>(attempt: Promise<T>): Promise<Tried<T>> =>
  attempt.then(
    value => ({ value }),
    error => ({ problem: messageOf(error) }),
  )

async function tryBinary(
  $: EngineInterface,
  binary: Binary,
  plugin: Plugin,
): Promise<Pick<Facts, 'testScript' | 'probe'>> {
  if (binary.path === undefined) return {}
  const startedAt = Date.now()
  const testScript = await tried(runTestScript($, plugin, binary.path).then(() => Date.now() - startedAt))
  return { testScript, probe: await tried(probeConfinement($, plugin)) }
}

export async function gatherFacts($: EngineInterface, plugin: Plugin): Promise<Facts> {
  // The binary may have been built, replaced or removed since it was last looked for.
  plugin.binary.found = undefined
  // The host lists its tools only when they are needed, so this brings the pool up to date.
  await $.tool.list()
  const [binary, plan, { value: servers = [] }] = await Promise.all([
    findBinary($, plugin.binary),
    retriedExposure($, plugin),
    $.state.get({ plugin: 'engine', key: 'servers' }),
  ])
  const { version } = await $.session.version()
  const problems = await settingsProblems($, plugin)
  problems.warnings.push(...[untested(version) ?? []].flat())
  return {
    hostVersion: version,
    hostProblem: tooOld(version),
    binary,
    ...(await tryBinary($, binary, plugin)),
    settings: plugin.settings,
    problems,
    plan,
    // The host lists this plugin's own tool as a server.
    servers: servers.filter(({ name }) => name !== serverOf(TOOL)),
    tools: plugin.pool.names().filter(tool => plugin.pool.isConnected(tool)),
    hasTool: plugin.pool.isConnected(TOOL),
    history: await readHistory($),
    definitionChars: await definitionsKeptOut($, plugin, plan),
    promptChars: await ownPromptChars($, plugin),
  }
}
