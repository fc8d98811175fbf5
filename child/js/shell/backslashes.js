// With its backslashes doubled, as in any other template, a pattern matches nothing, and `sed` then succeeds.

const SEARCH = /\b(?:sed|grep|rg|perl)\b((?:'[^']*'|"[^"]*"|[^'"|;&\n])*)/g
const IS_LITERAL = /\s(-[a-zA-Z]*F|--fixed-strings)/
const SUBSTITUTION = /\bs([/|#@,])((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*\1/g
/** Not in `C:\\data` or `App\\Services`. */
const DOUBLED = /(?<![\\:])(?!(?<=\w)\\\\[a-zA-Z]{2})\\\\[bdswBDSW.(+]/

/** @param {string[]} parts Those that the script typed. */
export function refuseDoubledBackslashes(parts) {
  const typed = parts.join('')
  for (const [, words] of typed.includes('\\\\') ? typed.matchAll(SEARCH) : []) {
    for (const [, quoted = ''] of IS_LITERAL.test(words) ? [] : words.matchAll(/"[^"]*"|'([^'"]*)'/g)) {
      // In a replacement, two backslashes are the way to write one.
      const doubled = DOUBLED.exec(quoted.replace(SUBSTITUTION, ' $2 '))?.[0]
      if (doubled)
        throw new TypeError(
          `Backslashes in $ reach the shell as typed, so ${doubled} would match a backslash. Write ${doubled.slice(1)}, or if you do mean both, give the pattern as a value: \${String.raw\`…\`}.`,
        )
    }
  }
}
