// What an MCP result says of itself, where the script does not look: that more follows, or that a write went wrong.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'
import { tellUnlessPrinted, withdraw } from '../output/unseen.js'
import { shortened } from './failed-calls.js'
import { latestShapes } from './shapes.js'

const LEADS_ON = /^(has_?more|has_?next(_?page)?|next_?(cursor|token|page(_?token)?))$/i
const WAS_NOT_DONE = /\b(was|were|could|can)\s?not\b|\b(failed|unable) to\b/i
/** A longer text is content, and no word on the call. */
const REMARK_CHARS = 300

/** Few results need it. @returns {typeof import('../engine/script-text.js')} */
const scriptText = () => native.load('engine/script-text.js')
const isFilled = (/** @type {any} */ value) =>
  Boolean(value) && (typeof value !== 'object' || Object.keys(value).length > 0)

/** @param {string} label @param {any} data */
function watchForMore(label, data) {
  const holders = [data, data.pageInfo, data.pagination, data.response_metadata].map(Object)
  const leads = holders.flatMap(holder =>
    Object.keys(holder)
      .filter(key => LEADS_ON.test(key))
      .map(key => [key, holder[key]]),
  )
  const [key] = leads[0] ?? []
  if (!key || !leads.every(([, value]) => value) || leads.some(([name]) => scriptText().readsKey(name)))
    return withdraw(label)
  tellUnlessPrinted(
    label,
    key,
    `${label} gave one page, and its ${key} says that more follows. For all items, use paginate.`,
  )
}

/** @param {any} data @param {string} [input] A result may repeat its words. @returns {string | undefined} */
function troubleIn(data, input = '') {
  if (typeof data === 'string')
    return data.length <= REMARK_CHARS && WAS_NOT_DONE.test(data) && !WAS_NOT_DONE.test(input) ? data : undefined
  const key = ['error', 'errors'].find(name => isFilled(data[name]) && !scriptText().readsKey(name))
  return key && (typeof data[key] === 'string' ? data[key] : JSON.stringify(data[key]))
}

/** @param {string} label @param {any} data @param {import('../engine/native.js').Answer} answer */
export function watchResult(label, data, { readOnly, rounded, input }) {
  // A rounded field throws when it is read.
  if (rounded || Array.isArray(data)) return
  if (typeof data === 'object') {
    watchForMore(label, data)
    printed.afterResult = noteUndefined
  }
  const trouble = readOnly ? undefined : troubleIn(data, input)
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
