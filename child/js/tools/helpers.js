// A helper makes several calls, and keeps one place among the script's others.
import { atSite, call, lastSite } from './calls.js'
import { run, soon } from './order.js'

/** @template T @param {import('./order.js').Helper} helper @param {() => Promise<T>} work @returns {Promise<T>} */
function asOneStep(helper, work) {
  const site = lastSite()
  return new Promise((resolve, reject) => {
    const start = () => atSite(site, async () => work()).then(resolve, reject)
    soon({ start, reads: () => helper !== 'edit', helper })
  })
}

/** @template T @param {() => Promise<T>} work */
export const asOneRead = work => asOneStep('other', work)

/** The last edit of each path, which the next one waits for. @type {Map<string, Promise<unknown>>} */
const lastEdits = new Map()

/** @template T @param {{ file_path: string, $exact?: boolean }} input For a Read. @param {(text: string) => Promise<T>} change */
export function readAndChange(input, change) {
  const [site, earlier] = [lastSite(), lastEdits.get(input.file_path)]
  const { promise: ended, resolve: end } = Promise.withResolvers()
  lastEdits.set(input.file_path, ended)
  return asOneStep('edit', async () => {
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
  function start() {
    gate.early = undefined
    if (early.length > 0) run(early)
    return done
  }
  soon({ start, reads: () => early.length > 0 && early.every(step => step.reads), helper: 'try' })
  return done
}
