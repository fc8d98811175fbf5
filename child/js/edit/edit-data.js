// Changes values in a data file, through a Read and a Write, and keeps the rest of its text.
import { kindOf } from '../data/arguments.js'
import { native } from '../engine/native.js'
import { checkFile } from '../files/check.js'
import { call, onBehalf } from '../tools/calls.js'
import { readAndChange } from '../tools/helpers.js'
import { textMeant } from './returned.js'

/** @typedef {(text: string, options: Record<string, any>, change: Function) => { value: any, write(value: any): string }} Opener */

/** @type {Record<string, string>} */
const FORMATS = { json: 'json', jsonc: 'json', yaml: 'yaml', yml: 'yaml', toml: 'toml', csv: 'csv', tsv: 'csv' }

/** @param {string} path @param {string} whole Its text. @param {Function} change @param {string} format @param {Record<string, unknown>} options */
async function edit(path, whole, change, format, options) {
  const unmarked = whole.replace(/^\ufeff+/, '')
  // Only the editor of tables knows lines that end in CR alone.
  const hasOnlyCr = format !== 'csv' && unmarked.includes('\r') && !unmarked.includes('\n')
  const text = hasOnlyCr ? unmarked.replaceAll('\r', '\n') : unmarked
  const open = () => /** @type {Opener} */ (native.load(`edit/${format}.js`).open)(text, options, change)
  const opened = open()
  const before = { items: Array.isArray(opened.value) ? [...opened.value] : [], read: () => open().value }
  const result = textMeant(text, opened, await change(opened.value), before)
  if (result === text) return false
  if (format === 'yaml') native.load('data/dropped-zeros.js').tellOfLostZeros(text, result)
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
    return readAndChange({ file_path: path, $exact: true }, text => edit(path, text, change, FORMATS[name], options))
  })
