// What the model is shown of each tool.
import type { EngineInterface, ToolDescribeResult } from 'claude-code'
import { findBinary } from '../binary.ts'
import { ROSTER_NOTE, TOOL, GUIDELINE, listing, scriptNote } from '../prompt.ts'
import type { Plan } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { CONVERSATION_TOOLS, accessOf } from './access.ts'
import { catalogOf, hasSchema, learnSchemas } from './catalog.ts'
import { exposure, planFor } from './exposure.ts'
import { wasOffered } from './offers.ts'
import { isConnected, knownTools } from './pool.ts'

/** The host refuses these, even from a script, until the model has loaded them. */
const LOADED_FIRST = /^mcp__[^]*?(chrome|browser|computer[-_]use|desktop|remote[-_]devices)[^]*?__/i
/** The tool's description gives their arguments. */
const DESCRIBED = new Set(['Read', 'Write', 'Edit', 'Bash'])

const inCodemode = (plan: Plan): string[] =>
  Object.keys(plan.placements).filter(tool => plan.placements[tool]?.mode === 'codemode')

export async function describe(
  $: EngineInterface,
  settings: Settings,
  tool: string,
  described: ToolDescribeResult,
): Promise<ToolDescribeResult> {
  const plan = await exposure($, settings)
  const mode = plan.placements[tool]?.mode
  if (mode === undefined) return described
  const isForScripts = mode === 'codemode' && !plan.scriptDenied.includes(tool)
  return {
    ...described,
    description: isForScripts ? scriptNote(described.description) : described.description,
    isDeferred: mode !== 'direct',
  }
}

/** Whether the model should reach this tool only from scripts. */
export async function isForScriptsAlone(
  $: EngineInterface,
  settings: Settings,
  tool: string,
  agentId: string | undefined,
): Promise<boolean> {
  const plan = await exposure($, settings)
  const mode = plan.placements[tool]?.mode
  // With tool search on, deferring keeps the schema out, and a direct call still runs.
  const isWanted =
    mode === undefined
      ? settings.roster === 'only' && !CONVERSATION_TOOLS.has(tool)
      : mode === 'codemode' && !isConnected('ToolSearch')
  if (
    !isWanted ||
    LOADED_FIRST.test(tool) ||
    plan.scriptDenied.includes(tool) ||
    !(hasSchema(tool) || DESCRIBED.has(tool))
  )
    return false
  const canRunScripts = plan.errors.length === 0 && (await findBinary($)).path !== undefined
  return canRunScripts && (agentId === undefined ? isConnected(TOOL) : wasOffered(agentId, TOOL))
}

/** Learns the schemas that placing tools needs, and has the host ask again about what may now be withheld. */
export async function prepareSchemas($: EngineInterface, settings: Settings): Promise<void> {
  const plan = await exposure($, settings)
  const needed =
    settings.roster === 'only'
      ? knownTools().filter(tool => plan.placements[tool]?.mode !== 'hidden')
      : inCodemode(plan)
  if (await learnSchemas($, needed, settings)) $.ui.invalidate('tool.offer')
}

/** The system prompt's section, fixed for a thread so that the prompt cache holds. */
let section: string | undefined
const announced = new Set<string>()

export function startThread(): void {
  section = undefined
  announced.clear()
}

export async function signatures($: EngineInterface, settings: Settings, tools: string[]): Promise<string | undefined> {
  const text = tools.length > 0 ? (await planFor($, settings, await catalogOf($, tools, true), [])).listing : ''
  return text === '' ? undefined : listing(text)
}

/** The signatures of the tools in codemode mode that the main conversation has not been told of. */
async function announce(
  $: EngineInterface,
  settings: Settings,
  among: (plan: Plan) => string[],
): Promise<string | undefined> {
  const plan = await exposure($, settings)
  const tools = among(plan).filter(tool => plan.placements[tool]?.mode === 'codemode' && !announced.has(tool))
  for (const tool of tools) announced.add(tool)
  return signatures($, settings, tools)
}

export async function promptSection($: EngineInterface, settings: Settings): Promise<string> {
  if (section === undefined) {
    const listed = await announce($, settings, plan => accessOf(undefined, plan).callable)
    section ??= [GUIDELINE, settings.roster === 'only' && ROSTER_NOTE, listed].filter(Boolean).join('\n')
  }
  return section
}

export async function allSignatures($: EngineInterface, settings: Settings): Promise<string | undefined> {
  return signatures($, settings, inCodemode(await exposure($, settings)))
}

/** For servers that joined after the section was fixed. */
export async function lateSignatures($: EngineInterface, settings: Settings): Promise<string | undefined> {
  return section === undefined ? undefined : announce($, settings, inCodemode)
}
