// Sorts the lines of a TOML text into its tables.
import { data } from '../data/native.js'
import { lineStart } from './text.js'

/**
 * @typedef {object} Line A header or a pair, as whole lines.
 * @property {number} gapStart where the line before it ends
 * @property {number} top where the comments straight above it start
 * @property {number} start
 * @property {number} end
 * @property {boolean} isPair
 * @property {import('../data/native.js').Node} node
 * @property {Line} [section] the header above a pair
 * @property {string[]} path the keys that it names
 * @property {number} depth how many keys it names
 * @property {number} sectionEnd after the last pair of a header, or of the text before any
 */

/**
 * @typedef {object} Member A table, a list of tables, or the value of a pair.
 * @property {string[]} path
 * @property {Line[]} lines its own and those of its members
 * @property {Map<string | number, Member>} members
 * @property {Line} [header]
 * @property {import('../data/native.js').Node} [node] of a pair
 */

/** @param {string} text */
export const quoted = text => JSON.stringify(text).replaceAll('\x7f', '\\u007f')
/** @param {string[]} path */
export const dotted = path => path.map(key => (/^[\w-]+$/.test(key) ? key : quoted(key))).join('.')

/** @param {Member} parent @param {string | number} key @param {Line} line */
function enter(parent, key, line) {
  let member = parent.members.get(key)
  const path = typeof key === 'string' ? [...parent.path, key] : parent.path
  if (!member) parent.members.set(key, (member = { path, lines: [], members: new Map() }))
  member.lines.push(line)
  return member
}

/** @param {string} text which is valid, and ends its last line */
export function tablesOf(text) {
  /** @type {Member} */
  const root = { path: [], lines: [], members: new Map() }
  /** The tables that the last header leads through. */
  let open = [root]
  /** @type {Line | undefined} */
  let section
  for (const { start: first, node, path } of data.outlineToml(text)) {
    const [start, end] = [lineStart(text, first), text.indexOf('\n', node.end) + 1]
    const comments = text.slice(root.lines.at(-1)?.end ?? start, start).match(/(^[ \t]*#.*\r?\n)*$(?![^])/m)?.[0] ?? ''
    const gapStart = root.lines.at(-1)?.end ?? 0
    const isPair = node.kind !== 'header' && node.kind !== 'listHeader'
    /** @type {Line} */
    const line = {
      gapStart,
      top: start - comments.length,
      start,
      end,
      isPair,
      node,
      path,
      depth: path.length,
      sectionEnd: end,
    }
    if (isPair) line.section = section
    else [open, section] = [[root], line]
    if (section) section.sectionEnd = end
    for (const table of open) table.lines.push(line)

    let member = open[open.length - 1]
    const entered = []
    for (const [at, key] of path.entries()) {
      entered.push((member = enter(member, key, line)))
      const isNewItem = node.kind === 'listHeader' && at === path.length - 1
      if (isNewItem || member.members.has(0))
        entered.push((member = enter(member, member.members.size - (isNewItem ? 0 : 1), line)))
    }
    if (isPair) member.node = node
    else [member.header, open] = [line, [root, ...entered]]
  }
  const loose = root.lines.filter(line => line.isPair && !line.section)
  for (const line of loose) line.sectionEnd = loose[loose.length - 1].end
  return root
}
