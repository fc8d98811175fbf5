import { expect, test } from 'claude-code/testing'
import { duration, toolLabel, withinFolder } from './words.ts'

test('a duration takes the unit that suits it', () => {
  expect([4, 400, 9949, 9950, 59_600, 125_000].map(duration)).toEqual([
    '4 ms',
    '0.4 s',
    '9.9 s',
    '10 s',
    '1 min 0 s',
    '2 min 5 s',
  ])
})

test('an MCP tool is named as a script names it', () => {
  expect(['mcp__lab__a__b', 'Read'].map(toolLabel)).toEqual(['lab.a__b', 'Read'])
})

test('only a path inside the folder is shortened', () => {
  expect(['/work/a', '/workshop/a'].map(path => withinFolder(path, '/work'))).toEqual(['a', '/workshop/a'])
})
