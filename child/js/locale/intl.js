// The Intl object. Each class is a thin cover over a function that gives its methods.
import { collator } from './collator.js'
import { dateFormatter } from './date.js'
import { Locale } from './locale.js'
import { icu } from './native.js'
import { numberFormatter } from './number.js'
import { canonicalTags, supportedTags } from './tags.js'
import { displayNames, listFormat, pluralRules, relativeTimeFormat, segmenter } from './words.js'

/** @param {object} owner @param {string} name @param {unknown} value */
const define = (owner, name, value) => Object.defineProperty(owner, name, { value, writable: true, configurable: true })

/** A function, not an arrow, so that `new` reaches the message. @param {string} path @param {string} instead */
const refusal = (path, instead) =>
  function () {
    throw new TypeError(`${path} is not supported. ${instead}`)
  }

/**
 * A constructor that also works without `new`, and whose methods need no `this`.
 * @param {string} name @param {(locales: unknown, options: unknown) => { resolved: object }} build
 */
function service(name, build) {
  /** @param {unknown} locales @param {unknown} options */
  function Service(locales, options) {
    const { resolved, ...methods } = build(locales, options)
    const instance = Object.create(Service.prototype)
    for (const [key, method] of Object.entries(methods)) define(instance, key, method)
    return define(instance, 'resolvedOptions', () => JSON.parse(JSON.stringify(resolved)))
  }
  Object.defineProperty(Service.prototype, Symbol.toStringTag, { value: `Intl.${name}` })
  define(Service, 'supportedLocalesOf', supportedTags)
  return /** @type {Function} */ (define(Service, 'name', name))
}

export const Intl = {
  Collator: service('Collator', collator),
  DateTimeFormat: service('DateTimeFormat', dateFormatter),
  DisplayNames: service('DisplayNames', displayNames),
  DurationFormat: refusal('Intl.DurationFormat', 'Use NumberFormat with style: "unit", and ListFormat.'),
  ListFormat: service('ListFormat', listFormat),
  Locale,
  NumberFormat: service('NumberFormat', numberFormatter),
  PluralRules: service('PluralRules', pluralRules),
  RelativeTimeFormat: service('RelativeTimeFormat', relativeTimeFormat),
  Segmenter: service('Segmenter', segmenter),
  getCanonicalLocales: canonicalTags,
  /** @param {unknown} key */
  supportedValuesOf(key) {
    if (key !== 'timeZone') throw new RangeError(`Intl.supportedValuesOf has only "timeZone", not "${key}"`)
    return icu.zoneNames()
  },
}

for (const { name, prototype } of [Intl.DateTimeFormat, Intl.NumberFormat]) {
  for (const method of ['formatRange', 'formatRangeToParts'])
    define(prototype, method, refusal(`Intl.${name}.${method}`, 'Format each end, and join them.'))
}
