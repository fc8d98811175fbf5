// `parallel`: the way to ask that changes overlap. Without it they take turns.
import { native } from '../engine/native.js'
import { asOneGroup } from './order.js'
import { openGroup } from './overlap.js'

const STANDARD_LIMIT = 8
const USAGE = 'Write await parallel(items, item => mcp.server.tool(…), { limit: 4 }).'

/** @param {any} options */
function limitIn(options) {
  const {
    concurrency,
    limit = concurrency,
    ...others
  } = typeof options === 'number' ? { limit: options } : { ...options }
  const [other] = Object.keys(others)
  if (other !== undefined) throw new TypeError(`parallel has no option "${other}". ${USAGE}`)
  if (limit !== undefined && !(limit >= 1)) throw new TypeError(`parallel's limit is 1 or more. ${USAGE}`)
  return Math.floor(limit ?? STANDARD_LIMIT)
}

/** @param {any} items @param {any} [work] @param {any} [options] @returns {Promise<unknown[]>} */
export async function parallel(items, work, options) {
  if (typeof items === 'string' || !items?.[Symbol.iterator])
    throw new TypeError(`parallel takes an array first. ${USAGE}`)
  const all = [...items]
  if (typeof work !== 'function') {
    // A promise has been started already, outside of any limit.
    if (!all.every(item => typeof item === 'function')) throw new TypeError(`parallel takes a function. ${USAGE}`)
    return parallel(all, (/** @type {Function} */ job) => job(), work)
  }
  const limit = limitIn(options)
  const group = openGroup()
  const results = Array.from({ length: all.length })
  /** @type {unknown[]} */
  const errors = []
  let [next, done] = [0, 0]
  native.progress(0, all.length)
  /** @param {Promise<unknown>} turn */
  async function worker(turn) {
    while (next < all.length && errors.length === 0) {
      const at = next++
      try {
        results[at] = await group.run(() => work(all[at], at))
        native.progress(++done, all.length)
      } catch (error) {
        errors.push(error)
      }
      await turn
    }
  }
  // With no `Promise.all`, which would put the calls of an item in order.
  await asOneGroup(group.id, async turn => {
    for (const working of Array.from({ length: Math.min(limit, all.length) }, () => worker(turn))) await working
  })
  group.close()
  if (errors.length > 0) throw errors[0]
  return results
}
