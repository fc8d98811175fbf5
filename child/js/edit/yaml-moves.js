// Takes a YAML entry to another place, where its lines may start in another column.
import { data } from '../data/native.js'
import { commentsOf, shifted, siteOf, spotAt, takesText, wouldLose } from './carry.js'
import { lineEnd, lineStart, newlineOf, sliceOf } from './text.js'

/** @typedef {import('./carry.js').Spot} Spot */

/** @param {string} text @param {{ start: number }} node */
const columnOf = (text, { start }) => start - lineStart(text, start)

/** @type {import('./moves.js').Format['places']} */
export function places(text) {
  // An anchor may be on its way, so each alias is read as plain text of the same length.
  const [{ node }] = data.outlineYaml(text.replaceAll(/(?<=^|[\s[{,])\*(?=\S)/g, '_'))
  return path => spotAt({ text, node, start: 0, gapStart: 0 }, path)
}

/** The comments above a document's first entry lie outside its outline. @param {Spot} spot */
export const sites = spot => [{ ...siteOf(spot), gapStart: spot.gapStart === spot.start ? 0 : spot.gapStart }]

/** What follows the `:` or `-` of a block, at another place. @param {Spot} from @param {number} end @param {Spot} to */
function blockAt({ text, node }, end, to) {
  const column = columnOf(text, node)
  const headEnd = lineEnd(text, node.inner) < node.start ? lineEnd(text, node.inner) : node.inner
  const head = text.slice(node.mark, headEnd)
  const isBelow = text.slice(headEnd, node.start).includes('\n')
  const lines = isBelow ? text.slice(headEnd, end) : newlineOf(text) + ' '.repeat(column) + text.slice(node.start, end)
  const body = shifted(lines, columnOf(to.text, to.node) - column)
  return to.parent?.kind === 'list' && !head && !/^\s*#/.test(body) ? ` ${body.trimStart()}` : head + body
}

/** @param {string} text @param {Spot} from @param {unknown} value @returns {import('./moves.js').Cargo | undefined} */
export function lift(text, from, value) {
  const { node, parent } = from
  const comments = commentsOf(from, '#.*')
  const hasText =
    takesText(node, value) || !!node.anchor || (node.kind === 'scalar' && /^[|>]/.test(sliceOf(text, node)))
  if (!hasText) {
    if (comments.spans.length === 0) return undefined
    return { comments: comments.spans, takesText: false, land: to => [comments.above(to), comments.beside(to)] }
  }
  // Comments that end a block are indented as it is.
  const ending = new RegExp(`(?:\\r?\\n {${columnOf(text, from) + 1},}#.*)*`, 'y')
  ending.lastIndex = lineEnd(text, node.end)
  const end = !parent?.isBlock ? node.end : ending.lastIndex + (ending.exec(text)?.[0].length ?? 0)
  const after = { start: node.end, end }
  const written = text.slice(parent?.isBlock || node.inner > node.mark ? node.mark : node.start, node.end)

  /** @param {Spot} to */
  function land(to) {
    const by = columnOf(to.text, to) - columnOf(text, from)
    const beside = parent?.isBlock ? [] : [comments.beside(to)]
    const put = (/** @type {string} */ body) => ({ start: to.node.mark, end: to.node.end, text: body })
    const spaced = /^\s/.test(written) ? written : ` ${written}`
    if (to.parent?.isBlock && (to.node.isBlock || !node.isBlock)) {
      const body = node.isBlock ? blockAt(from, end, to) : shifted(spaced + sliceOf(text, after), by)
      return [comments.above(to), put(body), ...beside]
    }
    if (node.isBlock === false && !written.includes('\n'))
      return [comments.above(to), { ...to.node, text: written.trim() }, comments.beside(to)]
    // Between brackets, the next round writes it anew.
    if (/\s#/.test(node.entries ? written : '') || /#/.test(sliceOf(text, after)))
      throw wouldLose('a list or map that is written in brackets')
    return [comments.above(to), ...beside]
  }
  return { comments: [...comments.spans, after], takesText: true, isInline: !node.isBlock, land }
}
