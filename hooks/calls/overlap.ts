// Keeps a Write from undoing a change that was made while it was under way. Claude Code's own check does not see that,
// since it takes every change by the session's tools as known.
import type { ToolCallResult } from 'claude-code'
import type { NestedCall } from '../state.ts'

/** Two Writes of the same small text lose nothing, unless each was built on a Read. */
const contentToKeep = ({ input: { content } }: NestedCall): unknown =>
  String(content).length < 4096 ? content : undefined

/** Runs a file tool's call. Changes to one file take turns. Throws if a Write must not happen. */
export async function inTurn(
  call: NestedCall,
  path: string,
  next: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const { changedFiles, readByScripts } = call.run.plugin.conversation
  if (call.tool === 'Read') {
    const before = changedFiles.get(path)
    const wasChanging = before?.running !== undefined
    const ran = await next()
    const after = changedFiles.get(path)
    // What it gave may already be out of date.
    if (wasChanging || after !== before) call.run.staleReads.add(path)
    else call.run.staleReads.delete(path)
    return ran
  }
  while (changedFiles.get(path)?.running) await changedFiles.get(path)?.running
  const last = changedFiles.get(path)
  const overlaps = last && (last.endedAt > call.startedAt - (call.queuedMs ?? 0) || call.run.staleReads.has(path))
  if (call.tool === 'Write' && overlaps && (last.content !== call.input.content || readByScripts.has(path))) {
    throw new Error(
      `${path} was changed by another call at the same time, and this Write would lose that change. Await each change to a file before the Read for the next.`,
    )
  }
  const running = Promise.withResolvers<void>()
  changedFiles.set(path, { endedAt: 0, running: running.promise })
  const ran = await next().catch((error): ToolCallResult => ({ deny: String(error) }))
  if (ran.deny === undefined && !ran.isError)
    changedFiles.set(path, { endedAt: Date.now(), content: contentToKeep(call) })
  else if (last) changedFiles.set(path, last)
  else changedFiles.delete(path)
  running.resolve()
  return ran
}
