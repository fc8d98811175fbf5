// Whether a command that ran can run again, since all it did was one HTTP request that the server turned away.
import { isRateLimit } from './waits.js'
import { native } from '../engine/native.js'

/** @typedef {import('../engine/native.js').Answer} Answer */

/** In the words of curl and gh themselves. A response's body could say anything. */
const REFUSED_FOR_RATE =
  /^curl: \(22\) .*error: 429\b|^gh: .*(HTTP 429\)?|rate limit.*\(HTTP 403\))$|^gh: API rate limit/m
/** Without `--fail`, curl succeeds, and shows the status only if it is asked to. */
const BUSY_STATUS = /^HTTP\/[\d.]+ (429|503)\b|^curl: \(22\) .*error: (429|503)\b|(^|\n)(429|503)\s*$/

/** `curl -sf` does not say which status it got. @param {Answer} answer */
export const hidesStatus = ({ exitCode, text }) => exitCode === 22 && text.trim() === ''

/** @param {string} command @param {Answer} answer */
export function wasTurnedAway(command, answer) {
  const { ok, text, exitCode } = answer
  const request = native.requestIn(command)
  if (request !== 'get') return request === 'send' && !ok && REFUSED_FOR_RATE.test(text)
  const neverConnected = /\bcurl\b/.test(command) && (exitCode === 6 || exitCode === 7)
  return ok ? BUSY_STATUS.test(text) : neverConnected || hidesStatus(answer) || isRateLimit({ message: text })
}
