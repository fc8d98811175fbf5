// Node's `createHash` and `createHmac`, and Web Crypto's `digest`.
import { Buffer } from './buffer.js'
import { codec } from './codecs.js'
import { bytesOf } from './values.js'
import { kindOf } from '../data/arguments.js'
import { data } from '../data/native.js'

/** @param {unknown} input @param {unknown} [encoding] */
function toBytes(input, encoding) {
  if (typeof input === 'string') return codec(encoding).toBytes(input)
  if (ArrayBuffer.isView(input) || input instanceof ArrayBuffer) return bytesOf(input)
  throw new TypeError(`A hash needs text or bytes, not ${kindOf(input)}.`)
}

class Hash {
  #hasher
  #isDigested = false

  /** @param {unknown} algorithm @param {Uint8Array} [key] */
  constructor(algorithm, key) {
    const hasher = data.hasher(`${algorithm}`.toLowerCase().replace(/^sha-/, 'sha'), key)
    if (!hasher) throw new TypeError(`There is no hash ${algorithm}. Use md5, sha1, sha224, sha256, sha384 or sha512.`)
    this.#hasher = hasher
  }

  #open() {
    if (this.#isDigested) throw new Error('Digest already called')
    return this.#hasher
  }

  /** @param {unknown} input @param {unknown} [encoding] */
  update(input, encoding) {
    this.#open()(toBytes(input, encoding))
    return this
  }

  /** @param {unknown} [encoding] */
  digest(encoding) {
    const bytes = this.#open()(undefined)
    this.#isDigested = true
    return encoding && encoding !== 'buffer' ? codec(encoding).toText(bytes) : Buffer.from(bytes.buffer)
  }
}

/** @param {unknown} algorithm */
export const createHash = algorithm => new Hash(algorithm)

/** @param {unknown} algorithm @param {unknown} key */
export const createHmac = (algorithm, key) => new Hash(algorithm, toBytes(key))

/** @param {unknown} algorithm @param {unknown} input @param {unknown} [encoding] */
export const hash = (algorithm, input, encoding = 'hex') => createHash(algorithm).update(input).digest(encoding)

/** @param {any} algorithm @param {unknown} input */
export const digest = async (algorithm, input) => bytesOf(hash(algorithm?.name ?? algorithm, input, 'buffer')).buffer
