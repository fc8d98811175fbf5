// Decides what the end of a call means for the script: an answer, and whether the script may go on.
import type { ToolCallResult } from 'claude-code'
import { toAnswer } from '../host/answers.ts'
import { isAutomatic, isHookStop, isWithheld, personSaid } from '../host/refusals.ts'
import { denied, unknown } from '../host/states.ts'
import type { Answer } from '../protocol.ts'
import type { Halt, NestedCall } from '../state.ts'

/** `answer` is absent for a call that was cancelled before it could run. */
export type Outcome = { answer?: Answer; halt?: Halt; feedback: string[]; result?: unknown }

export function outcomeOf(call: NestedCall, ran: ToolCallResult): Outcome {
  if (ran.deny !== undefined) {
    if (call.run.cancel.signal.aborted)
      return { answer: call.mayHaveRun ? unknown('It was cancelled') : undefined, feedback: [] }
    const halt = haltAfter(call, ran.deny)
    if (halt) return { answer: (call.task ? unknown : denied)('the user declined it'), halt, feedback: [] }
  }
  const isError = ran.deny !== undefined || ran.isError
  const answer = (isError && call.ownAnswer) || toAnswer(call, ran)
  if (answer.state === 'denied' && call.mayHaveRun && call.tool !== 'Read' && isWithheld(answer.text))
    answer.state = 'unknown'
  if (call.isReadOnly) answer.readOnly = true
  const stop = ran.context?.find(isHookStop)
  const feedback = ran.context?.filter(line => line !== stop) ?? []
  return {
    answer,
    feedback,
    result: ran.result,
    halt: stop === undefined ? undefined : { reason: stop, endsTurn: true },
  }
}

/** A script may catch a rule's denial but not a person's No, so a refusal that could be either counts as a No. */
function haltAfter(call: NestedCall, refusal: string): Halt | undefined {
  const words = personSaid(refusal)
  const stopped = `${call.original ? 'undo()' : `call #${call.id} (${call.tool})`}, so the script was stopped.`
  if (words) return { reason: `The user declined ${stopped} The user said: ${words}`, endsTurn: false }
  if (words === '')
    return { reason: `The user declined ${stopped} Wait for them to say how to proceed.`, endsTurn: true }
  const { isOpen, closedAt } = call.run.plugin.dialogs
  const mayHaveAsked = call.isWaiting || isOpen || closedAt > call.startedAt
  if (!mayHaveAsked || call.mayHaveRun || call.ownAnswer || call.isHookDenied || isAutomatic(refusal)) return undefined
  return { reason: `The user may have declined ${stopped} The refusal reads: ${refusal}`, endsTurn: false }
}
