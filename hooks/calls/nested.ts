// The hooks that hear a script's own calls on their way through the host. Unlike the script's hook,
// each sees the folder that the agent is in now, so relative paths are resolved here.
import type { EngineInterface, ToolCallResult } from 'claude-code'
import { normalize } from '../paths.ts'
import { messageOf } from '../text.ts'
import { failed, unknown } from './answers.ts'
import { callsLike } from './open.ts'
import { makeWhole } from './whole.ts'
import { contentToWrite } from './writes.ts'

type Heard = { tool: string; agentId?: string; file_path?: unknown }

const FILE_TOOLS = new Set(['Read', 'Write', 'Edit'])

async function absolutePath($: EngineInterface, given: string): Promise<string> {
  const path = given.trim()
  if (path.startsWith('/')) return normalize(path)
  return normalize(
    /^~(\/|$)/.test(path) ? `${await $.env.get('HOME')}/${path.slice(1)}` : `${await $.session.cwd()}/${path}`,
  )
}

/** At `tool.call`, so that the user's hooks and dialog see the content that will be written. */
export async function onNestedWrite(
  $: EngineInterface,
  write: Heard & { file_path: string; content: string },
  run: (content: string) => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const { calls, isExact } = callsLike(write.agentId, 'Write', write)
  const [first] = calls
  if (first === undefined || typeof write.file_path !== 'string' || typeof write.content !== 'string')
    return run(write.content)
  const path = await absolutePath($, write.file_path)
  let content: string
  try {
    content = await contentToWrite($, path, write.content, first.replayed)
  } catch (error) {
    if (isExact) for (const call of calls) call.ourRefusal = failed(messageOf(error))
    return { deny: messageOf(error) }
  }
  if (isExact) for (const call of calls) Object.assign(call, { path, sent: { ...call.sent, content } })
  return run(content)
}

/** At `tool.run`, once the call has been allowed. */
export async function onNestedRun(
  $: EngineInterface,
  allowed: Heard,
  run: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const { calls, isExact } = callsLike(allowed.agentId, allowed.tool, allowed)
  for (const call of calls) {
    call.mayHaveRun = true
    if (call.isWaiting) {
      call.isWaiting = false
      call.onChange()
    }
  }
  const startedAt = Date.now()
  const [ran, path] = await Promise.all([
    run(),
    FILE_TOOLS.has(allowed.tool) ? absolutePath($, String(allowed.file_path)) : undefined,
  ])
  const whole = await makeWhole($, { ...allowed, file_path: path }, ran, startedAt)
  for (const call of isExact || calls.length === 1 ? calls : []) {
    call.path = path
    call.isReadOnly ||= ran.isReadOnly === true && allowed.tool !== 'Agent'
    if (whole !== ran && whole.deny !== undefined)
      call.ourRefusal = (call.tool === 'Read' ? failed : unknown)(whole.deny)
  }
  return whole
}
