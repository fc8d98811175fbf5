// Weighs the tool definitions that the settings keep out of a request, against what the host would have sent.
import type { EngineInterface } from 'claude-code'
import { BASH_NOTE, DESCRIPTION, GUIDELINE, INPUT_SCHEMA, ROSTER_NOTE, TOOL } from '../prompt.ts'
import type { Mode, Plan } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { definitionChars, learnSchemas } from '../tools/catalog.ts'
import { allSignatures, isForScriptsAlone, prepareSchemas } from '../tools/placement.ts'
import { isConnected, knownTools, serverOf } from '../tools/pool.ts'

/** What the host said of each tool, before this plugin moved it. */
const deferredByHost = new Map<string, boolean>()

export function noteDeferral(tool: string, isDeferred: boolean): void {
  deferredByHost.set(tool, isDeferred)
}

export type Definition = { chars: number; mode: Mode | undefined; isWithheld: boolean; isDeferredByHost: boolean }

/** A definition that tool search would have deferred anyway is no saving, and making it direct is a cost. */
export function charsKeptOut(
  { chars, mode, isWithheld, isDeferredByHost }: Definition,
  hasToolSearch: boolean,
): number {
  const wouldBeSent = !(hasToolSearch && isDeferredByHost)
  const isSent =
    !isWithheld && (mode === undefined ? wouldBeSent : mode === 'direct' || (mode !== 'hidden' && !hasToolSearch))
  return (Number(wouldBeSent) - Number(isSent)) * chars
}

export async function definitionsKeptOut($: EngineInterface, settings: Settings, plan: Plan): Promise<number> {
  await prepareSchemas($, settings)
  await learnSchemas(
    $,
    knownTools().filter(tool => plan.placements[tool]?.mode === 'direct'),
    settings,
  )
  let sum = 0
  for (const tool of knownTools().filter(name => name !== TOOL && isConnected(name))) {
    const definition = {
      chars: definitionChars(tool),
      mode: plan.placements[tool]?.mode,
      isWithheld: await isForScriptsAlone($, settings, tool, undefined),
      isDeferredByHost: deferredByHost.get(tool) ?? serverOf(tool) !== undefined,
    }
    sum += charsKeptOut(definition, isConnected('ToolSearch'))
  }
  return sum
}

/** Built afresh, because asking for the prompt's own section would fix it before the first request. */
export async function ownPromptChars($: EngineInterface, settings: Settings): Promise<number> {
  const definition = JSON.stringify({ name: TOOL, description: DESCRIPTION, input_schema: INPUT_SCHEMA })
  return [
    definition,
    GUIDELINE,
    settings.roster === 'only' ? ROSTER_NOTE : BASH_NOTE,
    await allSignatures($, settings),
  ].join('').length
}
