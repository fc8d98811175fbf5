import { optionsOf, textOf } from './arguments.js'
import { data } from './native.js'

/** What is data already comes back as it is, since a tool may give either. @param {any} input @param {unknown} [options] */
export function parseData(input, options) {
  const { lines } = optionsOf('parseData', options, { lines: '' })
  const isPlain = typeof input === 'object' && input !== null && Object.getPrototypeOf(input) === Object.prototype
  const isCommandResult = isPlain && 'stdout' in input && 'exitCode' in input
  if (Array.isArray(input) || (isPlain && !isCommandResult)) return input
  return data.parseLoose(textOf('parseData', input), Boolean(lines))
}
