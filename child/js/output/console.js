// `console`, whose every level adds to the one output.
import { print, text } from './output.js'

/** @param {unknown[]} values */
function log(...values) {
  const [template] = values
  if (typeof template !== 'string' || values.length === 1 || !template.includes('%')) return text(...values)
  print(format => {
    const rest = values.slice(1)
    const filled = template.replace(/%[sdifjoOc%]/g, specifier => {
      if (specifier === '%%') return '%'
      if (rest.length === 0) return specifier
      const value = rest.shift()
      if (specifier === '%c') return ''
      if (specifier === '%i') return String(Math.trunc(Number(value)))
      return format(specifier === '%d' || specifier === '%f' ? Number(value) : value)
    })
    return [filled, ...rest.map(value => format(value))].join(' ')
  })
}

/** @param {unknown} value @returns {value is object} */
const isRecord = value => typeof value === 'object' && value !== null && !(value instanceof Promise)

/** A Markdown table, which costs fewer tokens than a drawn one. @param {unknown} data @param {string[]} [wanted] */
function table(data, wanted) {
  if (!isRecord(data)) return text(data)
  const entries = data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data)
  /** @type {[unknown, Record<string, unknown>][]} */
  const rows = entries.map(([key, row]) => [
    key,
    isRecord(row) && Object.keys(row).length > 0 ? { ...row } : { value: row },
  ])
  const columns = wanted ?? [...new Set(rows.flatMap(([, row]) => Object.keys(row)))]
  print(format => {
    /** @param {unknown[]} cells */
    const line = cells =>
      `| ${cells.map(cell => (cell === undefined ? '' : format(cell).replaceAll('|', '\\|').replaceAll('\n', '\\n'))).join(' | ')} |`
    const header = ['(index)', ...columns]
    const body = rows.map(([key, row]) => line([key, ...columns.map(column => row[column])]))
    return [line(header), line(header.map(() => '---')), ...body].join('\n')
  })
}

/** @type {Map<string, number>} */
const started = new Map()

export const console = {
  log,
  info: log,
  warn: log,
  error: log,
  debug: log,
  table,
  dir: (/** @type {unknown} */ value) => text(value),
  group: (/** @type {unknown[]} */ ...labels) => void (labels.length > 0 && log(...labels)),
  groupEnd() {},
  assert: (/** @type {unknown} */ holds, /** @type {unknown[]} */ ...values) =>
    void (holds || text('Assertion failed:', ...values)),
  time: (label = 'default') => void started.set(label, Date.now()),
  timeEnd: (label = 'default') => text(`${label}: ${Date.now() - (started.get(label) ?? Number.NaN)} ms`),
}
