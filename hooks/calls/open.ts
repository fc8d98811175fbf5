// Ties Claude Code's events to the nested calls that they are about. It makes up a call's id without telling the
// caller, so the first event is matched by its arguments and later ones by that id.
import type { Agent, NestedCall } from '../state.ts'

type Input = Record<string, unknown>

const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && JSON.stringify(a) === JSON.stringify(b))

/** Claude Code adds the defaults that a call left out. */
const isWithin = (sent: Input, seen: Input): boolean => Object.keys(sent).every(key => isSame(sent[key], seen[key]))

const unidentified = ({ openCalls }: Agent, tool: string): NestedCall[] =>
  [...openCalls].filter(call => call.tool === tool && call.hostId === undefined)

/** Waits until no call could be taken for this one, and opens it. */
export async function openCall(call: NestedCall): Promise<void> {
  const isTwin = ({ sent }: NestedCall): boolean => isWithin(sent, call.sent) || isWithin(call.sent, sent)
  for (let twin; (twin = unidentified(call.run.agent, call.tool).find(isTwin));) await twin.identified?.promise
  Object.assign(call, { hostId: undefined, isWaiting: false, identified: Promise.withResolvers<void>() })
  call.run.agent.openCalls.add(call)
}

export function closeCall(call: NestedCall): void {
  call.run.agent.openCalls.delete(call)
  call.identified?.resolve()
  call.answered?.resolve()
}

/** The calls that have not started and may be meant. It is more than one only if a hook rewrote the arguments. */
export function callsLike(agent: Agent, tool: string, input: Input): NestedCall[] {
  const candidates = [...agent.openCalls].filter(call => call.tool === tool && !call.mayHaveRun)
  const exact = candidates.filter(call => isWithin(call.sent, input))
  return exact.length > 0 ? exact : candidates
}

/** The call that an event is about, unless a hook rewrote its arguments and several could be it. */
export function identify(agent: Agent, hostId: string, tool: string, input: Input): NestedCall | undefined {
  for (const call of agent.openCalls) if (call.hostId === hostId) return call
  const candidates = unidentified(agent, tool)
  const call = candidates.find(({ sent }) => isWithin(sent, input)) ?? (candidates[1] ? undefined : candidates[0])
  if (call) call.hostId = hostId
  call?.identified?.resolve()
  return call
}
