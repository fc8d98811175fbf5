import { optionsOf, textOf } from './arguments.js'
import { data } from './native.js'
import { plainContent } from './plain-content.js'
import { watchProse } from './prose.js'
import { isPlain, opened } from './wrappers.js'

/** One list or object, alone or between the marks that a server puts round what it does not trust. */
const ONLY_DATA = /^\s*[[{][^]*[\]}]\s*$|\n<([\w-]+)>\n[[{][^]*[\]}]\n<\/\1>/

/** JSON in a text may be a file's, so it counts as a wrapper only if it holds data as text in turn. @param {unknown} value @returns {unknown} */
function withTextOpened(value) {
  const inner = opened(value)
  try {
    return inner !== value && typeof inner === 'string' && ONLY_DATA.test(inner) ? parseData(inner) : value
  } catch {
    return value
  }
}

/** What is data already comes back as it is, since a tool may give either. @param {any} input @param {unknown} [options] @returns {any} */
export function parseData(input, options) {
  const { lines } = optionsOf('parseData', options, { lines: '' })
  const inner = opened(input)
  const isCommandResult = isPlain(inner) && 'stdout' in inner && 'exitCode' in inner
  const isData = Array.isArray(inner) || isPlain(inner) || (inner !== input && typeof inner !== 'string')
  if (isData && !isCommandResult) return inner
  try {
    const text = textOf('parseData', inner)
    const value = data.parseLoose(text, Boolean(lines))
    watchProse(text)
    return lines ? value : withTextOpened(value)
  } catch (error) {
    if (lines) throw error
    return plainContent(input, inner, error)
  }
}
