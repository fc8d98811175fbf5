// Turns a call into a row, and picks the rows worth the room.
import type { NestedCall } from '../state.ts'
import { filePathOf, serverOf } from '../host/tools.ts'
import type { Answer } from '../protocol.ts'
import type { CodemodeCallRow } from '../transcript.d.ts'
import { clipped, clippedPath } from './printable.ts'

const TARGET_CHARS = 160
const NOTE_CHARS = 120
/** The argument that says most about a built-in tool's call, best first. */
const TARGET_KEYS = ['command', 'url', 'query', 'pattern', 'description', 'prompt']

function brief(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(clipped(value, TARGET_CHARS))
  if (Array.isArray(value)) return value.length === 0 ? '[]' : '[…]'
  return typeof value === 'object' && value !== null ? '{…}' : String(value)
}

export function targetOf(call: Pick<NestedCall, 'tool' | 'sent'>): string {
  const path = filePathOf(call.tool, call.sent)
  if (path !== undefined) return clippedPath(path, TARGET_CHARS)
  const main = serverOf(call.tool)
    ? undefined
    : TARGET_KEYS.map(key => call.sent[key]).find(value => typeof value === 'string')
  return clipped(
    main ??
      Object.entries(call.sent)
        .map(([key, value]) => `${key}: ${brief(value)}`)
        .join(', '),
    TARGET_CHARS,
  )
}

export function noteOf(answer: Answer): string {
  const reason =
    answer.text
      .slice(0, 10 * NOTE_CHARS)
      .trim()
      .split('\n', 1)[0] ?? ''
  return clipped([answer.exitCode && `exit ${answer.exitCode}`, reason].filter(Boolean).join(': '), NOTE_CHARS)
}

export function rowOf(call: NestedCall, note: string | undefined, now: number): CodemodeCallRow {
  const row = { id: call.id, tool: call.tool, target: targetOf(call) }
  // Whole seconds, so that a slow call is redrawn only once in each.
  if (call.endedAt === undefined)
    return {
      ...row,
      state: call.isWaiting || call.isHeld ? 'waiting' : 'running',
      ms: Math.floor((now - call.startedAt) / 1000) * 1000,
    }
  return { ...row, state: call.state ?? 'cancelled', ms: call.endedAt - call.startedAt, ...(note && { note }) }
}

const URGENCY: Record<CodemodeCallRow['state'], number> = {
  waiting: 0,
  running: 1,
  unknown: 2,
  failed: 3,
  denied: 3,
  done: 4,
  cancelled: 5,
}

/** Open calls first, in the order of their dialogs; then the latest that went wrong; then the latest. They stay in call order. */
export function mostTelling(rows: CodemodeCallRow[], count: number): CodemodeCallRow[] {
  const ranked = rows.toSorted(
    (a, b) => URGENCY[a.state] - URGENCY[b.state] || (URGENCY[a.state] <= URGENCY.running ? a.id - b.id : b.id - a.id),
  )
  return ranked.slice(0, count).sort((a, b) => a.id - b.id)
}
