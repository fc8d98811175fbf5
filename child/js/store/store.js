// JSON that lasts from one script to the next.
import { toJson } from '../engine/json.js'
import { native } from '../engine/native.js'

/** @param {unknown} key */
function named(key) {
  if (typeof key === 'string' || typeof key === 'number') return String(key)
  throw new TypeError("A key is a string, as in store('rows', rows) and load('rows').")
}

/** @param {unknown} key @param {unknown[]} values */
export function store(key, ...values) {
  if (values.length === 0)
    throw new TypeError('store needs a value. To read one, write load(key); to remove it, store(key, undefined).')
  native.store(named(key), toJson(values[0]))
}

/** @param {unknown} key */
export function load(key) {
  const json = native.stored(named(key))
  return json === undefined ? undefined : JSON.parse(json)
}
