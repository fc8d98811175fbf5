// Keeps calls in the order in which they are written, where the engine would not get them so: a `$` starts a moment late,
// once its methods have been chained, and an edit such as `editData` is a Read with a change some time after it.
import { native } from '../engine/native.js'
import { overlap } from './overlap.js'

/** @typedef {{ start(): void, item: number, edit?: Promise<boolean> }} Step `edit` gives whether it succeeded. */

/** Those that the script is making now. @type {Step[]} */
const due = []
/** Those that wait for an edit. @type {Set<Step[]>} */
const held = new Set()

/** Edits that stand side by side overlap, and what follows waits for them. @param {Step[]} steps */
function run(steps) {
  const edits = []
  for (let at = 0; at < steps.length;) {
    const { start, item, edit } = steps[at++]
    if (edit && native.keepsOrder()) edits.push(edit)
    if (edit || edits.length === 0) {
      start()
      continue
    }
    // The next item of a `parallel` goes on meanwhile.
    const first = at - 1
    while (at < steps.length && (item === 0 || steps[at].item === item)) at++
    void hold(steps.slice(first, at), Promise.all(edits))
  }
}

/** @param {Step[]} steps @param {Promise<boolean[]>} edits */
async function hold(steps, edits) {
  held.add(steps)
  // A failure may be about to end the script.
  if ((await edits).includes(false)) await native.load('timers/sleep.js').sleep(0)
  if (!held.delete(steps)) return
  native.keepOrder()
  run(steps)
}

native.takeUnstarted = () => {
  const steps = [...held, due.splice(0)].flat()
  held.clear()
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
  await new Promise(start => soon(() => start(earlier), edit))
  try {
    const result = await work()
    end(true)
    return result
  } finally {
    end(false)
  }
}
