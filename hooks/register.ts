// Wires the plugin to Claude Code's events. Nothing here may throw: a plugin that does vanishes,
// and the tools that it hid come back.
import type { On, PluginOptions } from 'claude-code'
import { adoptBinary, startBootstrap } from './bootstrap.ts'
import { onNestedRun, onNestedWrite } from './calls/nested.ts'
import { markWaiting } from './calls/open.ts'
import { forgetReads } from './calls/writes.ts'
import { showProblems } from './problems.ts'
import { BASH_NOTE, DESCRIPTION, INPUT_SCHEMA, TOOL } from './prompt.ts'
import { setPersonDeciding } from './run/child.ts'
import { forgetRecords } from './run/record.ts'
import { runScript } from './run/script.ts'
import { type Settings, hasEntries, readSettings } from './settings.ts'
import { declareStatus, serveStatus } from './status/register.ts'
import { readDenyRules } from './tools/access.ts'
import { readCountRequest } from './tools/catalog.ts'
import { exposure } from './tools/exposure.ts'
import { withoutHiddenInstructions, withoutHiddenResources } from './tools/hidden-servers.ts'
import { noteOffer, noteRequest } from './tools/offers.ts'
import {
  allSignatures,
  describe,
  isForScriptsAlone,
  lateSignatures,
  prepareSchemas,
  promptSection,
  startThread,
} from './tools/placement.ts'
import { notePool, noteTool } from './tools/pool.ts'
import { drawScripts } from './view/register.tsx'
import { watched } from './view/watch.ts'

export function register(on: On, options: PluginOptions): void {
  const settings = readSettings(options)
  followSession(on, settings)
  serveScripts(on, settings)
  placeTools(on, settings)
  drawScripts(on)
  serveStatus(on, settings)
  if (hasEntries(settings.lists.mcpHidden)) hideServers(on, settings)
  if (hasEntries(settings.lists.mcpCodemode) || settings.roster === 'only') announceSignatures(on, settings)
}

function followSession(on: On, settings: Settings): void {
  on('session.start', async ($, e, next) => {
    const tool = { name: 'codemode', description: DESCRIPTION, inputSchema: INPUT_SCHEMA, isDeferred: false }
    await Promise.all([$.tool.register(tool), declareStatus($).catch(() => {}), startBootstrap($).catch(() => {})])
    return next(e)
  })

  on('session.state', ($, e, next) => {
    setPersonDeciding(e.status === 'waiting')
    return next(e)
  })

  on('session.end', ($, e, next) => {
    forgetRecords()
    forgetReads()
    startThread()
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    await adoptBinary($)
    await prepareSchemas($, settings)
    const [late] = await Promise.all([lateSignatures($, settings), showProblems($, settings), readDenyRules($)])
    return next(late === undefined ? e : { ...e, context: [...(e.context ?? []), late] })
  })
}

function serveScripts(on: On, settings: Settings): void {
  // Each call in a script is checked, so a prompt for the script itself would add nothing, unless someone asked for it.
  on('tool.check', { tool: 'mcp__codemode__codemode' }, async ($, e, next) => {
    const verdict = await next(e)
    const isAskedFor = verdict.rule ?? verdict.hook ?? verdict.plugin ?? verdict.setting ?? verdict.ceiling
    return verdict.decision === 'ask' && isAskedFor === undefined ? { decision: 'allow' } : verdict
  })

  on('tool.run', { tool: 'mcp__codemode__codemode' }, ($, e, next) =>
    watched($, e, next.signal, watcher => runScript($, e, settings, next.signal, watcher)),
  )

  // Only a plugin's calls have such an id.
  on('tool.call', { tool: 'Write', tool_use_id: /^toolu_plugin_agent_/ }, ($, e, next) =>
    next.origin.plugin === 'codemode' ? onNestedWrite($, e, content => next({ ...e, content })) : next(e),
  ).catch(($, e, next) => (next.called ? next(e) : { deny: 'codemode could not check this Write against the file.' }))

  on('tool.run', { tool_use_id: /^toolu_plugin_agent_/ }, ($, e, next) =>
    next.origin.plugin === 'codemode' ? onNestedRun($, e, () => next(e)) : next(e),
  ).catch(($, e, next) =>
    next.origin.plugin === 'codemode' ? { deny: 'codemode could not make sure that this result is whole.' } : next(e),
  )

  on('classic.PermissionRequest', ($, e, next) => {
    markWaiting(e.agent_id, e.tool_name, Object(e.tool_input))
    return next(e)
  })
}

function placeTools(on: On, settings: Settings): void {
  on('tool.list', async ($, e, next) => {
    const listed = await next(e)
    if (listed.deny !== undefined) return listed
    // A plugin that asks is given the list without the hidden tools.
    if (next.origin.plugin === 'engine') notePool(listed.value)
    const { placements } = await exposure($, settings)
    return { value: listed.value.filter(({ name }) => placements[name]?.mode !== 'hidden') }
  })

  // Being asked at every call costs each direct call a little, and only hiding needs it.
  on('tool.offer', { for: hasEntries(settings.lists.mcpHidden) ? ['list', 'call'] : 'list' }, async ($, e, next) => {
    const offer = await next(e)
    noteTool(e.tool)
    if (e.for === 'list') noteOffer(e.agentId, e.tool, offer.isOffered, false)
    const isHidden = (await exposure($, settings)).placements[e.tool]?.mode === 'hidden'
    if (
      !isHidden &&
      !(offer.isOffered && e.for === 'list' && (await isForScriptsAlone($, settings, e.tool, e.agentId)))
    )
      return offer
    noteOffer(e.agentId, e.tool, !isHidden, true)
    return { isOffered: false }
  })

  on('tool.describe', { tool: 'Bash' }, async ($, e, next) => {
    const described = await next(e)
    return { ...described, description: `${BASH_NOTE}\n\n${described.description}` }
  })

  if (Object.values(settings.lists).some(hasEntries)) {
    on('tool.describe', { tool: /^mcp__/ }, async ($, e, next) => describe($, settings, e.tool, await next(e)))
  }

  on('prompt.compose', async ($, e, next) => {
    const composed = await next(e)
    // A token count composes the prompt too, as an analysis.
    if (e.traits.includes('analysis') || e.traits.includes('teammate')) return composed
    noteRequest(e.tools)
    if (!e.tools.includes(TOOL)) return composed
    await prepareSchemas($, settings)
    return {
      sections: [
        ...composed.sections,
        { id: 'codemode:guideline', text: await promptSection($, settings), scope: 'session' },
      ],
    }
  })

  if (settings.learnSchemas) {
    // The host settles only literal matchers by itself, so the header keeps the child's POSTs from coming here.
    on('http.fetch', { url: /count_tokens/, init: { headers: { accept: 'application/json' } } }, ($, e, next) => {
      readCountRequest(e.init?.body)
      return next(e)
    })
  }
}

/** The system prompt lists only what the main conversation had at its start. */
function announceSignatures(on: On, settings: Settings): void {
  on('classic.SubagentStart', async ($, e, next) => withContext(await next(e), await allSignatures($, settings)))

  // The last moment before the next request, and so before a tool that has just joined is offered.
  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e)
    if (e.agent_id !== undefined) return result
    await $.tool.list()
    await prepareSchemas($, settings)
    return withContext(result, await lateSignatures($, settings))
  })
}

const withContext = <T extends { additionalContext?: string[] }>(result: T, text: string | undefined): T =>
  text === undefined ? result : { ...result, additionalContext: [...(result.additionalContext ?? []), text] }

function hideServers(on: On, settings: Settings): void {
  on('tool.run', { tool: /^(List|Read)McpResource/ }, ($, e, next) =>
    withoutHiddenResources($, settings, 'server' in e ? e.server : undefined, () => next(e)),
  ).catch(() => ({ deny: 'codemode could not tell whether this server is hidden.' }))

  on('prompt.attachment', { type: 'mcp_instructions_delta' }, async ($, e, next) => {
    const { text } = await next(e)
    return { text: text && (await withoutHiddenInstructions($, settings, text)) }
  })
}
