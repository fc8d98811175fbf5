// Has `codemode record` keep each file that a script is about to change.
import type { ToolCallResult } from 'claude-code'
import type { NestedCall } from '../state.ts'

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
  await recording.undo({ check: path })
  const ran = await change()
  // What a hook has put in place of the original stays.
  const isAsSent = calls.some(({ original, sent }) => original?.path === path && sent.content === content)
  if (isAsSent && ran.deny === undefined && !ran.isError && !Object(ran.result).staged)
    await recording.undo({ restore: path })
  return ran
}
