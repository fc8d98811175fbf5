import { web } from './native.js'
import { URLSearchParams, follow } from './search-params.js'
import { tagWithName, wellFormed } from './values.js'

/** @import { UrlPart } from './native.js' */

/** @type {UrlPart[]} */
const SETTABLE = ['protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash']

/** @param {unknown} input @param {unknown} [base] */
const parse = (input, base) => web.parseUrl(wellFormed(input), base === undefined ? base : wellFormed(base))

/** @param {unknown} input @param {unknown} [base] @returns {never} */
function invalid(input, base) {
  const where = base === undefined ? '' : ` with the base ${JSON.stringify(`${base}`)}`
  const error = new TypeError(`Invalid URL: ${JSON.stringify(`${input}`)}${where}`)
  throw Object.assign(error, { code: 'ERR_INVALID_URL', input: `${input}` })
}

export class URL {
  #parts
  /** @type {URLSearchParams | undefined} */
  #params

  static {
    tagWithName(this)
    for (const part of SETTABLE) {
      Object.defineProperty(this.prototype, part, {
        configurable: true,
        /** @this {URL} */
        get() {
          return this.#parts[part]
        },
        /** @this {URL} */
        set(value) {
          this.#change(part, wellFormed(value))
          if (part === 'search') this.#refreshParams()
        },
      })
    }
  }

  /** @param {unknown} input @param {unknown} [base] */
  static canParse(input, base) {
    return parse(input, base) !== undefined
  }

  /** @param {unknown} input @param {unknown} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null
  }

  /** @param {unknown} input @param {unknown} [base] */
  constructor(input, base) {
    this.#parts = parse(input, base) ?? invalid(input, base)
  }

  /** @param {UrlPart} part @param {string} value */
  #change(part, value) {
    this.#parts = web.urlWithPart(this.#parts.href, part, value) ?? this.#parts
  }

  #refreshParams() {
    if (this.#params) follow(this.#params, this.#parts.search, () => this.#change('search', `${this.#params}`))
  }

  get href() {
    return this.#parts.href
  }

  set href(value) {
    this.#parts = parse(value) ?? invalid(value)
    this.#refreshParams()
  }

  get origin() {
    return this.#parts.origin
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams()
      this.#refreshParams()
    }
    return this.#params
  }

  toString() {
    return this.href
  }

  toJSON() {
    return this.href
  }
}
