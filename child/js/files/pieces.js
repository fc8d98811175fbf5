// Reads a file of any size, a piece at a time. host/src/plugin/lines.rs is the other end.
import { call } from '../tools/calls.js'

/** What `lines` and `CSV.rows` give. Not an async generator, which would make several promises for each item. */
export class Pieces {
  #caller
  #path
  #request
  #isUsedUp = false
  /** Failures point at the script's line, which an `await` would lose. */
  #site = new Error()
  /** Where the next piece starts: undefined before the first, and null after the last. @type {unknown} */
  #from
  /** @type {Promise<void> | undefined} */
  #reading
  /** The piece, and how much of it has been used. */
  text = ''
  at = 0

  /** @param {string} caller @param {string} path @param {{ encoding?: string, exact?: boolean }} request */
  constructor(caller, path, request) {
    this.#caller = caller
    this.#path = path
    this.#request = request
  }

  [Symbol.asyncIterator]() {
    if (this.#isUsedUp)
      throw new TypeError(`This has been read to its end. For a second pass, call ${this.#caller}() again.`)
    return this
  }

  [Symbol.iterator]() {
    throw new TypeError(`${this.#caller}() is async. Write for await (const item of ${this.#caller}(path)).`)
  }

  get isLastPiece() {
    return this.#from === null
  }

  /** For a subclass that has used up the piece. @returns {IteratorResult<any> | Promise<IteratorResult<any>>} */
  next() {
    if ((this.#isUsedUp = this.isLastPiece)) return { value: undefined, done: true }
    return (this.#reading ??= this.#readPiece()).then(() => this.next())
  }

  /** @param {unknown} error */
  atSite(error) {
    if (error instanceof Error) error.stack = this.#site.stack
    return error
  }

  async #readPiece() {
    this.text = ''
    try {
      const { text } = await call('Read', { file_path: this.#path, $lines: { ...this.#request, from: this.#from } })
      this.at = text.indexOf('\n') + 1
      this.#from = JSON.parse(text.slice(0, this.at))
      this.text = text
      this.#reading = undefined
    } catch (error) {
      throw this.atSite(error)
    }
  }
}
