import { kindOf, textOf } from './arguments.js'
import { data } from './native.js'
import { toPlain } from './plain.js'

/** A date or time that prints, and is written back, as it was read. One with no zone counts as UTC. */
class TomlDate extends Date {
  #text
  #time

  /** @param {string} text */
  constructor(text) {
    const dated = /^\d\d:/.test(text) ? `1970-01-01T${text}` : text
    super(/T[\d:.]+$/.test(dated) ? `${dated}Z` : dated)
    this.#text = text
    this.#time = this.getTime()
  }

  toJSON() {
    return Object.is(this.#time, this.getTime()) ? this.#text : this.toISOString()
  }

  toString() {
    return this.toJSON()
  }
}

export const TOML = {
  /** @param {unknown} text */
  parse: text => data.parseToml(textOf('TOML.parse', text), written => new TomlDate(written)),

  /** @param {unknown} value */
  stringify(value) {
    if (kindOf(value) !== 'an object') throw new TypeError(`TOML.stringify needs an object, not ${kindOf(value)}.`)
    const special = (/** @type {unknown} */ inner) =>
      inner instanceof Date ? { date: inner.toJSON() ?? '' } : undefined
    return data.writeToml(toPlain(value, { caller: 'TOML.stringify', hasNull: false, special }))
  },
}
