// toLocaleUpperCase and toLocaleLowerCase.
import { icu } from './native.js'
import { canonicalTags } from './tags.js'

/** @param {boolean} toUpper @returns {(text: unknown, locales: unknown) => string} */
const inLocale = toUpper => (text, locales) => {
  const [tag = 'default'] = canonicalTags(locales)
  if (tag !== 'default') return icu.changeCase(tag, String.prototype.toWellFormed.call(text), toUpper)
  return (toUpper ? String.prototype.toUpperCase : String.prototype.toLowerCase).call(text)
}

export const toLocaleUpperCase = inLocale(true)
export const toLocaleLowerCase = inLocale(false)
