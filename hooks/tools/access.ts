// Decides which of a script's calls may go on to Claude Code's own checks.
import { CONVERSATION_TOOLS } from '../claude-code/tools.ts'
import type { Plan, Withheld } from '../protocol.ts'
import type { Access, Agent, Plugin } from '../state.ts'

/** Worked out again only when something has changed, since a thousand tools take 2 ms. */
export function accessOf(plugin: Plugin, agent: Agent, plan: Plan): Access {
  const inputs = [plan, plugin.offers.revision, plugin.pool.revision]
  if (!agent.access?.inputs.every((input, at) => input === inputs[at]))
    agent.access = { inputs, access: workOutAccess(plugin, agent, plan) }
  return agent.access.access
}

function workOutAccess({ offers, pool }: Plugin, agent: Agent, plan: Plan): Access {
  const isHidden = (tool: string): boolean => plan.placements[tool]?.mode === 'hidden'
  const refused = new Map<string, Withheld>()
  for (const tool of CONVERSATION_TOOLS) refused.set(tool, 'steers')
  for (const tool of plan.scriptDenied) if (!isHidden(tool)) refused.set(tool, 'scriptDenied')
  const callable = offers
    .tools(agent.offers)
    .filter(tool => !refused.has(tool) && !isHidden(tool) && (agent.id !== undefined || pool.isConnected(tool)))
  return { callable, refused }
}
