// Serves `undo()`. Each file goes back by a checked Write, so it meets the rules, hooks and dialogs of any other.
import type { Api } from '../api.ts'
import { checkedCall } from '../calls/checked.ts'
import type { Outcome } from '../calls/outcome.ts'
import { CALLS_AT_ONCE, type Original, type Undone } from '../protocol.ts'
import type { NestedCall, Run } from '../state.ts'
import { excerpt } from '../text.ts'
import { refusal } from '../tools/access.ts'

export async function undo(api: Api, run: Run): Promise<Undone> {
  const { recording, undoing, cancel } = run
  const refused = !undoing && refusal(run.access, 'Write', {})
  if (refused) throw new Error(`Nothing was undone, since undo needs Write. ${refused}`)
  const originals = await recording.undo<Original[]>({ plan: { last: undoing !== undefined } })
  const waiting = originals.map(original => ({ id: ++run.lastUndoId, original }))
  for (const { id, original } of waiting) run.queued.set(id, { id, tool: 'Write', input: { file_path: original.path } })
  const refusals: Record<string, string> = {}
  const work = async (): Promise<void> => {
    for (let next; !cancel.signal.aborted && (next = waiting.shift());) {
      const { answer, halt, feedback } = await putBack(api, run, next.id, next.original)
      if (answer && answer.state !== 'done') refusals[next.original.path] = excerpt(answer.text, 200)
      for (const line of feedback) run.feedback.add(line)
      run.halt ??= halt
      if (halt) cancel.abort()
    }
  }
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work))
  const undone = await recording.undo<Undone>({ finish: refusals })
  if (run.halt) run.halt.reason += `\n${undone.text}`
  if (undoing) undoing.undone = undone
  return undone
}

async function putBack(api: Api, run: Run, id: number, original: Original): Promise<Outcome> {
  const { path: file_path, content } = original
  const callOf = (tool: string, input: Record<string, unknown>): NestedCall => {
    const fresh = { startedAt: Date.now(), isWaiting: false, mayHaveRun: false, isReadOnly: false }
    return { id, tool, input, sent: input, run, original, ...fresh }
  }
  const call = callOf('Write', { file_path, content: content ?? '' })
  call.wasQueued = run.queued.delete(id)
  run.staleReads.delete(file_path)
  run.watcher.onCall(call)
  let outcome = await checkedCall(api, call)
  // Claude Code wants a Read first if a hook has changed the file, or the session has been restarted.
  if (outcome.answer?.state === 'failed' && !call.mayHaveRun) {
    const read = await checkedCall(api, callOf('Read', { file_path, limit: 1 }))
    outcome = read.halt ? read : await checkedCall(api, call)
  }
  run.watcher.onCallEnd(
    Object.assign(call, { endedAt: Date.now(), state: outcome.answer?.state }),
    outcome.answer,
    null,
  )
  return outcome
}
