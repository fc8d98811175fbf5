// Has `codemode record` keep each file that a script is about to change.
import type { ToolCallResult } from 'claude-code'
import type { NestedCall, Run } from '../state.ts'
import { messageOf } from '../text.ts'

/** At `tool.run`. `calls` holds the call that changes `path`, or each that it could be. */
export async function withCopy(
  calls: NestedCall[],
  path: string,
  content: unknown,
  change: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const [first] = calls
  if (!first) return change()
  const { recording } = first.run
  if (!first.original) {
    for (const call of calls) call.isCopied = true
    // Without a copy the change is still made, and an undo says why it cannot be.
    await recording.undo({ before: { path, calls: calls.map(({ id }) => id) } }).catch(() => {})
    return change()
  }
  // What a hook has put in place of the original stays.
  const isAsSent = calls.some(({ original, sent }) => original?.path === path && sent.content === content)
  const restored = restore(first.run, path, isAsSent, change)
  first.run.restores.push(restored)
  return restored
}

async function restore(
  { recording, cancel }: Run,
  path: string,
  isAsSent: boolean,
  change: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  await recording.undo({ check: path })
  cancel.signal.throwIfAborted()
  const ran = await change().catch((error): ToolCallResult => ({ deny: messageOf(error) }))
  // A Write that was allowed and then cancelled may have happened, and is only the first half of putting a file back.
  const mayBeWritten = (ran.deny === undefined && !ran.isError) || cancel.signal.aborted
  if (isAsSent && mayBeWritten && !Object(ran.result).staged) await recording.undo({ restore: path })
  return ran
}
