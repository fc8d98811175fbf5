// Changes values in a data file, through a Read and a Write, and keeps the rest of its text.
import { kindOf } from '../data/arguments.js'
import { native } from '../engine/native.js'
import { checkFile } from '../files/check.js'
import { call, onBehalf } from '../tools/calls.js'

/** @typedef {(text: string, options: Record<string, any>, change: Function) => { value: any, write(value: any): string }} Opener */

/** @type {Record<string, string>} */
const FORMATS = { json: 'json', jsonc: 'json', yaml: 'yaml', yml: 'yaml', toml: 'toml', csv: 'csv', tsv: 'csv' }

const ONE_WAY =
  'Either change the document in place, with braces round the body, or leave it and return a new one like it.'

/** The last edit of each path, which the next one waits for. @type {Map<string, Promise<unknown>>} */
const edits = new Map()

/** @param {unknown} value @returns {value is object} */
const isObject = value => typeof value === 'object' && value !== null

/** @param {any} whole @param {unknown} part @returns {boolean} */
const holds = (whole, part) =>
  whole === part || (isObject(whole) && Object.values(whole).some(each => holds(each, part)))

/** An arrow returns whatever it ends in, and that must not take a file's place by chance. @param {any} returned @param {any} document */
function resembles(returned, document) {
  const keys = Object.keys(document)
  if (keys.length === 0)
    return kindOf(returned) === kindOf(document) || (isObject(returned) && Object.keys(returned).length > 0)
  if (kindOf(returned) !== kindOf(document)) return false
  if (Array.isArray(document)) return returned.length > 0 && document.some(item => kindOf(item) === kindOf(returned[0]))
  return 2 * keys.filter(key => Object.hasOwn(returned, key)).length >= keys.length
}

/** Whether it has all that the document has, as `{ ...doc, x }` does, so that nothing is lost by taking it. @param {any} returned @param {any} document @returns {boolean} */
function covers(returned, document) {
  if (!isObject(returned) || !isObject(document)) return Object.is(returned, document)
  if (returned === document) return true
  const isAlike = kindOf(returned) === kindOf(document) && !(document instanceof Date)
  return isAlike && Object.entries(document).every(([key, value]) => covers(Reflect.get(returned, key), value))
}

/** The text that a function meant, which may have changed the document, returned another, or both. @param {string} text @param {ReturnType<Opener>} opened @param {unknown} returned */
function textMeant(text, { value, write }, returned) {
  if (!isObject(value)) return returned === undefined ? text : write(returned)
  const result = write(value)
  // An arrow such as `doc => doc.env = {}` returns a part of the document, which is no new one.
  if (!(isObject(returned) || typeof returned === 'string') || holds(value, returned)) return result
  // `rows => rows.map(row => (row.n = 1))` is a loop.
  const isLoop =
    Array.isArray(returned) &&
    returned.length > 0 &&
    !returned.some(isObject) &&
    Array.isArray(value) &&
    value.every(isObject)
  if (isLoop && (result !== text || returned.every(item => item === undefined))) return result
  if (result === text) {
    if (resembles(returned, value)) return write(returned)
    const what = typeof returned === 'string' ? 'text' : 'a value that is empty, or not like the document'
    const emptying = Array.isArray(value) ? ' To remove every item, write doc.length = 0.' : ''
    throw new TypeError(`editData: the function changed nothing, and returned ${what}. ${ONE_WAY}${emptying}`)
  }
  if (kindOf(returned) !== kindOf(value)) return result
  if (Object.keys(value).length > 0 && covers(returned, value)) return write(returned)
  if (resembles(returned, value) && write(returned) === result) return result
  throw new TypeError(`editData: the function changed the document and also returned another. ${ONE_WAY}`)
}

/** @param {string} path @param {Function} change @param {string} format @param {Record<string, unknown>} options */
async function edit(path, change, format, options) {
  const { text: whole } = await call('Read', { file_path: path, $exact: true })
  const unmarked = whole.replace(/^\ufeff+/, '')
  // Only the editor of tables knows lines that end in CR alone.
  const hasOnlyCr = format !== 'csv' && unmarked.includes('\r') && !unmarked.includes('\n')
  const text = hasOnlyCr ? unmarked.replaceAll('\r', '\n') : unmarked
  const opened = /** @type {Opener} */ (native.load(`edit/${format}.js`).open)(text, options, change)
  const result = textMeant(text, opened, await change(opened.value))
  if (result === text) return false
  const mark = whole.slice(0, whole.length - text.length)
  await call('Write', { file_path: path, content: mark + (hasOnlyCr ? result.replaceAll('\n', '\r') : result) })
  return true
}

/** @param {string} path @param {unknown} change @param {Record<string, unknown>} [given] */
export const editData = (path, change, given) =>
  onBehalf('editData', () => {
    checkFile('editData', path, 'Read', 'Write')
    if (typeof change !== 'function')
      throw new TypeError(
        `editData needs a function, as in editData(path, doc => { doc.a = 1 }), not ${kindOf(change)}.`,
      )
    const { format: named = path.split('.').at(-1), ...options } = given ?? {}
    const name = `${named}`.toLowerCase()
    if (!Object.hasOwn(FORMATS, name))
      throw new TypeError(`editData does not know the format of ${path}. Pass { format }: json, yaml, toml or csv.`)
    const unknown = FORMATS[name] === 'csv' ? undefined : Object.keys(options).find(option => option !== 'all')
    if (unknown) throw new TypeError(`editData has no option ${unknown} for this file. It has format and all.`)
    if (name === 'tsv') options.delimiter ??= '\t'
    const start = () => edit(path, change, FORMATS[name], options)
    const done = edits.get(path)?.then(start) ?? start()
    edits.set(
      path,
      done.catch(() => {}),
    )
    return done
  })
