// Takes a TOML pair or table to another place. A table's headers get their new names.
import { liftEntry, siteOf, spotAt, wouldLose } from './carry.js'
import { dotted, tablesOf } from './toml-tables.js'
import { edited, newlineOf } from './text.js'

/** @typedef {import('./toml-tables.js').Member} Member */
/** @typedef {{ text: string, member: Member, spot?: import('./carry.js').Spot }} Place It has a `spot` unless it is a table with lines of its own. */

export const COMMENT = '#.*'
/** The comments after a section's last pair, unless they stand straight above the next header. */
const ENDING = /(?:[ \t]*#.*\r?\n)+(?=[ \t]*\r?\n|$)/y

/** @type {import('./moves.js').Format['places']} */
export function places(text) {
  const root = tablesOf(text)
  return path => {
    let member = root
    for (const [at, key] of path.entries()) {
      const next = member.members.get(key)
      if (!next) return undefined
      member = next
      if (!member.node) continue
      const [{ top, start }] = member.lines
      const gapStart = top < start ? top - newlineOf(text).length : start
      const first = start + text.slice(start, member.node.start).search(/\S/)
      const spot = spotAt({ text, node: member.node, start: first, gapStart }, path.slice(at + 1))
      return spot && { text, member, spot }
    }
    return { text, member }
  }
}

/** @param {Place} place */
export function sites({ member, spot }) {
  if (spot?.parent) return [siteOf(spot)]
  return member.lines.map(({ gapStart, start, isPair, node }) => ({
    gapStart,
    start,
    end: isPair ? node.end : undefined,
  }))
}

/** @param {Place} from @returns {import('./moves.js').Cargo | undefined} */
function liftTable({ text, member }) {
  // One that is made of dotted keys moves pair by pair.
  if (member.lines.some(line => line.isPair && (line.section?.depth ?? 0) < member.path.length)) return undefined
  const sections = member.lines
    .filter(line => !line.isPair)
    .map(header => {
      ENDING.lastIndex = header.sectionEnd
      return { header, end: header.sectionEnd + (ENDING.exec(text)?.[0].length ?? 0) }
    })

  /** @param {Place} to @param {import('./moves.js').Path} path */
  function land(to, path) {
    const standIn = to.member.lines.find(line => !line.isPair)
    if (to.spot || !standIn) {
      if (sections.some(({ header, end }) => /(^|\s)#/.test(text.slice(header.top, end))))
        throw wouldLose('an inline table')
      return []
    }
    const [newline, isItem] = [newlineOf(text), typeof path.at(-1) === 'number']
    const parts = sections.map(({ header, end }) => {
      const name = dotted([...to.member.path, ...header.path.slice(member.path.length)])
      const isList = header === member.header ? isItem : header.node.kind === 'listHeader'
      return edited(text, [{ ...header.node, text: isList ? `[[${name}]]` : `[${name}]` }], { start: header.top, end })
    })
    if (isItem && sections[0].header !== member.header) parts.unshift(`[[${dotted(to.member.path)}]]${newline}`)
    return [{ start: standIn.start, end: standIn.sectionEnd, text: parts.join(newline) }]
  }
  const comments = sections.flatMap(({ header, end }) => [
    { start: header.top, end: header.start },
    { start: header.sectionEnd, end },
  ])
  return { comments, takesText: true, land }
}

/** @param {string} _text @param {Place} from @param {unknown} value @returns {import('./moves.js').Cargo | undefined} */
export function lift(_text, from, value) {
  if (!from.spot) return liftTable(from)
  const cargo = liftEntry(from.spot, value, COMMENT)
  return cargo && { ...cargo, land: (/** @type {Place} */ to, path) => (to.spot ? cargo.land(to.spot, path) : []) }
}
