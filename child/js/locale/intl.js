// The part of Intl that the locale methods already do.
import { dateFormatter } from './date.js'
import { numberFormatter } from './number.js'
import { comparer } from './string.js'

const MISSING_SERVICES = 'DisplayNames DurationFormat ListFormat Locale PluralRules RelativeTimeFormat Segmenter'
const MISSING_FORMATS = 'formatToParts formatRange formatRangeToParts resolvedOptions'

/**
 * A function, not an arrow, so that `new` reaches the message.
 * @param {object} owner @param {string} path @param {string} names @param {string} instead
 */
function refuse(owner, path, names, instead) {
  for (const name of names.split(' ')) {
    const value = function () {
      throw new TypeError(`${path}.${name} is not supported. There is only ${instead}.`)
    }
    Object.defineProperty(owner, name, { value, writable: true, configurable: true })
  }
}

/**
 * A constructor that also works without `new`, and whose one method needs no `this`.
 * @param {string} name @param {string} method @param {string} missing
 * @param {(locales: unknown, options: unknown) => Function} build
 */
function service(name, method, missing, build) {
  /** @param {unknown} locales @param {unknown} options */
  function Service(locales, options) {
    return Object.create(Service.prototype, { [method]: { value: build(locales, options) } })
  }
  Object.defineProperty(Service.prototype, Symbol.toStringTag, { value: `Intl.${name}` })
  refuse(Service.prototype, `Intl.${name}`, missing, method)
  return Object.defineProperty(Service, 'name', { value: name })
}

export const Intl = {
  Collator: service('Collator', 'compare', 'resolvedOptions', (locales, options) => {
    const compare = comparer(locales, options)
    return (/** @type {unknown} */ left, /** @type {unknown} */ right) => compare(`${left}`, `${right}`)
  }),
  NumberFormat: service('NumberFormat', 'format', MISSING_FORMATS, numberFormatter),
  DateTimeFormat: service('DateTimeFormat', 'format', MISSING_FORMATS, (locales, options) => {
    const format = dateFormatter(locales, options)
    return (time = Date.now()) => {
      const date = new Date(Number(time))
      if (Number.isNaN(date.getTime())) throw new RangeError('Invalid time value')
      return format(date)
    }
  }),
}

refuse(
  Intl,
  'Intl',
  `${MISSING_SERVICES} getCanonicalLocales supportedValuesOf`,
  'Collator, NumberFormat and DateTimeFormat',
)
