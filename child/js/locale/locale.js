// Intl.Locale, for reading a tag.
import { icu } from './native.js'
import { canonicalTags } from './tags.js'

const SUBTAGS = /^([a-z]+)(?:-([A-Z][a-z]{3}))?(?:-([A-Z]{2}|\d{3})\b)?(?:-\w{4,})*/

export class Locale {
  #tag

  /** @param {unknown} tag @param {unknown} [options] */
  constructor(tag, options) {
    if (tag === undefined || options !== undefined) throw new TypeError('Intl.Locale takes a tag, and no options')
    this.#tag = canonicalTags(tag)[0]
    const [baseName, language, script, region] = SUBTAGS.exec(this.#tag) ?? []
    Object.assign(this, { baseName, language, script, region })
  }

  maximize() {
    return new Locale(icu.likelyTag(this.#tag, true))
  }

  minimize() {
    return new Locale(icu.likelyTag(this.#tag, false))
  }

  toString() {
    return this.#tag
  }
}
