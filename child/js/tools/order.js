// Keeps calls in the order in which they are written, where the engine would not get them so: a `$` starts a moment late,
// once its methods have been chained, and a helper such as `editData` or `retry` makes calls some time after its first.
import { native } from '../engine/native.js'
import { joinTry, tries } from '../engine/tries.js'
import { overlap } from './overlap.js'

/** Edits that stand side by side overlap. @typedef {'edit' | 'read' | 'try' | 'group'} Helper */

/**
 * A call, or a helper with all of its calls.
 * @typedef {object} Work
 * @property {() => Promise<unknown> | void} start Gives its end.
 * @property {() => boolean} reads Whether it is known to change nothing. This may cost a query.
 * @property {Helper} [helper]
 * @property {boolean} [isLate] Its first calls, which show what it does, come only after a pause.
 * @property {() => boolean} [holdsNothing] Whether, once it has begun, what follows need not wait for it.
 * @property {string} [server]
 */

/** The steps that have been written since the last microtask. @type {Step[]} */
let written = []
/** The steps that wait for others. @type {Set<Step[]>} */
const held = new Set()
/** @type {((value?: unknown) => void)[]} */
const awaitingRelease = []
/** Each `parallel` that has made no call yet. @type {Set<number | undefined>} */
const idleGroups = new Set()

/** Where the running code's steps go. A try keeps its own until its turn has come. */
const line = () => tries.current?.gate?.early ?? written

export class Step {
  item = overlap.item
  try = tries.current
  peers = line()
  hasBegun = false
  #work
  #end = Promise.withResolvers()
  ended = this.#end.promise
  /** @type {boolean | undefined} */
  #reads

  /** @param {Work} work */
  constructor(work) {
    this.#work = work
    idleGroups.delete(overlap.group)
    this.helper = work.helper
    this.isLate = work.isLate
    this.holdsNothing = work.holdsNothing
    this.server = work.server
    if (this.peers.push(this) === 1 && this.peers === written) void Promise.resolve().then(flush)
    // `retry` must see all that a try leads to before it makes another.
    joinTry(tries.current, () => this.ended.then(() => undefined))
  }

  get reads() {
    return (this.#reads ??= this.#work.reads())
  }

  begin() {
    if (this.hasBegun) return
    this.hasBegun = true
    const end = () => this.#end.resolve(undefined)
    void Promise.resolve(this.#work.start()).then(end, end)
  }

  /** The items of a `parallel` do not wait for each other. @param {Step} other */
  isTiedTo = other => !this.item || !other.item || this.item === other.item

  /** @param {Step} other */
  mustFollow(other) {
    const hasEdit = this.helper === 'edit' || other.helper === 'edit'
    return this.isTiedTo(other) && (hasEdit ? this.helper !== other.helper : !(this.reads && other.reads))
  }

  /** If so, this call has passed its turn on, and to send it again would put it after that change. */
  precedesChange() {
    const later = this.peers.slice(this.peers.indexOf(this) + 1)
    const isNear = (/** @type {Step} */ { server = this.server }) => server === this.server
    return later.some(other => !other.helper && other.hasBegun && isNear(other) && other.mustFollow(this))
  }
}

/** Starts at the next microtask, when it is known whether it stands in a `Promise.all`. @param {Work} work */
export const soon = work => new Step(work)

/** For a single call, which starts at once unless one before it has yet to. @param {Work} work */
export function inOrder(work) {
  const step = new Step(work)
  if (step.peers === written && written.at(-2)?.hasBegun !== false) step.begin()
  return step
}

/** @param {Step[]} steps */
export const allRead = steps => steps.length > 0 && steps.every(step => step.reads)

/**
 * For `work` whose calls overlap. Its first calls show whether it only reads, and its others must wait for `turn`.
 * @template T @param {number} group @param {(turn: Promise<unknown>) => Promise<T>} work
 */
export function asOneGroup(group, work) {
  const { promise: turn, resolve } = Promise.withResolvers()
  const reads = () => allRead(first)
  soon({ start: () => resolve(undefined), reads, helper: 'group', holdsNothing: () => true })
  const from = line().length
  const done = work(turn)
  const first = line().slice(from)
  const isLate = first.length === 0
  // One that still makes no call may be waiting for what follows it, as workers do for their jobs.
  soon({ start: () => done, reads, helper: 'group', isLate, holdsNothing: () => isLate && idleGroups.has(group) })
  if (isLate) idleGroups.add(group)
  return done
}

function flush() {
  const steps = written
  written = []
  if (steps.length > 1 && native.keepsOrder()) run(steps)
  else for (const step of steps) step.begin()
}

/**
 * Starts each step, or holds it until those before it have ended. Among themselves, single calls are left to the engine.
 * @param {Step[]} steps @param {Step[]} [before] Those that have begun.
 */
function run(steps, before = []) {
  const helpers = before.filter(step => step.helper)
  native.keepOrder()
  for (let at = 0; at < steps.length;) {
    const [first, step] = [at, steps[at++]]
    if (step.isLate) {
      const rest = steps.slice(first)
      // One pause serves every try, but the items of a `parallel` may have waited for its turn until now.
      for (const other of rest) other.isLate &&= other !== step && other.helper === 'group'
      return void hold(rest, [], before)
    }
    // A helper has been compared with all that came before it, so the last one stands for them.
    const last = helpers.findLast(step.isTiedTo)
    if ((last ? [last] : step.helper ? before : []).some(other => step.mustFollow(other))) {
      if (!step.item) at = steps.length
      while (at < steps.length && step.isTiedTo(steps[at])) at++
      void hold(steps.slice(first, at), before.filter(step.isTiedTo))
      continue
    }
    step.begin()
    if (step.holdsNothing?.()) continue
    before.push(step)
    if (step.helper) helpers.push(step)
  }
}

/** @param {Step[]} steps @param {Step[]} ahead @param {Step[]} [begun] */
async function hold(steps, ahead, begun) {
  held.add(steps)
  for (const { ended } of ahead) await ended
  // If nothing catches a failure, the script ends during this pause, and the steps never start.
  await native.load('timers/timers.js').ownPause()
  if (release(steps)) runLate(steps, begun)
}

/** Nothing else may run in the same turn of the loop, since all of that turn counts as their try's. @param {Step[]} steps @param {Step[]} [begun] */
export function runLate(steps, begun) {
  tries.current = steps[0].try
  run(steps, begun)
}

/** @param {Step[]} steps */
function release(steps) {
  for (const resolve of awaitingRelease.splice(0)) resolve()
  return held.delete(steps)
}

/** Settles when some steps that are held go on. It gives nothing if there are none. */
export const nextRelease = () => (held.size > 0 ? new Promise(resolve => awaitingRelease.push(resolve)) : undefined)

native.stopWaiting = hasTimers => {
  const [steps] = held
  if (steps && hasTimers && native.load('timers/timers.js').isAnyoneAsleep()) return false
  if (steps && release(steps)) runLate(steps)
  return Boolean(steps)
}

native.takeUnstarted = () => {
  const steps = [...held, written.splice(0)].flat().filter(step => !step.hasBegun && step.helper !== 'group')
  held.forEach(release)
  return steps
}
