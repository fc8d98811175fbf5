// Conversions that the web APIs share.

/** Any value as a string with no lone surrogate. @param {unknown} value */
export const wellFormed = value => `${value}`.toWellFormed()

/** @param {unknown} value @returns {value is ArrayBufferLike} */
export const isArrayBuffer = value => value instanceof ArrayBuffer || value instanceof SharedArrayBuffer

/** The bytes under a buffer or a view, not copied. @param {unknown} source */
export function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
  if (isArrayBuffer(source)) return new Uint8Array(source)
  throw new TypeError(
    `Expected an ArrayBuffer, a typed array or a Buffer, not ${source === null ? null : typeof source}`,
  )
}

/** Makes `String(instance)` and `structuredClone` know the class. @param {Function} type */
export function tagWithName(type) {
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true })
}
