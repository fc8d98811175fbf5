import { codec, isEncoding, utf16le, utf8 } from './codecs.js'
import { web } from './native.js'
import { wholeCharacters } from './text.js'
import { bytesOf, isArrayBuffer } from './values.js'

/** @param {string} name @param {any} value @param {number | bigint} min @param {number | bigint} max */
function checkRange(name, value, min, max) {
  if (value >= min && value <= max) return
  throw new RangeError(`The value of "${name}" is out of range. It must be >= ${min} and <= ${max}. Received ${value}`)
}

/** Unlike `subarray`, it does not count a negative position from the end. @param {Uint8Array} bytes */
const span = (bytes, start = 0, end = Infinity) => bytesOf(bytes).subarray(Math.max(start, 0), Math.max(end, 0))

/** What to search for or fill with. @param {unknown} value @param {unknown} encoding */
function patternOf(value, encoding) {
  if (typeof value === 'string') return codec(encoding).toBytes(value)
  return typeof value === 'number' ? Uint8Array.of(value) : bytesOf(value)
}

/**
 * Node lets the encoding stand in place of any position before it.
 * @param {any[]} args @returns {[unknown, ...any[]]}
 */
function encodingFirst(args) {
  const at = args.findIndex(arg => typeof arg === 'string')
  return at < 0 ? [undefined, ...args] : [args[at], ...args.slice(0, at)]
}

/** @param {Uint8Array} bytes @param {unknown} value @param {any[]} args @param {boolean} last */
function search(bytes, value, args, last) {
  const [encoding, offset = last ? bytes.length : 0] = encodingFirst(args)
  const pattern = patternOf(value, encoding)
  const from = Math.trunc(offset < 0 ? offset + bytes.length : offset)
  const start = last ? 0 : Math.min(Math.max(from, 0), bytes.length)
  if (last && from < 0 && pattern.length > 0) return -1
  const found = web.findBytes(span(bytes, start, last ? from + pattern.length : undefined), pattern, last)
  return found === undefined ? -1 : start + found
}

export class Buffer extends Uint8Array {
  /** @param {any} [value] @param {any} [offsetOrEncoding] @param {number} [length] */
  constructor(value, offsetOrEncoding, length) {
    if (typeof value === 'string') super(/** @type {ArrayBuffer} */ (codec(offsetOrEncoding).toBytes(value).buffer))
    else super(value, offsetOrEncoding, length)
  }

  /** @param {any} value @param {any} [offsetOrEncoding] @param {any} [length] */
  static from(value, offsetOrEncoding, length) {
    if (typeof value === 'string' || isArrayBuffer(value)) return new Buffer(value, offsetOrEncoding, length)
    if (typeof value === 'object' && value?.length !== undefined) return new Buffer(value)
    if (value?.type === 'Buffer' && Array.isArray(value.data)) return new Buffer(value.data)
    throw new TypeError(`Buffer.from needs a string, an array or bytes, not ${value === null ? null : typeof value}`)
  }

  /** @param {number} size @param {unknown} [fill] @param {string} [encoding] */
  static alloc(size, fill, encoding) {
    if (typeof size !== 'number') throw new TypeError(`The size must be a number, not ${typeof size}`)
    return fill === undefined ? new Buffer(size) : new Buffer(size).fill(fill, encoding)
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return Buffer.alloc(size)
  }

  /** @param {unknown} value @param {string} [encoding] */
  static byteLength(value, encoding) {
    return (typeof value === 'string' ? codec(encoding).toBytes(value) : bytesOf(value)).length
  }

  /** @param {Uint8Array[]} list @param {number} [length] */
  static concat(list, length) {
    const pieces = list.map(bytesOf)
    const joined = Buffer.alloc(length ?? pieces.reduce((sum, piece) => sum + piece.length, 0))
    let filled = 0
    for (const piece of pieces) filled += Buffer.prototype.copy.call(piece, joined, filled)
    return joined
  }

  /** @param {Uint8Array} left @param {Uint8Array} right */
  static compare(left, right) {
    return web.compareBytes(bytesOf(left), bytesOf(right))
  }

  /** @param {unknown} value */
  static isBuffer(value) {
    return value instanceof Buffer
  }

  static isEncoding = isEncoding

  /** @param {string} [encoding] @param {number} [start] @param {number} [end] @returns {string} */
  toString(encoding, start, end) {
    return codec(encoding).toText(span(this, start, end))
  }

  toLocaleString() {
    return this.toString()
  }

  toJSON() {
    return { type: 'Buffer', data: Array.from(this) }
  }

  /** Shares memory, unlike a Uint8Array's. @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end)
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return Buffer.compare(this, other) === 0
  }

  /** @param {Uint8Array} other @param {number[]} bounds the other's start and end, then this one's */
  compare(other, ...bounds) {
    return web.compareBytes(span(this, bounds[2], bounds[3]), span(other, bounds[0], bounds[1]))
  }

  /** @param {Uint8Array} target @param {number} [at] @param {number} [start] @param {number} [end] */
  copy(target, at = 0, start = 0, end) {
    checkRange('targetStart', at, 0, Infinity)
    checkRange('sourceStart', start, 0, this.length)
    const room = span(target, at)
    const copied = span(this, start, end).subarray(0, room.length)
    room.set(copied)
    return copied.length
  }

  /** @param {string} text @param {any[]} args offset, length and encoding */
  write(text, ...args) {
    if (typeof text !== 'string') throw new TypeError(`write needs a string, not ${typeof text}`)
    const [encoding, offset = 0, length = Infinity] = encodingFirst(args)
    checkRange('offset', offset, 0, this.length)
    checkRange('length', length, 0, Infinity)
    const chosen = codec(encoding)
    const room = Math.min(length, this.length - offset)
    const bytes = chosen.toBytes(text)
    const written =
      chosen === utf8 ? wholeCharacters(bytes, room) : bytes.subarray(0, chosen === utf16le ? room & ~1 : room)
    this.set(written, offset)
    return written.length
  }

  /** @param {unknown} value @param {any[]} args start, end and encoding */
  fill(value, ...args) {
    const [encoding, start = 0, end = this.length] = encodingFirst(args)
    checkRange('offset', start, 0, Infinity)
    checkRange('end', end, 0, this.length)
    const pattern = patternOf(value === '' ? 0 : value, encoding)
    if (pattern.length === 0) throw new TypeError('The value to fill with has no bytes')
    const target = span(this, start, end)
    target.set(pattern.subarray(0, target.length))
    for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled)
    return this
  }

  /** @param {unknown} value @param {any[]} args offset and encoding */
  indexOf(value, ...args) {
    return search(this, value, args, false)
  }

  /** @param {unknown} value @param {any[]} args offset and encoding */
  lastIndexOf(value, ...args) {
    return search(this, value, args, true)
  }

  /** @param {unknown} value @param {any[]} args offset and encoding */
  includes(value, ...args) {
    return search(this, value, args, false) >= 0
  }
}

/**
 * Adds `readUInt16LE`, `writeUInt16BE` and the like.
 * @param {string} name Node's name for the type @param {string} type DataView's @param {number} size
 * @param {[number, number] | [bigint, bigint]} [range]
 */
function addNumberMethods(name, type, size, range) {
  /** @param {Buffer} buffer @param {number} offset @returns {any} */
  const viewAt = (buffer, offset) => {
    checkRange('offset', offset, 0, buffer.length - size)
    return new DataView(buffer.buffer, buffer.byteOffset + offset, size)
  }
  for (const order of size === 1 ? [''] : ['LE', 'BE']) {
    /** @this {Buffer} */
    function read(offset = 0) {
      return viewAt(this, offset)[`get${type}`](0, order === 'LE')
    }
    /** @this {Buffer} @param {number | bigint} value */
    function write(value, offset = 0) {
      if (range) checkRange('value', value, range[0], range[1])
      viewAt(this, offset)[`set${type}`](0, value, order === 'LE')
      return offset + size
    }
    for (const spelling of [name, name.replace('UInt', 'Uint')]) {
      for (const value of [read, write]) {
        Object.defineProperty(Buffer.prototype, value.name + spelling + order, {
          value,
          writable: true,
          configurable: true,
        })
      }
    }
  }
}

for (const bits of [8, 16, 32]) {
  addNumberMethods(`UInt${bits}`, `Uint${bits}`, bits / 8, [0, 2 ** bits - 1])
  addNumberMethods(`Int${bits}`, `Int${bits}`, bits / 8, [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1])
}
addNumberMethods('BigUInt64', 'BigUint64', 8, [0n, 2n ** 64n - 1n])
addNumberMethods('BigInt64', 'BigInt64', 8, [-(2n ** 63n), 2n ** 63n - 1n])
addNumberMethods('Float', 'Float32', 4)
addNumberMethods('Double', 'Float64', 8)
