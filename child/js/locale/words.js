// The smaller services of Intl. Each function takes a constructor's arguments, and gives an instance's methods.
import { icu } from './native.js'
import { DIGIT_RULES, numberFormatter } from './number.js'
import { readOptions } from './options.js'
import { canonicalTags, chooseTag } from './tags.js'

/** @typedef {import('./native.js').Part} Part */

const STYLES = ['long', 'short', 'narrow']

/** @param {Part[]} parts */
const textOf = parts => parts.map(part => part.value).join('')

/**
 * Where a rule lists values, the first is the default.
 * @param {unknown} locales @param {unknown} given @param {Record<string, import('./options.js').Rule>} rules
 * @returns {Record<string, any>}
 */
function resolve(locales, given, rules) {
  const defaults = Object.entries(rules).flatMap(([name, rule]) => (Array.isArray(rule) ? [[name, rule[0]]] : []))
  return { locale: chooseTag(locales), ...Object.fromEntries(defaults), ...readOptions(given, rules) }
}

/** The number as it would be shown, in plain digits. @param {number} number @param {object} [options] */
const rounded = (number, options) => numberFormatter('en', { ...options, useGrouping: false }).format(number)

/** @param {unknown} locales @param {unknown} options */
export function listFormat(locales, options) {
  const resolved = resolve(locales, options, { type: ['conjunction', 'disjunction', 'unit'], style: STYLES })
  /** @param {Iterable<unknown>} items */
  function formatToParts(items = []) {
    const texts = Array.from(items, item => {
      if (typeof item !== 'string') throw new TypeError(`A list to format must hold strings, not ${typeof item}`)
      return item.toWellFormed()
    })
    return icu.list(resolved.locale, resolved.type, resolved.style, texts)
  }
  return { resolved, formatToParts, format: (/** @type {Iterable<unknown>} */ items) => textOf(formatToParts(items)) }
}

/** @param {unknown} locales @param {unknown} options */
export function pluralRules(locales, options) {
  const { type = 'cardinal', ...digits } = readOptions(options, { type: ['cardinal', 'ordinal'], ...DIGIT_RULES })
  const locale = chooseTag(locales)
  return {
    resolved: { locale, type, ...digits, pluralCategories: icu.pluralCategories(locale, type === 'ordinal') },
    /** @param {unknown} count */
    select: count =>
      Number.isFinite(Number(count)) ? icu.plural(locale, type === 'ordinal', rounded(Number(count), digits)) : 'other',
  }
}

/** @param {unknown} locales @param {unknown} options */
export function relativeTimeFormat(locales, options) {
  const resolved = resolve(locales, options, { style: ['long'], numeric: ['always', 'auto'] })
  /** @param {unknown} count @param {unknown} units @returns {Part[]} */
  function formatToParts(count, units) {
    if (!Number.isFinite(Number(count))) throw new RangeError(`A relative time needs a finite number, not ${count}`)
    const unit = `${units}`.replace(/s$/, '')
    const usesWords = resolved.numeric === 'auto'
    const digits = rounded(usesWords ? Number(count) + 0 : Number(count))
    const parts = icu.relativeTime(resolved.locale, unit, usesWords)(digits)
    return parts.map(part => (part.type === 'literal' ? part : { ...part, unit }))
  }
  return {
    resolved,
    formatToParts,
    format: (/** @type {unknown} */ count, /** @type {unknown} */ unit) => textOf(formatToParts(count, unit)),
  }
}

/** @param {unknown} locales @param {any} options */
export function displayNames(locales, options) {
  if (options?.type === undefined) throw new TypeError('Intl.DisplayNames needs a type: "region" or "language"')
  const resolved = resolve(locales, options, {
    type: ['region', 'language'],
    style: STYLES,
    fallback: ['code', 'none'],
  })
  /** @param {boolean} isRegion @param {string} code */
  const name = (isRegion, code) => icu.displayName(resolved.locale, isRegion, resolved.style !== 'long', code)
  /** @param {unknown} given */
  function of(given) {
    const isRegion = resolved.type === 'region'
    const code = isRegion ? `${given}` : canonicalTags(given)[0]
    if (isRegion && !/^([a-z]{2}|\d{3})$/i.test(code)) throw new RangeError(`"${code}" is no region code, such as "DE"`)
    const [, language, region] = /^([a-z]+)-([A-Z]{2}|\d{3})$/.exec(code) ?? []
    if (!isRegion && !region && code.includes('-'))
      throw new RangeError(`"${code}" is not supported, only a language and a region`)
    const found = name(isRegion, language ?? code)
    if (found && region) return `${found} (${name(true, region) ?? region})`
    return found ?? (resolved.fallback === 'code' ? code : undefined)
  }
  return { resolved, of }
}

/** @param {unknown} locales @param {unknown} options */
export function segmenter(locales, options) {
  const resolved = resolve(locales, options, { granularity: ['grapheme', 'word', 'sentence'] })
  /** @param {unknown} text */
  function segment(text) {
    const input = `${text}`
    const segments = icu.segments(resolved.granularity, input.toWellFormed()).map((end, at, ends) => {
      const index = ends[at - 1] ?? 0
      const piece = input.slice(index, end)
      return {
        segment: piece,
        index,
        input,
        ...(resolved.granularity === 'word' && { isWordLike: /[\p{L}\p{N}]/u.test(piece) }),
      }
    })
    const containing = (at = 0) => (at < input.length ? segments.findLast(({ index }) => index <= at) : undefined)
    return Object.defineProperty(segments, 'containing', { value: containing })
  }
  return { resolved, segment }
}
