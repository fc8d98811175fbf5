// Follows a script's calls through Claude Code's events, and hands each hook the call that its event is about.
// The matchers pick out the ids that Claude Code gives to calls made with `$.agent.call`, by any plugin.
import type { On } from 'claude-code'
import { type Plugin, agentOf } from '../state.ts'
import { onNestedRun, onNestedWrite, setWaiting } from './nested.ts'
import { callsLike, identify } from './open.ts'

export function followCalls(on: On, plugin: Plugin): void {
  on('tool.call', { tool: 'Write', tool_use_id: /^toolu_plugin_agent_/ }, ($, e, next) => {
    if (next.origin.plugin !== 'codemode') return next(e)
    const agent = agentOf(plugin, e.agentId)
    // Where it could be any of several, the guard still runs, on a copy that no call keeps.
    const [call] = [
      identify(agent, e.tool_use_id, e.tool, e) ?? callsLike(agent, e.tool, e).map(like => ({ ...like })),
    ].flat()
    return call ? onNestedWrite($, call, e, content => next({ ...e, content })) : next(e)
  }).catch(($, e, next) => (next.called ? next(e) : { deny: 'codemode could not check this Write against the file.' }))

  on('tool.run', { tool_use_id: /^toolu_plugin_agent_/ }, ($, e, next) => {
    if (next.origin.plugin !== 'codemode') return next(e)
    const agent = agentOf(plugin, e.agentId)
    const call = identify(agent, e.tool_use_id, e.tool, e)
    return onNestedRun($, call ? [call] : callsLike(agent, e.tool, e), e, () => next(e))
  }).catch(($, e, next) =>
    next.origin.plugin === 'codemode' ? { deny: 'codemode could not make sure that this result is whole.' } : next(e),
  )

  on('classic.PermissionRequest', async ($, e, next) => {
    const agent = agentOf(plugin, e.agent_id)
    const calls = agent.hasApprover ? callsLike(agent, e.tool_name, Object(e.tool_input)) : []
    for (const call of calls) setWaiting(call, true)
    const answered = await next(e)
    if (calls[0] && !calls[1]) calls[0].isHookDenied = answered.decision?.behavior === 'deny'
    return answered
  })
}
