// Keeps calls in the order in which they are written, where the engine would not get them so: a `$` starts a moment late,
// once its methods have been chained, and an edit such as `editData` is a Read with a change some time after it.
import { native } from '../engine/native.js'
import { joinTry, tries } from '../engine/tries.js'
import { overlap } from './overlap.js'

/** @typedef {{ start(): void, item: number, edit?: Promise<boolean> }} Step `edit` gives whether it succeeded. */

/** The steps that start at the next microtask. @type {Step[]} */
const due = []
/** The steps that wait for an edit. @type {Set<Step[]>} */
const held = new Set()

/** @type {((value?: unknown) => void)[]} */
const awaitingRelease = []

/** Settles when some steps that are held go on. It gives nothing if there are none. */
export const nextRelease = () => (held.size > 0 ? new Promise(resolve => awaitingRelease.push(resolve)) : undefined)

/** @param {Step[]} steps */
function release(steps) {
  for (const resolve of awaitingRelease.splice(0)) resolve()
  return held.delete(steps)
}

/** `retry` must see all that a try leads to before it makes another. @param {Promise<unknown>} work */
const awaitInTry = work => joinTry(tries.current, () => work.then(() => undefined))

/** Edits that stand side by side overlap, and what follows waits for them. @param {Step[]} steps */
function run(steps) {
  /** @type {Step[]} */
  const edits = []
  for (let at = 0; at < steps.length;) {
    const [first, step] = [at, steps[at++]]
    // The items of a `parallel` do not wait for each other.
    const isTied = (/** @type {Step} */ { item }) => step.item === 0 || item === 0 || item === step.item
    if (step.edit && native.keepsOrder()) edits.push(step)
    const ahead = step.edit ? [] : edits.filter(isTied)
    if (ahead.length === 0) {
      step.start()
      continue
    }
    while (at < steps.length && isTied(steps[at])) at++
    awaitInTry(hold(steps.slice(first, at), ahead))
  }
}

/** @param {Step[]} steps @param {Step[]} edits */
async function hold(steps, edits) {
  held.add(steps)
  const succeeded = await Promise.all(edits.map(({ edit }) => edit))
  // If nothing catches a failure, the script ends during this pause, and the steps never start.
  if (succeeded.includes(false)) await native.load('timers/timers.js').ownPause()
  if (!release(steps)) return
  native.keepOrder()
  run(steps)
}

native.takeUnstarted = () => {
  const steps = [...held, due.splice(0)].flat()
  held.forEach(release)
  return steps
}

/** @param {() => void} start @param {Step['edit']} [edit] */
export function soon(start, edit) {
  if (due.push({ start, item: overlap.item, edit }) === 1) void Promise.resolve().then(() => run(due.splice(0)))
}

/** @param {() => void} start */
export const inOrder = start => (due.length > 0 ? soon(start) : start())

/** The last edit of each path, which the next one waits for. @type {Map<string, Promise<boolean>>} */
const lastEdits = new Map()

/** Runs `work`, which reads a file and then changes it, as one step. @template T @param {string} path @param {() => Promise<T>} work */
export async function asOneEdit(path, work) {
  /** @type {PromiseWithResolvers<boolean>} */
  const { promise: edit, resolve: end } = Promise.withResolvers()
  const earlier = lastEdits.get(path)
  lastEdits.set(path, edit)
  awaitInTry(edit)
  await new Promise(start => soon(() => start(earlier), edit))
  try {
    const result = await work()
    end(true)
    return result
  } finally {
    end(false)
  }
}
