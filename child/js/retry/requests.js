// Whether a command that ran can run again, since all it did was one HTTP request that the server turned away.
import { isRateLimit } from './waits.js'
import { native } from '../engine/native.js'

/** @typedef {import('../engine/native.js').Answer} Answer */

/** In the words of curl and gh themselves. A response's body could say anything. */
const REFUSED_FOR_RATE =
  /^curl: \(22\) .*error: 429\b|^gh: .*(HTTP 429\)?|rate limit.*\(HTTP 403\))$|^gh: API rate limit/m
/** Without `--fail`, curl succeeds, and shows the status only if it is asked to. */
const BUSY_STATUS = /^HTTP\/[\d.]+ (429|503)\b|(^|\n)(429|503)\s*$/
const CURL_BUSY = /^curl: \(22\) .*error: (429|503)\b/m

/** `curl -sf` does not say which status it got. @param {Answer} answer */
export const hidesStatus = ({ exitCode, text }) => exitCode === 22 && text.trim() === ''

/**
 * A GET may have an effect too, as a webhook's has, so a hidden status counts only where a list is being read.
 * @param {string} command @param {Answer} answer @param {boolean} [isListing]
 */
export function wasTurnedAway(command, answer, isListing) {
  const { ok, text, exitCode } = answer
  const request = native.requestIn(command)
  if (request !== 'get') return request === 'send' && !ok && REFUSED_FOR_RATE.test(text)
  if (!/\bcurl\b/.test(command)) return ok ? BUSY_STATUS.test(text) : isRateLimit({ message: text })
  const neverConnected = exitCode === 6 || exitCode === 7
  return neverConnected || CURL_BUSY.test(text) || (ok ? BUSY_STATUS.test(text) : isListing && hidesStatus(answer))
}
