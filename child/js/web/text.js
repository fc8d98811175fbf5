import { web } from './native.js'
import { bytesOf, tagWithName, wellFormed } from './values.js'

const UTF8_LABELS = ['utf-8', 'utf8', 'unicode-1-1-utf-8', 'unicode11utf8', 'unicode20utf8', 'x-unicode20utf8']
const NO_BYTES = new Uint8Array()

/**
 * The start of `bytes` that fits in `room` without splitting a character.
 * @param {Uint8Array} bytes @param {number} room
 */
export function wholeCharacters(bytes, room) {
  const start = bytes.subarray(0, room)
  return start.subarray(0, start.length - web.unfinishedUtf8(start))
}

export class TextEncoder {
  static {
    tagWithName(this)
  }

  get encoding() {
    return 'utf-8'
  }

  encode(text = '') {
    return web.encodeUtf8(wellFormed(text))
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    const bytes = wholeCharacters(this.encode(text), target.length)
    target.set(bytes)
    return { read: web.decodeUtf8(bytes, false).length, written: bytes.length }
  }
}

export class TextDecoder {
  #fatal
  #ignoreBOM
  /** The start of a character that the last chunk of a stream left open. */
  #unfinished = NO_BYTES
  #midStream = false

  static {
    tagWithName(this)
  }

  /** @param {string} [label] @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = 'utf-8', options) {
    if (!UTF8_LABELS.includes(`${label}`.trim().toLowerCase())) {
      throw new RangeError(
        `TextDecoder reads only utf-8, not "${label}". Buffer's toString also reads latin1 and utf16le.`,
      )
    }
    this.#fatal = Boolean(options?.fatal)
    this.#ignoreBOM = Boolean(options?.ignoreBOM)
  }

  get encoding() {
    return 'utf-8'
  }

  get fatal() {
    return this.#fatal
  }

  get ignoreBOM() {
    return this.#ignoreBOM
  }

  /** @param {unknown} [input] @param {{ stream?: boolean }} [options] */
  decode(input = NO_BYTES, options) {
    let bytes = bytesOf(input)
    if (this.#unfinished.length > 0) {
      const joined = new Uint8Array(this.#unfinished.length + bytes.length)
      joined.set(this.#unfinished)
      joined.set(bytes, this.#unfinished.length)
      bytes = joined
    }
    const ready = options?.stream ? wholeCharacters(bytes, bytes.length) : bytes
    const keepsBOM = this.#ignoreBOM || this.#midStream
    this.#unfinished = bytes.slice(ready.length)
    this.#midStream = Boolean(options?.stream) && (this.#midStream || ready.length > 0)
    const text = web.decodeUtf8(ready, this.#fatal)
    if (text === undefined) throw new TypeError('The encoded data was not valid for encoding utf-8')
    return keepsBOM || text[0] !== '\ufeff' ? text : text.slice(1)
  }
}
