import { binaryOf, optionsOf } from './arguments.js'
import { noteHeader } from './column-order.js'
import { data } from './native.js'

/** How far down a header is looked for. */
const TITLE_ROWS = 10

/** A workbook knows no zones, so its clock is read as UTC. @param {string | number} time */
function dateOf(time) {
  const date = new Date(typeof time === 'string' && /T[\d:.]+$/.test(time) ? `${time}Z` : time)
  return Number.isNaN(date.getTime()) ? time : date
}

/** An object would list a sheet such as `2024` first, and scripts take the first sheet by its place. @param {[string, unknown][]} sheets */
function inOrder(sheets) {
  const [book, names] = [Object.fromEntries(sheets), sheets.map(([name]) => name)]
  if (Object.keys(book).every((name, at) => name === names[at])) return book
  const ownKeys = () => [...new Set([...names.filter(name => Object.hasOwn(book, name)), ...Reflect.ownKeys(book)])]
  return new Proxy(book, { ownKeys })
}

/** @param {unknown[][]} sparse */
function filled(sparse) {
  const length = sparse.reduce((widest, row) => Math.max(widest, row.length), 0)
  return Array.from(sparse, row => Array.from({ length }, (_, at) => row?.[at] ?? null))
}

/** The first row may be a title, or group the columns, if one soon after it names more of them. @param {string} sheet @param {unknown[][]} rows */
function refuseTitle(sheet, rows) {
  const top = rows.findIndex(row => row.some(cell => cell !== null))
  const start = rows.slice(top, top + TITLE_ROWS)
  // The first column may hold the labels of the rows, and have no name.
  const labels = Math.min(...start.map(row => row.findIndex(cell => cell !== null)).filter(at => at >= 0))
  const cells = start.map(row => row.slice(labels + 1).filter(cell => cell !== null))
  const isNames = (/** @type {unknown[]} */ row) => cells[0].length === 0 || row.every(cell => typeof cell === 'string')
  const below = cells.findIndex(row => row.length > cells[0].length && isNames(row))
  if (below < 0) return
  throw new SyntaxError(
    `XLSX.parse: in the sheet ${JSON.stringify(sheet)}, is row ${top + below + 1} the header, under a title? It is wider ` +
      `than row ${top + 1}. Pass { header } with the number of the header's row, or leave it out to get arrays.`,
  )
}

/** As in CSV, a name that is taken gets `_1`, and a column with no name shows only where it has a value. @param {any[][]} rows @param {number} header */
function named(rows, header) {
  const [first = [], ...rest] = rows.slice(header - 1).filter(row => row.some(cell => cell !== null))
  const keys = new Set()
  for (const cell of first) {
    const name = cell instanceof Date ? cell.toISOString().replace('T00:00:00.000Z', '') : `${cell ?? ''}`.trim()
    let key = name
    for (let count = 1; keys.has(key); count++) key = `${name}_${count}`
    keys.add(key)
  }
  const columns = [...keys]
  noteHeader(columns)
  return rest.map(row =>
    Object.fromEntries(row.flatMap((cell, at) => ((cell ?? first[at]) === null ? [] : [[columns[at], cell]]))),
  )
}

export const XLSX = {
  /** @param {unknown} bytes @param {unknown} [given] */
  parse(bytes, given) {
    const options = optionsOf('XLSX.parse', given, { header: 'headers' })
    const header = Number(options.header ?? 0)
    if (!(Number.isInteger(header) && header >= 0))
      throw new TypeError("XLSX.parse: header must be true or a row's number.")
    const sheets = data.parseXlsx(binaryOf('XLSX.parse', bytes), dateOf)
    return inOrder(
      sheets.map(([name, sparse]) => {
        const rows = filled(sparse)
        if (options.header === true) refuseTitle(name, rows)
        return [name, header ? named(rows, header) : rows]
      }),
    )
  },
}
