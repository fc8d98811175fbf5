import { expect, test } from 'claude-code/testing'
import type { CodemodeCallRow } from '../transcript.d.ts'
import { mostTelling, noteOf, targetOf } from './call-rows.ts'

test('a target is the argument that says most', () => {
  expect(targetOf({ tool: 'Bash', sent: { description: 'List', command: 'ls' } })).toBe('ls')
  expect(targetOf({ tool: 'Edit', sent: { old_string: 'x', file_path: `/${'deep/'.repeat(99)}a.txt` } })).toMatch(
    /^….{153}\/a\.txt$/,
  )
  expect(targetOf({ tool: 'mcp__db__find', sent: { query: 'a', limit: 2, tags: ['x'], where: {} } })).toBe(
    'query: "a", limit: 2, tags: […], where: {…}',
  )
})

test('a note is the exit code and the first line', () => {
  expect(noteOf({ state: 'failed', text: '\nno such file\nmore', exitCode: 2 })).toBe('exit 2: no such file')
})

test('open calls and failures are shown before the latest, all in call order', () => {
  const states: CodemodeCallRow['state'][] = ['failed', 'done', 'waiting', 'waiting', 'done', 'running', 'done']
  const rows = states.map((state, id) => ({ id, tool: 'Read', target: '', state, ms: 0 }))
  expect(mostTelling(rows, 5).map(row => row.id)).toEqual([0, 2, 3, 5, 6])
  expect(mostTelling(rows, 1).map(row => row.id)).toEqual([2])
})
