// Describes what a script threw.
import { format } from '../output/format.js'
import { failedCall } from '../tools/failed-calls.js'
import { latestShapes } from '../tools/shapes.js'

/** @param {unknown} error @param {unknown} site Holds the stack. */
export function explain(error, site) {
  const isMisuse = error instanceof TypeError && !error.message.includes('a promise.')
  const isBadJson = error instanceof SyntaxError && /JSON|<input>/.test(`${error.message} ${error.stack}`)
  const shown = error instanceof Error ? `${error.name}: ${error.message}` : `Thrown: ${format(error, { pending: [] })}`
  const causes = error instanceof Error ? [error, error.cause, error instanceof AggregateError && error.errors[0]] : []
  const call = causes.map(failedCall).find(Boolean)
  return {
    message: shown,
    stack: site instanceof Error ? String(site.stack) : '',
    call: call ? `The call: ${call}` : '',
    shapes: isMisuse || isBadJson ? latestShapes() : undefined,
  }
}
