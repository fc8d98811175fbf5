// The hooks that see a script's own calls on their way through Claude Code. Unlike the script's hook,
// each sees the folder that the agent is in now, so relative paths are resolved here.
import type { EngineInterface, ToolCallResult } from 'claude-code'
import { failed, unknown } from '../host/answers.ts'
import { filePathOf } from '../host/tools.ts'
import { makeWhole } from '../host/whole.ts'
import { absolutePath } from '../paths.ts'
import type { NestedCall } from '../state.ts'
import { messageOf } from '../text.ts'
import { contentToWrite } from './writes.ts'

export function setWaiting(call: NestedCall, isWaiting: boolean): void {
  if (call.isWaiting === isWaiting) return
  call.isWaiting = isWaiting
  call.run.watcher.onCall(call)
}

/** At `tool.call`, so that the user's hooks and dialog see the content that will be written. */
export async function onNestedWrite(
  $: EngineInterface,
  call: NestedCall,
  write: { file_path: string; content: string },
  next: (content: string) => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  if (typeof write.file_path !== 'string' || typeof write.content !== 'string') return next(write.content)
  call.path = await absolutePath($, write.file_path)
  let content: string
  try {
    content = await contentToWrite($, call, call.path, write.content)
  } catch (error) {
    call.ownAnswer = failed(messageOf(error))
    return { deny: messageOf(error) }
  }
  call.sent = { ...call.sent, content }
  return next(content)
}

/** At `tool.run`, once a call has been allowed. `calls` holds that call, or each that it could be. */
export async function onNestedRun(
  $: EngineInterface,
  calls: NestedCall[],
  allowed: { tool: string; [argument: string]: unknown },
  next: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const [call] = calls.length === 1 ? calls : []
  for (const each of calls) each.mayHaveRun = true
  if (call) setWaiting(call, false)
  const startedAt = Date.now()
  const given = filePathOf(allowed.tool, allowed)
  const [ran, path] = await Promise.all([next(), given && absolutePath($, given)])
  const whole = await makeWhole($, { ...allowed, file_path: path }, ran, startedAt)
  if (call === undefined) return whole
  call.path = path
  if (call.tool === 'Bash' && allowed.run_in_background !== true && call.run.agent.id === undefined)
    call.folder = await call.run.plugin.outside(() => $.session.cwd())
  call.isReadOnly ||= ran.isReadOnly === true && allowed.tool !== 'Agent'
  if (whole !== ran && whole.deny !== undefined) call.ownAnswer = (call.tool === 'Read' ? failed : unknown)(whole.deny)
  return whole
}
