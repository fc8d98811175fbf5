// Prints any value: as compact JSON where JSON can say it, and readably where it cannot.
import { native } from '../engine/native.js'
import { failedCall } from '../tools/failed-calls.js'

/** @typedef {{ pending: Promise<unknown>[], settled?: Map<unknown, unknown> }} Promises */

const { stringify } = JSON

/** The line that stands for a value in a printed list of its kind. @type {WeakMap<object, string>} */
export const asLine = new WeakMap()

/** @param {any} value @param {Promises} promises @returns {string} */
export function format(value, promises) {
  if (promises.settled?.has(value)) return format(promises.settled.get(value), promises)
  if (typeof value === 'string') return value
  if (typeof value === 'bigint') return String(value)
  if (value instanceof Error) return `${value.name}: ${value.message}`
  if (Array.isArray(value) && value.length > 0 && value.every(item => asLine.has(item)))
    return value.map(item => asLine.get(item)).join('\n')
  return write(value, promises, new Set()) ?? 'undefined'
}

/** @param {any} value @param {Promises} promises @param {Set<object>} ancestors @returns {string | undefined} */
function write(value, promises, ancestors) {
  switch (typeof value) {
    case 'string':
      return stringify(value.toWellFormed())
    case 'undefined':
      return undefined
    case 'bigint':
      return `${value}n`
    case 'function':
      return `[Function ${value.name || 'anonymous'}]`
    case 'object':
      break
    default:
      return String(value)
  }
  if (value === null) return 'null'
  if (ancestors.has(value)) return '"[Circular]"'
  ancestors.add(value)
  const written = writeObject(value, promises, inner => write(inner, promises, ancestors))
  ancestors.delete(value)
  return written
}

/** An MCP image block or resource. `in` comes first, since reading an unknown name from `mcp` throws. @param {any} value */
const holdsPicture = value =>
  'mimeType' in value &&
  String(value.mimeType).startsWith('image/') &&
  (value.type === 'image' ? typeof value.data === 'string' : typeof value.blob === 'string')

/** @param {any} value @param {Promises} promises @param {(value: unknown) => string | undefined} inner */
function writeObject(value, promises, inner) {
  /** @param {Iterable<unknown>} items */
  const list = items => `[${Array.from(items, item => inner(item) ?? 'null').join(',')}]`
  /** @param {Iterable<[unknown, unknown]>} entries */
  const record = entries => {
    const members = []
    for (const [key, member] of entries) {
      const written = inner(member)
      if (written !== undefined) members.push(`${inner(key)}:${written}`)
    }
    return `{${members.join(',')}}`
  }

  if (Array.isArray(value)) return list(value)
  if (value instanceof Promise) {
    if (promises.settled?.has(value)) return inner(promises.settled.get(value))
    promises.pending.push(value)
    return 'null'
  }
  if (value instanceof Error)
    return record(
      Object.entries({
        name: value.name,
        message: value.message,
        cause: value.cause,
        call: failedCall(value),
        .../** @type {object} */ (value),
      }),
    )
  if (value instanceof Date && Number.isNaN(value.getTime())) return '"Invalid Date"'
  if (holdsPicture(value)) {
    const key = typeof value.data === 'string' ? 'data' : 'blob'
    return record(Object.entries({ ...value, [key]: native.load('output/pictures.js').standIn(value[key]) }))
  }
  if (typeof value.toJSON === 'function') return inner(value.toJSON())
  const prototype = Object.getPrototypeOf(value)
  if (prototype === null || prototype === Object.prototype) return record(Object.entries(value))

  if (value instanceof Map) return `Map${record(value)}`
  if (value instanceof Set) return `Set${list(value)}`
  if (value instanceof RegExp) return String(value)
  if (value instanceof String || value instanceof Number || value instanceof Boolean) return inner(value.valueOf())
  if (value instanceof ArrayBuffer) return list(new Uint8Array(value))
  if (Symbol.iterator in value) return list(value)
  const entries = Object.entries(value)
  return entries.length > 0 ? record(entries) : `[${value[Symbol.toStringTag] ?? value.constructor?.name ?? 'Object'}]`
}
