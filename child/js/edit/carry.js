// Takes an entry of a list or map, with its comments, to the place that moves.js has found for it.
import { isCollection } from './compare.js'
import { indentAt, lineEnd, lineStart, newlineOf, sliceOf } from './text.js'

/** @typedef {import('../data/native.js').Node} Node */
/** @typedef {import('../data/native.js').Outlined} Outlined */
/** @typedef {{ text: string, node: Node, start: number, parent?: Node, gapStart: number }} Spot An entry. The text from `gapStart` to it holds no value. */

/** @type {WeakMap<Node, Map<string | undefined, number>>} */
const indexes = new WeakMap()

/** @param {Spot} spot @param {import('./moves.js').Path} path @returns {Spot | undefined} */
export function spotAt(spot, path) {
  for (const key of path) {
    const { text, node: parent } = spot
    const { entries = [] } = parent
    if (!indexes.has(parent)) indexes.set(parent, new Map(entries.map((entry, at) => [entry.key, at])))
    const at = (typeof key === 'number' ? key : indexes.get(parent)?.get(key)) ?? -1
    if (!entries[at] || parent.kind === 'scalar') return undefined
    const opening = parent.isBlock && spot.parent ? parent.inner : parent.start
    spot = {
      text,
      node: entries[at].node,
      start: entries[at].start,
      parent,
      gapStart: entries[at - 1]?.node.end ?? opening,
    }
  }
  return spot
}

/** @param {Spot} spot */
export const siteOf = ({ gapStart, start, node }) => ({ gapStart, start, end: node.end })

/** Moves each line but the first to the right, or to the left. @param {string} text @param {number} by */
export const shifted = (text, by) =>
  by >= 0
    ? text.replaceAll(/\n(?=[^\r\n])/g, `\n${' '.repeat(by)}`)
    : text.replaceAll(new RegExp(`\\n {1,${-by}}`, 'g'), '\n')

/** Other scalars follow the style of their new place, and spell.js sees to what they mean. @param {Node} node @param {unknown} value */
export const takesText = (node, value) => !!node.entries || (typeof value === 'string' && /\S\s/.test(value))

/** @param {string} what */
export const wouldLose = what =>
  new Error(`An entry cannot take its comments into ${what}. To change the text itself, use Edit.`)

/** The comments straight above an entry, and the one beside it. @param {Spot} spot @param {string} comment a pattern for one */
export function commentsOf({ text, node, start, gapStart }, comment) {
  const gap = text.slice(gapStart, start)
  const found = gap.match(new RegExp(`(?:\\r?\\n[ \\t]*(?:${comment}))+(?=\\r?\\n[ \\t]*$)`))
  const top = gapStart + (found?.index ?? 0)
  const above = { start: top, end: top + (found?.[0].length ?? 0) }
  const end = lineEnd(text, node.end)
  const last = text.slice(node.end, end).match(new RegExp(`^(?:[ \\t]*,)?([ \\t]*(?:${comment})[ \\t]*)$`))
  const beside = { start: end - (last?.[1].length ?? 0), end }
  const indent = indentAt(text, start)
  return {
    spans: [above, beside].filter(span => span.end > span.start),
    /** @param {Spot} to */
    above(to) {
      const lines = sliceOf(text, above).replaceAll(`\n${indent}`, `\n${indentAt(to.text, to.start)}`)
      const at = lineStart(to.text, to.start)
      return { start: at, end: at, text: lines && lines.replace(/^\r?\n/, '') + newlineOf(text) }
    },
    /** @param {Spot} to */
    beside(to) {
      const at = lineEnd(to.text, to.node.end)
      return { start: at, end: at, text: sliceOf(text, beside) }
    },
  }
}

/** For a format in which indentation means nothing. @param {Spot} spot @param {unknown} value @param {string} comment @returns {import('./moves.js').Cargo | undefined} */
export function liftEntry(spot, value, comment) {
  const [comments, hasText] = [commentsOf(spot, comment), takesText(spot.node, value)]
  if (!hasText && comments.spans.length === 0) return undefined
  const [written, indent] = [sliceOf(spot.text, spot.node), indentAt(spot.text, spot.start)]
  return {
    comments: comments.spans,
    takesText: hasText,
    isInline: true,
    land(/** @type {Spot} */ to) {
      const canIndent = isCollection(value) && !/"""|'''/.test(written)
      const text = canIndent ? written.replaceAll(`\n${indent}`, `\n${indentAt(to.text, to.start)}`) : written
      return [comments.above(to), ...(hasText ? [{ ...to.node, text }] : []), comments.beside(to)]
    },
  }
}
