import { kindOf, optionsOf, textOf } from './arguments.js'
import { data } from './native.js'

/** Data is compared as indented JSON. @param {any} value */
function asText(value) {
  const isData = kindOf(value).startsWith('an ') && !(value instanceof Uint8Array) && typeof value.stdout !== 'string'
  return isData ? `${JSON.stringify(value, null, 2)}\n` : textOf('diff', value)
}

/** @param {unknown} before @param {unknown} after @param {unknown} [given] options, or the path alone */
export function diff(before, after, given) {
  const options = typeof given === 'string' ? { path: given } : given
  const { context = 3, path } = optionsOf('diff', options, {
    context: 'contextlines',
    path: 'file filename name label',
  })
  if (!(context >= 0)) throw new RangeError(`diff: context must be a number of lines, not ${context}.`)
  const hunks = data.diff(asText(before), asText(after), Math.min(context, 2 ** 30))
  const name = `${path}`.replace(/^\//, '')
  return hunks && (path ? `--- a/${name}\n+++ b/${name}\n` : '--- before\n+++ after\n') + hunks
}
