import { expect, test } from 'claude-code/testing'
import { hiddenByPrefix } from './exposure.ts'

const TOOLS = [
  'Read',
  'mcp__codemode__codemode',
  'mcp__claude_ai_Gmail__trash_message',
  'mcp__claude_ai_Gmail__read',
  'mcp__graph__query',
]
const hidden = (list: unknown) => Object.keys(hiddenByPrefix(list, TOOLS, []).placements)

test('without the rules, all that an entry may cover stays hidden', () => {
  for (const list of [
    'claude_ai_Gmail__trash_*',
    ' mcp__claude_ai_Gmail__trash_[, ',
    '["claude.ai Gmail__trash_{a,b}"]',
    ['', 'claude_ai_Gmail__trash_message'],
  ]) {
    expect(hidden(list)).toEqual([TOOLS[2]])
  }
  expect(hidden('*query')).toEqual(TOOLS.slice(2))
  expect(hidden(' , ')).toEqual([])
})
