// The four ways in which a call can end.
import type { Answer } from '../protocol.ts'

export const done = (text: string, more?: Partial<Answer>): Answer => ({ state: 'done', text, ...more })
export const failed = (text: string): Answer => ({ state: 'failed', text })
export const denied = (text: string): Answer => ({ state: 'denied', text })
/** Also for a call that ran but whose result cannot be given, so that `resume` does not repeat it unasked. */
export const unknown = (text: string): Answer => ({ state: 'unknown', text })

export const CUT = 'Claude Code cut this result and kept no whole copy. Ask for less at a time.'
