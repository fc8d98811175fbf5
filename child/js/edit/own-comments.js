// Finds the comments that go with a deleted entry. Left behind, they would label the next one.
import { indentAt, lineEnd, lineStart } from './text.js'

/**
 * @typedef {object} Site Where an entry stands.
 * @property {number} gapStart from here to `start` the text holds no value
 * @property {number} start
 * @property {number} [end] unless it is a header, with lines of its own below it
 */

const MARK = String.raw`^\s*(?:#|//|/\*)\s*`
/** An entry that is commented out, or a line for a tool, such as `# schema: ./a.json`. */
const SWITCHED_OFF = new RegExp(
  String.raw`${MARK}(?:(?:- )?(?:"[^"]*"|[a-z_][\w.-]*)\s*(?:=|:(?=\s))\s*(?:["'[{]|\S*\s*(?:$|#|/[/*]))|- \S+\s*$|"[^"]*",|\[\S+\]\s*$|[\]}],?\s*$)`,
)
const BANNER = /([-=*#~_─═])\1\1/
const TITLE = new RegExp(String.raw`${MARK}\p{Lu}[\p{L}\d/-]*(?: [\p{L}\d&/-]+){0,2}\s*(?:\*/\s*)?$`, 'u')
/** Words that judge one entry, and so make no title. */
const VERDICT = /\b(?:deprecated|obsolete|legacy|old|unused|temporary|removed?|dropped|todo|fixme|needed|required)\b/i

/** @param {string} words @param {string | number | undefined} key */
const names = (words, key) =>
  typeof key === 'string' &&
  words
    .toLowerCase()
    .split(/[^\p{L}\d_-]+/u)
    .includes(key.toLowerCase())

/**
 * The comments straight above each entry, but for those that are about more: the top of the file, a banner, a title over
 * entries that stay, and what is commented out.
 * @param {string} text @param {(Site & { key?: string | number })[]} deleted @param {string} comment a pattern for one
 * @returns {import('./text.js').Span[]}
 */
export function ownComments(text, deleted, comment) {
  const commentLine = new RegExp(`^[ \\t]*(?:${comment})[ \\t]*\\r?\\n`, 'gm')
  const ends = new Map(deleted.map(({ start, end }) => [lineStart(text, start), end]))

  /** Whether an entry that stays follows in the same paragraph. @param {number} at a line's start @param {string} indent */
  function opensGroup(at, indent) {
    while (ends.has(at)) {
      const end = ends.get(at)
      at = end === undefined ? 0 : text.indexOf('\n', end) + 1
      if (at === 0) return false
    }
    const line = text.slice(at, lineEnd(text, at))
    return line.startsWith(indent) && (/^[^\s#/[\]}]/.test(line.slice(indent.length)) || SWITCHED_OFF.test(line))
  }

  return deleted.flatMap(({ gapStart, start, end: entryEnd, key }) => {
    const [end, indent] = [lineStart(text, start), indentAt(text, start)]
    if (end + indent.length < start || gapStart > end) return []
    let top = end
    for (const { 0: line, index } of [...text.slice(gapStart, end).matchAll(commentLine)].toReversed()) {
      const at = gapStart + index
      const isAbove = at + line.length === top && at === lineStart(text, at) && line.search(/\S/) <= indent.length
      if (!isAbove || SWITCHED_OFF.test(line) || BANNER.test(line)) break
      top = at
    }
    if (top === end) return []
    const words = text.slice(top, end)
    if (top === 0) return names(words, key) && !/\n./.test(words) ? [{ start: top, end }] : []
    const opensParagraph = /(?:^|[:[\]{])\s*$/.test(text.slice(lineStart(text, top - 1), top))
    const isAboutIt = names(words, key) || VERDICT.test(words) || text.slice(start, entryEnd).includes('\n')
    const isTitle = opensParagraph && TITLE.test(words) && !isAboutIt && opensGroup(end, indent)
    return isTitle ? [] : [{ start: top, end }]
  })
}
