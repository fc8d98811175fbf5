// JSON for a tool's input and for the store, where a value that JSON would lose is an error.

const { stringify, rawJSON } = /** @type {JSON & { rawJSON(text: string): unknown }} */ (JSON)

/** @param {string} key @param {unknown} value */
function keep(key, value) {
  if (typeof value === 'string') return value.toWellFormed()
  const lost =
    (value instanceof Map && 'a Map; use Object.fromEntries(map)') ||
    (value instanceof Set && 'a Set; use [...set]') ||
    (value instanceof RegExp && 'a RegExp; use a string') ||
    (typeof value === 'bigint' && 'a BigInt; use String(n)') ||
    (typeof value === 'function' && 'a function') ||
    (typeof value === 'number' && value - value !== 0 && `${value}`)
  if (lost) throw new TypeError(`JSON cannot hold ${key ? `"${key}"` : 'this value'}, which is ${lost}.`)
  return value instanceof Error ? `${value.name}: ${value.message}` : value
}

/** @param {string} key @param {unknown} value */
const keepBigInts = (key, value) => (typeof value === 'bigint' ? rawJSON(`${value}`) : keep(key, value))

/** @param {unknown} value @returns {string} */
export const toJson = (value, allowsBigInts = false) => stringify(value, allowsBigInts ? keepBigInts : keep)
