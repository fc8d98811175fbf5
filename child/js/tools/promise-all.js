// The calls in a `Promise.all` keep their order. A command that a script has only put aside holds up nothing.
import { native } from '../engine/native.js'

for (const name of /** @type {const} */ (['all', 'allSettled'])) {
  const own = /** @type {Function} */ (Promise[name])
  /** @this {PromiseConstructor} @param {unknown} promises */
  Promise[name] = function (promises) {
    native.keepOrder()
    return own.call(this, promises)
  }
}
