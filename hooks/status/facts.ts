// Gathers what /codemode reports. A check that fails is a finding, and the others go on.
import type { EngineInterface, PluginState } from 'claude-code'
import { type Binary, findBinary, forgetBinary, hostProblem } from '../binary.ts'
import { type Problems, settingsProblems } from '../problems.ts'
import { TOOL } from '../prompt.ts'
import type { Plan, Probe } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import type { CodemodeHistory } from '../state.d.ts'
import { messageOf } from '../text.ts'
import { exposure, forgetPlan } from '../tools/exposure.ts'
import { isConnected, knownTools, serverOf } from '../tools/pool.ts'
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
  settings: Settings,
): Promise<Pick<Facts, 'testScript' | 'probe'>> {
  if (binary.path === undefined) return {}
  const startedAt = Date.now()
  const testScript = await tried(runTestScript($, binary.path, settings).then(() => Date.now() - startedAt))
  return { testScript, probe: await tried(probeConfinement($)) }
}

export async function gatherFacts($: EngineInterface, settings: Settings): Promise<Facts> {
  // The binary may have been built, replaced or removed since it was last looked for.
  forgetBinary()
  forgetPlan()
  // The host lists its tools only when they are needed, so this brings the pool up to date.
  await $.tool.list()
  const [binary, plan, { value: servers = [] }] = await Promise.all([
    findBinary($),
    exposure($, settings),
    $.state.get({ plugin: 'engine', key: 'servers' }),
  ])
  return {
    hostVersion: (await $.session.version()).version,
    hostProblem: await hostProblem($),
    binary,
    ...(await tryBinary($, binary, settings)),
    settings,
    problems: await settingsProblems($, settings),
    plan,
    // The host lists this plugin's own tool as a server.
    servers: servers.filter(({ name }) => name !== serverOf(TOOL)),
    tools: knownTools().filter(isConnected),
    hasTool: isConnected(TOOL),
    history: await readHistory($),
    definitionChars: await definitionsKeptOut($, settings, plan),
    promptChars: await ownPromptChars($, settings),
  }
}
