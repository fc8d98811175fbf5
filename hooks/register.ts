// Wires the plugin to Claude Code's events. Nothing here may throw: a plugin that does vanishes,
// and the tools that it hid come back.
import type { On, PluginOptions } from 'claude-code'
import { apiOf } from './api.ts'
import { USE_WSL, isWindows } from './binary.ts'
import { adoptBinary, scheduleBootstrap } from './bootstrap.ts'
import { takeNotices } from './calls/notices.tsx'
import { followCalls } from './calls/register.ts'
import { startOutside } from './claude-code/outside.ts'
import { perform } from './host/actions.ts'
import { request, tell, tellOfKilled } from './host/channel.ts'
import { showProblems } from './problems.ts'
import { DESCRIPTION, INPUT_SCHEMA } from './prompt.ts'
import { serveSlashCommand } from './slash-command.ts'
import { runScript } from './script.ts'
import { readSettings } from './settings.ts'
import { type Plugin, agentOf, newConversation, newPlugin } from './state.ts'
import { declareStatus, serveStatus } from './status/register.ts'
import { messageOf } from './text.ts'
import { retriedExposure } from './tools/exposure.ts'
import { lateSignatures, prepareSchemas } from './tools/placement.ts'
import { placeTools } from './tools/register.ts'
import { keepRun } from './view/kept.ts'
import { drawScripts } from './view/register.tsx'

export function register(on: On, options: PluginOptions): void {
  const plugin = newPlugin(readSettings(options), perform)
  followSession(on, plugin)
  serveScripts(on, plugin)
  followCalls(on, plugin)
  takeNotices(on, plugin)
  placeTools(on, plugin)
  drawScripts(on, plugin)
  serveSlashCommand(on, plugin)
  serveStatus(on, plugin)
}

function followSession(on: On, plugin: Plugin): void {
  on('session.start', async ($, e, next) => {
    if (isWindows(apiOf($))) {
      plugin.shownProblems.add(USE_WSL)
      $.ui.log(USE_WSL)
      return next(e)
    }
    plugin.outside = startOutside()
    plugin.isInteractive = e.isInteractive
    tellOfKilled(apiOf($)).catch(() => {})
    await Promise.all([
      $.tool.register({
        name: 'codemode',
        description: DESCRIPTION,
        inputSchema: INPUT_SCHEMA,
        isDeferred: false,
        runsCode: true,
      }),
      declareStatus($).catch(() => {}),
      scheduleBootstrap(apiOf($), plugin).catch(() => {}),
    ])
    return next(e)
  })

  on('session.state', ($, e, next) => {
    tell(plugin, { dialog: (plugin.isDialogOpen = e.status === 'waiting') })
    return next(e)
  })

  on('prompt.attachment', { type: 'budget_usd' }, ($, e, next) => {
    plugin.budgetUsd = Number(/\/\$([\d.e+-]+)/.exec(e.text)?.[1]) || undefined
    return next(e)
  })

  on('session.end', async ($, e, next) => {
    // The reply comes once the scripts in the background have stopped.
    if (plugin.channel) await request(apiOf($), plugin, 'forget', null).catch(() => {})
    plugin.conversation = newConversation()
    return next(e)
  })

  on('turn.complete', ($, e, next) => {
    // A message can wake the agent again, and Claude Code must then say anew which tools it has.
    if (e.agentId !== undefined && plugin.subagents.delete(e.agentId)) {
      $.ui.invalidate('tool.offer', { agentId: e.agentId })
      tell(plugin, { forget: e.agentId })
    }
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    if (e.origin.kind === 'task-notification' && e.turnId !== undefined) return next(e)
    const api = apiOf($)
    await adoptBinary(api, plugin)
    await retriedExposure(api, plugin)
    await prepareSchemas(api, plugin)
    const late = await lateSignatures(api, plugin)
    // The prompt need not wait for what only the person is shown.
    const [submitted] = await Promise.all([
      next(late === undefined ? e : { ...e, context: [...(e.context ?? []), late] }),
      showProblems(api, plugin).catch(error => api.ui.log(messageOf(error), { to: 'debug' })),
    ])
    return submitted
  })
}

function serveScripts(on: On, plugin: Plugin): void {
  // Each call in a script is checked, so a prompt for the script itself would add nothing, unless someone asked for it.
  // In auto mode the ask goes to the classifier, whose verdict on the script spares most calls one of their own.
  on('tool.check', { tool: 'mcp__codemode__codemode' }, async ($, e, next) => {
    if (e.tool_use_id !== undefined) agentOf(plugin, e.agentId).approver = e.approver
    const verdict = await next(e)
    const isAskedFor = verdict.rule ?? verdict.hook ?? verdict.plugin ?? verdict.setting ?? verdict.ceiling
    const isLeftAlone = verdict.decision !== 'ask' || isAskedFor || (await apiOf($).state.mode()).value === 'auto'
    return isLeftAlone ? verdict : { decision: 'allow' }
  })

  on('tool.judge', { tool: 'mcp__codemode__codemode' }, async ($, e, next) => {
    const verdict = await next(e)
    if (verdict.decision === 'allow' && !verdict.plugin) plugin.passed.set(e.tool_use_id, Object(e.input).code)
    return verdict
  })

  on('tool.run', { tool: 'mcp__codemode__codemode' }, async ($, e, next) => {
    const [api, starter] = [apiOf($), plugin.passed.get(e.tool_use_id) === e.code ? 'judged' : 'model'] as const
    plugin.passed.delete(e.tool_use_id)
    const { result, row } = await runScript(api, plugin, e, next.signal, starter)
    keepRun(api, plugin, row, () => e.tool_use_id)
    return result
  })
}
