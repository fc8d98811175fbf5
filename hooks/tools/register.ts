// Places each tool where the user's settings want it, and notes which tools each agent has.
import type { On } from 'claude-code'
import { apiOf } from '../api.ts'
import { isWindows } from '../binary.ts'
import {
  withoutHiddenInstructions,
  withoutHiddenResources,
  withoutOwnInstructions,
} from '../claude-code/hidden-servers.ts'
import { BASH_NOTE, TOOL } from '../prompt.ts'
import { hasEntries, hasLists, movesTools } from '../settings.ts'
import { type Plugin, agentOf } from '../state.ts'
import { readCountRequest } from './catalog.ts'
import { exposure } from './exposure.ts'
import {
  allSignatures,
  describe,
  isForScriptsAlone,
  lateSignatures,
  prepareSchemas,
  promptSection,
} from './placement.ts'
import { followList } from './pool-updates.ts'

export function placeTools(on: On, plugin: Plugin): void {
  const { lists, roster, learnSchemas } = plugin.settings
  const mayMove = movesTools(plugin.settings)
  if (mayMove) followList(on, plugin)

  // Being asked at every call costs each direct call a little, and only hiding needs it.
  on('tool.offer', { for: hasEntries(lists.mcpHidden) ? ['list', 'call'] : 'list' }, async ($, e, next) => {
    const offer = await next(e)
    const agent = agentOf(plugin, e.agentId)
    const note = (isOffered: boolean, isWithheldHere: boolean): void =>
      plugin.offers.note(
        e.tool,
        isOffered,
        isWithheldHere,
        agent.id === undefined ? undefined : (agent.offers ??= new Map()),
      )
    plugin.pool.add(e.tool)
    if (e.for === 'list') note(offer.isOffered, false)
    if (!mayMove) return offer
    const api = apiOf($)
    const isHidden = (await exposure(api, plugin)).placements[e.tool]?.mode === 'hidden'
    if (!isHidden && !(offer.isOffered && e.for === 'list' && (await isForScriptsAlone(api, plugin, e.tool, agent))))
      return offer
    note(!isHidden, true)
    return { isOffered: false }
  })

  // A plugin whose hooks come before these is not shown here, as it loads or as it is reloaded.
  on('plugin.register', ($, e, next) => {
    const events = e.uses.events.join()
    if (/tool\.(offer|\*)|(^|,)[*!]/.test(events)) plugin.bystanders.delete(e.name)
    else plugin.bystanders.set(e.name, events ? null : e.root)
    return next(e)
  })
  on('command.run', { command: /plugin/ }, ($, e, next) => (plugin.bystanders.clear(), next(e)))

  on('tool.describe', { tool: 'Bash' }, async ($, e, next) => {
    const described = await next(e)
    if (isWindows(apiOf($))) return described
    return { ...described, description: `${BASH_NOTE}\n\n${described.description}` }
  })

  if (hasLists(plugin.settings))
    on('tool.describe', { tool: /^mcp__/ }, async ($, e, next) => describe(apiOf($), plugin, e.tool, await next(e)))

  on('prompt.compose', async ($, e, next) => {
    // A token count composes the prompt too, as an analysis.
    if (e.traits.includes('analysis') || e.traits.includes('teammate')) return next(e)
    plugin.offers.noteRequest(e.tools)
    if (!e.tools.includes(TOOL)) return next(e)
    const [text, { sections }] = await Promise.all([promptSection(apiOf($), plugin), next(e)])
    return { sections: [...sections, { id: 'codemode:guideline', text, scope: 'session' }] }
  })

  // Claude Code's line about this plugin's server tells the model nothing, and each request would pay for it.
  on('prompt.attachment', { type: 'mcp_instructions_delta' }, async ($, e, next) => {
    const { text } = await next(e)
    const rest = text && withoutOwnInstructions(text)
    return {
      text: rest && hasEntries(lists.mcpHidden) ? await withoutHiddenInstructions(apiOf($), plugin, rest) : rest,
    }
  })

  if (learnSchemas) {
    // Claude Code settles only literal matchers by itself, so the header keeps most other requests from coming here.
    on('http.fetch', { url: /count_tokens/, init: { headers: { accept: 'application/json' } } }, async ($, e, next) => {
      await readCountRequest(apiOf($), plugin, e.init?.body)
      return next(e)
    })
  }

  if (hasEntries(lists.mcpHidden)) hideServers(on, plugin)
  if (hasEntries(lists.mcpCodemode) || roster === 'only') announceSignatures(on, plugin)
}

/** The system prompt lists only what the main conversation had at its start. */
function announceSignatures(on: On, plugin: Plugin): void {
  on('classic.SubagentStart', async ($, e, next) => withContext(await next(e), await allSignatures(apiOf($), plugin)))

  // The last moment before the next request, and so before a tool that has just joined is offered.
  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e)
    if (e.agent_id !== undefined) return result
    const api = apiOf($)
    await api.tool.list()
    await prepareSchemas(api, plugin)
    return withContext(result, await lateSignatures(api, plugin))
  })
}

const withContext = <T extends { additionalContext?: string[] }>(result: T, text: string | undefined): T =>
  text === undefined ? result : { ...result, additionalContext: [...(result.additionalContext ?? []), text] }

function hideServers(on: On, plugin: Plugin): void {
  on('tool.run', { tool: ['ListMcpResourcesTool', 'ReadMcpResourceTool', 'ReadMcpResourceDirTool'] }, ($, e, next) =>
    withoutHiddenResources(apiOf($), plugin, 'server' in e ? e.server : undefined, () => next(e)),
  ).catch(() => ({ deny: 'codemode could not tell whether this server is hidden.' }))
}
