// Gives a scalar that is written at a new place the spelling that it was read with. To a script `3.10` is 3.1 and `0755`
// is text, but to other programs they are not.
import { data } from '../data/native.js'
import { isCollection, isTagged } from './compare.js'
import { givenTo, isComputed, isLiteral, isMadeFrom, keyRead, mentions } from '../engine/script-text.js'
import { sliceOf } from './text.js'

/** @typedef {import('../data/native.js').Node} Node */
/** @typedef {import('../data/native.js').Spellings} Spellings */
/** @typedef {{ key: string, text?: string, isGone?: boolean }} Source A scalar that was read. It has `text` if a writer would spell it otherwise. */
/** @typedef {(key: string, value: string | number, text: string | undefined) => void} Visitor */
/** @typedef {{ now: unknown, visit(visitor: Visitor): void, change?: Function }} Edited The document that is being changed. */

/** Stands for the key of a scalar that is itself a key. */
export const AS_KEY = '\0key'
/** Such as `3.10`, which is another version once its number is made text. */
export const ENDS_IN_ZERO = /^\d+\.\d*[1-9]0+$/

/** @param {unknown} value @returns {value is string | number} */
const hasSpellings = value => typeof value === 'number' || (typeof value === 'string' && !!data.olderYamlType(value))

/** One that a script is as likely to make as to copy. @param {string | number} value */
const isCommon = value => (typeof value === 'number' ? Number.isInteger(value) : /^[a-z]/i.test(value))

/** @param {string} text @param {Node} node @param {any} value @param {string} key @param {Visitor} visitor */
export function visitScalars(text, node, value, key, visitor) {
  if (node.entries) {
    const members = isTagged(value) ? value.value : value
    for (const [at, entry] of node.entries.entries())
      visitScalars(text, entry.node, members?.[entry.key ?? at], entry.key ?? key, visitor)
  } else if (node.kind === 'scalar' && hasSpellings(value)) {
    const written = sliceOf(text, node)
    const hasTag = node.inner > node.mark && text.slice(node.mark, node.inner).includes('!')
    const isUsual = hasTag || (typeof value === 'number' ? written === `${value}` : /^["'|>]/.test(written))
    visitor(key, value, isUsual ? undefined : written)
  }
}

/** @param {string} key @param {string | number} value @param {string} spelling */
export function doubt(key, value, spelling) {
  const [usual, way] =
    typeof value === 'string'
      ? [JSON.stringify(value), `For text, write ${key}: String(…), or pass { forceQuotes: true } to stringify.`]
      : Number.isInteger(value)
        ? [value, `For a whole number, write ${value}n or BigInt(…).`]
        : [value, `For a version, write it as text: '${spelling}'.`]
  return new TypeError(
    `Cannot tell whether ${key || 'a value'} is to hold ${spelling}, as it was read, or ${usual}, and other programs ` +
      `take those for different values. ${way} To have ${spelling} as it stands, change the text with Edit.`,
  )
}

/** @param {string} key @param {string | number} value @param {Source[]} sources */
function agreed(key, value, sources) {
  const texts = new Set(sources.map(({ text }) => text))
  if (texts.size > 1) throw doubt(key, value, `${[...texts].find(Boolean)}`)
  return sources[0].text
}

/** The scalars of a document by their values, one for each key and spelling. @param {Edited} edited */
function sourcesIn({ now, visit }) {
  /** @type {Map<unknown, Map<string, Source>>} */
  const sources = new Map()
  /** How many times fewer a key holds a value now. @type {Map<string, number>} */
  const lost = new Map()
  const count = (/** @type {string} */ id, /** @type {number} */ by) => lost.set(id, (lost.get(id) ?? 0) + by)
  visit((key, value, text) => {
    sources.set(value, (sources.get(value) ?? new Map()).set(`${key}\0${text}`, { key, text }))
    count(`${key}\0${value}`, 1)
  })
  /** @param {any} value @param {string} key */
  function countStaying(value, key) {
    if (isTagged(value)) countStaying(value.value, key)
    else if (Array.isArray(value)) for (const item of value) countStaying(item, key)
    else if (isCollection(value)) for (const name in value) countStaying(value[name], name)
    else if (sources.has(value)) count(`${key}\0${value}`, -1)
  }
  countStaying(now, '')
  return new Map(
    Array.from(sources, ([value, found]) => {
      const all = Array.from(found.values(), each => ({
        ...each,
        isGone: Number(lost.get(`${each.key}\0${value}`)) > 0,
      }))
      return [value, { all, keys: new Set(all.map(({ key }) => key)), isUnusual: all.some(({ text }) => text) }]
    }),
  )
}

export class Speller {
  #parsed
  #edited
  /** @type {ReturnType<typeof sourcesIn> | undefined} */
  #sources

  /** @param {Spellings} [parsed] of all the texts in this format that the script has parsed @param {Edited} [edited] */
  constructor(parsed, edited) {
    this.#parsed = parsed
    this.#edited = edited
  }

  get isIdle() {
    return !this.#edited && (this.#parsed?.isEmpty() ?? true)
  }

  /** Whether the script gives a key this very value in its own text. @param {string} key @param {unknown} value */
  isLiteral(key, value) {
    return givenTo(key, this.#edited?.change).some(each => isLiteral(each, value))
  }

  /**
   * A spelling other than the usual one. It throws where that would be a guess.
   * @param {string} key the nearest one above the value @param {unknown} value
   * @param {boolean} [hasStyle] whether its place has a style of its own to follow
   */
  of(key, value, hasStyle = false) {
    if (typeof value === 'string' && key !== AS_KEY) {
      this.#refuseLostZero(key, value)
      this.#refuseJoinedDigits(key, value)
    }
    if (!hasSpellings(value)) return undefined
    const edited = key === AS_KEY ? undefined : this.#edited
    const inDocument = edited && (this.#sources ??= sourcesIn(edited)).get(value)
    const isOwn = !!inDocument && (inDocument.isUnusual || inDocument.keys.has(key))
    /** @type {Source[]} */
    const sources = isOwn ? (inDocument.isUnusual ? inDocument.all : []) : (this.#parsed?.find(key, value) ?? [])
    const sameKey = sources.filter(source => source.key === key)
    if (key === AS_KEY) return sameKey.length === 1 ? sameKey[0].text : undefined
    if (sources.length === 0 && !edited) return undefined

    const given = givenTo(key, edited?.change)
    const literal = given.find(each => isLiteral(each, value))
    const hasPoint = typeof value === 'number' && !!literal?.includes('.')
    const asWritten = { key, text: hasPoint && literal !== `${value}` ? literal : undefined }
    if (sources.length === 0) return asWritten.text
    if (typeof value === 'string' && given.some(each => each.startsWith('String('))) return undefined

    const read = given.map(keyRead)
    const copied = sources.filter(source => read.includes(source.key))
    if (copied.length > 0 || hasPoint) {
      const moved = sameKey.filter(({ isGone }) => isGone ?? !edited)
      return agreed(key, value, [...copied, ...moved, ...(literal ? [asWritten] : [])])
    }
    const isMade = !!literal || (typeof value === 'number' && given.length > 0 && given.every(isComputed))
    const mayBeCopy = (/** @type {Source} */ source) =>
      !isCommon(value) || source.isGone || (source.text && source.key !== key && mentions(source.key, edited?.change))
    if (hasStyle && (isMade || !sources.some(mayBeCopy))) return undefined
    if (sameKey.length > 0) return literal && edited && sameKey.length > 1 ? undefined : agreed(key, value, sameKey)
    return isMade ? undefined : this.#ofAnotherKey(key, value, sources, isOwn)
  }

  /** `'python:' + doc.version` makes 'python:3.1' of 3.10. @param {string} key @param {string} value */
  #refuseLostZero(key, value) {
    const edited = this.#edited
    if (!edited) return
    for (const number of value.match(/(?<![\d.])\d+\.\d+(?!\.?\d)/g) ?? []) {
      const sources = (this.#sources ??= sourcesIn(edited)).get(+number)?.all ?? []
      const source = sources.find(
        each => ENDS_IN_ZERO.test(each.text ?? '') && isMadeFrom(key, each.key, edited.change),
      )
      if (source && number === `${+number}`)
        throw new TypeError(
          `${source.key}: ${source.text} is the number ${number}, so as text in ${key} it would lose a digit. Write '${source.text}'.`,
        )
    }
  }

  /** `007` is text, so `doc.build + 1` makes '0071'. @param {string} key @param {string} value */
  #refuseJoinedDigits(key, value) {
    const edited = this.#edited
    if (!edited || !/^\d[\w.]{0,40}\d$/.test(value)) return
    if (!givenTo(key, edited.change).some(each => each === '+=' || /\+\s*\d+$/.test(each))) return
    for (let length = value.length - 1; /\d/.test(value[length]) && length > 0; length--) {
      const old = value.slice(0, length)
      if ((this.#sources ??= sourcesIn(edited)).get(old)?.keys.has(key))
        throw new TypeError(
          `${key}: ${old} is text, so + has made ${value} of it. For a sum, start from Number(…), and give it any leading zeros with padStart.`,
        )
    }
  }

  /** For a value whose way the script does not show. @param {string} key @param {string | number} value @param {Source[]} sources @param {boolean} isOwn */
  #ofAnotherKey(key, value, sources, isOwn) {
    const change = this.#edited?.change
    const gone = sources.filter(source => source.isGone && !(isCommon(value) && givenTo(source.key, change).length > 0))
    if (gone.length > 0) {
      const spelling = agreed(key, value, gone)
      // `delete doc.rate; doc.workers = count()` renames nothing, though `doc.workers = doc[name]` may.
      const isOfElsewhere = isCommon(value) && givenTo(key, change).some(each => !/\[[\w$]+\]$/.test(each))
      if (spelling && isOfElsewhere) throw doubt(key, value, spelling)
      return spelling
    }
    const named = sources.filter(source => mentions(source.key, change))
    const spelling = (named.length > 0 ? named : sources).find(({ text }) => text)?.text
    if (!spelling || (named.length === 0 && mentions(value, change))) return undefined
    const isCopyLikely = isOwn || named.length > 0
    if (!isCommon(value))
      return isCopyLikely || sources.every(({ text }) => text === spelling)
        ? agreed(key, value, named.length > 0 ? named : sources)
        : undefined
    // A script does not compute a word.
    if (isCopyLikely || (typeof value === 'string' && sources.every(({ text }) => text)))
      throw doubt(key, value, spelling)
    return undefined
  }
}

/**
 * The edits that give a newly written text its spellings.
 * @param {Speller} speller @param {Node} node @param {any} value @param {string} key @returns {import('./text.js').Edit[]}
 */
export function respell(speller, node, value, key) {
  if (isTagged(value)) {
    // The writer would escape the second `!` of `!!python/name`, which makes it another tag.
    const tag = { start: node.mark, end: node.inner, text: (node.mark > 0 ? ' ' : '') + value.tag }
    return [tag, ...(node.entries ? respell(speller, node, value.value, key) : [])]
  }
  if (node.entries) {
    return node.entries.flatMap((entry, at) => [
      ...(entry.keyNode ? respell(speller, entry.keyNode, entry.key, AS_KEY) : []),
      ...respell(speller, entry.node, value[entry.key ?? at], entry.key ?? key),
    ])
  }
  const text = speller.of(key, value)
  return text ? [{ ...node, text }] : []
}
