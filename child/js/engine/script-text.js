// What the script's own text shows: which keys it reads, and what it gives to them. A number or a string has no identity,
// so nothing else can tell whether one is a copy.
import { native } from './native.js'

const KEY = String.raw`(?<![\w$-])([\w$]+(?:-[\w$]+)*)["'\]]*\s*`
const LIST = String.raw`\[((?:[^[\]]|\[[^[\]]{0,200}\]){0,2000})\]`
/** `a.key = …` or `{ key: … }`, then `key.push(…)`, then `a.key++` or `a.key += …`. */
const GIVINGS = [
  String.raw`(?::|(?:\?\?|\|\|)?=(?![=>]))\s*(?:${LIST}|([^,;\n})]{0,200}))`,
  String.raw`\.(?:push|unshift|concat)\(([^)]{0,2000})`,
  String.raw`(\+\+|--|[-+*/%]=)`,
]
const GIVING = new RegExp(`${KEY}(?=${GIVINGS.join('|')})`, 'g')
const STRING_OR_COMMENT = /(["'])(?:\\.|(?!\1)[^\\\n])*\1|`(?:\\[^]|[^\\`])*`|(?<=[\s;,{])(\/\/.*|\/\*[^]*?\*\/)/g
const DECLARED = /\b(?:const|let|var)\s+([\w$]+)\s*=/g
/** Parameters, patterns and the variables of loops, whose values the text does not show. */
const BOUND =
  /\b(?:const|let|var)\s*(?:[[{][^=]{0,200}|[\w$]+\s+(?:of|in)\b)|(?:\([^()]{0,200}\)|(?<![\w$])[\w$]+)\s*=>|\bfunction\b[^()]{0,80}\([^()]{0,200}/g
/** The `i` of `list.map((item, i) => …)` and of `for (const [i, item] of list.entries())`. */
const INDEX =
  /\.(?:forEach|map|flatMap)\((?:async\s*)?\((?:[\w$]+|[[{][^()]{0,200}[\]}]),\s*([\w$]+)\)|\[([\w$]+),[^()\n]{0,200}\.entries\(\)/g
/** The `key` of `a.key`, `a['key']` and `{ key } = a`. */
const MEMBER = /(?<=\.)[\w$]+|(?<=[\w$\]).]\[["'])[\w$-]+|(?<=[{,]\s?)[\w$]+(?=[^{}\n]{0,200}\}\)?\s?=)/g
/** How many variables a value is followed through. */
const MAX_HOPS = 3

/** What `a ? b : c`, `b ?? c` or `b || c` may give. @param {string} expression */
const choicesOf = expression =>
  /^(["'`])[^"'`]*\1$/.test(expression) ? [expression] : expression.replace(/^.*?\s\?\s/, '').split(/\s:\s|\?\?|\|\|/)

class Text {
  /** @type {Map<string, Set<string>>} */
  given = new Map()

  /** @param {string} source */
  constructor(source) {
    const text = source.replace(STRING_OR_COMMENT, (all, _quote, comment) => (comment ? '' : all))
    this.declared = new Set(Array.from(text.matchAll(DECLARED), ([, name]) => name))
    this.bound = new Set(text.match(BOUND)?.flatMap(each => each.match(/[\w$]+/g) ?? []))
    this.indexes = new Set(Array.from(text.matchAll(INDEX), ([, first, second]) => first ?? second))
    this.words = new Set(text.match(/-?\d+(?:\.\d+)?(?![\w-])|[\w$-]+/g))
    this.members = new Set(text.match(MEMBER))
    for (const [, key, ...forms] of text.matchAll(GIVING)) {
      const expressions = this.given.get(key) ?? new Set()
      for (const each of forms.join('').split(','))
        for (const choice of choicesOf(each.trim())) expressions.add(choice.trim())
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

/** The nearest texts that pass a test. @param {Function | undefined} change @param {(text: Text) => boolean} test */
const textsWhere = (change, test) =>
  change && test(textOf(change)) ? [textOf(change)] : Array.from(native.running.values(), textOf).filter(test)

/** What a variable was given, or else the expression itself. @param {string} expression @param {Function | undefined} change @param {number} hops @returns {string[]} */
function followed(expression, change, hops) {
  const [text] = textsWhere(change, ({ declared, bound }) => declared.has(expression) || bound.has(expression))
  if (!text || hops === 0) return [expression]
  if (text.bound.has(expression)) return [text.indexes.has(expression) ? '++' : expression]
  return [...(text.given.get(expression) ?? [])].flatMap(each => followed(each, change, hops - 1))
}

/** The expressions that the script gives to a key, or puts in the list there. @param {string} key @param {Function} [change] is asked first */
export const givenTo = (key, change) =>
  textsWhere(change, ({ given }) => given.has(key))
    .flatMap(({ given }) => [...(given.get(key) ?? [])])
    .flatMap(each => followed(each, change, MAX_HOPS))

/** @param {unknown} word a name or a number @param {Function} [change] */
export const mentions = (word, change) =>
  (change ? [change] : [...native.running.values()]).some(code => textOf(code).words.has(`${word}`))

/** @param {string} key */
export const readsKey = key => [...native.running.values()].some(code => textOf(code).members.has(key))

/** The statement of the script that declares `name`, as far as its brackets show. @param {string} name */
export function declarationOf(name) {
  const source = [...native.running.values()].map(code => Function.prototype.toString.call(code)).join('\n')
  const start = source.search(new RegExp(String.raw`\b(?:function\s+|(?:const|let|var)\s+)${name}\b`))
  let depth = 0
  for (const { 0: mark, index } of start < 0 ? [] : source.slice(start).matchAll(/[()[\]{};]|(?<!=>)\n(?!\s*\.)/g)) {
    depth += Number('([{'.includes(mark)) - Number(')]}'.includes(mark))
    if (depth <= 0 && ';\n'.includes(mark)) return source.slice(start, start + index)
  }
  return ''
}

/** @param {string} expression @param {unknown} value */
export function isLiteral(expression, value) {
  if (typeof value === 'number') return /^-?\d+(\.\d+)?$/.test(expression) && +expression === value
  return typeof value === 'string'
    ? /^["'`]/.test(expression) && expression.slice(1, -1) === value
    : expression === JSON.stringify(value)
}

const ROUNDING = /^(?:Math\.(?:round|floor|ceil|trunc)|(?:Number\.)?parseInt)\(/

/** Whether it is a count or a sum, and so no copy. @param {string} expression */
export const isComputed = expression =>
  ROUNDING.test(expression) ||
  /[-+*/%]|\.(length|size)$/.test(expression.replaceAll(/(["'`]).*?(\1|$)|\[.*?\]|\(.*/g, ''))

/** The key that `doc.key`, `doc['key']` or `...doc.key[0]` reads. @param {string} expression */
export function keyRead(expression) {
  const list = expression.replace(/(?:\[\d+\]|\.at\(-?\d+\)?)+$/, '')
  return /^["'`]/.test(list) || ROUNDING.test(list) ? undefined : list.match(/([\w$-]+)["'\]]*$/)?.[1]
}

/** Whether what the script gives to a key reads another, as `'v' + doc.other` does. @param {string} key @param {string} other @param {Function} [change] */
export const isMadeFrom = (key, other, change) =>
  givenTo(key, change).some(each => each.match(/(?<=\.|\[["']|\$\{)[\w$-]+/g)?.includes(other))
