// Makes a Unicode date pattern from the options of Intl.DateTimeFormat. ICU4X has a locale's patterns at three
// lengths, while a script gives a width for each field. So this takes the nearest pattern, and sets its fields' widths.
import { icu } from './native.js'
import { withKeywords } from './tags.js'

/** @typedef {Record<string, any>} Options */

/** A run of one letter is a field. Quoted text is not. */
const TOKEN = /'[^']*'|([a-z])\1*/gi

/** @type {Record<string, number>} */
const WIDTHS = { numeric: 1, '2-digit': 2, short: 3, long: 4, narrow: 5 }

/** @type {Record<string, string>} */
export const ZONE_FIELDS = {
  short: 'z',
  long: 'zzzz',
  shortOffset: 'O',
  longOffset: 'OOOO',
  shortGeneric: 'v',
  longGeneric: 'vvvv',
}

/** @type {Record<string, string>} */
export const HOUR_FIELDS = { h11: 'K', h12: 'h', h23: 'H' }

/**
 * ICU4X derives a date in numbers from the locale's short style. These locales pad that style with zeros, but not
 * the date that `toLocaleDateString` gives, and ICU4X's data does not tell.
 */
const UNPADDED = /^(ar|cs|da|de|el|en-IN|es-MX|id|is|ja|nb|nl(?!-BE)|nn|no|sl|vi)(-|$)/

/** @param {string} pattern @param {(field: string) => string | undefined} change */
const withFields = (pattern, change) => pattern.replace(TOKEN, (token, isField) => (isField && change(token)) || token)

/** @param {string} pattern */
const fieldsIn = pattern => Array.from(pattern.matchAll(TOKEN), ([token, isField]) => (isField ? token : '')).join('')

/** @param {string} tag @param {string} key @param {{ time?: string, date?: string, zone?: string }} patterns */
function joined(tag, key, { time = '', date = '', zone = '' }) {
  const quoted = (/** @type {string} */ words) => `'${words.replaceAll("'", "''")}'`
  return icu
    .gluePattern(tag, key)
    .replace(/\{(\d)\}|[a-z']+/gi, (words, number) => (number ? [time, date, zone][number] : quoted(words)))
}

/** @param {Options} options */
const dateLetters = ({ year, month, day, weekday }) =>
  `${year ? 'Y' : ''}${month ? 'M' : ''}${day ? 'D' : ''}${weekday ? 'E' : ''}`

/**
 * Some locales write even a medium date in numbers, so this takes the long date, and leaves the weekday where it is.
 * @param {string} tag @param {string} letters @param {string} length @param {'full' | 'era'} year
 */
function withMonthName(tag, letters, length, year) {
  const pattern = icu.datePattern(tag, letters, length, year)
  if (/MMM|LLL/.test(fieldsIn(pattern))) return pattern
  const long = icu.datePattern(tag, letters.replace('E', ''), 'long', year)
  if (!letters.includes('E')) return long
  return pattern.includes(long) ? pattern : pattern.replace(/[yMd].*[yMd]\.?/, long)
}

/** @param {string} tag @param {string} style */
function styledDate(tag, style) {
  if (style === 'full') return withMonthName(tag, 'YMDE', 'long', 'full')
  const pattern = icu.datePattern(tag, 'YMD', style, 'auto')
  // A date in the ISO order has its whole year, which ICU4X's data for Canada lacks.
  return pattern.startsWith('yy-') ? icu.datePattern(tag, 'YMD', style, 'full') : pattern
}

/** @param {string} tag @param {Options} options */
function datePattern(tag, options) {
  const { dateStyle, era, year, month, day, weekday } = options
  const letters = dateLetters(options)
  if (!letters) return dateStyle ? styledDate(tag, dateStyle) : ''
  const isSpelt = WIDTHS[month] > 2
  const length = (month ?? weekday) === 'long' ? 'long' : isSpelt || !month ? 'medium' : 'short'
  const pattern = (isSpelt ? withMonthName : icu.datePattern)(tag, letters, length, era ? 'era' : 'full')
  const isUnpadded = letters.length === 1 || isSpelt || (UNPADDED.test(tag) && month !== '2-digit')
  return withFields(pattern, field => {
    const [letter] = field
    const numeric = (/** @type {string} */ width) =>
      letter.repeat(width === '2-digit' ? 2 : isUnpadded ? 1 : field.length)
    if (letter === 'y') return year === '2-digit' ? 'yy' : 'y'
    if (letter === 'd') return numeric(day)
    if ('ML'.includes(letter)) return isSpelt && field.length > 2 ? letter.repeat(WIDTHS[month]) : numeric(month)
    if ('Ec'.includes(letter)) return letter.repeat(WIDTHS[weekday])
    return letter === 'G' && era ? letter.repeat(WIDTHS[era]) : undefined
  })
}

/** @param {Options} options */
const timeLetters = ({ timeStyle, minute, second }) =>
  second || (timeStyle && timeStyle !== 'short') ? 'hms' : minute || timeStyle ? 'hm' : 'h'

/** @param {string} tag @param {Options} options */
function timePattern(tag, options) {
  const { timeStyle, hour, minute, second, fractionalSecondDigits = 0, hourCycle } = options
  if (!(timeStyle || hour || minute || second)) return ''
  const isUsual = hourCycle === usualHourCycle(tag)
  let pattern = icu.datePattern(
    withKeywords(tag, { hc: !isUsual && hourCycle }),
    timeLetters(options),
    'medium',
    'auto',
  )
  if (!timeStyle && !hour)
    pattern = minute && second ? (/m+[^a-z]+s+/.exec(pattern)?.[0] ?? 'mm:ss') : minute ? 'm' : 's'
  // In a locale's usual clock, alone, ICU takes a numeric hour at its word if the minutes have two digits.
  const isUnpadded =
    hour &&
    (hourCycle === 'h12' || (isUsual && minute === '2-digit' && !options.timeZoneName && dateLetters(options) !== 'E'))
  return withFields(pattern, field => {
    if (/[hHK]/.test(field))
      return HOUR_FIELDS[hourCycle].repeat(hour === '2-digit' ? 2 : isUnpadded ? 1 : field.length)
    if (field[0] === 's' && fractionalSecondDigits) return `${field}.${'S'.repeat(fractionalSecondDigits)}`
    return field === 'B' && !timeStyle ? 'a' : undefined
  })
}

/** A weekday and one of the common clocks have a pattern of their own. @param {string} tag @param {Options} options @param {string} clock */
function besideWeekday(tag, options, clock) {
  const { weekday, hour, minute, hourCycle, fractionalSecondDigits } = options
  if (dateLetters(options) !== 'E' || !hour || !(minute || hourCycle === 'h12') || fractionalSecondDigits)
    return undefined
  const [both, usualClock] = ['E', ''].map(day => icu.datePattern(tag, day + timeLetters(options), 'medium', 'auto'))
  const sides = both
    .split(usualClock)
    .map(side => withFields(side, field => (/[Ec]/.test(field) ? field[0].repeat(WIDTHS[weekday]) : undefined)))
  return sides.length === 2 ? sides.join(clock) : undefined
}

/** @param {string} tag */
export function usualHourCycle(tag) {
  const fields = fieldsIn(icu.datePattern(tag, 'h', 'medium', 'auto'))
  return Object.keys(HOUR_FIELDS).find(cycle => fields.includes(HOUR_FIELDS[cycle]))
}

/** @param {string} tag @param {Options} options with the defaults filled in */
export function patternFor(tag, options) {
  const { dateStyle, timeStyle, month } = options
  const zone = ZONE_FIELDS[options.timeZoneName ?? (timeStyle === 'full' ? 'long' : timeStyle === 'long' && 'short')]
  const date = datePattern(tag, options)
  const clock = timePattern(tag, options)
  const time = clock && zone ? joined(tag, 'mtz', { time: clock, zone }) : clock || zone
  if (!date || !time) return date || time
  const length = dateStyle ?? (month === 'long' ? 'long' : month === 'short' ? 'medium' : 'short')
  return (
    (!zone && besideWeekday(tag, options, clock)) ||
    joined(tag, `${length === 'full' ? 'l' : length[0]}dt`, { time, date })
  )
}
