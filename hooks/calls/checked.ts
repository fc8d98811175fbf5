// Makes one of a script's calls as the agent's own, so that it meets the same rules, hooks and dialogs.
import type { EngineInterface, ToolCallResult } from 'claude-code'
import type { Answer } from '../protocol.ts'
import { messageOf } from '../text.ts'
import { denied, toAnswer, unknown } from './answers.ts'
import { type NestedCall, openCalls } from './open.ts'
import { withResources } from './saved.ts'
import { noteFileCall, wasReadByScript } from './writes.ts'

/** Why the whole script must end, and whether the turn ends with it. */
export type Halt = { reason: string; endsTurn: boolean }

/** `answer` is absent for a call that was cancelled before it could run. */
export type Outcome = { answer?: Answer; halt?: Halt; feedback: string[]; result?: unknown }

const PERSON_SAID_NO = /^The user doesn't want to/
const THEIR_WORDS = /To tell you how to proceed, the user said:\s*([^]*)/
const HOOK_SAID_STOP = /^PostToolUse\w*:\S+ hook stopped continuation/

export async function checkedCall($: EngineInterface, call: NestedCall, signal: AbortSignal): Promise<Outcome> {
  // A script awaits an agent's answer, not a note that it has started.
  if (call.tool === 'Agent') call.sent = { run_in_background: false, ...call.input }
  openCalls.add(call)
  try {
    const ran = await withResources($, call.tool, await callAsAgent($, call, signal), call.startedAt)
    const outcome = judge(call, ran, signal.aborted)
    if (outcome.answer?.state === 'done' && call.path !== undefined)
      noteFileCall(call.replayed, call.tool, call.path, call.input)
    return outcome
  } catch (error) {
    return { answer: (call.mayHaveRun ? unknown : denied)(messageOf(error)), feedback: [] }
  } finally {
    openCalls.delete(call)
  }
}

async function callAsAgent($: EngineInterface, call: NestedCall, signal: AbortSignal): Promise<ToolCallResult> {
  const { tool, sent: input, agentId } = call
  const ran = await $.agent.call({ tool, input, agentId }, { signal })
  if (!(
    tool === 'Write' &&
    ran.isError &&
    ran.text?.includes('File has not been read yet') &&
    wasReadByScript(call.path)
  ))
    return ran
  // The host remembers that it cut this file's Read, though the script got it whole. Any ranged Read settles that.
  await $.agent.call({ tool: 'Read', input: { file_path: call.path, limit: 1 }, agentId }, { signal })
  return $.agent.call({ tool, input: call.sent, agentId }, { signal })
}

function judge(call: NestedCall, ran: ToolCallResult, isCut: boolean): Outcome {
  if (ran.deny !== undefined && isCut)
    return { answer: call.mayHaveRun ? unknown('It was cancelled') : undefined, feedback: [] }
  if (ran.deny !== undefined && PERSON_SAID_NO.test(ran.deny)) {
    const words = THEIR_WORDS.exec(ran.deny)?.[1]
    const reason = `The user declined call #${call.id} (${call.tool}), so the script was stopped. ${words ? `The user said: ${words}` : 'Wait for them to say how to proceed.'}`
    return { answer: denied('the user declined it'), halt: { reason, endsTurn: !words }, feedback: [] }
  }
  const isError = ran.deny !== undefined || ran.isError
  const answer = (isError && call.ourRefusal) || toAnswer(call.tool, call.sent, ran)
  // A refusal after the tool has run withholds the result, and undoes nothing.
  if (
    answer.state === 'denied' &&
    call.mayHaveRun &&
    call.tool !== 'Read' &&
    answer.text.includes('withheld its result')
  )
    answer.state = 'unknown'
  if (call.isReadOnly) answer.readOnly = true
  const stop = ran.context?.find(line => HOOK_SAID_STOP.test(line))
  const feedback = ran.context?.filter(line => line !== stop) ?? []
  return {
    answer,
    feedback,
    result: ran.result,
    halt: stop === undefined ? undefined : { reason: stop, endsTurn: true },
  }
}
