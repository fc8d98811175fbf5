// Works out what editData's function meant, which may have changed the document, returned another, or both.
import { kindOf } from '../data/arguments.js'
import { native } from '../engine/native.js'
import { fingerprint } from './compare.js'

/** @typedef {{ items: unknown[], read(): any }} Before A list's items before the change, and the document parsed again. */

const ONE_WAY = 'Either change the document in place and return nothing, or leave it and return a new one like it.'

/** @param {unknown} value @returns {value is object} */
const isObject = value => typeof value === 'object' && value !== null

/** @param {any} whole @returns {Set<unknown>} the lists and maps in it, and itself */
function partsOf(whole, parts = new Set()) {
  if (!isObject(whole) || parts.has(whole)) return parts
  parts.add(whole)
  for (const each of Object.values(whole)) partsOf(each, parts)
  return parts
}

/** An arrow returns whatever it ends in, and that must not take a file's place by chance. @param {any} returned @param {any} document */
function resembles(returned, document) {
  const keys = Object.keys(document)
  if (keys.length === 0)
    return kindOf(returned) === kindOf(document) || (isObject(returned) && Object.keys(returned).length > 0)
  if (kindOf(returned) !== kindOf(document)) return false
  if (Array.isArray(document)) return returned.length > 0 && document.some(item => kindOf(item) === kindOf(returned[0]))
  return 2 * keys.filter(key => Object.hasOwn(returned, key)).length >= keys.length
}

/**
 * Whether it has all that the document has, as `{ ...doc, x }` does, but for items that it leaves out of a list within.
 * @param {any} returned @param {any} document @returns {boolean}
 */
function covers(returned, document, isWithin = false) {
  if (!isObject(returned) || !isObject(document)) return Object.is(returned, document)
  if (returned === document) return true
  if (isWithin && Array.isArray(returned) && Array.isArray(document) && isDrawnFrom(returned, document)) return true
  const isAlike = kindOf(returned) === kindOf(document) && !(document instanceof Date)
  return isAlike && Object.entries(document).every(([key, value]) => covers(Reflect.get(returned, key), value, true))
}

/** Whether each item is in `list`, at least as often. @param {unknown[]} items @param {unknown[]} list */
function isDrawnFrom(items, list) {
  const left = Map.groupBy(list.keys(), at => list[at])
  return items.length > 0 && items.every(item => left.get(item)?.pop() !== undefined)
}

/** Whether it is what `pop`, `shift` or `splice` took from a list within the document. @param {any} returned @param {any} document as it was */
function wasTakenOut(returned, document) {
  const lists = [...partsOf(document)].filter(part => part !== document && Array.isArray(part))
  const items = new Set(lists.flat().map(fingerprint))
  return (
    items.has(fingerprint(returned)) ||
    (Array.isArray(returned) && returned.length > 0 && returned.every(item => items.has(fingerprint(item))))
  )
}

/**
 * Whether a list is the changed rows, filtered, sorted or copied. It throws if it may as well be a report on them.
 * @param {any[]} returned @param {any[]} rows @param {Before} before
 */
function isSelection(returned, rows, { items, read }) {
  const [old, own] = [read(), new Set(rows)]
  const changed = items.filter((row, at) => isObject(row) && fingerprint(row) !== fingerprint(old[at]))
  const keepsAll = isDrawnFrom(items, rows)
  if (keepsAll && changed.length === 0 && rows.length === items.length) return resembles(returned, rows)

  // `splice` returns items that the list has lost.
  const [had, keys] = [new Set(items), Object.keys(Object(rows[0]))]
  const isCopy = (/** @type {any} */ row) =>
    !had.has(row) && keys.length > 0 && keys.every(key => Object.hasOwn(row, key))
  const isRow = (/** @type {any} */ row) => (isObject(row) ? own.has(row) || isCopy(row) : keepsAll && own.has(row))
  if (returned.length === 0 || !returned.every(isRow)) return false
  if (returned.length >= rows.length) return true

  const touched = [...changed, ...rows.filter(row => !had.has(row))]
  // A copy does not show which row it is of, so it may be of one that changed.
  const mayHoldAll = returned.every(row => own.has(row))
    ? touched.length === 0 || isDrawnFrom(touched, returned)
    : touched.length <= returned.length
  if (!mayHoldAll) return true
  if (touched.length === returned.length)
    throw new TypeError(
      `editData: the function returned just the ${returned.length} of ${rows.length} items that it changed. To keep ` +
        'the others, return nothing. To remove them, end with doc.length = 0; doc.push(...kept).',
    )
  native.print(`[editData kept only the ${returned.length} of ${rows.length} items that its function returned.]`)
  return true
}

/** @param {string} text @param {ReturnType<import('./edit-data.js').Opener>} opened @param {any} returned @param {Before} before */
export function textMeant(text, { value, write }, returned, before) {
  if (!isObject(value)) return returned === undefined ? text : write(returned)
  const result = write(value)
  if (!(isObject(returned) || typeof returned === 'string') || returned === value) return result
  // An arrow such as `doc => doc.env = {}` returns a part of the document, which is no new one.
  const parts = partsOf(value)
  if (parts.has(returned) || [...parts].some(part => Object.values(Object(part)).includes(returned))) return result
  const isList = Array.isArray(returned) && Array.isArray(value)
  if (isList && returned.length > 0 && value.every(isObject)) {
    // `rows => rows.map(row => (row.n = 1))` is a loop, and so is one that gives each row a list or a map.
    const rows = new Set(value)
    const isLoop = returned.every(item => !isObject(item) || (parts.has(item) && !rows.has(item)))
    if (isLoop && (result !== text || returned.every(item => item === undefined))) return result
  }
  if (result === text) {
    if (resembles(returned, value)) return write(returned)
    const what = typeof returned === 'string' ? 'text' : 'a value that is empty, or not like the document'
    const emptying = Array.isArray(value) ? ' To remove every item, write doc.length = 0.' : ''
    throw new TypeError(`editData: the function changed nothing, and returned ${what}. ${ONE_WAY}${emptying}`)
  }
  if (kindOf(returned) !== kindOf(value)) return result
  // `rows => rows.splice(1, 0, row)`
  if (isList && returned.length === 0 && value.length > before.items.length) return result
  const isNew =
    (Object.keys(value).length > 0 && covers(returned, value)) || (isList && isSelection(returned, value, before))
  const other = isNew || resembles(returned, value) ? write(returned) : undefined
  // One that gives the old text is a copy from before the change.
  if (other === result || (isNew && other !== text)) return /** @type {string} */ (other)
  if (!isNew && wasTakenOut(returned, before.read())) return result
  throw new TypeError(`editData: the function changed the document and also returned another. ${ONE_WAY}`)
}
