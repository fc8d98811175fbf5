// A helper makes several calls, and keeps one place among the script's others.
import { native } from '../engine/native.js'
import { atSite, call, lastSite } from './calls.js'
import { allRead, runLate, soon } from './order.js'

/** @template T @param {import('./order.js').Helper} helper @param {() => Promise<T>} work @returns {Promise<T>} */
function asOneStep(helper, work) {
  const site = lastSite()
  return new Promise((resolve, reject) => {
    const start = () => atSite(site, async () => work()).then(resolve, reject)
    soon({ start, reads: () => helper === 'read', helper })
  })
}

/** @template T @param {() => Promise<T>} work */
export const asOneRead = work => asOneStep('read', work)

/** The last edit of each path, which the next one waits for. @type {Map<string, Promise<unknown>>} */
const lastEdits = new Map()

/** @template T @param {{ file_path: string, $exact?: boolean }} input For a Read. @param {(text: string) => Promise<T>} change */
export function readAndChange(input, change) {
  const site = lastSite()
  return asOneStep('edit', async () => {
    const earlier = lastEdits.get(input.file_path)
    const { promise: ended, resolve: end } = Promise.withResolvers()
    lastEdits.set(input.file_path, ended)
    try {
      if (earlier) await earlier
      return await change((await call('Read', input, false, site)).text)
    } finally {
      end(undefined)
    }
  })
}

/**
 * Only its function knows what a `retry` does. So the first try starts, and its calls wait for the turn of the whole.
 * @template T @param {(gate: import('../engine/tries.js').Gate) => Promise<T>} work
 */
export async function asOneRetry(work) {
  /** @type {import('./order.js').Step[]} */
  const early = []
  /** @type {import('../engine/tries.js').Gate} */
  const gate = { early }
  const done = work(gate)
  async function start() {
    if (early.length > 0) await native.load('timers/timers.js').ownPause()
    gate.early = undefined
    if (early.length > 0) runLate(early)
    return done
  }
  // A try that has made no call may be waiting for one that follows it, such as a shared sign-in.
  soon({ start, reads: () => allRead(early), helper: 'try', isLate: true, holdsNothing: () => early.length === 0 })
  return done
}
