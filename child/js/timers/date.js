// `Date` and `performance` on the engine's clock, which a resumed script reads as it was recorded.
import { native } from '../engine/native.js'
import { NativeDate } from './clock.js'

const { construct } = Reflect
const { now } = native

/** @param {unknown[]} values */
export function Date(...values) {
  if (new.target === undefined) return String(new NativeDate(now(false)))
  if (new.target === Date && values.length === 1) return new NativeDate(/** @type {number} */ (values[0]))
  return construct(NativeDate, values.length > 0 ? values : [now(false)], new.target)
}
Object.defineProperties(Date, Object.getOwnPropertyDescriptors(NativeDate))
Object.assign(Date, { now: () => now(false) })
Object.assign(NativeDate.prototype, { constructor: Date })

/** @type {number | undefined} */
let origin

export const performance = {
  get timeOrigin() {
    return (origin ??= now(true))
  },
  now: () => -performance.timeOrigin + now(true),
}
