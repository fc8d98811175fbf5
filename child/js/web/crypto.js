import { native } from '../engine/native.js'
import { bytesOf } from './values.js'

/** Set by the Web Crypto standard. */
const MAX_RANDOM_BYTES = 65_536

export const crypto = {
  randomUUID: () => native.randomUuid(),

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/[Ii]nt\d+(Clamped)?Array/.test(Object.prototype.toString.call(array))) {
      throw new DOMException('getRandomValues needs an integer typed array', 'TypeMismatchError')
    }
    if (array.byteLength > MAX_RANDOM_BYTES) {
      throw new DOMException(`getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes`, 'QuotaExceededError')
    }
    bytesOf(array).set(native.randomBytes(array.byteLength))
    return array
  },
}

for (const name of ['subtle', 'createHash', 'createHmac', 'randomBytes']) {
  Object.defineProperty(crypto, name, {
    get() {
      throw new TypeError(
        `There is no crypto.${name}, only randomUUID and getRandomValues. To hash, run sha256sum or openssl in Bash.`,
      )
    },
  })
}
