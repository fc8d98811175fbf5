import { expect, test } from 'claude-code/testing'
import { hasEntries, readSettings } from './settings.ts'

test('values work as people type them', () => {
  const settings = readSettings({ timeoutSeconds: ' 30 ', heapMib: '', roster: ' Only\r\n', learnSchemas: 'false' })
  expect([
    settings.limits.timeoutSeconds,
    settings.limits.heapMib,
    settings.roster,
    settings.learnSchemas,
    settings.problems,
  ]).toEqual([30, 256, 'only', false, []])
})

test('a bad value is named, and the default is used', () => {
  const settings = readSettings({ maxCalls: 0, roster: 'some' })
  expect([settings.limits.maxCalls, settings.roster]).toEqual([10_000, 'all'])
  expect(settings.problems).toEqual([
    'maxCalls is 0, but must be a whole number from 1 to 1000000. Using 10000.',
    'roster is "some", but must be all or only. Using all.',
  ])
})

test('a list of nothing has no entries', () => {
  expect(['', ' , ', '[]', [], [''], '*', ['a']].map(hasEntries)).toEqual([
    false,
    false,
    false,
    false,
    false,
    true,
    true,
  ])
})
