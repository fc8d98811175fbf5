// Asks the binary where each tool goes, and fails closed while it cannot say.
import type { EngineInterface } from 'claude-code'
import { helper } from '../binary.ts'
import type { Catalog, Plan, PlanRequest } from '../protocol.ts'
import { TOOL } from '../prompt.ts'
import { type Settings, hasEntries } from '../settings.ts'
import { messageOf, toJson } from '../text.ts'
import { knownTools, poolRevision, serverOf } from './pool.ts'

const NO_RULES: Plan = { placements: {}, scriptDenied: [], hiddenServers: [], errors: [], warnings: [], listing: '' }

let latest: { revision: number; plan: Promise<Plan> } | undefined

export function forgetPlan(): void {
  latest = undefined
}

export function exposure($: EngineInterface, settings: Settings): Promise<Plan> {
  if (latest?.revision !== poolRevision())
    latest = { revision: poolRevision(), plan: planFor($, settings, namesOnly(), []) }
  return latest.plan
}

/** Those of the servers, as the host spells them, that are wholly hidden. */
export async function hiddenAmong($: EngineInterface, settings: Settings, servers: string[]): Promise<Set<string>> {
  return new Set((await planFor($, settings, namesOnly(), servers)).hiddenServers)
}

const namesOnly = (): Catalog => ({ tools: knownTools().map(name => ({ name, description: '' })), shapes: '' })

export async function planFor(
  $: EngineInterface,
  { lists, inlineBudget }: Settings,
  catalog: Catalog,
  servers: string[],
): Promise<Plan> {
  if (!Object.values(lists).some(hasEntries)) return NO_RULES
  const request: PlanRequest = { lists, catalog, servers, inlineBudget }
  const plan = await helper($, ['plan'], toJson(request)).then(
    printed => JSON.parse(printed) as Plan,
    error => ({ ...NO_RULES, errors: [messageOf(error)] }),
  )
  return plan.errors.length === 0
    ? plan
    : {
        ...plan,
        ...hiddenByPrefix(
          lists.mcpHidden,
          catalog.tools.map(({ name }) => name),
          servers,
        ),
      }
}

/** Loose on purpose: it may hide too much, and never too little. */
export const looseName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^\W*mcp(__|\.)/, '')
    .replace(/[^a-z\d]/g, '')

export function hiddenByPrefix(
  list: unknown,
  tools: string[],
  servers: string[],
): Pick<Plan, 'placements' | 'hiddenServers'> {
  const typed = [list]
    .flat()
    .flatMap(value =>
      String(value)
        .trim()
        .replace(/^\[\s*(["'].*)\]$/s, '$1')
        .split(/[,\n]/),
    )
    .filter(hasEntries)
  const entries = typed.map(entry => ({ entry: entry.trim(), prefix: looseName(entry.replace(/[*?[{].*/s, '')) }))
  const covering = (name: string): string | undefined =>
    entries.find(({ prefix }) => looseName(name).startsWith(prefix))?.entry
  const placements: Plan['placements'] = {}
  for (const tool of tools.filter(name => serverOf(name) !== undefined && name !== TOOL)) {
    const entry = covering(tool)
    if (entry !== undefined) placements[tool] = { mode: 'hidden', entry }
  }
  const mayBeCovered = (server: string): boolean =>
    entries.some(({ prefix }) => looseName(server).startsWith(prefix) || prefix.startsWith(looseName(server)))
  return { placements, hiddenServers: servers.filter(mayBeCovered) }
}
