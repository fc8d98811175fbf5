import { web } from './native.js'
import { tagWithName, wellFormed } from './values.js'

/** @typedef {[name: string, value: string]} Pair */

/** @param {any} init @returns {Pair[]} */
function pairsOf(init) {
  if (Object(init) !== init) return web.parseQuery(wellFormed(init ?? '').replace(/^\?/, ''))
  return Array.from(Symbol.iterator in init ? init : Object.entries(init), (/** @type {any} */ entry) => {
    const pair = Object(entry) === entry ? [...entry] : []
    if (pair.length !== 2) throw new TypeError('Each query pair must be an iterable [name, value] tuple')
    return [wellFormed(pair[0]), wellFormed(pair[1])]
  })
}

/** @param {unknown} name @param {unknown} [value] @returns {(pair: Pair) => boolean} */
function matching(name, value) {
  const wantedName = wellFormed(name)
  const wantedValue = value === undefined ? undefined : wellFormed(value)
  return pair => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue)
}

/**
 * Fills a URL's `searchParams` from its query, and has it report changes.
 * @type {(params: URLSearchParams, search: string, onChange: () => void) => void}
 */
export let follow

export class URLSearchParams {
  #pairs
  /** @type {(() => void) | undefined} */
  #onChange

  static {
    tagWithName(this)
    follow = (params, search, onChange) => {
      params.#pairs = pairsOf(search)
      params.#onChange = onChange
    }
  }

  /** @param {unknown} [init] */
  constructor(init) {
    this.#pairs = pairsOf(init)
  }

  get size() {
    return this.#pairs.length
  }

  /** @param {unknown} name */
  get(name) {
    return this.#pairs.find(matching(name))?.[1] ?? null
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#pairs.filter(matching(name)).map(pair => pair[1])
  }

  /** @param {unknown} name @param {unknown} [value] */
  has(name, value) {
    return this.#pairs.some(matching(name, value))
  }

  /** @param {unknown} name @param {unknown} value */
  append(name, value) {
    this.#pairs.push([wellFormed(name), wellFormed(value)])
    this.#onChange?.()
  }

  /** @param {unknown} name @param {unknown} value */
  set(name, value) {
    const matches = matching(name)
    const first = this.#pairs.find(matches)
    if (!first) return this.append(name, value)
    first[1] = wellFormed(value)
    this.#pairs = this.#pairs.filter(pair => pair === first || !matches(pair))
    this.#onChange?.()
  }

  /** @param {unknown} name @param {unknown} [value] */
  delete(name, value) {
    const matches = matching(name, value)
    this.#pairs = this.#pairs.filter(pair => !matches(pair))
    this.#onChange?.()
  }

  sort() {
    this.#pairs.sort(([left], [right]) => (left < right ? -1 : Number(left > right)))
    this.#onChange?.()
  }

  /** @param {(value: string, name: string, params: this) => void} visit @param {unknown} [self] */
  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this)
  }

  /** By index, since the list may be replaced while a loop runs. */
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield this.#pairs[index].slice()
  }

  keys() {
    return this.entries().map(pair => pair[0])
  }

  values() {
    return this.entries().map(pair => pair[1])
  }

  [Symbol.iterator]() {
    return this.entries()
  }

  toString() {
    return this.#pairs.map(([name, value]) => `${web.encodeQueryText(name)}=${web.encodeQueryText(value)}`).join('&')
  }
}
