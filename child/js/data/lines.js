// Reads a file of any size, a piece at a time. hooks/calls/lines.ts is the other end.
import { native } from '../engine/native.js'
import { call } from '../tools/calls.js'
import { kindOf, optionsOf } from './arguments.js'

/** A path is one line, so this is a file's text or a command's output. @param {string} path */
const isText = path => path.includes('\n')

/** Not an async generator, which would make several promises for each line. */
class Lines {
  #path
  #encoding
  /** Failures point at the script's line, which an `await` would lose. */
  #site = new Error()
  /** Where the next piece starts: undefined before the first, and null after the last. @type {unknown} */
  #from
  #text = ''
  #at = 0
  /** @type {Promise<void> | undefined} */
  #reading

  /** @param {string} path @param {unknown} encoding */
  constructor(path, encoding) {
    this.#path = path
    this.#encoding = encoding
  }

  [Symbol.asyncIterator]() {
    return this
  }

  [Symbol.iterator]() {
    throw new TypeError('lines() is async. Write for await (const line of lines(path)).')
  }

  /** @returns {IteratorResult<string> | Promise<IteratorResult<string>>} */
  next() {
    const text = this.#text
    const start = this.#at
    if (start < text.length) {
      const newline = text.indexOf('\n', start)
      const end = newline < 0 ? text.length : newline
      this.#at = end + 1
      return { value: text.slice(start, end), done: false }
    }
    if (this.#from === null) return { value: undefined, done: true }
    return (this.#reading ??= this.#readPiece()).then(() => this.next())
  }

  async #readPiece() {
    this.#text = ''
    try {
      const { text } = await call('Read', {
        file_path: this.#path,
        $lines: { encoding: this.#encoding, from: this.#from },
      })
      this.#at = text.indexOf('\n') + 1
      this.#from = JSON.parse(text.slice(0, this.#at))
      this.#text = text
      this.#reading = undefined
    } catch (error) {
      if (error instanceof Error) error.stack = this.#site.stack
      throw error
    }
  }
}

/** @param {unknown} path @param {unknown} [given] options, or the encoding alone */
export function lines(path, given) {
  if (typeof path !== 'string') throw new TypeError(`lines needs a file's path, not ${kindOf(path)}.`)
  if (isText(path)) throw new TypeError(`lines needs a file's path, not its text. Use text.split('\\n').`)
  const { encoding } = optionsOf('lines', typeof given === 'string' ? { encoding: given } : given, { encoding: '' })
  if (native.toolName('Read') !== 'Read')
    throw new Error(
      'lines() reads through the Read tool, which this script does not have. Read the file with another tool, and split its text.',
    )
  return new Lines(path, encoding && `${encoding}`)
}
