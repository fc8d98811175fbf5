// Writes values into a query as literals, for tools that take no parameters.
import { kindOf } from '../data/arguments.js'
import { ANY, DIALECTS } from './dialects.js'

/** @typedef {import('./dialects.js').Dialect} Dialect */

const NAME_IT = `Name the dialect, as in sql.postgres\`…\`. There are ${Object.keys(DIALECTS).join(', ')}.`
/** Quoted text, quoted names and comments. One that is not closed runs to the end. @param {Dialect} dialect */
function enclosures({ escapes, encloses }) {
  const escape = escapes ? String.raw`\\[^]|` : ''
  const quotes = String.raw`'(?:${escape}[^'])*'?|"(?:${escape}[^"])*"?|\x60[^\x60]*\x60?|(\$\w*\$)[^]*?(?:\1|$)`
  // One comment may hold another, in some dialects.
  const comments = String.raw`--[^\n]*|/\*(?:/\*[^]*?\*/|[^])*?(?:\*/|$)`
  return new RegExp([...(encloses ? [encloses.source] : []), quotes, comments].join('|'), 'g')
}
/** @type {Dialect} */
const ESCAPING = { ...ANY, escapes: true }
const READINGS = new Map([ANY, ESCAPING, ...Object.values(DIALECTS)].map(dialect => [dialect, enclosures(dialect)]))
/** Stands for a value while the query's own text is looked at. */
const HOLE = '\0'
const RECENT_QUERIES = 100

/** A query is a string, so only this tells it from a value when it is put into another. @type {string[]} */
const recent = []

/** @param {any} outline @param {Dialect} dialect */
const hasEnclosedHole = (outline, dialect) =>
  outline.match(READINGS.get(dialect))?.some((/** @type {string} */ part) => part.includes(HOLE))

/** One query, or several that were joined. @param {string} text */
const isMadeOfQueries = text => recent.some(first => text.startsWith(first)) && recent.some(last => text.endsWith(last))

/** Goes into a query as it is. */
class Raw {
  /** @param {(dialect: Dialect) => string} write */
  constructor(write) {
    this.write = write
  }
}

/** @param {any} value @param {Dialect} dialect @returns {string} */
function literal(value, dialect) {
  if (value instanceof Raw) return value.write(dialect)
  if (value === null) return 'NULL'
  if (typeof value === 'boolean') return dialect.hasBooleans === false ? `${+value}` : value ? 'TRUE' : 'FALSE'
  if (typeof value === 'bigint' || Number.isFinite(value)) return `${value}`
  if (value instanceof Date) return literal(value.toISOString(), dialect)
  if (Array.isArray(value) || value instanceof Set) {
    const items = Array.from(value, item =>
      Array.isArray(item) ? `(${literal(item, dialect)})` : literal(item, dialect),
    )
    if (items.length === 0) throw new TypeError('sql: a list is empty, and SQL has no empty list. Test for that first.')
    return items.join(', ')
  }
  if (typeof value !== 'string') {
    const what = typeof value === 'number' ? value : kindOf(value)
    throw new TypeError(
      `sql: a value is ${what}. Give text, a number, a boolean, null, a Date or a list of those. For a field that may be missing, write row.field ?? null.`,
    )
  }
  if (value.includes('\0'))
    throw new TypeError('sql: a value holds a NUL character, at which a database may cut the query.')
  const text = dialect.text(value)
  if (text === undefined)
    throw new TypeError(`sql: dialects differ on a value that holds a backslash or starts with a quote. ${NAME_IT}`)
  return text
}

/** @param {Dialect} dialect @param {unknown} name */
function quotedName({ name: quote }, name) {
  if (typeof name !== 'string' || /^$|[\\\0]/.test(name))
    throw new TypeError(`sql.id: ${JSON.stringify(name)} is not a name.`)
  if (!quote) throw new TypeError(`sql: dialects differ on how to quote a name. ${NAME_IT}`)
  return quote + name.replaceAll(quote, quote + quote) + quote
}

/** @param {Dialect} dialect @param {any} parts @param {unknown[]} values */
function query(dialect, parts, values) {
  if (!Array.isArray(parts?.raw)) throw new TypeError('sql is a tag. Write sql`… ${value}`, with no parentheses.')
  if (parts.includes(undefined)) throw new TypeError('sql: the template has a bad escape. Write \\\\ for a backslash.')
  const outline = parts.join(HOLE)
  if (hasEnclosedHole(outline, dialect))
    throw new TypeError(
      "sql adds the quotes, so a value cannot stand inside quotes or a comment. Write like ${'%' + word + '%'}.",
    )
  if (dialect === ANY && hasEnclosedHole(outline, ESCAPING))
    throw new TypeError(`sql: dialects differ on where text that holds a backslash ends. ${NAME_IT}`)
  let text = parts[0]
  for (const [at, value] of values.entries()) {
    if (typeof value === 'string' && isMadeOfQueries(value))
      throw new TypeError(
        'sql: a value is itself a query. To make it a part of this one, write ${sql.raw(part)}, and for its text, ${[part]}.',
      )
    const written = literal(value, dialect)
    // `array[${…}]` and `a #> ${…}` need no dialect, unless the value would end a name in brackets or a comment.
    if (dialect === ANY && !(value instanceof Raw) && /[\]\n\r"]/.test(written)) {
      const before = parts.slice(0, at + 1).join(' ') + HOLE
      if (Object.values(DIALECTS).some(reader => hasEnclosedHole(before, reader)))
        throw new TypeError(`sql: in some dialects, a value here stands in brackets or a comment. ${NAME_IT}`)
    }
    // Side by side, `-` and `-1` would start a comment, and `E` or a quote would change what the text means.
    const isJoined = !(value instanceof Raw) && /[-\w'"&]/.test(text.at(-1) ?? '')
    text += (isJoined ? ' ' : '') + written + parts[at + 1]
  }
  if (/\s/.test(text) && recent.push(text) > RECENT_QUERIES) recent.shift()
  return text
}

const helpers = {
  /** @param {unknown} text */
  raw: text => new Raw(() => `${text}`),
  /** @param {unknown[]} names */
  id: (...names) => new Raw(dialect => names.map(name => quotedName(dialect, name)).join('.')),
}

/** @param {Dialect} dialect */
const tagFor = dialect =>
  Object.assign(
    (/** @type {unknown} */ parts, /** @type {unknown[]} */ ...values) => query(dialect, parts, values),
    helpers,
  )

export const sql = Object.assign(
  tagFor(ANY),
  Object.fromEntries(Object.entries(DIALECTS).map(([name, dialect]) => [name, tagFor(dialect)])),
)
