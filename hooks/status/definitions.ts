// Weighs the tool definitions that the settings keep out of a request, against what the host would have sent.
import type { EngineInterface } from 'claude-code'
import { serverOf } from '../host/tools.ts'
import { BASH_NOTE, DESCRIPTION, GUIDELINE, INPUT_SCHEMA, ROSTER_NOTE, TOOL } from '../prompt.ts'
import type { Mode, Plan } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import { learnSchemas } from '../tools/catalog.ts'
import { allSignatures, isForScriptsAlone, prepareSchemas } from '../tools/placement.ts'

/** Without a learned schema, as for a hidden tool, this is only the name and the start of the description. */
function definitionChars({ pool, schemas }: Plugin, name: string): number {
  const { description = pool.description(name), input } = schemas.learned.get(name) ?? {}
  return JSON.stringify({ name, description, input_schema: input }).length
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

export async function definitionsKeptOut($: EngineInterface, plugin: Plugin, plan: Plan): Promise<number> {
  await prepareSchemas($, plugin)
  await learnSchemas(
    $,
    plugin,
    plugin.pool.names().filter(tool => plan.placements[tool]?.mode === 'direct'),
  )
  let sum = 0
  for (const tool of plugin.pool.names().filter(name => name !== TOOL && plugin.pool.isConnected(name))) {
    const definition = {
      chars: definitionChars(plugin, tool),
      mode: plan.placements[tool]?.mode,
      isWithheld: await isForScriptsAlone($, plugin, tool, plugin.conversation.main),
      isDeferredByHost: plugin.deferredByHost.get(tool) ?? serverOf(tool) !== undefined,
    }
    sum += charsKeptOut(definition, plugin.pool.isConnected('ToolSearch'))
  }
  return sum
}

/** Built afresh, because asking for the prompt's own section would fix it before the first request. */
export async function ownPromptChars($: EngineInterface, plugin: Plugin): Promise<number> {
  const definition = JSON.stringify({ name: TOOL, description: DESCRIPTION, input_schema: INPUT_SCHEMA })
  return [
    definition,
    GUIDELINE,
    plugin.settings.roster === 'only' ? ROSTER_NOTE : BASH_NOTE,
    await allSignatures($, plugin),
  ].join('').length
}
