// Reads and writes the runs that stay with a conversation.
import type { Api } from '../api.ts'
import type { CodemodeHistory, CodemodeRun } from '../transcript.d.ts'
import { bare, withRun } from './budget.ts'
import { asHistory, asRun } from './formats.ts'

/** A write is beaten only by another script's ending, so this is plenty. */
const ATTEMPTS = 50

/** While a row is drawn, this also has it redrawn at each change. */
export async function readRun(api: Api, id: string, isRunning: boolean): Promise<CodemodeRun | undefined> {
  const ended = asRun((await api.state.run(id)).value)
  return ended ?? (isRunning ? asRun((await api.state.progress(id)).value) : undefined)
}

export async function readHistory(api: Api): Promise<CodemodeHistory> {
  return asHistory((await api.state.history()).value)
}

/** Adds a run to the totals, and makes room for the next. */
export async function addToHistory(api: Api, id: string, run: CodemodeRun): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { value, version } = await api.state.history()
    const { history, toStrip, toDrop } = withRun(asHistory(value), id, run)
    if (!(await api.state.setHistory(history, version)).isSet) continue
    for (const old of [...toStrip, ...toDrop]) {
      const evicted = await readRun(api, old, false)
      if (evicted === undefined) continue
      await (toDrop.includes(old) ? api.state.dropRun : api.state.keepRun)(old, bare(evicted))
    }
    return
  }
}
