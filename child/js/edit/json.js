// Changes JSON, which may have comments and trailing commas.
import { data } from '../data/native.js'
import { toPlain } from '../data/plain.js'
import { liftEntry, siteOf, spotAt } from './carry.js'
import { isCollection, verify } from './compare.js'
import { Editor } from './editor.js'
import { withMoves } from './moves.js'
import { Speller, visitScalars } from './spell.js'
import { indentAt, sliceOf } from './text.js'

/** @typedef {import('../data/native.js').Node} Node */

/** @param {string} text @param {Node | undefined} node @returns {any} */
function valueOf(text, node) {
  if (!node) return {}
  const { kind, entries = [] } = node
  if (kind === 'list') return entries.map(entry => valueOf(text, entry.node))
  if (kind === 'map') return Object.fromEntries(entries.map(entry => [entry.key, valueOf(text, entry.node)]))
  const written = sliceOf(text, node)
  return /^-?\d{16,}$/.test(written) && !Number.isSafeInteger(+written) ? written : JSON.parse(written)
}

/** @param {unknown} value */
function scalar(value) {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`editData: JSON cannot hold ${value}.`)
  return typeof value === 'bigint' ? `${value}` : JSON.stringify(value)
}

const COMMENT = '//.*(?!.)|/\\*(?:[^*]|\\*(?!/))*\\*/'

class JsonEditor extends Editor {
  comment = COMMENT
  space = /"\s*:\S/.test(this.text) && !/"\s*:\s/.test(this.text) ? '' : ' '
  #step = this.text.match(/^[ \t]+(?=["[{])/m)?.[0] ?? '  '

  /** @type {Editor['replace']} */
  replace(node, old, now, { key, parent }) {
    const isLongInteger = typeof old === 'string' && this.text[node.start] !== '"' && /^-?[1-9]\d{15,}$/.test(now)
    const isInline = this.isInline(node) || this.#staysInline(now, parent)
    const indent = isInline ? undefined : indentAt(this.text, node.start)
    if (isCollection(now)) return { ...node, text: this.#write(now, key, indent) }
    return { ...node, text: isLongInteger ? now : (this.asNumber(node, old, now, key) ?? this.#scalar(now, key, true)) }
  }

  /** @type {Editor['newEntry']} */
  newEntry(name, value, { key, parent }) {
    return this.#member(name, value, key, this.#staysInline(value, parent) ? undefined : this.entryIndent(parent))
  }

  /** In a line, or where the others of its kind beside it each take one. @param {unknown} value @param {Node} [parent] */
  #staysInline(value, parent) {
    const kind = Array.isArray(value) ? 'list' : 'map'
    const others = this.neighbours(parent).filter(({ node }) => node.kind === kind && node.entries?.length)
    return (
      this.isInline(parent) ||
      (isCollection(value) && others.length > 0 && others.every(({ node }) => this.isInline(node)))
    )
  }

  /** @param {string | undefined} name @param {unknown} value @param {string} key @param {string} [indent] */
  #member(name, value, key, indent) {
    return (name === undefined ? '' : `${JSON.stringify(name)}:${this.space}`) + this.#write(value, name ?? key, indent)
  }

  /** @param {unknown} value @param {string} key @param {boolean} [hasStyle] */
  #scalar(value, key, hasStyle) {
    return this.speller.of(key, value, hasStyle) ?? scalar(value)
  }

  /** With no indent it takes one line. @param {any} value @param {string} key @param {string} [indent] @returns {string} */
  #write(value, key, indent) {
    if (!isCollection(value)) return this.#scalar(value, key)
    const [open, close] = Array.isArray(value) ? '[]' : '{}'
    const inner = indent === undefined ? undefined : indent + this.#step
    const members = Object.entries(value).map(([name, each]) =>
      this.#member(open === '{' ? name : undefined, each, key, inner),
    )
    if (inner === undefined || members.length === 0) return open + members.join(`,${this.space}`) + close
    return open + members.map(member => this.newline + inner + member).join(',') + this.newline + indent + close
  }
}

/** @param {unknown} value */
const plain = value => toPlain(value, { caller: 'editData', hasNull: true, special: () => undefined })

/** @type {import('./edit-data.js').Opener} */
export function open(text, _options, change) {
  const root = data.outlineJson(text)
  return {
    value: valueOf(text, root),
    write(value) {
      const now = plain(value)
      if (!root)
        return Object.keys(value).length > 0 ? open(`${text}${text && '\n'}{}\n`, {}, change).write(value) : text
      const old = plain(valueOf(text, root))
      const speller = new Speller(undefined, { now, change, visit: each => visitScalars(text, root, old, '', each) })
      const rootOf = (/** @type {string} */ source) => (source !== text && data.outlineJson(source)) || root
      /** @type {import('./moves.js').Format} */
      const format = {
        change,
        read: source => plain(valueOf(source, rootOf(source))),
        patch: (source, before, after) => new JsonEditor(source, speller).change(rootOf(source), before, after),
        places(source) {
          const top = { text: source, node: rootOf(source), start: 0, gapStart: 0 }
          return path => spotAt(top, path)
        },
        lift: (_source, spot, member) => liftEntry(spot, member, COMMENT),
        sites: spot => [siteOf(spot)],
        comment: COMMENT,
      }
      const result = withMoves('editData', format, text, old, now)
      verify('editData', () => format.read(result), now)
      return result
    },
  }
}
