import { expect, test } from 'claude-code/testing'
import { asRun } from './formats.ts'

const run = {
  version: 2,
  state: 'done',
  ms: 10,
  callCount: 0,
  troubleCount: 0,
  calls: [],
  fileCount: 0,
  added: 0,
  removed: 0,
  files: [],
  summary: 'no calls',
}

test('a run comes back from JSON as it was', () => {
  expect(asRun(JSON.parse(JSON.stringify(run)))).toEqual(run)
})

test('a run that is damaged or of another version is not used', () => {
  const damaged = [
    null,
    'run',
    { ...run, version: 3 },
    { ...run, state: 'constructor' },
    { ...run, calls: [null] },
    { ...run, files: [{ path: 1 }] },
    { ...run, callCount: -1 },
  ]
  expect(damaged.filter(value => asRun(value) !== undefined)).toEqual([])
})
