// Has the host run one script, for the model or for a person.
import type { ToolCallResult } from 'claude-code'
import type { Api } from './api.ts'
import { findBinary } from './binary.ts'
import { serverOf } from './claude-code/tools.ts'
import { tooOld } from './claude-code/version.ts'
import { afterCrash, request } from './host/channel.ts'
import { dataFolder, resultsFolder } from './paths.ts'
import type { Starter } from './protocol.ts'
import { type Plugin, agentOf } from './state.ts'
import { messageOf } from './text.ts'
import { accessOf } from './tools/access.ts'
import { retriedExposure } from './tools/exposure.ts'
import { refreshPool } from './tools/pool-updates.ts'
import type { CodemodeRun } from './transcript.d.ts'

export type ScriptCall = {
  code?: unknown
  resume?: unknown
  redo?: unknown
  done?: unknown
  background?: unknown
  /** What follows `/codemode run`. */
  words?: string
  agentId?: string
  tool_use_id: string
}

/** There is no row if nothing ran. */
export type Ended = { result: ToolCallResult; row?: CodemodeRun }

const MAY_USE_MCP = /mcp|scripts|api\(|searchTools|describe[TN]|ALL_TOOLS/

export const runScript = (
  api: Api,
  plugin: Plugin,
  call: ScriptCall,
  signal: AbortSignal,
  starter: Starter,
): Promise<Ended> => run(api, plugin, call, signal, starter).catch(error => ({ result: { deny: messageOf(error) } }))

async function run(api: Api, plugin: Plugin, call: ScriptCall, signal: AbortSignal, starter: Starter): Promise<Ended> {
  const { code, resume, redo, done, background, words, agentId, tool_use_id: toolUseId } = call
  if (typeof code !== 'string') throw new Error('Send the script as a string in "code".')
  // Before the tools are listed. Without a host, what follows says why.
  const takesNewTools =
    MAY_USE_MCP.test(code) &&
    (await request(api, plugin, 'awaitServers', [code, [...plugin.bystanders]]).catch(() => false))
  signal.throwIfAborted()
  const [binary, plan, results, data, sessionId, root, cwd, version, permissions] = await Promise.all([
    findBinary(api, plugin.binary),
    retriedExposure(api, plugin),
    resultsFolder(api),
    // Without one, a script runs but leaves no record.
    dataFolder(api).catch(() => '/dev/null'),
    api.session.id(),
    api.session.root(),
    api.session.cwd(),
    plugin.claudeCodeVersion ??
      api.session.version().then(
        found => found.version,
        () => undefined,
      ),
    api.setting('permissions'),
    refreshPool(api, plugin),
  ])
  const problem = tooOld((plugin.claudeCodeVersion = version)) ?? binary.problem
  if (problem) throw new Error(problem)
  if (plugin.exposure?.hasFailed)
    throw new Error(`Nothing ran, since codemode could not apply its settings: ${plan.errors}`)
  if (plan.errors.length > 0)
    throw new Error(
      `No script runs until the user corrects codemode's settings with /plugin configure codemode.\n${plan.errors.join('\n')}`,
    )
  const unoffered = agentId
    ? []
    : plugin.offers
        .unasked(plugin.pool.names())
        .filter(tool => plugin.pool.isConnected(tool) && plan.placements[tool]?.mode !== 'hidden')
  if (takesNewTools) for (const tool of unoffered.splice(0)) if (serverOf(tool)) plugin.offers.note(tool, true, false)
  const agent = agentOf(plugin, agentId)
  const isByModel = starter === 'model' || starter === 'judged'
  const { callable, refused } = accessOf(
    plugin,
    isByModel ? agent : { ...agent, access: undefined, offers: plugin.offers.orElseOffered(plugin.pool.names()) },
    plan,
  )
  const { deny, ask } = Object(permissions)
  const script = {
    code,
    binary: String(binary.path),
    unoffered,
    resume: { resume, redo, done },
    starter,
    background,
    // A model cannot pass for a person.
    words: isByModel ? undefined : words,
    isInteractive: plugin.isInteractive,
    root,
    toolUseId,
    agentId,
    approver: agent.approver,
    sessionId,
    cwd,
    dataFolder: data,
    resultsFolder: results,
    callable,
    refused: Object.fromEntries(refused),
    settings: plugin.settings,
    canStopTasks: plugin.pool.isConnected('TaskStop'),
    denyRules: deny ?? [],
    hasRuleOnBackground: `${deny}${ask}`.includes('run_in_background'),
    isDialogOpen: plugin.isDialogOpen,
  }
  const ended = await request(api, plugin, 'script', script, { signal }).catch(error => {
    // The binary may have gone since it was found.
    plugin.binary.found = undefined
    throw plugin.channel ? error : new Error(`${messageOf(error)} ${afterCrash(words)}`)
  })
  return Object(ended)
}
