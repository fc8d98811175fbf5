import { expect, test } from 'claude-code/testing'
import { type Definition, charsKeptOut } from './definitions.ts'

/** With tool search, then without. */
const keptOut = (definition: Partial<Definition>): number[] =>
  [true, false].map(hasToolSearch =>
    charsKeptOut(
      { chars: 100, mode: undefined, isWithheld: false, isDeferredByHost: true, ...definition },
      hasToolSearch,
    ),
  )

test('what tool search would have deferred is no saving', () => {
  expect(keptOut({ mode: 'hidden' })).toEqual([0, 100])
  expect(keptOut({ mode: 'codemode', isWithheld: true })).toEqual([0, 100])
  expect(keptOut({ mode: 'deferred' })).toEqual([0, 0])
  expect(keptOut({})).toEqual([0, 0])
})

test('a withheld built-in is a saving, and a direct MCP tool a cost', () => {
  expect(keptOut({ isWithheld: true, isDeferredByHost: false })).toEqual([100, 100])
  expect(keptOut({ mode: 'direct' })).toEqual([-100, 0])
})
