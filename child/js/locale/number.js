// Numbers in American English. It rounds decimal digits, as ICU does, so 1.005 gives 1.01 where toFixed gives 1.00.
import { between, oneOf, readOptions, remembering, requireAmerican } from './options.js'

/**
 * A magnitude: `digits` has no zero at either end, and `point` of them come before the decimal point.
 * @typedef {{ digits: string, point: number }} Decimal
 */

/** @type {Record<string, { symbol: string, narrowSymbol?: string, digits?: number }>} */
const CURRENCIES = {
  USD: { symbol: '$' },
  EUR: { symbol: '€' },
  GBP: { symbol: '£' },
  JPY: { symbol: '¥', digits: 0 },
  CNY: { symbol: 'CN¥', narrowSymbol: '¥' },
  INR: { symbol: '₹' },
  KRW: { symbol: '₩', digits: 0 },
  CAD: { symbol: 'CA$', narrowSymbol: '$' },
  AUD: { symbol: 'A$', narrowSymbol: '$' },
  MXN: { symbol: 'MX$', narrowSymbol: '$' },
  BRL: { symbol: 'R$' },
}

const THOUSANDS = { short: ['', 'K', 'M', 'B', 'T'], long: ['', ' thousand', ' million', ' billion', ' trillion'] }

/** @type {Record<string, import('./options.js').Rule>} */
const RULES = {
  style: ['decimal', 'percent', 'currency'],
  currency: (code, name) => oneOf(name, `${code}`.toUpperCase(), Object.keys(CURRENCIES)),
  currencyDisplay: ['symbol', 'narrowSymbol'],
  notation: ['standard', 'compact'],
  compactDisplay: ['short', 'long'],
  useGrouping: [true, false, 'always', 'auto', 'min2'],
  signDisplay: ['auto', 'always', 'exceptZero', 'negative', 'never'],
  minimumIntegerDigits: between(1, 21),
  minimumFractionDigits: between(0, 100),
  maximumFractionDigits: between(0, 100),
  minimumSignificantDigits: between(1, 21),
  maximumSignificantDigits: between(1, 21),
  roundingMode: ['halfExpand'],
  numberingSystem: ['latn'],
}

/** @type {Decimal} */
const ZERO = { digits: '', point: 1 }

/** @param {string} digits @param {number} point @returns {Decimal} */
function decimal(digits, point) {
  const start = digits.search(/[1-9]/)
  return start < 0 ? ZERO : { digits: digits.slice(start).replace(/0+$/, ''), point: point - start }
}

/** @param {string} text a number as JavaScript writes it @param {number} shift the power of ten to multiply by */
function parseDecimal(text, shift) {
  const [mantissa, exponent = 0] = text.replace(/^[-+]/, '').split('e')
  const [whole, fraction = ''] = mantissa.split('.')
  return decimal(whole + fraction, whole.length + Number(exponent) + shift)
}

/** Keeps `count` digits, rounding half away from zero. @param {Decimal} value @param {number} count */
function round(value, count) {
  if (count >= value.digits.length) return value
  if (count < 0) return ZERO
  const kept = value.digits.slice(0, count)
  if (value.digits[count] < '5') return decimal(kept, value.point)
  const raised = `${BigInt(kept) + 1n}`
  return decimal(raised, value.point + raised.length - count)
}

/**
 * How many digits to keep, and the fewest decimals to show, given how many digits come before the point.
 * @param {Record<string, any>} options
 * @returns {{ keep(point: number): number, decimals(point: number): number }}
 */
function precisionOf({ style, currency, notation, ...options }) {
  const { minimumFractionDigits: least, maximumFractionDigits: most } = options
  const { minimumSignificantDigits: leastSignificant, maximumSignificantDigits: mostSignificant } = options
  if (leastSignificant || mostSignificant) {
    if (leastSignificant > mostSignificant)
      throw new RangeError('maximumSignificantDigits is less than minimumSignificantDigits')
    return { keep: () => mostSignificant ?? 21, decimals: point => (leastSignificant ?? 1) - point }
  }
  if (least > most) throw new RangeError('maximumFractionDigits is less than minimumFractionDigits')
  const compact = notation === 'compact'
  if (compact && least === undefined && most === undefined)
    return { keep: point => Math.max(point, 2), decimals: () => 0 }
  const usualLeast = style === 'currency' && !compact ? (CURRENCIES[currency].digits ?? 2) : 0
  const usualMost = style === 'percent' || (style === 'currency' && !compact) ? usualLeast : 3
  return {
    keep: point => point + (most ?? Math.max(usualMost, least ?? 0)),
    decimals: () => least ?? Math.min(usualLeast, most ?? usualLeast),
  }
}

/** @param {string} whole */
function grouped(whole) {
  let text = whole.slice(0, whole.length % 3 || 3)
  for (let start = text.length; start < whole.length; start += 3) text += `,${whole.slice(start, start + 3)}`
  return text
}

/** @param {string} display @param {boolean} negative @param {boolean} zero */
function signOf(display, negative, zero) {
  if (display === 'never' || (zero && (display === 'exceptZero' || display === 'negative'))) return ''
  if (negative) return '-'
  return display === 'always' || display === 'exceptZero' ? '+' : ''
}

export const numberFormatter = remembering((locales, given) => {
  requireAmerican(locales, 'toFixed')
  const options = readOptions(given, RULES)
  const { style, signDisplay = 'auto', minimumIntegerDigits = 1 } = options
  if (style === 'currency' && !options.currency) throw new TypeError('The currency style needs a currency option')
  const compact = options.notation === 'compact'
  if (compact && style === 'percent')
    throw new RangeError('notation: "compact" is not supported with the percent style')
  const precision = precisionOf(options)
  const currency = style === 'currency' ? CURRENCIES[options.currency] : undefined
  const prefix = (options.currencyDisplay === 'narrowSymbol' && currency?.narrowSymbol) || (currency?.symbol ?? '')
  const suffix = style === 'percent' ? '%' : ''
  const units = compact ? THOUSANDS[options.compactDisplay === 'long' && !currency ? 'long' : 'short'] : ['']
  const grouping = options.useGrouping ?? (compact ? 'min2' : 'auto')
  const groupsFrom = grouping === 'min2' ? 5 : 4

  /** @param {Decimal} exact */
  function magnitude(exact) {
    /** @param {Decimal} value */
    const unitOf = value => Math.min(Math.max(Math.floor((value.point - 1) / 3), 0), units.length - 1)
    const rounded = round(exact, precision.keep(exact.point - 3 * unitOf(exact)))
    // Rounding may reach the next unit: 999,999 is 1M.
    const unit = unitOf(rounded)
    const { digits } = rounded
    const point = rounded.point - 3 * unit
    const whole = (point > 0 ? digits.slice(0, point).padEnd(point, '0') : '').padStart(minimumIntegerDigits, '0')
    const fraction = (point > 0 ? digits.slice(point) : '0'.repeat(-point) + digits).padEnd(
      precision.decimals(point),
      '0',
    )
    const text =
      (grouping && whole.length >= groupsFrom ? grouped(whole) : whole) + (fraction && `.${fraction}`) + units[unit]
    return { text, zero: !digits }
  }

  return (/** @type {unknown} */ input) => {
    // Decimal text is formatted exactly, however many digits it has.
    const isExact = typeof input === 'bigint' || (typeof input === 'string' && /^[-+]?\d+(\.\d+)?$/.test(input))
    const number = Number(input)
    const { text, zero } =
      isExact || Number.isFinite(number)
        ? magnitude(parseDecimal(`${isExact ? input : number}`, style === 'percent' ? 2 : 0))
        : { text: Number.isNaN(number) ? 'NaN' : '∞', zero: Number.isNaN(number) }
    return signOf(signDisplay, number < 0 || Object.is(number, -0), zero) + prefix + text + suffix
  }
})

/** @param {number | bigint} number @param {unknown} locales @param {unknown} options */
export const toLocaleString = (number, locales, options) => numberFormatter(locales, options)(number.valueOf())
