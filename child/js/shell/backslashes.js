// With its backslashes doubled, as in any other template, a pattern matches nothing, and `sed` then succeeds.

const SEARCH = /\b(?:sed|grep|rg|perl|awk)\b((?:'[^']*'|"[^"]*"|[^'"|;&\n])*)/g

/** @param {string[]} parts Those that the script typed. */
export function refuseDoubledBackslashes(parts) {
  const typed = parts.join('')
  for (const [, words] of typed.includes('\\\\') ? typed.matchAll(SEARCH) : []) {
    for (const [, quoted = ''] of words.matchAll(/"[^"]*"|'([^'"]*)'/g)) {
      // In a replacement, two backslashes are the way to write one.
      const [, , pattern = quoted] = /^s(\W)(.*?)(?<!\\)\1/.exec(quoted) ?? []
      const doubled = /(?<![\\:])\\\\[bdswBDSW.(+]/.exec(pattern)?.[0]
      if (doubled)
        throw new TypeError(
          `Backslashes in $ reach the shell as typed, so ${doubled} would match a backslash. Write ${doubled.slice(1)}, or for a backslash [\\\\]${doubled.at(-1)}.`,
        )
    }
  }
}
