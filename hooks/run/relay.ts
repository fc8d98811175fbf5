// Relays a child's calls: it decides which may run, has them made, and keeps track of what they did.
// It needs no `$`: `makeCall` stands for Claude Code.
import type { Outcome } from '../calls/outcome.ts'
import { HOST } from '../host/description.ts'
import { denied, unknown } from '../host/states.ts'
import { type Answer, CALLS_AT_ONCE, type Call, type Message } from '../protocol.ts'
import type { NestedCall, Run } from '../state.ts'
import { messageOf } from '../text.ts'
import { refusal } from '../tools/access.ts'

type Child = { send(message: Message): void }

/** Throws if the child has passed its limits, which only a broken one does. */
export function relayCall(run: Run, made: Call, child: Child, makeCall: (call: NestedCall) => Promise<Outcome>): void {
  const { id, tool, input } = made
  if (run.halt) return
  if (run.calls.has(id) || run.calls.size >= run.plugin.settings.limits.maxCalls || run.callsInFlight >= CALLS_AT_ONCE)
    throw new Error('it made a call past the limits that it was given')
  const call: NestedCall = {
    id,
    tool,
    input,
    guard: made.guard,
    command: made.command,
    queuedMs: made.queuedMs,
    sent: input,
    run,
    startedAt: Date.now(),
    isWaiting: false,
    mayHaveRun: false,
    isReadOnly: tool === 'ask' || HOST.tools[tool]?.effect === 'reads',
  }
  run.calls.set(id, call)
  call.wasQueued = run.queued.delete(id)
  run.callsInFlight += 1
  run.watcher.onCall(call)
  run.recording.add({ call: { call: made, reads: call.isReadOnly } }, call.isReadOnly)
  const refused = tool !== 'ask' && refusal(run.access, tool, input)
  const refuse = (why: string): Outcome => ({ answer: denied(why), feedback: [] })
  void run.recording.sent
    .then(
      () => (refused ? refuse(refused) : makeCall(call)),
      () => refuse('the record for resume can no longer be kept'),
    )
    .catch(error => ({ answer: unknown(messageOf(error)), feedback: [] }))
    .then(outcome => endCall(call, outcome, child))
}

function endCall(call: NestedCall, { answer, halt, feedback, result }: Outcome, child: Child): void {
  const { run } = call
  run.callsInFlight -= 1
  // A call that was given up on has been accounted for already.
  if (call.endedAt !== undefined) return
  if (answer) answer.folder = call.folder
  if (halt && !run.halt) {
    run.halt = halt
    run.cancel.abort()
  }
  if (answer && !run.cancel.signal.aborted) child.send({ answer: { id: call.id, answer } })
  else if (answer) run.lastAnswers.push({ id: call.id, answer })
  stopIfIdle(run, child)
  for (const line of feedback) run.feedback.add(line)
  account(call, answer, result)
}

/** A halted script is stopped once its last call has ended. */
export function stopIfIdle({ halt, callsInFlight, lastAnswers }: Run, child: Child): void {
  if (halt && callsInFlight === 0) child.send({ stop: { reason: halt.reason, answers: lastAnswers } })
}

function account(call: NestedCall, answer: Answer | undefined, result?: unknown): void {
  const { id, run } = call
  Object.assign(call, { endedAt: Date.now(), state: answer?.state, isWaiting: false })
  const recorded = answer ?? denied('it was cancelled')
  run.recording.add({ answer: { id, answer: recorded, at: Date.now() } }, call.isReadOnly)
  run.watcher.onCallEnd(call, answer, result)
}

/** Cancels the calls in flight without waiting for them, since the result is due. */
export function abandonCalls(run: Run): void {
  run.cancel.abort()
  for (const call of run.calls.values())
    if (call.endedAt === undefined) account(call, { ...unknown('It was cancelled'), readOnly: call.isReadOnly })
}
