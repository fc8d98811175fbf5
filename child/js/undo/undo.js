// Puts back the files that a script has changed.
import { native } from '../engine/native.js'
import { setTimeout } from '../timers/timers.js'
import { nextRelease } from '../tools/order.js'

const USAGE = 'Write await undo(), undo({ partial: true }) or undo({ run: "r1a2b3c4d" }).'
const FILES_NAMED = 5

/** @param {any} [options] */
export async function undo(options) {
  const { run, partial = false, ...others } = typeof options === 'string' ? { run: options } : { ...options }
  const [other] = Object.keys(others)
  if (other !== undefined) throw new TypeError(`undo has no option "${other}". ${USAGE}`)
  if (Object.hasOwn(Object(options), 'run') && typeof run !== 'string')
    throw new TypeError(`run is a failed run's id. ${USAGE}`)
  // When one call of a Promise.all fails, the others are still under way, and so is what follows each of them.
  let release
  do {
    await release
    await new Promise(resolve => setTimeout(resolve, 5))
    release = nextRelease()
  } while (release || native.hasOpenCalls())
  const { restored, removed, skipped, uncovered } = JSON.parse(native.undo(run, partial === true))
  const left = Object.keys(skipped)
  const all = Object.entries({ ...uncovered, ...skipped }).map(([path, reason]) => ({ path, reason }))
  const outcome = { restored, removed, skipped: all }
  if (left.length === 0 || partial === true) return outcome
  const named = left.slice(0, FILES_NAMED).join(', ') + (left.length > FILES_NAMED ? ', …' : '')
  const advice = `To put back only the others, write undo({ ${run ? `run: "${run}", ` : ''}partial: true }).`
  throw Object.assign(new Error(`undo() cannot put back ${named}. ${advice}`), outcome)
}
