// Serves one child's events: it decides which calls may run, makes them, and keeps track of what they did.
import type { EngineInterface } from 'claude-code'
import { denied, unknown } from '../calls/answers.ts'
import { type Halt, type Outcome, checkedCall } from '../calls/checked.ts'
import type { NestedCall } from '../calls/open.ts'
import { type Replayed, noteFileCall, noteReplayedRead } from '../calls/writes.ts'
import { type Answer, type Answered, CALLS_AT_ONCE, type Call, type Event } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { messageOf, toJson } from '../text.ts'
import { type Access, refusal } from '../tools/access.ts'
import type { Outbox } from './outbox.ts'
import { reply } from './questions.ts'
import type { Recording } from './record.ts'

/** Hears of a run's calls. It must neither throw nor wait. */
export type Watcher = {
  /** A call has started, or begun or ceased to wait for the person. */
  onCall(call: NestedCall): void
  /** `result` is the host's own record of it; `answer` is absent if it was cancelled before it ran. */
  onCallEnd(call: NestedCall, answer: Answer | undefined, result: unknown): void
}

export type Relay = {
  agentId: string | undefined
  settings: Settings
  access: Access
  recording: Recording
  watcher: Watcher
  cancel: AbortController
  replayed: Replayed
  calls: Map<number, NestedCall>
  inFlight: Set<Promise<void>>
  /** What hooks had to say, each once. */
  feedback: Set<string>
  output: string
  halt?: Halt
  /** Answers that go with the order to stop, so that the script cannot act on them. */
  lastAnswers: Answered[]
}

export function onEvent($: EngineInterface, relay: Relay, event: Event, outbox: Outbox): void {
  if ('call' in event) startCall($, relay, event.call, outbox)
  else if ('output' in event)
    relay.output = (relay.output + event.output).slice(0, relay.settings.limits.maxOutputChars)
  else if ('recalled' in event) onRecalled(relay, event.recalled)
  else if ('ask' in event) {
    reply($, event.ask, relay.access.callable, relay.settings).then(
      value => outbox.send({ reply: toJson(value) }),
      error => outbox.send({ noReply: messageOf(error) }),
    )
  }
}

function onRecalled({ recording, replayed }: Relay, index: number): void {
  const entry = recording.recall(index)
  if (entry?.answer.state !== 'done' || entry.path === undefined) return
  if (entry.tool === 'Read') noteReplayedRead(replayed, entry.path, entry.input, entry.answer.text, entry.at)
  else noteFileCall(replayed, entry.tool, entry.path, entry.input)
}

function startCall($: EngineInterface, relay: Relay, { id, tool, input }: Call, outbox: Outbox): void {
  if (relay.halt) return
  if (
    relay.calls.has(id) ||
    relay.calls.size >= relay.settings.limits.maxCalls ||
    relay.inFlight.size >= CALLS_AT_ONCE
  ) {
    throw new Error('it made a call past the limits that it was given')
  }
  const call: NestedCall = {
    id,
    tool,
    input,
    sent: input,
    replayed: relay.replayed,
    agentId: relay.agentId,
    startedAt: Date.now(),
    isWaiting: false,
    mayHaveRun: false,
    isReadOnly: tool === 'Read',
    onChange: () => relay.watcher.onCall(call),
  }
  relay.calls.set(id, call)
  call.onChange()
  const refused = refusal(relay.access, tool, input)
  const outcome = refused
    ? Promise.resolve({ answer: denied(refused), feedback: [] })
    : checkedCall($, call, relay.cancel.signal)
  const ending: Promise<void> = outcome
    .catch(error => ({ answer: unknown(messageOf(error)), feedback: [] }))
    .then(ended => {
      relay.inFlight.delete(ending)
      endCall(relay, call, ended, outbox)
    })
  relay.inFlight.add(ending)
}

function endCall(relay: Relay, call: NestedCall, { answer, halt, feedback, result }: Outcome, outbox: Outbox): void {
  // A call that was given up on has been accounted for already.
  if (call.endedAt !== undefined) return
  if (halt && !relay.halt) {
    relay.halt = halt
    relay.cancel.abort()
  }
  if (answer && !relay.halt && !relay.cancel.signal.aborted) outbox.send({ answer: { id: call.id, answer } })
  else if (answer) relay.lastAnswers.push({ id: call.id, answer })
  if (relay.halt && relay.inFlight.size === 0)
    outbox.send({ stop: { reason: relay.halt.reason, answers: relay.lastAnswers } })
  for (const line of feedback) relay.feedback.add(line)
  account(relay, call, answer, result)
}

function account(relay: Relay, call: NestedCall, answer: Answer | undefined, result?: unknown): void {
  Object.assign(call, { endedAt: Date.now(), state: answer?.state, isWaiting: false })
  if (answer)
    relay.recording.add(call.id, { tool: call.tool, input: call.input, path: call.path, answer, at: call.startedAt })
  relay.watcher.onCallEnd(call, answer, result)
}

/** Cancels the calls in flight without waiting for them, since the result is due. */
export function abandonCalls(relay: Relay): void {
  relay.cancel.abort()
  for (const call of relay.calls.values()) {
    if (call.endedAt === undefined) account(relay, call, { ...unknown('It was cancelled'), readOnly: call.isReadOnly })
  }
}
