// Gathers what /codemode reports, and has the host put it into words. A check that fails is a finding.
import type { Api } from '../api.ts'
import { findBinary } from '../binary.ts'
import { serverOf } from '../claude-code/tools.ts'
import { tooOld, untested } from '../claude-code/version.ts'
import { request } from '../host/channel.ts'
import { settingsProblems } from '../problems.ts'
import { BASH_NOTE, DESCRIPTION, GUIDELINE, INPUT_SCHEMA, ROSTER_NOTE, TOOL } from '../prompt.ts'
import { type Definition, type Facts, LABEL_COLUMNS, type Plan, VERSION } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import { learnSchemas } from '../tools/catalog.ts'
import { retriedExposure } from '../tools/exposure.ts'
import { allSignatures, isForScriptsAlone, prepareSchemas } from '../tools/placement.ts'
import { listTools } from '../tools/pool-updates.ts'

export type Status = { text: string; isBroken: boolean }

export const broken = (faults: string[]): Status => ({
  text: ['not working', ...faults.map(fault => 'Broken'.padEnd(LABEL_COLUMNS) + fault.replaceAll('\n', ' '))].join(
    '\n',
  ),
  isBroken: true,
})

export async function statusOf(api: Api, plugin: Plugin, showsAll: boolean): Promise<Status> {
  const { pool, settings } = plugin
  // The binary may have been built, replaced or removed since it was last looked for.
  plugin.binary.found = undefined
  await listTools(api, plugin)
  const [binary, { version }, { value: servers = [] }] = await Promise.all([
    findBinary(api, plugin.binary),
    api.session.version(),
    api.state.servers(),
  ])
  const plan = await retriedExposure(api, plugin)
  const { errors, warnings } = await settingsProblems(api, plugin)
  const faults = [...new Set([tooOld(version) ?? [], binary.problem ?? [], errors].flat())]
  if (binary.path === undefined) return broken(faults)

  const facts: Facts = {
    showsAll,
    faults,
    hasOwnTool: pool.isConnected(TOOL),
    warnings: [warnings, untested(version) ?? []].flat(),
    pluginVersion: VERSION,
    claudeCodeVersion: version,
    binary: binary.path,
    limits: settings.limits,
    settings: Object.entries(settings).flatMap(([name, value]) =>
      typeof value === 'object' ? [] : [[name, `${value}`]],
    ),
    plan,
    // Claude Code lists this plugin's own tool as a server.
    servers: servers.filter(({ name }) => name !== serverOf(TOOL)).map(({ name, state }) => ({ name, state })),
    tools: await definitions(api, plugin, plan),
    hasToolSearch: pool.isConnected('ToolSearch'),
    totals: (await api.state.history()).value,
    // One reply may take several rows.
    requests: (await api.session.messages()).filter(
      ({ role }, at, all) => role === 'assistant' && all[at - 1]?.role !== role,
    ).length,
    // Built afresh, because asking for the prompt's own section would fix it before the first request.
    promptChars: [
      JSON.stringify({ name: TOOL, description: DESCRIPTION, input_schema: INPUT_SCHEMA }),
      GUIDELINE,
      settings.roster === 'only' ? ROSTER_NOTE : BASH_NOTE,
      await allSignatures(api, plugin),
    ].join('').length,
  }
  const [text, isBroken] = await request(api, plugin, 'status', facts)
  return { text, isBroken }
}

async function definitions(api: Api, plugin: Plugin, plan: Plan): Promise<Definition[]> {
  const { pool, schemas, deferredAnyway, conversation } = plugin
  const names = pool.names().filter(name => name !== TOOL && pool.isConnected(name))
  const direct = names.filter(name => plan.placements[name]?.mode === 'direct')
  await prepareSchemas(api, plugin)
  await learnSchemas(api, plugin, direct)
  const all: Definition[] = []
  for (const name of names) {
    // Without a learned schema, as for a hidden tool, this is only the name and the start of the description.
    const { description = pool.description(name), input } = schemas.learned.get(name) ?? {}
    all.push({
      name,
      chars: JSON.stringify({ name, description, input_schema: input }).length,
      isWithheld: await isForScriptsAlone(api, plugin, name, conversation.main),
      isDeferredAnyway: deferredAnyway.get(name) ?? serverOf(name) !== undefined,
    })
  }
  return all
}
