import { expect, test } from 'claude-code/testing'
import { readSettings } from '../settings.ts'
import { newPlugin } from '../state.ts'
import { callsAt } from './open.ts'

/** Opens these calls, and gives a function that says which of them an event is about. */
function opened(...calls: object[]) {
  const plugin = newPlugin(readSettings({}), () => {})
  for (const [key, call] of calls.entries())
    plugin.calls.set(key, Object({ key, tool: 'Bash', identified: Promise.withResolvers(), seen: {}, ...call }))
  return (input: Record<string, unknown>, more = {}) =>
    callsAt(plugin, { tool: 'Bash', input, ...more }).map(({ key }) => key)
}

const [A, B] = [{ input: { command: 'a' } }, { input: { command: 'b' } }]

test('the first event is matched by its arguments, defaults aside, and later ones by its id', () => {
  const at = opened(A, B)
  expect(at({ command: 'b', timeout: 5 }, { id: 'second' })).toEqual([1])
  expect(at({ command: 'a' }, { id: 'second' })).toEqual([1])
  expect(at({ command: 'b' }, { id: 'first' })).toEqual([0])
  expect(at({ command: 'a' }, { id: 'third' })).toEqual([])
})

test('a rewritten call is each that could be meant, and none of them takes its id', () => {
  const at = opened(A, B)
  expect(at({ command: 'other' }, { id: 'first' })).toEqual([0, 1])
  expect(at({ command: 'a' }, { id: 'second' })).toEqual([0])
  expect(at({ command: 'other' }, { id: 'first' })).toEqual([1])
})

test("another tool's event, or another agent's, is about no call", () => {
  const at = opened(A, { ...B, agentId: 'helper' })
  expect(at(A.input, { tool: 'Read' })).toEqual([])
  expect(at(B.input, { agentId: 'other' })).toEqual([])
  expect(at(A.input, { agentId: 'helper' })).toEqual([1])
})

test('an event with no id is not about a call that has run', () => {
  expect(opened({ ...A, seen: { hasRun: true } }, A)(A.input)).toEqual([1])
})
