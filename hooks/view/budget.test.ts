import { expect, test } from 'claude-code/testing'
import type { CodemodeRun } from '../transcript.d.ts'
import { ALL_RUNS_CHARS, RUNS_KEPT, RUN_CHARS, bare, fitted, sizeOf, withRun } from './budget.ts'
import { asHistory } from './formats.ts'
import { Tally } from './tally.ts'

const runWith = (diff: string): CodemodeRun => ({
  ...new Tally(0).outcome('done', 10, 5),
  callCount: 2,
  files: [{ path: '/a', kind: 'changed', added: 1, removed: 0, diff, isCut: false }],
})

test('a run too large to keep loses its diffs first', () => {
  const run = fitted(runWith('\u0001'.repeat(16_000)))
  expect(sizeOf(run)).toBeLessThan(RUN_CHARS)
  expect(run.files).toMatchObject([{ path: '/a', diff: '', isCut: true }])
})

test('what is kept never passes the budget, the newest stays whole, and the totals miss nothing', () => {
  const run = runWith('x'.repeat(20_000))
  const kept = new Map<string, number>()
  let history = asHistory(undefined)
  for (let at = 0; at < 300; at++) {
    const eviction = withRun(history, `id${at}`, run)
    history = eviction.history
    kept.set(`id${at}`, sizeOf(run))
    for (const id of eviction.toStrip) kept.set(id, sizeOf(bare(run)))
    for (const id of eviction.toDrop) kept.delete(id)
    expect([...kept.values()].reduce((sum, chars) => sum + chars)).toBeLessThanOrEqual(ALL_RUNS_CHARS)
    expect(kept.get(`id${at}`)).toBe(sizeOf(run))
  }
  expect(kept.size).toBe(RUNS_KEPT)
  expect(history).toMatchObject({ scripts: 300, calls: 600, savedChars: -3000 })
})
