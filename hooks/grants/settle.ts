// Answers Claude Code's asks from a script's grant. It comes after every rule and hook, so it gives no more than a Yes.
// Claude Code opens its dialog as it asks the hooks, so a call that needs codemode's dialog is refused, and sent again.
import type { ClassicHookInputs, On, PermissionRequestDecision } from 'claude-code'
import { apiOf } from '../api.ts'
import { identify } from '../calls/open.ts'
import { isUsualRequest, scopeOf } from '../host/asks.ts'
import { type Agent, type NestedCall, type Plugin, agentOf } from '../state.ts'
import { HELD, isGranted, othersLike } from './ask.ts'

export function followAsks(on: On, plugin: Plugin): void {
  on('tool.check', { tool_use_id: /^toolu_plugin_agent_/, approver: 'person' }, async ($, e, next) => {
    const verdict = await next(e)
    if (next.origin.plugin !== 'codemode' || verdict.decision !== 'ask' || !e.tool_use_id) return verdict
    const input = Object(e.input)
    const call = identify(agentOf(plugin, e.agentId), e.tool_use_id, e.tool, input)
    const { decision: _, reason = '', ...causes } = verdict
    const isUsual = plugin.settings.approveOnce && !e.isCeilingUnread && !Object.values(causes).some(Boolean)
    const scope = isUsual ? await scopeOf(apiOf($), e.tool, input, reason) : undefined
    if (call) call.asked = { input, json: JSON.stringify(input), reason, scope }
    return verdict
  })
}

/** A request has no id, so what is decided must hold for each call that it could be about. */
export function settle(
  agent: Agent,
  request: ClassicHookInputs['PermissionRequest'],
): PermissionRequestDecision | undefined {
  const json = JSON.stringify(request.tool_input)
  const calls = [...agent.openCalls].filter(
    ({ tool, asked, mayHaveRun }) => tool === request.tool_name && asked?.json === json && !mayHaveRun,
  )
  for (const { asked } of calls)
    if (asked?.scope && !isUsualRequest(asked.scope, asked.reason, request)) asked.scope = undefined
  if (calls.length === 0 || !calls.every(({ asked }) => asked?.scope)) return undefined
  if (calls.every(isGranted)) return { behavior: 'allow' }
  const isWorthAsking = (call: NestedCall): boolean =>
    call.approval === undefined && (call.tool !== 'Bash' || othersLike(call).length > 0)
  if (calls.every(isWorthAsking)) return { behavior: 'deny', message: HELD }
  for (const { asked } of calls) if (asked) asked.scope = undefined
  return undefined
}
