// Resolves the options of Intl.DateTimeFormat, and of a date's locale methods.
import { icu } from './native.js'
import { between, readOptions, remembering } from './options.js'
import { HOUR_FIELDS, ZONE_FIELDS, patternFor, usualHourCycle } from './pattern.js'
import { chooseTag, withKeywords } from './tags.js'

/** @typedef {Record<string, any>} Options */
/** @typedef {'date' | 'time'} Half */

const NUMBERS = ['numeric', '2-digit']
const WORDS = ['long', 'short', 'narrow']
const STYLES = ['full', 'long', 'medium', 'short']
const OFFSET = /^([-+])([01]\d):?([0-5]\d)?$/

const DEFAULTS = {
  date: { year: 'numeric', month: 'numeric', day: 'numeric' },
  time: { hour: 'numeric', minute: 'numeric', second: 'numeric' },
}
const FIELDS = {
  date: ['weekday', 'year', 'month', 'day'],
  time: ['hour', 'minute', 'second', 'fractionalSecondDigits'],
}

/** Fields that have a pattern of their own. For others, such as a year and a day, engines improvise. */
const COMBINATIONS = {
  date: /^(|weekday|year|month|(weekday )?day|year month|(weekday )?(year )?month day)$/,
  time: /^(|hour|minute|hour minute|((hour )?minute )?second( fractionalSecondDigits)?)$/,
}

/** @type {Record<string, import('./options.js').Rule>} */
const RULES = {
  dateStyle: STYLES,
  timeStyle: STYLES,
  weekday: WORDS,
  era: WORDS,
  year: NUMBERS,
  month: [...NUMBERS, ...WORDS],
  day: NUMBERS,
  hour: NUMBERS,
  minute: NUMBERS,
  second: NUMBERS,
  fractionalSecondDigits: between(1, 3),
  hour12: Boolean,
  hourCycle: Object.keys(HOUR_FIELDS),
  timeZone(zone) {
    const name = /^(Etc\/)?(UTC|GMT)$/i.test(zone)
      ? 'UTC'
      : OFFSET.test(zone)
        ? zone
        : icu.zoneName(`${zone}`.toWellFormed())
    if (!name) throw new RangeError(`timeZone: "${zone}" is no IANA name, such as "America/New_York" or "UTC"`)
    return name
  },
  timeZoneName: Object.keys(ZONE_FIELDS),
  calendar: String,
  numberingSystem: String,
  formatMatcher: ['best fit', 'basic'],
}

/** @param {Options} options @param {Half} half */
const fieldsSet = (options, half) => FIELDS[half].filter(name => options[name])

/** @param {Options} options @param {Half[]} accepted @param {Half[]} defaults shown if no accepted field is set */
function fillFields(options, accepted, defaults) {
  if (options.dateStyle || options.timeStyle) {
    const clash = [...FIELDS.date, ...FIELDS.time, 'era', 'timeZoneName'].find(name => options[name])
    if (clash) throw new TypeError(`${clash} cannot be used with dateStyle or timeStyle`)
    if (options.dateStyle && !accepted.includes('date'))
      throw new TypeError('dateStyle needs toLocaleString or toLocaleDateString')
    if (options.timeStyle && !accepted.includes('time'))
      throw new TypeError('timeStyle needs toLocaleString or toLocaleTimeString')
  } else if (!accepted.some(half => fieldsSet(options, half).length > 0)) {
    Object.assign(options, ...defaults.map(half => DEFAULTS[half]))
  }
  for (const half of /** @type {Half[]} */ (['date', 'time'])) {
    const fields = fieldsSet(options, half)
    if (COMBINATIONS[half].test(fields.join(' '))) continue
    throw new RangeError(`This combination of options is not supported: ${fields.join(', ')}. Add the missing fields.`)
  }
}

/** @param {string} tag @param {Options} options */
function hourCycleOf(tag, { hour, timeStyle, hour12, hourCycle }) {
  if (!hour && !timeStyle) return undefined
  return hour12 === undefined ? (hourCycle ?? usualHourCycle(tag)) : hour12 ? 'h12' : 'h23'
}

/**
 * Gives seconds east of UTC at a time, or nothing where the named zone's rules apply.
 * @param {string | undefined} timeZone @returns {(date: Date) => number | undefined}
 */
function offsetsOf(timeZone) {
  // Local time must agree with the Date's own methods.
  if (timeZone === undefined) return date => Math.round(-date.getTimezoneOffset() * 60)
  const [, sign, hours, minutes = 0] = OFFSET.exec(timeZone) ?? []
  const fixed = sign ? Number(`${sign}60`) * (Number(hours) * 60 + Number(minutes)) : undefined
  return () => fixed
}

/** ICU4X gives the seconds and their fraction as one part. @param {import('./native.js').Part} part */
function withFractionApart(part) {
  const pieces = part.type === 'second' ? part.value.split(/([.,٫])/) : [part.value]
  return pieces.map((value, at) => ({ type: [part.type, 'literal', 'fractionalSecond'][at], value }))
}

/** @param {Half[]} accepted @param {Half[]} defaults */
const formatters = (accepted, defaults) =>
  remembering((locales, given) => {
    const options = readOptions(given, RULES)
    fillFields(options, accepted, defaults)
    const locale = chooseTag(locales)
    const tag = withKeywords(locale, { ca: options.calendar, nu: options.numberingSystem })
    const hourCycle = hourCycleOf(tag, options)
    const timeZone = options.timeZone ?? icu.localZone()?.replace(/^Etc\/(UTC|GMT)$/, 'UTC')
    const zone = OFFSET.test(timeZone) ? undefined : timeZone
    const write = icu.dateFormatter(tag, patternFor(tag, { ...options, hourCycle }), zone)
    const offsetAt = offsetsOf(options.timeZone)

    /** @param {unknown} time @param {boolean} inParts */
    function format(time, inParts) {
      const date = time === undefined ? new Date() : new Date(Number(time))
      if (Number.isNaN(date.getTime())) throw new RangeError('Invalid time value')
      return write(date.getTime(), offsetAt(date), inParts)
    }
    return {
      resolved: {
        locale,
        calendar: icu.calendar(tag),
        numberingSystem: icu.numberingSystem(tag),
        timeZone: timeZone ?? (new Date().getTimezoneOffset() === 0 ? 'UTC' : undefined),
        ...options,
        hourCycle,
        hour12: hourCycle && hourCycle !== 'h23',
      },
      /** @param {unknown} [time] @returns {string} */
      format: time => format(time, false),
      /** @param {unknown} [time] */
      formatToParts: time => format(time, true).flatMap(withFractionApart),
    }
  })

/** @param {Half[]} halves @returns {(date: Date, locales: unknown, options: unknown) => string} */
function method(...halves) {
  const formatter = formatters(halves, halves)
  return (date, locales, options) =>
    Number.isNaN(date.getTime()) ? 'Invalid Date' : formatter(locales, options).format(date)
}

export const dateFormatter = formatters(['date', 'time'], ['date'])
export const toLocaleString = method('date', 'time')
export const toLocaleDateString = method('date')
export const toLocaleTimeString = method('time')
