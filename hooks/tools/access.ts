// Decides which of a script's calls may go on to the host's own checks.
import type { EngineInterface } from 'claude-code'
import { TOOL } from '../prompt.ts'
import type { Plan } from '../protocol.ts'
import { offeredTo, offersRevision } from './offers.ts'
import { isConnected, poolRevision } from './pool.ts'

export type Access = {
  callable: string[]
  /** Tools that a script may well name, each with why it cannot call it. */
  refused: Map<string, string>
}

/** These steer the conversation, which a script is not part of. */
export const CONVERSATION_TOOLS = new Set([
  TOOL,
  'AskUserQuestion',
  'EndConversation',
  'EnterPlanMode',
  'EnterWorktree',
  'ExitPlanMode',
  'ExitWorktree',
  'NoReplyNeeded',
  'ReportFindings',
  'ScheduleWakeup',
  'SendUserMessage',
  'Skill',
  'StructuredOutput',
  'SwitchModel',
  'ToolSearch',
  'Workflow',
  'WrapUp',
  'Yield',
])

/** A rule that denies one of these whole removes it, and a script should hear that it was denied. */
const USUAL_TOOLS = ['Agent', 'Bash', 'Edit', 'NotebookEdit', 'Read', 'WebFetch', 'WebSearch', 'Write']
const NOT_OFFERED = "This agent does not have that tool, or the user's rules deny it."

let deniedByName: string[] = []

/** These only choose the wording of a refusal: the host has already removed the tools. */
export async function readDenyRules($: EngineInterface): Promise<void> {
  const { deny } = Object(await $.settings.read({ key: 'permissions' }))
  deniedByName = [deny].flat().filter(rule => /^mcp__[\w-]+__[\w-]+$/.test(String(rule)))
}

let latest: { inputs: unknown[]; access: Access } | undefined

/** Worked out again only when something has changed, since a thousand tools take 2 ms. */
export function accessOf(agentId: string | undefined, plan: Plan): Access {
  const inputs = [agentId, plan, offersRevision(), poolRevision(), deniedByName.join()]
  if (!latest?.inputs.every((input, at) => input === inputs[at]))
    latest = { inputs, access: workOutAccess(agentId, plan) }
  return latest.access
}

function workOutAccess(agentId: string | undefined, plan: Plan): Access {
  const refused = new Map<string, string>()
  for (const tool of CONVERSATION_TOOLS)
    refused.set(tool, 'It steers the conversation, so call it directly and not from a script.')
  for (const tool of plan.scriptDenied) {
    if (plan.placements[tool]?.mode !== 'hidden')
      refused.set(tool, "The user's scriptDenied setting keeps it from scripts. Call it directly.")
  }
  const callable = offeredTo(agentId).filter(
    tool =>
      !refused.has(tool) && plan.placements[tool]?.mode !== 'hidden' && (agentId !== undefined || isConnected(tool)),
  )
  for (const tool of [...USUAL_TOOLS, ...deniedByName])
    if (!refused.has(tool) && !callable.includes(tool)) refused.set(tool, NOT_OFFERED)
  return { callable, refused }
}

export function refusal(
  { callable, refused }: Access,
  tool: string,
  input: Record<string, unknown>,
): string | undefined {
  if (!callable.includes(tool)) return refused.get(tool) ?? NOT_OFFERED
  // The host's own tools take private arguments that start with an underscore.
  const reserved = tool.startsWith('mcp__') ? undefined : Object.keys(input).find(key => key.startsWith('_'))
  return reserved && `"${reserved}" is reserved for Claude Code.`
}
