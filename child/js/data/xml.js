import { TextDecoder } from '../web/text.js'
import { textOf } from './arguments.js'
import { documentOf } from './dom.js'
import { data } from './native.js'

/** Bytes name their own encoding, by a byte order mark or in the declaration. @param {Uint8Array} bytes */
function decoded(bytes) {
  const start = String.fromCharCode(...bytes.subarray(0, 200))
  const marked = start.startsWith('\xff\xfe') ? 'utf-16le' : start.startsWith('\xfe\xff') ? 'utf-16be' : undefined
  // A declaration that can be read here is not in UTF-16, whatever it says.
  const declared = start.match(/^<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-16)([\w.-]+)/i)?.[1]
  return new TextDecoder(marked ?? declared ?? 'utf-8', { fatal: true }).decode(bytes)
}

export const XML = {
  /** @param {unknown} input */
  parse(input) {
    const text = textOf('XML.parse', input instanceof Uint8Array ? decoded(input) : input)
    return documentOf(data.parseXml(text), true, /<(\?|!--|!DOCTYPE)/.test(text))
  },
}
