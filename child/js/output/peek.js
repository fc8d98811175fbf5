// A short look at a value of any size: its shape with sizes, and a sample.
import { print } from './output.js'
import { opened } from '../data/wrappers.js'
import { native } from '../engine/native.js'
import { shortened } from '../tools/failed-calls.js'
import { toolBehind } from '../tools/functions.js'
import { HOW_TO_READ, mayHoldData } from '../tools/unparsed.js'

const SHAPE_CHARS = 900
const SAMPLE_CHARS = 500
const TEXT_CHARS = 500
const SAMPLE_STRING_CHARS = 60
const DEPTH = 6
const KEYS = 40
/** Of a longer list, this many items at even steps give the shape. */
const ITEMS = 200
/** This many are searched for a type that those lack, such as a field's rare `null`. */
const SEARCHED = 10_000
const FEW_VALUES = 6
const VALUE_CHARS = 30

/** @param {number[]} sizes */
function range(sizes) {
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)]
  return least === most ? `${least}` : `${least}..${most}`
}

/** @template T @param {T[]} items @param {number} count */
const spread = (items, count) =>
  items.length <= count
    ? items
    : Array.from({ length: count }, (_, at) => items[Math.round((at * (items.length - 1)) / (count - 1))])

/** Data that holds a rounded integer throws when that is read, and has a `toJSON` that does not. @param {any} value */
const asPrinted = value =>
  typeof value === 'object' && value && Object.hasOwn(value, 'toJSON') ? value.toJSON() : value

/** @param {any} value */
function kindOf(value) {
  if (value === null || typeof value !== 'object') return value === null ? 'null' : typeof value
  if (Array.isArray(value)) return 'Array'
  const tag = Object.prototype.toString.call(value).slice(8, -1)
  return tag === 'Object' ? 'object' : tag
}

/** @param {unknown[]} items */
function telling(items) {
  if (items.length <= ITEMS) return items
  /** For each key, the types that it has held. @type {Record<string, Record<string, boolean>>} */
  const types = Object.create(null)
  const forms = new Set()
  /** @param {any} item */
  function isNew(item) {
    const kind = kindOf(item)
    const keys = kind === 'object' ? Object.keys(item) : []
    let hasNew = forms.size < forms.add(kind === 'object' ? keys.length : kind).size
    for (const key of keys) {
      const known = (types[key] ??= {})
      const type = item[key] === null ? 'null' : typeof item[key]
      if (!known[type]) hasNew = known[type] = true
    }
    return hasNew
  }
  const shown = items.map(asPrinted)
  const sample = spread(shown, ITEMS)
  sample.forEach(isNew)
  return [...sample, ...shown.filter(isNew).slice(0, ITEMS)]
}

/** @param {string} key */
const nameOf = key => (/^[\w$]{1,40}$/.test(key) ? key : JSON.stringify(shortened(key, 40)))

/** @param {Record<string, unknown>[]} objects @param {number} depth @param {boolean} isSample */
function members(objects, depth, isSample) {
  const keys = [...new Set(objects.flatMap(object => Object.keys(object)))]
  if (keys.length === 0 || depth === 0) return keys.length === 0 ? '{}' : '{…}'
  const values = keys.length > KEYS ? objects.flatMap(object => spread(Object.values(object), ITEMS)) : []
  if (new Set(values.map(kindOf)).size === 1)
    return `{ ${keys.length} keys such as ${nameOf(keys[0])}: ${shapeOf(spread(values, ITEMS), depth - 1, true)} }`
  const shapes = keys.slice(0, KEYS).map(key => {
    const held = objects.filter(object => Object.hasOwn(object, key)).map(object => object[key])
    return `${nameOf(key)}${held.length < objects.length ? '?' : ''}: ${shapeOf(held, depth - 1, isSample)}`
  })
  return `{ ${shapes.join(', ')}${keys.length > KEYS ? `, … ${keys.length - KEYS} more` : ''} }`
}

/** The values themselves, if a few come again and again. A sample may have missed others. @param {unknown[]} values @param {boolean} isSample */
function choices(values, isSample) {
  const distinct = [...new Set(values)]
  const areFew = distinct.length <= FEW_VALUES && values.length >= 2 * distinct.length + 2
  if (!areFew || distinct.some(value => String(value).length > VALUE_CHARS)) return undefined
  return [
    ...distinct.map(value => (typeof value === 'string' ? JSON.stringify(value) : value)),
    ...(isSample ? ['…'] : []),
  ].join(' | ')
}

/** The union of the values' types. @param {any[]} values @param {number} depth @returns {string} */
function shapeOf(values, depth, isSample = false) {
  const shapes = [...Map.groupBy(values.map(asPrinted), kindOf)].map(([kind, group]) => {
    const few = kind === 'string' || kind === 'number' ? choices(group, isSample) : undefined
    if (few) return few
    if (kind === 'string') return `string(${range(group.map(text => text.length))})`
    if (kind === 'object') return members(group, depth, isSample)
    if (kind.endsWith('Array') && kind !== 'Array') return `${kind}(${range(group.map(list => list.length))})`
    if (!['Array', 'Set', 'Map'].includes(kind)) return kind
    const lists = group.map(list => (kind === 'Array' ? list : [...list.values()]))
    const items =
      depth === 0 ? [] : telling(lists.flatMap(list => spread(list, Math.ceil(SEARCHED / lists.length) + 1)))
    const sized = `${kind}(${range(lists.map(list => list.length))})`
    if (items.length === 0) return sized
    const inner = shapeOf(items, depth - 1, isSample || lists.reduce((sum, list) => sum + list.length, 0) > ITEMS)
    return new Set(items.map(kindOf)).size > 1 || /^[^{(]* \| /.test(inner) || group.length < values.length
      ? `${sized} of (${inner})`
      : `${sized} of ${inner}`
  })
  return shapes.join(' | ')
}

/**
 * A copy with the first item of each list, and the start of each string.
 * @param {any} given @param {number} depth @param {{ values: number }} room @returns {unknown}
 */
function sampleOf(given, depth, room) {
  const value = asPrinted(given)
  const kind = kindOf(value)
  if (kind === 'string') return shortened(value, SAMPLE_STRING_CHARS)
  if (typeof value !== 'object' || ['null', 'Date', 'Error', 'RegExp'].includes(kind)) return value
  if (depth === 0 || kind === 'Promise' || --room.values < 0) return '…'
  const inner = (/** @type {unknown} */ each) => sampleOf(each, depth - 1, room)
  if (!(Symbol.iterator in value)) {
    const keys = Object.keys(value)
    const shown = keys.slice(0, keys.length > KEYS ? 3 : KEYS).map(key => [key, inner(value[key])])
    return Object.fromEntries(keys.length > KEYS ? [...shown, ['…', '…']] : shown)
  }
  const first = Iterator.from(value).take(4).toArray()
  const shown = first.slice(0, typeof first[0] === 'object' ? 1 : 3)
  return [...shown.map(inner), ...(first.length > shown.length ? ['…'] : [])]
}

/** @param {string} text */
function lookAtText(text) {
  let lines = 1
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) lines++
  const heading = `string(${text.length}) in ${lines} line${lines === 1 ? '' : 's'}${mayHoldData(text) ? `; ${HOW_TO_READ}` : ''}`
  const ends = `${shortened(text, TEXT_CHARS - 100)}\n…${text.slice(-100).toWellFormed()}`
  return `${heading}\n${text.length > TEXT_CHARS ? ends : text}`
}

/** What `parseData` finds in a wrapper, or else `value` itself. @param {any} value */
function dataWithin(value) {
  try {
    return opened(value) === value ? value : native.load('data/parse-data.js').parseData(value)
  } catch {
    return value
  }
}

/** @param {any} value @param {(value: unknown) => string} format @returns {string} */
function look(value, format) {
  const tool = typeof value === 'function' && toolBehind.get(value)
  if (tool) return native.signature(tool) ?? tool
  if (typeof value === 'string') return lookAtText(value)
  if (typeof value !== 'object' || value === null) return format(value)
  const within = dataWithin(value)
  if (within !== value) return `A wrapper. parseData(value) gives ${look(within, format)}`
  // Going down one level at a time bounds the work, also on a value that holds itself.
  let [depth, shape] = [1, shapeOf([value], 1)]
  for (; depth < DEPTH; depth++) {
    const deeper = shapeOf([value], depth + 1)
    if (deeper === shape || deeper.length > SHAPE_CHARS) break
    shape = deeper
  }
  const sample = format(sampleOf(value, depth + 1, { values: KEYS }))
  return `${shortened(shape, SHAPE_CHARS)}\nSample: ${shortened(sample, SAMPLE_CHARS)}`
}

/** @param {unknown[]} values */
export function peek(...values) {
  for (const value of values) {
    if (value instanceof Promise) {
      const looked = value.then(settled =>
        look(settled, each => native.load('output/format.js').format(each, { pending: [] })),
      )
      print(format => format(looked))
    } else print(format => look(value, format))
  }
}
