// A race of two, as in `Promise.race([work(), sleep(5000)])`, sets a time limit. That timer is meant to be dropped.
import { native } from '../engine/native.js'

for (const name of /** @type {const} */ (['race', 'any'])) {
  const own = Promise[name]
  /** @this {PromiseConstructor} @param {any} entrants */
  Promise[name] = function (entrants) {
    if (Array.isArray(entrants) && entrants.length === 2) native.load('timers/timers.js').noteTimeLimit(entrants)
    return own.call(this, entrants)
  }
}
