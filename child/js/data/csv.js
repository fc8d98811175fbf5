import { native } from '../engine/native.js'
import { kindOf, optionsOf, textOf } from './arguments.js'
import { inFileOrder, noteHeader } from './column-order.js'
import { onMark } from './csv-marks.js'
import { data } from './native.js'

const DELIMITER = 'separator sep'
const PARSE_OPTIONS = {
  delimiter: DELIMITER,
  header: 'headers hasheader',
  columns: '',
  skipLines: 'skipfirstnlines skiprows',
  comment: 'comments',
  trim: '',
  ragged: 'relaxcolumncount',
  dynamicTyping: 'cast',
  transformHeader: '',
}
const WRITE_OPTIONS = {
  delimiter: DELIMITER,
  header: 'headers',
  columns: 'fields',
  newline: 'eol recorddelimiter',
  quotes: 'quoted',
  bom: '',
  escapeFormulas: 'escapeformulae',
  formulas: 'allowformulas',
}

/** @param {string} caller @param {string} option @param {unknown} value */
function codeOf(caller, option, value) {
  if (!value) return undefined
  if (typeof value === 'string' && /^[\t -!#-~]$/.test(value)) return value.charCodeAt(0)
  throw new TypeError(`${caller}: ${option} must be one ASCII character, not ${JSON.stringify(value)}.`)
}

/** A table as a chat or a server gives it. Its lines keep their numbers. @param {string} text */
const unfenced = text => (/^\s*```\w*\r?\n/.test(text) ? text.replace(/```\w*/, '').replace(/```\s*$/, '') : text)

/** Only where nothing is lost, so `007` and a long id stay text. @param {string} cell */
function typed(cell) {
  if (
    /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(cell) &&
    isFinite(+cell) &&
    (cell.length < 16 || `${+cell}` === cell)
  )
    return +cell
  return /^(true|false)$/i.test(cell) ? cell.length === 4 : cell === '' ? null : cell
}

/** @param {string} caller @param {unknown} given */
export function readingOf(caller, given) {
  const options = optionsOf(caller, given, PARSE_OPTIONS, 'skipemptylines bom')
  const names = [options.columns, options.header].find(Array.isArray)
  /** @type {import('./native.js').CsvOptions} */
  const reading = {
    caller,
    delimiter: codeOf(caller, 'delimiter', options.delimiter),
    comment: codeOf(caller, 'comment', options.comment === true ? '#' : options.comment),
    trim: options.trim === undefined ? undefined : Boolean(options.trim),
    skipLines: options.skipLines,
    hasHeader: names ? options.header === true : Boolean(options.header ?? options.columns ?? true),
    columns: names?.map(String),
    ragged: Boolean(options.ragged),
  }
  return { options, reading }
}

/** Applies the options that change rows. @param {string} caller @param {import('./native.js').CsvTable} table @param {Record<string, any>} options */
export function finished(caller, { rows, names, keys }, options) {
  let columns = keys?.filter((_, at) => names?.[at])
  if (options.transformHeader && columns) {
    const renamed = new Map(columns.map((name, index) => [name, options.transformHeader(name, index)]))
    rows = rows.map(row =>
      Object.fromEntries(Object.entries(row).map(([name, cell]) => [renamed.get(name) ?? name, cell])),
    )
    columns = [...renamed.values()]
  }
  if (options.dynamicTyping) {
    if (options.dynamicTyping !== true) throw new TypeError(`${caller}: dynamicTyping must be true or false.`)
    for (const row of rows) for (const key in row) row[key] = typed(row[key])
  }
  if (columns) noteHeader(columns)
  return { rows, columns }
}

/** @param {unknown} input @param {unknown} [given] */
function parse(input, given) {
  const caller = 'CSV.parse'
  const text = unfenced(textOf(caller, input))
  const { options, reading } = readingOf(caller, given)
  const table = data.parseCsv(text, reading)
  const { rows, columns } = finished(caller, table, options)
  // Scripts written for Papa Parse read `data`, `errors` and `meta`.
  return Object.defineProperties(rows, {
    columns: { value: columns },
    data: { get: itself },
    errors: { value: [] },
    meta: { value: { fields: columns, delimiter: table.delimiter } },
  })
}

/** @this {unknown} */
function itself() {
  return this
}

/** @param {any} value */
export function cellOf(value) {
  if (typeof value === 'string') return value.toWellFormed()
  if (value === null || value === undefined) return ''
  if (typeof value === 'function' || value instanceof Promise)
    throw new TypeError(`CSV.stringify: a cell is ${kindOf(value)}.`)
  if (typeof value !== 'object') return value
  if (value instanceof Date) return value.toJSON() ?? ''
  return JSON.stringify(value instanceof Set ? [...value] : value instanceof Map ? Object.fromEntries(value) : value)
}

/** @param {any} input @param {unknown} [given] */
export function stringify(input, given) {
  const caller = 'CSV.stringify'
  const options = optionsOf(caller, Array.isArray(given) ? { columns: given } : given, WRITE_OPTIONS, 'skipemptylines')
  const source = input?.fields && input.data ? input.data : input
  if (typeof source !== 'object' || !source?.[Symbol.iterator])
    throw new TypeError(`${caller} needs an array of rows, not ${kindOf(source)}.`)
  /** @type {any[]} */
  const rows = Array.from(source)
  const odd = rows.findIndex(row => typeof row !== 'object' || row === null || row instanceof Promise)
  if (odd >= 0) throw new TypeError(`${caller}: row ${odd} must be an object or an array, not ${kindOf(rows[odd])}.`)

  /** @type {any[]} */
  const columns = [options.columns, options.header, input.fields].find(Array.isArray) ?? keysOf(rows, input.columns)
  const keys = columns.map(column => column.key ?? column)
  const table = rows.map(row => (Array.isArray(row) ? Array.from(row, cellOf) : keys.map(key => cellOf(row[key]))))
  if (columns.length > 0 && options.header !== false)
    table.unshift(columns.map(column => cellOf(column.header ?? column.key ?? column)))
  const text = data.writeCsv(table, {
    delimiter: codeOf(caller, 'delimiter', options.delimiter) ?? ','.charCodeAt(0),
    newline: options.newline ?? '\n',
    formulas: options.formulas === true || options.escapeFormulas === false,
    quotes: Boolean(options.quotes),
    onMark,
  })
  return options.bom ? `\ufeff${text}` : text
}

/**
 * The keys of all rows. An object lists a key such as `2024` first, so rows that were parsed keep their file's order.
 * @param {object[]} rows @param {string[]} [parsed]
 */
export function keysOf(rows, parsed = []) {
  const keys = new Set()
  for (const row of rows) if (!Array.isArray(row)) for (const key of Object.keys(row)) keys.add(key)
  return [...new Set([...parsed.filter(key => rows.length === 0 || keys.has(key)), ...inFileOrder([...keys])])]
}

export const CSV = {
  parse,
  stringify,
  unparse: stringify,
  /** @param {unknown} path @param {unknown} [options] */
  rows: (path, options) => native.load('files/csv-rows.js').rows(path, options),
}
