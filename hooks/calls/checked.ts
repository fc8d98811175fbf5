// Makes one of a script's calls as the agent's own, so that it meets the same rules, hooks and dialogs.
import type { EngineInterface, ToolCallResult } from 'claude-code'
import { normalize } from '../paths.ts'
import type { Answer } from '../protocol.ts'
import { messageOf } from '../text.ts'
import { denied, failed, toAnswer, unknown } from './answers.ts'
import { type NestedCall, callsLike, openCalls } from './open.ts'
import { makeWhole } from './whole.ts'
import { type Replayed, noteFileCall, prepareWrite } from './writes.ts'

/** Why the whole script must end, and whether the turn ends with it. */
export type Halt = { reason: string; endsTurn: boolean }

/** `answer` is absent for a call that was cancelled before it could run. */
export type Outcome = { answer?: Answer; halt?: Halt; feedback: string[]; result?: unknown }

const FILE_TOOLS = new Set(['Read', 'Write', 'Edit'])
const PERSON_SAID_NO = /^The user doesn't want to/
const THEIR_WORDS = /To tell you how to proceed, the user said:\s*([^]*)/
const HOOK_SAID_STOP = /^PostToolUse\w*:\S+ hook stopped continuation/

export async function checkedCall($: EngineInterface, call: NestedCall, replayed: Replayed, signal: AbortSignal): Promise<Outcome> {
  let ran: ToolCallResult
  try {
    call.sent = await prepare($, call, replayed)
    openCalls.add(call)
    ran = await $.agent.call({ tool: call.tool, input: call.sent, agentId: call.agentId }, { signal })
  } catch (error) {
    return { answer: (call.mayHaveRun ? unknown : openCalls.has(call) ? denied : failed)(messageOf(error)), feedback: [] }
  } finally {
    openCalls.delete(call)
  }
  const outcome = judge(call, ran, signal.aborted)
  if (outcome.answer?.state === 'done' && FILE_TOOLS.has(call.tool)) noteFileCall(replayed, call.tool, call.sent)
  return outcome
}

function judge(call: NestedCall, ran: ToolCallResult, isCut: boolean): Outcome {
  if (ran.deny !== undefined && isCut) return { answer: call.mayHaveRun ? unknown('It was cancelled') : undefined, feedback: [] }
  if (ran.deny !== undefined && PERSON_SAID_NO.test(ran.deny)) {
    const words = THEIR_WORDS.exec(ran.deny)?.[1]
    const reason = `The user declined call #${call.id} (${call.tool}), so the script was stopped. ${words ? `The user said: ${words}` : 'Wait for them to say how to proceed.'}`
    return { answer: denied('the user declined it'), halt: { reason, endsTurn: !words }, feedback: [] }
  }
  const isError = ran.deny !== undefined || ran.isError
  const answer = isError && call.loss !== undefined ? unknown(call.loss) : toAnswer(call.tool, call.sent, ran)
  // A refusal after the tool started withholds the result, and undoes nothing.
  if (answer.state === 'denied' && call.mayHaveRun && !call.isWaiting && /withheld its result/.test(answer.text)) answer.state = 'unknown'
  if (call.isReadOnly) Object.assign(answer, { readOnly: true }, answer.state === 'unknown' && { state: 'failed' })
  const stop = ran.context?.find(line => HOOK_SAID_STOP.test(line))
  const feedback = ran.context?.filter(line => line !== stop) ?? []
  return { answer, feedback, result: ran.result, halt: stop === undefined ? undefined : { reason: stop, endsTurn: true } }
}

async function prepare($: EngineInterface, { tool, input, agentId }: NestedCall, replayed: Replayed): Promise<Record<string, unknown>> {
  // A script awaits an agent's answer, not a note that it has started.
  if (tool === 'Agent') return { run_in_background: false, ...input }
  if (!FILE_TOOLS.has(tool) || typeof input.file_path !== 'string') return input
  const placed = { ...input, file_path: await absolutePath($, input.file_path, agentId) }
  return tool === 'Write' ? prepareWrite($, placed, replayed) : placed
}

/** Settled before the check, so that the path that is checked is the one that is read. */
export async function absolutePath($: EngineInterface, given: string, agentId: string | undefined): Promise<string> {
  const path = given.trim()
  if (path.startsWith('/')) return normalize(path)
  if (/^~(\/|$)/.test(path)) return normalize(`${await $.env.get('HOME')}/${path.slice(1)}`)
  const own = agentId === undefined ? undefined : (await $.agent.list()).find(agent => agent.id === agentId)?.cwd
  return normalize(`${own ?? (await $.session.cwd())}/${path}`)
}

/** The `tool.run` hook of a nested call that has been allowed. */
export async function onNestedRun(
  $: EngineInterface,
  allowed: { tool: string; agentId?: string },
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
  const ran = await run()
  const whole = await makeWhole($, allowed, ran, startedAt)
  for (const call of calls) {
    call.isReadOnly ||= isExact && ran.isReadOnly === true && allowed.tool !== 'Agent'
    if (whole !== ran) call.loss = whole.deny
  }
  return whole
}
