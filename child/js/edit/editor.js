// Walks a text's outline beside its old value and the new one, and changes the text only where they differ.
import { isMap, isSame } from './compare.js'
import { NEW, keepsEntries, planItems, planKeys } from './plan.js'
import { rearranged } from './rearrange.js'
import { ENDS_IN_ZERO, visitScalars } from './spell.js'
import { edited, indentAt, newlineOf, sliceOf } from './text.js'
import { refuseLostTwin } from './twins.js'

/** @typedef {import('../data/native.js').Node} Node */
/** @typedef {import('./text.js').Edit} Edit */
/** @typedef {{ key: string, parent?: Node }} Place `key` is the nearest one above a value. */

const NEIGHBOURS = 20
/** @type {Record<string, number>} */
const BASES = { '0x': 16, '0o': 8, '0b': 2 }

/** Each format has a subclass, which writes values. */
export class Editor {
  /** A pattern for one comment. */
  comment = '#.*(?!.)'
  /** Between entries on one line. */
  space = ' '

  /** @param {string} text @param {import('./spell.js').Speller} speller */
  constructor(text, speller) {
    this.speller = speller
    this.text = text
    this.newline = newlineOf(text)
  }

  /** The whole text, changed. @param {Node} root @param {unknown} old @param {unknown} now */
  change(root, old, now) {
    return edited(this.text, this.patch(root, old, now, { key: '' }))
  }

  /** Puts another value in a node's place. @abstract @type {(node: Node, old: any, now: any, place: Place) => Edit} */
  replace(_node, _old, _now, _place) {
    throw new Error('Each format has its own.')
  }

  /** The text of a new entry. An item has no `name`. @abstract @type {(name: string | undefined, value: any, place: Required<Place>) => string} */
  newEntry(_name, _value, _place) {
    throw new Error('Each format has its own.')
  }

  /** @param {Node} node @param {any} old @param {any} now @param {Place} place @returns {Edit[]} */
  patch(node, old, now, place) {
    if (isSame(old, now)) return []
    if (typeof old === 'number' && now === `${old}`) this.#refuseLostZero(node, now, place)
    const isOfItsKind = node.kind === 'map' ? isMap(old) && isMap(now) : node.kind === 'list' && Array.isArray(now)
    const isBare = node.entries?.length === 0 && !/\S/.test(this.text.slice(node.start + 1, node.end - 1))
    if (!isOfItsKind || isBare || (node.isBlock && Object.keys(now).length === 0))
      return [this.replace(node, old, now, place)]

    const { entries = [] } = node
    const steps = node.kind === 'map' ? this.planMap(node, old, now) : planItems(old, now)
    if (node.kind === 'list')
      refuseLostTwin(steps, old, now, (from, visitor) =>
        visitScalars(this.text, entries[from].node, old[from], place.key, visitor),
      )
    const placeOf = (/** @type {string | undefined} */ key) => ({ key: key ?? place.key, parent: node })
    const edits = steps.map(({ from, key }, at) => {
      if (from === NEW || (node.kind === 'map' && key === undefined)) return []
      return this.patch(entries[from].node, old[key ?? from], now[key ?? at], placeOf(key))
    })
    if (keepsEntries(steps, entries.length)) return edits.flat()

    const spans = entries.map(entry => ({ start: entry.start, end: this.endOf(entry.node, node) }))
    const texts = steps.map(({ from, key }, at) => ({
      from,
      text: from === NEW ? this.newEntry(key, now[key ?? at], placeOf(key)) : edited(this.text, edits[at], spans[from]),
    }))
    const { start, end } = this.inside(node, place)
    const gaps = [...spans, { start: end }].map((span, at) => this.text.slice(spans[at - 1]?.end ?? start, span.start))
    const { comment, space } = this
    const lineLead = this.newline + this.entryIndent(node)
    const text = rearranged({ gaps, hasCommas: !node.isBlock, comment, lineLead, space }, texts)
    return [{ start, end, text: node.isBlock && !place.parent ? text.replace(/^\r?\n/, '') : text }]
  }

  /** `versions.map(String)` makes '3.1' of 3.10. @param {Node} node @param {string} now @param {Place} place */
  #refuseLostZero(node, now, { key }) {
    const written = this.written(node)
    if (written === now || !ENDS_IN_ZERO.test(written) || this.speller.isLiteral(key, now)) return
    throw new TypeError(
      `${key}: ${written} is the number ${now}, so as text it would lose a digit. Write '${written}'.`,
    )
  }

  /** @param {Node} node @param {any} old @param {any} now */
  planMap({ entries = [] }, old, now) {
    return planKeys(
      entries.map(({ key }) => key),
      Object.keys(old),
      Object.keys(now),
    )
  }

  /** Where the entry that holds `node` ends. @type {(node: Node, parent: Node) => number} */
  endOf(node, _parent) {
    return node.end
  }

  /** The text that holds a collection's entries. @type {(node: Node, place: Place) => import('./text.js').Span} */
  inside(node, _place) {
    return { start: node.start + 1, end: node.end - 1 }
  }

  /** The entries whose style a new value follows. @param {Node} [parent] */
  neighbours(parent) {
    return parent?.entries?.slice(-NEIGHBOURS) ?? []
  }

  /** @param {Node} node */
  entryIndent(node) {
    const last = node.entries?.at(-1)
    return last ? indentAt(this.text, last.start) : `${indentAt(this.text, node.start)}  `
  }

  /** Whether a collection has entries, the first of them beside its bracket. @param {Node} [node] */
  isInline(node) {
    return !!node?.entries?.length && !this.text.slice(node.start, node.entries[0].start).includes('\n')
  }

  /** @param {Node} node */
  written(node) {
    return sliceOf(this.text, node)
  }

  /**
   * A copy keeps its spelling. Any other whole number stays a float where it replaces one, and keeps a base such as `0o`.
   * @param {Node} node @param {unknown} old @param {any} now @param {string} key
   */
  asNumber(node, old, now, key) {
    if (typeof now !== 'number') return undefined
    const spelling = this.speller.of(key, now, typeof old === 'number')
    if (spelling) return spelling
    if (typeof old !== 'number' || !Number.isSafeInteger(now)) return undefined
    const like = this.written(node)
    const base = BASES[like.slice(0, 2)]
    if (!base || now < 0) return like.includes('.') ? `${now}.0` : `${now}`
    return like.slice(0, 2) + (/[A-F]/.test(like) ? now.toString(base).toUpperCase() : now.toString(base))
  }
}
