// `performance` on the engine's clock, which a resumed script reads as it was recorded.
import { native } from '../engine/native.js'

const { now } = native

/** @type {number | undefined} */
let origin

export const performance = {
  get timeOrigin() {
    return (origin ??= now(true))
  },
  now: () => -performance.timeOrigin + now(true),
}
