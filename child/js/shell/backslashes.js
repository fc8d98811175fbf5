// With its backslashes doubled, as in any other template, a pattern matches nothing, and `sed` then succeeds.
import { tellUnlessPrinted } from '../output/unseen.js'

/** @param {string[]} parts Those that the script typed. */
export function watchBackslashes(parts) {
  const [, quoted = ''] = /\b(?:sed|grep|rg|perl)\b[^'"|;&\n]*'([^'"]*)'/.exec(parts.join('')) ?? []
  // In a replacement, two backslashes are the way to write one.
  const [, , pattern = quoted] = /^s(\W)(.*?)(?<!\\)\1/.exec(quoted) ?? []
  const doubled = /(?<![\\:])\\\\[bdswBDSW.(+]/.exec(pattern)?.[0]
  if (!doubled) return
  const line = `Backslashes in $ reach the shell as typed, so ${doubled} matches a backslash. If you meant ${doubled.slice(1)}, do not double it.`
  tellUnlessPrinted('backslashes', line, line)
}
