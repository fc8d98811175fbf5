// Puts the clock and the random values under the engine, which records them for resume.
import { lazyGlobals } from '../engine/lazy.js'
import { native } from '../engine/native.js'

const { now } = native
const { construct } = Reflect
const NativeDate = Date

native.setDateSource(type => (type ? construct(NativeDate, [now(false)], type) : `${new NativeDate(now(false))}`))
Object.assign(Date, { now: () => now(false) })
lazyGlobals('timers/performance.js', ['performance'])
Math.random = native.random
