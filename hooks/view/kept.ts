// Reads and writes the runs that stay with a conversation.
import type { EngineInterface } from 'claude-code'
import type { CodemodeHistory, CodemodeRun } from '../transcript.d.ts'
import { bare, withRun } from './budget.ts'
import { asHistory, asRun } from './formats.ts'

const PROGRESS = { plugin: 'codemode', key: 'progress' } as const
const RUN = { plugin: 'codemode', key: 'run' } as const
/** A write is beaten only by another script's ending, so this is plenty. */
const ATTEMPTS = 50

/** While a row is drawn, this also has it redrawn at each change. */
export async function readRun($: EngineInterface, id: string, isRunning: boolean): Promise<CodemodeRun | undefined> {
  const ended = asRun((await $.state.get({ ...RUN, id })).value)
  return ended ?? (isRunning ? asRun((await $.state.get({ ...PROGRESS, id })).value) : undefined)
}

export async function readHistory($: EngineInterface): Promise<CodemodeHistory> {
  return asHistory((await $.state.get({ plugin: 'codemode', key: 'history' })).value)
}

export async function showProgress($: EngineInterface, id: string, run: CodemodeRun): Promise<void> {
  await $.state.set({ ...PROGRESS, id }, run)
}

export async function keepRun($: EngineInterface, id: string, run: CodemodeRun): Promise<void> {
  await $.state.set({ ...RUN, id }, run, { lasts: 'transcript' })
}

/** Adds a run to the totals, and makes room for the next. */
export async function addToHistory($: EngineInterface, id: string, run: CodemodeRun): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { value, version } = await $.state.get({ plugin: 'codemode', key: 'history' })
    const { history, toStrip, toDrop } = withRun(asHistory(value), id, run)
    if (
      !(await $.state.set({ plugin: 'codemode', key: 'history' }, history, { ifVersion: version, lasts: 'transcript' }))
        .isSet
    )
      continue
    for (const old of [...toStrip, ...toDrop]) {
      const evicted = await readRun($, old, false)
      if (evicted === undefined) continue
      // There is no delete: a write without `lasts` is what takes a value out of the transcript.
      await (toDrop.includes(old) ? $.state.set({ ...RUN, id: old }, bare(evicted)) : keepRun($, old, bare(evicted)))
    }
    return
  }
}
