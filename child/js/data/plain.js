// Copies a value into the plain form that src/data/plain.rs writes. A value that the format would lose is an error.
import { kindOf } from './arguments.js'

/** The parsers read no deeper, and a cycle ends here too. */
const MAX_DEPTH = 200

/**
 * @typedef {object} Format
 * @property {string} caller
 * @property {boolean} hasNull
 * @property {boolean | ((a: string, b: string) => number)} [sortKeys]
 * @property {(value: any, plain: (inner: unknown) => unknown) => object | undefined} special a date or a tagged value
 */

/** @param {unknown} root @param {Format} format */
export function toPlain(root, { caller, hasNull, sortKeys, special }) {
  /** @type {(string | number)[]} */
  const path = []

  /** @param {string} what */
  function refuse(what) {
    return new TypeError(`${caller} cannot write ${path.slice(0, 10).join('.') || 'this value'}, which is ${what}.`)
  }

  /** @param {string | number} key @param {unknown} value */
  function member(key, value) {
    if (path.push(key) > MAX_DEPTH) throw refuse(`inside itself, or more than ${MAX_DEPTH} levels deep`)
    const copy = plain(value)
    path.pop()
    return copy
  }

  /** @param {any} value @returns {unknown} */
  function plain(value) {
    if (typeof value === 'string') return value.toWellFormed()
    if (typeof value === 'number' || typeof value === 'boolean') return value
    if (typeof value === 'bigint') {
      if (BigInt.asIntN(64, value) !== value) throw refuse('past 64 bits; use String(n)')
      return value
    }
    if (value === null || value === undefined) {
      if (!hasNull) throw refuse(`${value}. Leave it out`)
      return null
    }
    if (typeof value !== 'object' || value instanceof Promise) throw refuse(kindOf(value))
    const marked = special(value, plain)
    if (marked) return marked
    if (typeof value.toJSON === 'function') return plain(value.toJSON())
    if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item, index) => member(index, item))
    if (value instanceof RegExp || value instanceof Error) return String(value)
    const source = value instanceof Map ? Object.fromEntries(value) : value
    const keys = Object.keys(source)
    if (sortKeys) keys.sort(sortKeys === true ? undefined : sortKeys)
    const copy = Object.create(null)
    for (const key of keys) if (source[key] !== undefined) copy[key.toWellFormed()] = member(key, source[key])
    return copy
  }

  return plain(root)
}
