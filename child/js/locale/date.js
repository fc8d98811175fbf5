// Dates and times in American English, in the local time zone or UTC.
import { between, readOptions, remembering, requireAmerican } from './options.js'

/** @typedef {Record<string, any>} Options */
/** @typedef {'date' | 'time'} Half */
/** @typedef {'FullYear' | 'Month' | 'Date' | 'Day' | 'Hours' | 'Minutes' | 'Seconds' | 'Milliseconds'} Field */
/** @typedef {(field: Field) => number} Reader */

const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ')
const NUMBERS = ['numeric', '2-digit']
const WORDS = ['long', 'short', 'narrow']

/** @type {Record<string, Options>} */
const DATE_STYLES = {
  full: { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' },
  long: { year: 'numeric', month: 'long', day: 'numeric' },
  medium: { year: 'numeric', month: 'short', day: 'numeric' },
  short: { year: '2-digit', month: 'numeric', day: 'numeric' },
}

const CLOCK = { hour: 'numeric', minute: 'numeric', second: 'numeric' }

/** @type {Record<string, Options>} */
const TIME_STYLES = {
  full: { ...CLOCK, timeZoneName: 'long' },
  long: { ...CLOCK, timeZoneName: 'short' },
  medium: CLOCK,
  short: { hour: 'numeric', minute: 'numeric' },
}

const DEFAULTS = { date: { year: 'numeric', month: 'numeric', day: 'numeric' }, time: CLOCK }
const FIELDS = {
  date: ['weekday', 'year', 'month', 'day'],
  time: ['hour', 'minute', 'second', 'fractionalSecondDigits'],
}

/** @type {Record<string, import('./options.js').Rule>} */
const RULES = {
  dateStyle: Object.keys(DATE_STYLES),
  timeStyle: Object.keys(TIME_STYLES),
  weekday: WORDS,
  year: NUMBERS,
  month: [...NUMBERS, ...WORDS],
  day: NUMBERS,
  hour: NUMBERS,
  minute: NUMBERS,
  second: NUMBERS,
  fractionalSecondDigits: between(1, 3),
  hour12: Boolean,
  hourCycle: ['h12', 'h23'],
  timeZone(zone) {
    if (/^(Etc\/)?(UTC|GMT)$/i.test(zone)) return 'UTC'
    throw new RangeError(
      `timeZone: "${zone}" is not supported. Use "UTC", leave it out for local time, or run TZ=${zone} date in Bash.`,
    )
  },
  timeZoneName: ['short', 'long'],
  calendar: ['gregory'],
  numberingSystem: ['latn'],
}

/** Fields that have a pattern of their own. For others, such as a year and a day, engines improvise. */
const COMBINATIONS = {
  date: /^(|weekday|year|month|day|year month|(weekday )?(year )?month day)$/,
  time: /^(|hour|minute|hour minute|((hour )?minute )?second( fractionalSecondDigits)?)$/,
}

/** @param {Options} options @param {Half} half */
const fieldsSet = (options, half) => FIELDS[half].filter(name => options[name])

/**
 * Turns styles and defaults into fields.
 * @param {Options} options @param {Half[]} accepted @param {Half[]} defaults shown if no accepted field is set
 * @returns {Options}
 */
function withFields(options, accepted, defaults) {
  if (!options.dateStyle && !options.timeStyle) {
    if (accepted.some(half => fieldsSet(options, half).length > 0)) return options
    return Object.assign(options, ...defaults.map(half => DEFAULTS[half]))
  }
  const clash = [...FIELDS.date, ...FIELDS.time, 'timeZoneName'].find(name => options[name])
  if (clash) throw new TypeError(`${clash} cannot be used with dateStyle or timeStyle`)
  if (options.dateStyle && !accepted.includes('date'))
    throw new TypeError('dateStyle needs toLocaleString or toLocaleDateString')
  if (options.timeStyle && !accepted.includes('time'))
    throw new TypeError('timeStyle needs toLocaleString or toLocaleTimeString')
  return { ...options, ...DATE_STYLES[options.dateStyle], ...TIME_STYLES[options.timeStyle] }
}

/** @param {number} value @param {string | undefined} width */
const number = (value, width) => width && (width === '2-digit' ? `${value % 100}`.padStart(2, '0') : `${value}`)

/** @param {string} name @param {string | undefined} width */
const word = (name, width) => width && (width === 'long' ? name : name.slice(0, width === 'short' ? 3 : 1))

/** @param {string} separator @param {unknown[]} pieces */
const joined = (separator, ...pieces) => pieces.filter(Boolean).join(separator)

/** @param {Reader} read @param {Options} options */
function dateText(read, options) {
  // There is no year 0: the one before 1 AD is 1 BC.
  const year = number(read('FullYear') > 0 ? read('FullYear') : 1 - read('FullYear'), options.year)
  const day = number(read('Date'), options.day)
  const date = WORDS.includes(options.month)
    ? joined(day ? ', ' : ' ', joined(' ', word(MONTHS[read('Month')], options.month), day), year)
    : joined('/', number(read('Month') + 1, options.month), day, year)
  return joined(', ', word(WEEKDAYS[read('Day')], options.weekday), date)
}

/** @param {Reader} read @param {Options} options */
function timeText(read, { hour, minute, second, fractionalSecondDigits = 0, hour12, timeZoneName }) {
  const hours = read('Hours')
  const clock = joined(
    ':',
    hour && (hour12 ? number(hours % 12 || 12, hour) : number(hours, '2-digit')),
    minute && number(read('Minutes'), hour || second ? '2-digit' : 'numeric'),
    second && number(read('Seconds'), minute ? '2-digit' : 'numeric'),
  )
  const fraction = `${read('Milliseconds')}`.padStart(3, '0').slice(0, fractionalSecondDigits)
  const zone = timeZoneName && (timeZoneName === 'long' ? 'Coordinated Universal Time' : 'UTC')
  return joined(' ', joined('.', clock, fraction), hour && hour12 && (hours < 12 ? 'AM' : 'PM'), zone)
}

/** Unicode's data has patterns with no comma for a weekday and the common clocks. @param {Options} options */
function separatorOf({ weekday, month, hour, minute, hour12, fractionalSecondDigits, timeZoneName }) {
  if (month === 'long') return ' at '
  const isCommonClock = hour && (minute || hour12) && !fractionalSecondDigits && !timeZoneName
  return weekday && !month && isCommonClock ? ' ' : ', '
}

/** @param {Half[]} accepted @param {Half[]} defaults */
const formatters = (accepted, defaults) =>
  remembering((locales, given) => {
    requireAmerican(locales, 'toISOString')
    const options = withFields(readOptions(given, RULES), accepted, defaults)
    options.hour12 ??= options.hourCycle !== 'h23'
    for (const half of /** @type {Half[]} */ (['date', 'time'])) {
      const fields = fieldsSet(options, half)
      if (COMBINATIONS[half].test(fields.join(' '))) continue
      throw new RangeError(
        `This combination of options is not supported: ${fields.join(', ')}. Add the missing fields.`,
      )
    }
    if (options.timeZoneName && !options.timeZone) {
      const option = options.timeStyle ? `timeStyle: "${options.timeStyle}"` : 'timeZoneName'
      throw new RangeError(`The local time zone has no name here: ${option} needs timeZone: "UTC"`)
    }
    const get = options.timeZone ? 'getUTC' : 'get'
    return (/** @type {Date} */ date) => {
      /** @type {Reader} */
      const read = field => date[`${get}${field}`]()
      return joined(separatorOf(options), dateText(read, options), timeText(read, options))
    }
  })

/** @param {Half[]} halves @returns {(date: Date, locales: unknown, options: unknown) => string} */
function method(...halves) {
  const formatter = formatters(halves, halves)
  return (date, locales, options) => (Number.isNaN(date.getTime()) ? 'Invalid Date' : formatter(locales, options)(date))
}

export const dateFormatter = formatters(['date', 'time'], ['date'])
export const toLocaleString = method('date', 'time')
export const toLocaleDateString = method('date')
export const toLocaleTimeString = method('time')
