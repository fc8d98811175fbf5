// What the model would have seen in a direct call's result. It gets a line at the end, unless the script prints it.
import { native } from '../engine/native.js'
import { printed } from './printed.js'

/** Each is looked for in all that is printed. */
const MOST_WATCHED = 20
const MOST_LINES = 3

/** @type {Map<string, { sign: string, line: string }>} */
const unseen = new Map()
let hasMore = false

/** @type {import('./printed.js').Watcher} */
function watch(moment, text) {
  for (const [subject, { sign }] of moment === 'print' ? unseen : [])
    if (text.includes(sign) || text.includes(JSON.stringify(sign).slice(1, -1))) unseen.delete(subject)
  if (moment !== 'end') return false
  const lines = [...new Set(Array.from(unseen.values(), ({ line }) => line))]
  for (const line of lines.slice(0, MOST_LINES)) native.print(`[${line}]`)
  if (hasMore || lines.length > MOST_LINES)
    native.print('[More results have a warning or an error that the script did not print.]')
  return true
}

/** @param {string} subject It has one line, the latest. @param {string} sign The text by which the model would know. @param {string} line */
export function tellUnlessPrinted(subject, sign, line) {
  if (unseen.has(subject) || unseen.size < MOST_WATCHED) unseen.set(subject, { sign, line })
  else hasMore = true
  printed.watchers.add(watch)
}

/** @param {string} subject */
export const withdraw = subject => unseen.delete(subject)
