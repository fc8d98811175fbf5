import { native } from '../engine/native.js'
import { createHash, createHmac, digest, hash } from './hash.js'
import { Buffer } from './buffer.js'
import { bytesOf } from './values.js'

/** Set by the Web Crypto standard. */
const MAX_RANDOM_BYTES = 65_536

/** @param {Uint8Array} bytes */
function fill(bytes) {
  bytes.set(native.randomBytes(bytes.length))
  return bytes
}

export const crypto = {
  createHash,
  createHmac,
  hash,
  subtle: { digest },
  randomUUID: () => native.randomUuid(),
  /** @param {number} size */
  randomBytes: size => Buffer.from(fill(new Uint8Array(size)).buffer),

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/[Ii]nt\d+(Clamped)?Array/.test(Object.prototype.toString.call(array))) {
      throw new DOMException('getRandomValues needs an integer typed array', 'TypeMismatchError')
    }
    if (array.byteLength > MAX_RANDOM_BYTES) {
      throw new DOMException(`getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes`, 'QuotaExceededError')
    }
    fill(bytesOf(array))
    return array
  },
}

for (const name of 'importKey exportKey generateKey deriveKey deriveBits sign verify encrypt decrypt'.split(' ')) {
  Object.defineProperty(crypto.subtle, name, {
    value() {
      throw new TypeError(`There is no crypto.subtle.${name}, only digest. For an HMAC use crypto.createHmac.`)
    },
  })
}
