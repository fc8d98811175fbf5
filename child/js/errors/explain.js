// Describes what a script threw.
import { format } from '../output/format.js'
import { latestShapes } from '../tools/shapes.js'

/** @param {unknown} error @param {unknown} site Holds the stack. @param {number} callsInFlight */
export function explain(error, site, callsInFlight) {
  const isMisuse = error instanceof TypeError && !error.message.includes('a promise.')
  const isBadJson = error instanceof SyntaxError && /JSON/.test(`${error.message} ${error.stack}`)
  const clues = isMisuse || isBadJson ? latestShapes() : []
  if (isMisuse && callsInFlight > 0) clues.push('A call was still running: is an await missing?')
  const shown = format(error, { pending: [] })
  return {
    message: error instanceof Error ? shown : `Thrown: ${shown}`,
    stack: site instanceof Error ? String(site.stack) : '',
    clue: clues.join('\n'),
  }
}
