// The nested calls in flight. Other hooks hear of them by their arguments, since a result carries no id.
import type { Answer, Call } from '../protocol.ts'
import type { Replayed } from './writes.ts'

export type NestedCall = Call & {
  agentId: string | undefined
  /** The input as the host has it. */
  sent: Record<string, unknown>
  /** The absolute path of a file tool, once a hook has heard the call. */
  path?: string
  replayed: Replayed
  startedAt: number
  endedAt?: number
  /** A dialog is open or queued for it. */
  isWaiting: boolean
  /** False only while it is certain that the tool has not started. */
  mayHaveRun: boolean
  isReadOnly: boolean
  /** What this plugin's own hooks answered in the tool's place. */
  ourRefusal?: Answer
  state?: Answer['state']
  onChange: () => void
}

export const openCalls = new Set<NestedCall>()

const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && JSON.stringify(a) === JSON.stringify(b))

/** The calls that an event may be about. If a hook rewrote the arguments, that is every open call of the tool. */
export function callsLike(
  agentId: string | undefined,
  tool: string,
  input: Record<string, unknown>,
): { calls: NestedCall[]; isExact: boolean } {
  const candidates = [...openCalls].filter(call => call.tool === tool && call.agentId === agentId)
  const exact = candidates.filter(call => Object.entries(call.sent).every(([key, value]) => isSame(value, input[key])))
  return exact.length > 0 ? { calls: exact, isExact: true } : { calls: candidates, isExact: false }
}

export function markWaiting(agentId: string | undefined, tool: string, input: Record<string, unknown>): void {
  for (const call of callsLike(agentId, tool, input).calls.filter(({ mayHaveRun }) => !mayHaveRun)) {
    call.isWaiting = true
    call.onChange()
  }
}
