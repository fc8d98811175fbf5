// Puts the clock and the random values under the engine, which records them for resume.
import { lazyGlobals } from '../engine/lazy.js'
import { native } from '../engine/native.js'

export const NativeDate = Date

lazyGlobals('timers/date.js', ['Date', 'performance'])
Math.random = native.random
