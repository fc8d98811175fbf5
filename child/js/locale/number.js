// Resolves the options of Intl.NumberFormat, and of a number's toLocaleString.
import { icu } from './native.js'
import { between, readOptions, remembering } from './options.js'
import { chooseTag, withKeywords } from './tags.js'

/** @typedef {Record<string, any>} Options */

/** @type {Record<string, import('./options.js').Rule>} */
export const DIGIT_RULES = {
  minimumIntegerDigits: between(1, 21),
  minimumFractionDigits: between(0, 100),
  maximumFractionDigits: between(0, 100),
  minimumSignificantDigits: between(1, 21),
  maximumSignificantDigits: between(1, 21),
  roundingMode: 'ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven'.split(' '),
  roundingPriority: ['auto', 'morePrecision', 'lessPrecision'],
  trailingZeroDisplay: ['auto', 'stripIfInteger'],
}

/** @type {Record<string, import('./options.js').Rule>} */
const RULES = {
  style: ['decimal', 'percent', 'currency', 'unit'],
  currency(code) {
    if (!/^[a-z]{3}$/i.test(code)) throw new RangeError(`currency: "${code}" is not a code of three letters`)
    return `${code}`.toUpperCase()
  },
  currencyDisplay: ['symbol', 'narrowSymbol', 'code'],
  currencySign: ['standard', 'accounting'],
  unit: String,
  unitDisplay: ['short', 'narrow', 'long'],
  notation: ['standard', 'compact', 'scientific', 'engineering'],
  compactDisplay: ['short', 'long'],
  useGrouping: [true, false, 'always', 'auto', 'min2'],
  signDisplay: ['auto', 'always', 'exceptZero', 'negative', 'never'],
  numberingSystem: String,
  ...DIGIT_RULES,
}

/** @param {Options} options @param {'Fraction' | 'Significant'} kind @param {number} usualLeast @param {number} usualMost */
function digitRange(options, kind, usualLeast, usualMost) {
  const [minimum, maximum] = [`minimum${kind}Digits`, `maximum${kind}Digits`]
  const least = options[minimum] ?? Math.min(usualLeast, options[maximum] ?? usualLeast)
  const most = options[maximum] ?? Math.max(usualMost, least)
  if (least > most) throw new RangeError(`${maximum} is less than ${minimum}`)
  return { [minimum]: least, [maximum]: most }
}

/** @param {Options} options @returns {Options} */
function digitsOf(options) {
  const { style, notation, roundingPriority = 'auto' } = options
  const has = (/** @type {string} */ kind) =>
    (options[`minimum${kind}Digits`] ?? options[`maximum${kind}Digits`]) !== undefined
  const isMoney = style === 'currency' && notation !== 'compact'
  const usual = isMoney ? icu.currencyDigits(options.currency) : 0
  const fraction = () => digitRange(options, 'Fraction', usual, isMoney || style === 'percent' ? usual : 3)
  const significant = () => digitRange(options, 'Significant', 1, 21)
  if (roundingPriority !== 'auto') return { ...fraction(), ...significant(), roundingPriority }
  if (has('Significant')) return { ...significant(), roundingPriority }
  if (has('Fraction') || notation !== 'compact') return { ...fraction(), roundingPriority }
  return {
    ...digitRange({}, 'Fraction', 0, 0),
    ...digitRange({}, 'Significant', 1, 2),
    roundingPriority: 'morePrecision',
  }
}

/** Decimal text and BigInts are formatted exactly, however many digits they have. @param {unknown} input */
function digitsIn(input) {
  if (typeof input === 'bigint' || (typeof input === 'string' && /^-?\d+(\.\d+)?$/.test(input))) return `${input}`
  const number = Number(input)
  return Object.is(number, -0) ? '-0' : `${number}`
}

export const numberFormatter = remembering((locales, given) => {
  const read = readOptions(given, RULES)
  const { style = 'decimal', notation = 'standard' } = read
  if (Object.hasOwn(RULES, style) && !read[style]) throw new TypeError(`The ${style} style needs a ${style} option`)
  const locale = chooseTag(locales)
  const tag = withKeywords(locale, { nu: read.numberingSystem })
  const resolved = {
    locale,
    numberingSystem: icu.numberingSystem(tag),
    style,
    ...(style === 'currency' && {
      currency: read.currency,
      currencyDisplay: read.currencyDisplay ?? 'symbol',
      currencySign: read.currencySign ?? 'standard',
    }),
    ...(style === 'unit' && { unit: read.unit, unitDisplay: read.unitDisplay ?? 'short' }),
    minimumIntegerDigits: read.minimumIntegerDigits ?? 1,
    ...digitsOf(read),
    useGrouping:
      read.useGrouping === true ? 'always' : (read.useGrouping ?? (notation === 'compact' ? 'min2' : 'auto')),
    notation,
    ...(notation === 'compact' && { compactDisplay: read.compactDisplay ?? 'short' }),
    signDisplay: read.signDisplay ?? 'auto',
    roundingMode: read.roundingMode ?? 'halfExpand',
    trailingZeroDisplay: read.trailingZeroDisplay ?? 'auto',
  }
  const write = icu.numberFormatter(tag, resolved)
  return {
    resolved,
    /** @param {unknown} number @returns {string} */
    format: number => write(digitsIn(number), false),
    /** @param {unknown} number */
    formatToParts: number => write(digitsIn(number), true),
  }
})

/** @param {number | bigint} number @param {unknown} locales @param {unknown} options */
export const toLocaleString = (number, locales, options) => numberFormatter(locales, options).format(number.valueOf())
