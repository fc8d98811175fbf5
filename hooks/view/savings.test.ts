import { expect, test } from 'claude-code/testing'
import { shownChars } from './savings.ts'

const shown = (tool: string, chars: number, input = {}): number =>
  shownChars(tool, input, { state: 'done', text: 'x'.repeat(chars) })

test('a Read counts with its line numbers', () => {
  const lines = Array.from({ length: 120 }, () => 'word')
  expect(shownChars('Read', {}, { state: 'done', text: lines.join('\n') })).toBe(
    lines.map((line, at) => `${at + 1}\t${line}`).join('\n').length,
  )
})

test('a result past its limit counts as what the host shows instead', () => {
  expect([shown('Bash', 30_000), shown('Bash', 30_001)]).toEqual([30_000, 2000])
  expect([shown('mcp__a__b', 50_000), shown('mcp__a__b', 50_001), shown('mcp__a__b', 5_000_000)]).toEqual([
    50_000, 2000, 1200,
  ])
  expect([shown('Read', 200_000), shown('Read', 200_000, { limit: 9000 }), shown('Read', 300_000)]).toEqual([
    85_000, 350, 350,
  ])
})
