// Writes the entries of a list or map again, when some are new, gone or in another order.
//
// An entry takes along the comment beside it and those straight above it. Empty lines and other comments stay where they
// are. So do the comments above an entry that is gone, of which own-comments.js has taken those about it alone.
import { NEW } from './plan.js'

/**
 * @typedef {object} Layout
 * @property {string[]} gaps the text before each entry, and after the last
 * @property {boolean} hasCommas
 * @property {string} comment a pattern for one comment
 * @property {string} lineLead what starts an entry on a new line
 * @property {string} [space] what stands between entries on one line, where no gap shows it
 */

const hasWords = (/** @type {string} */ text) => /\S/.test(text)
const hasNewline = (/** @type {string} */ text) => /[\r\n]/.test(text)

/** @param {Layout} layout */
function splitGaps({ gaps, hasCommas, comment }) {
  const ending = new RegExp(`^(?:((?:\\s|${comment})*),)?((?:[ \\t]*(?:${comment}))+(?=[ \\t]*\\r?\\n))?`)
  const above = new RegExp(`(?:\\r?\\n[ \\t]*(?:${comment}))*(?:\\r?\\n|\\r)[ \\t]*$`)
  return gaps.map(gap => {
    const [taken = '', beforeComma, beside = ''] = (hasCommas && gap.match(ending)) || []
    const lead = gap.slice(taken.length)
    const attached = lead.match(above)?.[0] ?? lead
    return { beforeComma, beside, lead, attached, fixed: lead.slice(0, lead.length - attached.length) }
  })
}

/**
 * What stays in place before each entry that is still there, and after the last.
 * @param {ReturnType<typeof splitGaps>} gaps @param {Set<number>} staying
 */
function fixedParts(gaps, staying) {
  const parts = []
  let left = ''
  for (const [at, { lead, fixed }] of gaps.slice(0, -1).entries()) {
    if (staying.has(at)) {
      parts.push(
        hasWords(left + fixed)
          ? (hasWords(left) ? left : '') + fixed
          : parts.length > 0
            ? fixed || left
            : gaps[0].fixed,
      )
      left = ''
    } else if (hasWords(lead)) left = (hasWords(left) ? left : '') + lead.replace(/\r?\n[ \t]*$/, '')
    else left ||= fixed
  }
  return { parts, last: hasWords(left) ? left : '' }
}

/** @param {Layout} layout @param {{ from: number, text: string }[]} entries */
export function rearranged(layout, entries) {
  const { hasCommas, lineLead, space = ' ' } = layout
  const gaps = splitGaps(layout)
  const [opening, closing, inner] = [gaps[0], gaps[gaps.length - 1], gaps.slice(1, -1)]
  const { parts, last } = fixedParts(gaps, new Set(entries.map(({ from }) => from)))
  const sample = inner.at(-1) ?? opening
  const isInline = hasCommas && !hasNewline(sample.lead)
  const usual = !isInline ? lineLead : inner.length > 0 && !hasWords(sample.lead) ? sample.lead : space
  const isSpacedOut = inner.length > 0 && inner.every(({ fixed }) => /^[ \t]*\r?\n/.test(fixed))
  const blank = isSpacedOut ? lineLead.replace(/[ \t]+$/, '') : ''

  let [text, beside, slot] = [opening.beside, opening.beside, 0]
  for (const [at, entry] of entries.entries()) {
    const isOld = entry.from !== NEW
    // What is fixed at the top stays there, whichever entry comes first.
    const fixed = at === 0 ? (parts[0] ?? '') : isOld && slot > 0 ? parts[slot] : blank
    let own = isOld ? gaps[entry.from].attached : usual
    if (at === 0 && !hasWords(fixed + own))
      own = hasNewline(opening.lead) ? lineLead : hasWords(opening.lead) ? '' : opening.lead
    else if (entry.from === 0 && at > 0 && !hasWords(own) && !hasNewline(own)) own = usual
    if ((beside || hasWords(fixed)) && !hasNewline(own)) own = lineLead + own.trimStart()
    const after = isOld ? gaps[entry.from + 1] : undefined
    const hasComma = hasCommas && (at < entries.length - 1 || closing.beforeComma !== undefined)
    beside = after?.beside ?? ''
    text += fixed + own + entry.text + (after?.beforeComma ?? '') + (hasComma ? ',' : '') + beside
    if (isOld) slot++
  }
  const end = gaps.length === 1 && !hasNewline(closing.lead) ? '' : closing.lead
  const rest = last + (hasCommas && (beside || last) && !hasNewline(end) ? lineLead : '') + end
  return entries.length > 0 || hasWords(text + rest) ? text + rest : ''
}
