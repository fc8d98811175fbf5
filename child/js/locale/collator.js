// Reads the arguments of `Intl.Collator` and `localeCompare`.
import { web } from '../web/native.js'
import { readOptions, remembering } from './options.js'
import { chooseTag, withKeywords } from './tags.js'

const RULES = {
  usage: ['sort'],
  sensitivity: ['base', 'accent', 'case', 'variant'],
  ignorePunctuation: Boolean,
  collation: String,
  numeric: Boolean,
  caseFirst: ['upper', 'lower', 'false'],
}

export const collator = remembering((locales, given) => {
  const { sensitivity = 'variant', ignorePunctuation, collation, numeric, caseFirst } = readOptions(given, RULES)
  const locale = chooseTag(locales)
  const tag = withKeywords(locale, { co: collation, kn: numeric?.toString(), kf: caseFirst })
  const { compare, ...settled } = web.collator(tag, sensitivity, ignorePunctuation)
  return { compare, resolved: { locale, usage: 'sort', sensitivity, ...settled } }
})
