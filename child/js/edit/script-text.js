// A number or a string has no identity, so only the script's own text can show whether one is a copy, and of what.
import { native } from '../engine/native.js'

const KEY = String.raw`(?<![\w$-])([\w$]+(?:-[\w$]+)*)["'\]]*\s*`
const LIST = String.raw`\[((?:[^[\]]|\[[^[\]]{0,200}\]){0,2000})\]`
/** `a.key = …` or `{ key: … }`, then `key.push(…)`, then `a.key++` or `a.key += …`. */
const GIVINGS = [
  String.raw`(?::|(?:\?\?|\|\|)?=(?![=>]))\s*(?:${LIST}|([^,;\n})]{0,200}))`,
  String.raw`\.(?:push|unshift|concat)\(([^)]{0,2000})`,
  String.raw`(\+\+|--|[-+*/%]=)`,
]
const GIVING = new RegExp(`${KEY}(?=${GIVINGS.join('|')})`, 'g')

class Text {
  /** @type {Map<string, Set<string>>} */
  given = new Map()

  /** @param {string} text */
  constructor(text) {
    this.words = new Set(text.match(/-?\d+(?:\.\d+)?(?![\w-])|[\w$-]+/g))
    for (const [, key, ...forms] of text.matchAll(GIVING)) {
      const expressions = this.given.get(key) ?? new Set()
      for (const each of forms.join('').split(',')) expressions.add(each.trim())
      this.given.set(key, expressions)
    }
  }
}

/** @type {WeakMap<object, Text>} */
const texts = new WeakMap()

/** @param {Function} code */
function textOf(code) {
  if (!texts.has(code)) texts.set(code, new Text(Function.prototype.toString.call(code)))
  return /** @type {Text} */ (texts.get(code))
}

/** The expressions that the script gives to a key, or puts in the list there. @param {string} key @param {Function} [change] is asked first */
export function givenTo(key, change) {
  const own = change && textOf(change).given.get(key)
  return own ? [...own] : [...native.running.values()].flatMap(script => [...(textOf(script).given.get(key) ?? [])])
}

/** @param {unknown} word a name or a number @param {Function} [change] */
export const mentions = (word, change) =>
  (change ? [change] : [...native.running.values()]).some(code => textOf(code).words.has(`${word}`))

/** @param {string} expression @param {unknown} value */
export function isLiteral(expression, value) {
  if (typeof value === 'number') return /^-?\d+(\.\d+)?$/.test(expression) && +expression === value
  return typeof value === 'string'
    ? /^["'`]/.test(expression) && expression.slice(1, -1) === value
    : expression === JSON.stringify(value)
}

/** Whether it is a count or a sum, and so no copy. @param {string} expression */
export const isComputed = expression =>
  /[-+*/%]|\.(length|size)$/.test(expression.replaceAll(/(["'`]).*?(\1|$)|\[.*?\]|\(.*/g, ''))

/** The key that `doc.key`, `doc['key']` or `...doc.key[0]` reads. @param {string} expression */
export function keyRead(expression) {
  const list = expression.replace(/(?:\[\d+\]|\.at\(-?\d+\)?)+$/, '')
  return /^["'`]/.test(list) ? undefined : list.match(/([\w$-]+)["'\]]*$/)?.[1]
}
