// Reads the `locales` and `options` arguments. What cannot be honoured is refused by name.

/**
 * The values an option may have, or a function that converts and checks it.
 * @typedef {readonly unknown[] | ((value: any, name: string) => unknown)} Rule
 */

/** @param {number} min @param {number} max @returns {Rule} */
export const between = (min, max) => (value, name) => {
  if (value >= min && value <= max) return Math.floor(value)
  throw new RangeError(`${name} must be from ${min} to ${max}, not ${value}`)
}

/** @param {string} name @param {unknown} value @param {readonly unknown[]} allowed */
export function oneOf(name, value, allowed) {
  if (allowed.includes(value)) return value
  throw new RangeError(
    `${name}: ${JSON.stringify(value)} is not supported. Use ${allowed.map(item => JSON.stringify(item)).join(', ')}.`,
  )
}

/** @param {any} options @param {Record<string, Rule>} rules @returns {Record<string, any>} the options that are set */
export function readOptions(options, rules) {
  /** @type {Record<string, unknown>} */
  const read = {}
  if (options === null) throw new TypeError('The options must be an object, not null')
  for (const name in options) {
    const value = options[name]
    if (value === undefined) continue
    if (name === 'localeMatcher') oneOf(name, value, ['best fit', 'lookup'])
    else if (!Object.hasOwn(rules, name))
      throw new RangeError(`The option ${name} is not supported. These are: ${Object.keys(rules).join(', ')}.`)
    else read[name] = typeof rules[name] === 'function' ? rules[name](value, name) : oneOf(name, value, rules[name])
  }
  return read
}

/** More than a script's loop uses in turn, and few enough to scan. */
const REMEMBERED = 16

/**
 * Reuses what `build` made for equal arguments: a sort passes a fresh options object for each comparison.
 * @template Built @param {(locales: unknown, options: unknown) => Built} build
 * @returns {(locales: unknown, options: any) => Built}
 */
export function remembering(build) {
  /** @type {{ locale: unknown, options: Record<string, unknown>, count: number, built: Built }[]} */
  const recent = []
  return (locales, options) => {
    const locale = Array.isArray(locales) ? `[${locales}]` : locales
    scan: for (let index = 0; index < recent.length; index++) {
      const known = recent[index]
      if (known.locale !== locale || options === null) continue
      let count = 0
      for (const name in options) {
        if (options[name] !== known.options[name] || !(name in known.options)) continue scan
        count++
      }
      if (count === known.count) return known.built
    }
    const built = build(locales, options)
    /** @type {Record<string, unknown>} */
    const copy = {}
    for (const name in options) copy[name] = options[name]
    if (recent.unshift({ locale, options: copy, count: Object.keys(copy).length, built }) > REMEMBERED) recent.pop()
    return built
  }
}
