import { expect, test } from 'claude-code/testing'
import { type Outcome, outcomeOf } from '../calls/outcome.ts'
import { CALLS_AT_ONCE, type Message } from '../protocol.ts'
import { readSettings } from '../settings.ts'
import { type NestedCall, type Run, newPlugin } from '../state.ts'
import { abandonCalls, relayCall } from './relay.ts'

/** A run whose calls end when the test says so. */
function relay() {
  const plugin = newPlugin(readSettings({}))
  const sent: Message[] = []
  const ends = new Map<number, (outcome: Outcome) => void>()
  const run = {
    plugin,
    agent: plugin.conversation.main,
    access: { callable: ['T'], refused: new Map() },
    recording: { add() {}, sent: Promise.resolve() },
    watcher: { onCall() {}, onCallEnd() {} },
    cancel: new AbortController(),
    calls: new Map(),
    queued: new Map(),
    callsInFlight: 0,
    feedback: new Set(),
    lastAnswers: [],
  } as unknown as Run
  const settled = async () => {
    for (let turn = 0; turn < 20; turn++) await undefined
  }
  const make = ({ id }: NestedCall) => new Promise<Outcome>(end => ends.set(id, end))
  const start = (id: number, tool = 'T') => {
    relayCall(run, { id, tool, input: {} }, { send: message => sent.push(message) }, make)
    return settled()
  }
  const end = (id: number, outcome: Partial<Outcome>) => (ends.get(id)?.({ feedback: [], ...outcome }), settled())
  return { run, sent, ends, start, end }
}

const DONE = { state: 'done', text: '' } as const

test('a tool that the agent lacks is refused without being called', async () => {
  const { sent, ends, start } = relay()
  await start(1, 'Other')
  expect([ends.size, sent]).toMatchObject([0, [{ answer: { id: 1, answer: { state: 'denied' } } }]])
})

test('a repeated id, or one call too many at once, is a fault of the child', async () => {
  const { start } = relay()
  await start(1)
  expect(() => start(1)).toThrow('past the limits')
  for (let id = 2; id <= CALLS_AT_ONCE; id++) await start(id)
  expect(() => start(99)).toThrow('past the limits')
})

test('after a halt nothing starts, and the answers that are left go only with the order to stop', async () => {
  const { sent, ends, start, end } = relay()
  await Promise.all([start(1), start(2)])
  await end(1, { answer: { state: 'denied', text: '' }, halt: { reason: 'No', endsTurn: true } })
  await start(3)
  expect([sent, ends.has(3)]).toEqual([[], false])
  await end(2, { answer: DONE })
  expect(sent).toMatchObject([{ stop: { reason: 'No', answers: [{ id: 1 }, { id: 2 }] } }])
})

test('a call that was given up on stays unknown', async () => {
  const { run, sent, start, end } = relay()
  await start(1)
  abandonCalls(run)
  await end(1, { answer: DONE })
  expect([run.calls.get(1)?.state, sent]).toEqual(['unknown', []])
})

test('a refusal in unknown words halts the script wherever a person may have given it', async () => {
  const { run, start } = relay()
  await start(1)
  const halts = (deny: string, facts: Partial<NestedCall>) =>
    outcomeOf({ ...(run.calls.get(1) as NestedCall), ...facts }, { deny }).halt !== undefined
  expect([
    halts('Nope', {}),
    halts('Nope', { isWaiting: true }),
    halts('Nope', { isWaiting: true, isHookDenied: true }),
  ]).toEqual([false, true, false])
  run.plugin.dialogs.isOpen = true
  expect([halts('Nope', {}), halts('Permission to use T has been denied.', {})]).toEqual([true, false])
})
