import { expect, test } from 'claude-code/testing'
import type { Plan } from '../protocol.ts'
import { accessOf } from './access.ts'
import { noteOffer, noteRequest } from './offers.ts'
import { notePool } from './pool.ts'

const PLAN: Plan = { placements: {}, scriptDenied: [], hiddenServers: [], errors: [], warnings: [], listing: '' }
const connect = (names: string[]) => notePool(names.map(name => ({ name, description: '' })) as never)
const callable = (plan = PLAN, agentId?: string) => accessOf(agentId, plan).callable

test('what a script may call follows every change at once', () => {
  const tools = ['a', 'b', 'c', 'd']
  connect(tools)
  for (const tool of tools) noteOffer(undefined, tool, true, false)
  noteOffer('helper', 'a', true, false)
  noteRequest(tools)
  expect(callable()).toEqual(tools)
  expect(callable(PLAN, 'helper')).toEqual(['a'])
  expect(callable()).toEqual(tools)
  expect(callable({ ...PLAN, scriptDenied: ['a'] })).toEqual(['b', 'c', 'd'])
  expect(callable()).toEqual(tools)
  noteRequest(['a', 'b', 'c'])
  expect(callable()).toEqual(['a', 'b', 'c'])
  noteOffer(undefined, 'c', false, false)
  expect(callable()).toEqual(['a', 'b'])
  connect(['a', 'e'])
  expect(callable()).toEqual(['a'])
  noteOffer(undefined, 'e', true, false)
  noteRequest(['a', 'b', 'c'])
  expect(callable()).toEqual(['a'])
})
