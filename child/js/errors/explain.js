// Describes what a script threw.
import { recentFiles } from './recent-files.js'
import { native } from '../engine/native.js'
import { format } from '../output/format.js'
import { failedCall } from '../tools/failed-calls.js'
import { latestShapes } from '../tools/shapes.js'
import { HOW_TO_READ } from '../tools/unparsed.js'

/** How the message of each parser but JSON's starts. */
const PARSER = /^(?:(CSV|YAML|TOML|XML)\.(parse\w*)|parseData):/

/** The file that gives the same error when it is parsed again, or else the last that was read. @param {Error} error */
function fileBehind({ message }) {
  const [named, format = 'JSON', method = 'parse'] = PARSER.exec(message) ?? []
  const globals = /** @type {any} */ (globalThis)
  const files = [...recentFiles].reverse()
  for (const [path, text] of files) {
    try {
      if (text !== undefined) void (named === 'parseData:' ? globals.parseData(text) : globals[format][method](text))
    } catch (again) {
      if (again instanceof Error && again.message === message) return `The text of ${path} gives this error.`
    }
  }
  return files.length > 0 ? `The last file that was read is ${files[0][0]}.` : ''
}

/** @param {unknown} error @param {unknown} site Holds the stack. */
export function explain(error, site) {
  const isMisuse = error instanceof TypeError && !error.message.includes('a promise.')
  const isBadJson = error instanceof SyntaxError && /JSON|<input>/.test(`${error.message} ${error.stack}`)
  const shown = error instanceof Error ? `${error.name}: ${error.message}` : `Thrown: ${format(error, { pending: [] })}`
  const causes = error instanceof Error ? [error, error.cause, error instanceof AggregateError && error.errors[0]] : []
  const call = causes.map(failedCall).find(Boolean)
  const isOfParser = error instanceof Error && (isBadJson || PARSER.test(error.message))
  const shapes = isMisuse || isBadJson ? latestShapes() : undefined
  // The advice must not be what has just failed.
  for (const pair of shapes && shown.includes(': parseData: ') ? shapes : [])
    pair[1] = pair[1].replaceAll(` (${HOW_TO_READ})`, '')
  const unstarted = native.takeUnstarted?.().length
  const about = call ? `The call: ${call}` : isOfParser ? fileBehind(error) : ''
  return {
    message: shown,
    stack: site instanceof Error ? String(site.stack) : '',
    call: unstarted ? `${about}\nCalls that were waiting for their turn, and never ran: ${unstarted}.`.trim() : about,
    shapes,
  }
}
