// Changes a table cell by cell.
import { kindOf } from '../data/arguments.js'
import { cellOf, keysOf, readingOf, stringify } from '../data/csv.js'
import { onMark } from '../data/csv-marks.js'
import { data } from '../data/native.js'
import { verify } from './compare.js'
import { NEW, keepsEntries, planItems, planKeys } from './plan.js'
import { rearranged } from './rearrange.js'

/** @type {import('./edit-data.js').Opener} */
export function open(text, { formulas, ...given }) {
  const { options, reading } = readingOf('editData', given)
  if (options.dynamicTyping || options.transformHeader)
    throw new TypeError('editData gives cells and names as the file has them, so it takes no option that changes them.')
  const { rows, offsets, names, keys, delimiter, trim } = data.parseCsv(text, { ...reading, wantsOutline: true })
  const header = reading.hasHeader ? offsets.shift() : undefined
  const placeOf = new Map(rows.map((row, at) => [row, at]))
  const old = rows.map(row => copyOf(row, cell => cell))
  const newline = text.slice((header ?? offsets[0])?.at(-1) ?? 0).match(/\r\n?|\n/)?.[0] ?? '\n'
  const writing = { delimiter: delimiter.charCodeAt(0), newline: '', formulas: formulas === true, onMark }

  /** @param {number[] | undefined} ends the row's start, and the end of each cell */
  const cellsAt = (ends = []) => ends.slice(1).map((end, at) => text.slice(ends[at] + (at > 0 ? 1 : 0), end))

  /** @param {unknown} value @param {string} like a cell whose quotes and padding it takes */
  function written(value, like = '') {
    const quotes = /^\s*"/.test(like) && value !== ''
    // A second cell keeps it from being quoted as a row's only one.
    const cell = data.writeCsv([[value, 0]], { ...writing, quotes }).slice(0, quotes ? -4 : -2)
    return (trim ? (like.match(/^ */)?.[0] ?? '') : '') + cell
  }

  /** @param {any[]} value */
  function write(value) {
    const odd = value.findIndex(row => typeof row !== 'object' || row === null || Array.isArray(row) === !!keys)
    if (odd >= 0 && header) throw new TypeError(`editData: row ${odd} must be an object, not ${kindOf(value[odd])}.`)
    if (reading.hasHeader && !header) return value.length > 0 ? text + stringify(value, { delimiter, formulas }) : text
    const now = value.map(row => copyOf(row, cellOf))
    const after = keysOf(now).filter(key => key !== '_extra')
    // A column with no name and no value is no key of any row.
    const own = keys?.map((key, at) => (names?.[at] || after.includes(key) ? key : undefined))
    // A column goes once no row has it, which takes rows to show.
    const isAnyEmpty = old.length === 0 || now.length === 0
    const columns = own && planKeys(own, keysOf(old), isAnyEmpty ? [...new Set([...(keys ?? []), ...after])] : after)

    /** @param {any} row @param {number} from @param {number} at */
    function lineOf(row, from, at) {
      const cells = cellsAt(offsets[from === NEW ? offsets.length - 1 : from] ?? header)
      const steps = columns ?? Array.from(value[at], (_cell, index) => ({ from: index, key: `${index}` }))
      const line = steps.map(({ from: column, key }) => {
        const cell = key === undefined ? '' : (row[key] ?? '')
        const isKept = from !== NEW && column !== NEW && (key === undefined || `${cell}` === (old[from][key] ?? ''))
        return isKept ? cells[column] : written(cell, cells.at(column))
      })
      if (from !== NEW && keys) line.push(...cells.slice(keys.length))
      // A short row stays short.
      while (line.length > 0 && line.at(-1) === undefined) line.pop()
      return line.join(delimiter) || '""'
    }

    const steps = planItems(
      old,
      now,
      value.map(row => placeOf.get(row) ?? NEW),
    )
    const lines = steps.map(({ from }, at) => ({ from, text: lineOf(now[at], from, at) }))
    const start = header?.at(-1) ?? offsets[0]?.[0] ?? text.length
    const gaps = offsets.map((ends, at) => text.slice(offsets[at - 1]?.at(-1) ?? start, ends[0]))
    const body = keepsEntries(steps, old.length)
      ? lines.map((line, at) => gaps[at] + line.text).join('')
      : gaps.length === 0
        ? lines.map(line => (header ? newline + line.text : line.text + newline)).join('')
        : rearranged({ gaps: [...gaps, ''], hasCommas: false, comment: '#.*', lineLead: newline }, lines)
    const titles = cellsAt(header)
    const titleLine = columns?.map(({ from, key }) => titles[from] ?? written(key, titles.at(-1))).join(delimiter)
    const head = header ? text.slice(0, header[0]) + titleLine : text.slice(0, start)
    const result = head + body + text.slice(offsets.at(-1)?.at(-1) ?? start)
    // A change to the extra cells of a ragged row has no place in the text, and only the check shows that.
    if (result === text && !reading.ragged) return text

    // The title, if any, is known by now, so the check must not guess at it again.
    const rest = result.slice(header?.[0] ?? start)
    const read = () =>
      data.parseCsv(rest, { ...reading, delimiter: writing.delimiter, trim, skipLines: 0 }).rows.map(shown)
    verify('editData', read, now.map(shown))
    return result
  }

  return { value: rows, write }
}

/** In the plain form. @param {any} row @param {(cell: any) => unknown} convert gives `undefined` to leave a cell out @returns {any} */
function copyOf(row, convert) {
  const copy = Object.create(null)
  for (const key of Object.keys(row)) {
    const cell = key === '_extra' ? row[key] : convert(row[key])
    if (cell !== undefined) copy[key] = cell
  }
  return copy
}

/** A row's filled cells, as a spreadsheet shows them. @param {object} row */
const shown = row =>
  copyOf(row, cell => (`${cell}`[0] === "'" ? cell.replace(/^'(?=\s*[=+@-])/, '') : `${cell}` || undefined))
