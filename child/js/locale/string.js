// Collation.
import { firstLocale, readOptions, remembering } from './options.js'
import { web } from '../web/native.js'

const RULES = {
  numeric: Boolean,
  sensitivity: ['base', 'accent', 'case', 'variant'],
  caseFirst: ['upper', 'lower', 'false'],
  ignorePunctuation: Boolean,
  usage: ['sort'],
}

export const comparer = remembering((locales, options) => {
  const locale = firstLocale(locales)
  // ICU falls back silently from a collation type (`-u-co-`) that it has no data for.
  const compare = /-u(-.+)?-co-/i.test(locale) ? undefined : web.comparer(locale, readOptions(options, RULES))
  if (!compare) throw new RangeError(`The locale "${locale}" is not supported for comparing text`)
  return compare
})

const compareByDefault = comparer(undefined, undefined)

/** @param {unknown} text @param {unknown} other @param {unknown} locales @param {unknown} options */
export function localeCompare(text, other, locales, options) {
  if (text === undefined || text === null) throw new TypeError(`localeCompare was called on ${text}`)
  const compare = locales === undefined && options === undefined ? compareByDefault : comparer(locales, options)
  return compare(`${text}`, `${other}`)
}
