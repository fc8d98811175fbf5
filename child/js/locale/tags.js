// Chooses the locale to format in.
import { icu } from './native.js'

const DEFAULT = 'en-US'

/** @param {any} locales @returns {string[]} */
export function canonicalTags(locales) {
  const list = locales === undefined ? [] : Array.isArray(locales) ? locales : [locales]
  const tags = list.map(given => {
    const tag = given === 'default' ? given : icu.canonicalTag(`${given}`.toWellFormed())
    if (tag === undefined) throw new RangeError(`Invalid locale: ${JSON.stringify(given)}`)
    return tag
  })
  return [...new Set(tags)]
}

/** @param {unknown} locales */
export const supportedTags = locales => canonicalTags(locales).filter(tag => tag !== 'default' && icu.hasLocale(tag))

/** The first locale that there is data for. @param {unknown} locales */
export const chooseTag = locales => supportedTags(locales ?? undefined)[0] ?? DEFAULT

/** Sets extensions such as `-u-nu-arab`, which is how ICU4X takes them. @param {string} tag @param {Record<string, unknown>} keywords */
export function withKeywords(tag, keywords) {
  let [base, extension = ''] = tag.replace(/-x-.*/, '').split(/-u(?=-)/)
  for (const [key, value] of Object.entries(keywords))
    if (value) extension = `${extension.replace(new RegExp(`-${key}(-\\w{3,})*(?=-|$)`), '')}-${key}-${value}`
  return canonicalTags(extension ? `${base}-u${extension}` : base)[0]
}
