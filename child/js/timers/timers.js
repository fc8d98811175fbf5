// Timers, as on the web.
import { native } from '../engine/native.js'
import { tries } from '../engine/tries.js'
import { overlap } from '../tools/overlap.js'

const LONGEST_MS = 2 ** 31 - 1
let lastId = 0
/** The delay of each timer that has yet to fire, but for those that repeat. @type {Map<number, number>} */
const waiting = new Map()
/** Those that the loser of a race waits for. @type {Set<number>} */
const limits = new Set()
/** Those that repeat, or that were set within `retry` or `parallel`. @type {Set<number>} */
const driving = new Set()

/** @param {number} id */
function forget(id) {
  waiting.delete(id)
  driving.delete(id)
}

/** @param {Function} callback @param {unknown} delay @param {unknown[]} values @param {boolean} repeats */
function schedule(callback, delay, values, repeats) {
  if (typeof callback !== 'function') throw new TypeError('A timer takes a function. To wait: await sleep(ms).')
  const id = ++lastId
  const ms = Math.min(Math.max(Math.ceil(Number(delay)) || 0, repeats ? 1 : 0), LONGEST_MS)
  const { current } = tries
  const fire = () => {
    tries.current = current
    if (repeats) native.setTimer(id, ms, fire)
    else forget(id)
    callback(...values)
  }
  native.setTimer(id, ms, fire)
  if (!repeats) waiting.set(id, ms)
  if (repeats || current?.isOver === false || overlap.group !== undefined) driving.add(id)
  return id
}

/** @param {Function} callback @param {unknown} delay @param {unknown[]} values */
export const setTimeout = (callback, delay, ...values) => schedule(callback, delay, values, false)

/** @param {Function} callback @param {unknown} delay @param {unknown[]} values */
export const setInterval = (callback, delay, ...values) => schedule(callback, delay, values, true)

/** @param {Function} callback @param {unknown[]} values */
export const setImmediate = (callback, ...values) => schedule(callback, 0, values, false)

/** @param {unknown} id */
export function clearTimeout(id) {
  forget(Number(id))
  native.clearTimer(Number(id) >>> 0)
}

/** A pause that is not the script's, so that nothing is said if it is dropped. */
export const ownPause = () => new Promise(resolve => waiting.delete(setImmediate(resolve)))

/** The work in a race may have set a timer too, so the limit is the longer of the last two. @param {unknown[]} entrants */
export function noteTimeLimit(entrants) {
  const id = (waiting.get(lastId - 1) ?? 0) > (waiting.get(lastId) ?? 0) ? lastId - 1 : lastId
  if (!waiting.has(id) || limits.has(id)) return
  limits.add(id)
  // If both end, neither was waiting for it.
  let left = entrants.length
  const end = () => --left === 0 && limits.delete(id)
  for (const entrant of entrants) void Promise.resolve(entrant).then(end, end)
}

/** Whether some code waits for a timer to go on. The time limit of a race at the top only stands by. */
export const isAnyoneAsleep = () => driving.size > 0 || waiting.keys().some(id => !limits.has(id))

/** A loop of `forEach(async …)` that was cut off at a pause must not pass for done. */
export function noteDropped() {
  for (const id of limits) waiting.delete(id)
  if (waiting.size === 0) return
  native.print(
    `[The script returned before ${waiting.size} of its sleeps or timers ended, so what follows those did not run. To wait for all items, use for…of or await Promise.all(items.map(…)).]`,
  )
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval }
