// What an MCP result says of itself, where the script does not look: that more follows, or that a write went wrong.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'
import { tellUnlessPrinted } from '../output/unseen.js'
import { shortened } from './failed-calls.js'
import { latestShapes } from './shapes.js'

const WAS_NOT_DONE =
  /\b(?:was|were|could|can|does|did)\s?not \w+|\b(?:failed|unable) to \w+|\bnot (?:found|allowed|authorized)\b|\b(?:denied|forbidden|unauthorized)\b|\bno such \w+/i
const FAILURES = /^\w*(errors?|failed|failures?)$|^(unprocessed|rejected)/i
/** How many lists and objects of a result are looked into. */
const MOST_PARTS = 2000
/** A longer text is content, and no word on the call. */
const REMARK_CHARS = 300

/** Few results need it. @returns {typeof import('../engine/script-text.js')} */
const scriptText = () => native.load('engine/script-text.js')
const isFilled = (/** @type {any} */ value) =>
  Boolean(value) && (typeof value !== 'object' || Object.keys(value).length > 0)

/** @param {string} text @param {string} [input] A result may repeat its words. */
function troubleInText(text, input = '') {
  const words = text.length <= REMARK_CHARS && WAS_NOT_DONE.exec(text)?.[0]
  return words && !input.includes(words) ? text : undefined
}

/** A bulk write tells of each item, at any depth. @param {any} data @param {boolean} [onlyReads] @returns {string | undefined} */
function troubleInData(data, onlyReads) {
  const parts = [data]
  for (const part of parts) {
    for (const [key, value] of Object.entries(part)) {
      const isNo = value === false && /^(ok|success)$/i.test(key)
      // In what was read, an error is mostly data.
      const counts = onlyReads
        ? key === 'errors' && 'data' in part
        : FAILURES.test(key) && (value !== true || /^(is_?)?(error|failed)$/i.test(key))
      if ((isNo ? !onlyReads : counts && isFilled(value)) && !scriptText().readsKey(key)) {
        const shown = isNo ? part : typeof value === 'object' || typeof value === 'string' ? value : { [key]: value }
        return typeof shown === 'string' ? shown : JSON.stringify(shown)
      }
      if (!onlyReads && !counts && value && typeof value === 'object' && parts.length < MOST_PARTS) parts.push(value)
    }
  }
  return undefined
}

/** @param {string} label @param {any} data @param {Record<string, unknown>} given @param {import('../engine/native.js').Answer} answer */
export function watchResult(label, data, given, { readOnly, rounded, input }) {
  // A rounded field throws when it is read.
  if (rounded || (readOnly && Array.isArray(data))) return
  if (typeof data === 'object' && !Array.isArray(data)) {
    native.load('paginate/first-page.js').watchForMore(label, data, given)
    printed.afterResult = noteUndefined
  }
  const trouble = typeof data === 'object' ? troubleInData(data, readOnly) : !readOnly && troubleInText(data, input)
  if (trouble)
    tellUnlessPrinted(
      trouble,
      trouble.slice(0, REMARK_CHARS),
      `${label} succeeded, but said ${JSON.stringify(shortened(trouble, REMARK_CHARS))}.`,
    )
}

/** JSON drops `undefined`, which is the `length` of an object that the script took for a list. @param {object} result The script's. */
function noteUndefined(result) {
  if (!Object.values(result).includes(undefined)) return
  const isLength = (/** @type {string} */ key) =>
    scriptText()
      .givenTo(key)
      .some(given => given.endsWith('.length'))
  const keys = Object.entries(result).flatMap(([key, value]) => (value === undefined ? [key] : []))
  if (!(Array.isArray(result) ? scriptText().readsKey('length') : keys.some(isLength))) return
  const objects = latestShapes().filter(([label, shape]) => label.startsWith('mcp.') && shape.startsWith('{'))
  const shapes = objects.slice(-2).map(([label, shape]) => `${label} gave ${shape}`)
  native.print(`[The result holds undefined. ${shapes.join('; ').replace(/\s+/g, ' ')}]`)
}
