// Reads and writes the runs that stay with a conversation.
import type { Api } from '../api.ts'
import { request } from '../host/channel.ts'
import type { Plugin } from '../state.ts'
import { messageOf } from '../text.ts'
import type { CodemodeRun } from '../transcript.d.ts'
import { asRun } from './formats.ts'

/** A write is beaten only by another script's ending, so this is plenty. */
const ATTEMPTS = 50

/** While a row is drawn, this also has it redrawn at each change. */
export async function readRun(api: Api, id: string, isRunning: boolean): Promise<CodemodeRun | undefined> {
  const ended = asRun((await api.state.run(id)).value)
  return ended ?? (isRunning ? asRun((await api.state.progress(id)).value) : undefined)
}

/** The host words the summary of a row in format 1. The rest is drawn even without a host. */
export async function runToDraw(
  api: Api,
  plugin: Plugin,
  id: string,
  isRunning: boolean,
): Promise<CodemodeRun | undefined> {
  const run = await readRun(api, id, isRunning)
  return run?.version === 1
    ? { ...run, summary: await request(api, plugin, 'summary', run).catch(() => undefined) }
    : run
}

/** Keeps a run under its id, adds it to the totals, and makes room for the next. Nothing waits for this. */
export function keepRun(
  api: Api,
  plugin: Plugin,
  row: CodemodeRun | undefined,
  idOf: () => Promise<string> | string,
): void {
  if (!row) return
  const keep = async (): Promise<void> => {
    const id = await idOf()
    await api.state.keepRun(id, row)
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { value, version } = await api.state.history()
      const { totals, toStrip, toDrop } = await request(api, plugin, 'keep', { totals: value, id, row })
      if (!(await api.state.setHistory(totals, version)).isSet) continue
      for (const old of [...toStrip, ...toDrop]) {
        const evicted = await readRun(api, old, false)
        const shrink = toDrop.includes(old) ? api.state.dropRun : api.state.keepRun
        if (evicted) await shrink(old, { ...evicted, calls: [], files: [], printed: '' })
      }
      return
    }
  }
  const log = (error: unknown): void => api.ui.log(`could not be drawn in full: ${messageOf(error)}`, { to: 'debug' })
  api.session.waitUntil(plugin.outside(keep).catch(log))
}
