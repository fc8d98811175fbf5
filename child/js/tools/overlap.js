// Which `parallel` the running code belongs to. Its calls may overlap, so code from outside must never be taken for it.
//
// The engine has no context that follows an `await`. But if `Promise.prototype.constructor` is not `Promise`, each `await`
// reads the promise's `then` at once, which is the moment to note whose code will go on. That costs time, so it is set up
// only while a `parallel` runs.

/** `item` numbers the item that is being started, and is 0 after its first wait. @type {{ group: number | undefined, item: number }} */
export const overlap = { group: undefined, item: 0 }

/** @type {{ queueMicrotask(task: () => void): void }} */
const { queueMicrotask } = Object(globalThis)
const { prototype } = Promise
const { then, constructor } = prototype
/** `finally` still makes its promises with this. */
const STAND_IN = { [Symbol.species]: Promise }
/** @type {Set<number>} */
const open = new Set()
let [lastGroup, lastItem] = [0, 0]

/** @param {number | undefined} group */
const enter = group => void (overlap.group = group !== undefined && open.has(group) ? group : undefined)

/** What `callback` itself wakes, such as the code after an `await`, runs between the two microtasks. @param {number} group @param {any} callback */
const within = (group, callback) =>
  typeof callback !== 'function'
    ? callback
    : (/** @type {unknown} */ value) => {
        queueMicrotask(() => enter(group))
        try {
          return runIn(group, () => callback(value))
        } finally {
          queueMicrotask(() => enter(undefined))
        }
      }

/** @template T @param {number} group @param {() => T} work */
function runIn(group, work) {
  const around = overlap.group
  enter(group)
  try {
    return work()
  } finally {
    enter(around)
  }
}

/** @template T @param {typeof overlap} place @param {() => T} work */
export function runAs({ group = 0, item }, work) {
  const around = overlap.item
  overlap.item = item
  try {
    return runIn(group, work)
  } finally {
    overlap.item = around
  }
}

/** Keeps other code that is woken between those microtasks out of the group. @param {any} callback */
const without = callback => within(0, callback)

function thenInGroup() {
  const { group } = overlap
  const wrap = group === undefined ? without : (/** @type {any} */ callback) => within(group, callback)
  return /** @this {Promise<unknown>} @param {any} onValue @param {any} onError */ function (onValue, onError) {
    return then.call(this, wrap(onValue), wrap(onError))
  }
}

/** One `parallel` within another is part of it. */
export function openGroup() {
  const isNew = overlap.group === undefined
  const group = overlap.group ?? ++lastGroup
  if (open.size === 0)
    // oxlint-disable-next-line unicorn/no-thenable -- this is the `then` of promises
    Object.defineProperties(prototype, { constructor: { value: STAND_IN }, then: { get: thenInGroup } })
  open.add(group)
  return {
    id: group,
    /** @template T @param {() => T} work */
    run: work => runAs({ group, item: ++lastItem }, work),
    close() {
      if (isNew) open.delete(group)
      if (open.size === 0)
        Object.defineProperties(prototype, {
          constructor: { value: constructor },
          // oxlint-disable-next-line unicorn/no-thenable -- as above
          then: { value: then, writable: true },
        })
    },
  }
}
