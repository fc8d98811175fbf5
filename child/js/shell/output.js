// What a command printed, and the ways to read it.
import { native } from '../engine/native.js'
import { ToolError } from '../tools/calls.js'

/** An integer past 2^53 becomes a string. @param {string} json */
const parsed = json =>
  JSON.parse(/\d{16}/.test(json) ? native.load('data/native.js').data.exactJson(json.toWellFormed()) : json)

const TRIMMED =
  'The command ran to its end, so do not run it again. But Claude Code may have taken blank lines off the start of its output, and blanks off the end. If those do not matter, write const run = await $`…`, read run.trimmed ?? run.stdout, and resume. For a new command, .bytes() is exact.'

/**
 * Where an output may have been trimmed, only a script that reads it is stopped. Printed, it shows as `trimmed`.
 * @template {object} T @param {T} result @param {string} field Holds the output. @param {import('../engine/native.js').Answer} answer
 */
export function guarded(result, field, { isTrimmed, text, exitCode }) {
  if (!isTrimmed) return result
  const get = () => {
    throw new ToolError(TRIMMED, { tool: 'Bash', exitCode, output: text })
  }
  return Object.defineProperty(Object.assign(result, { trimmed: text }), field, { get, enumerable: false })
}

export class Output {
  #onLines

  /** @param {string} stdout @param {number} exitCode @param {() => void} [onLines] */
  constructor(stdout, exitCode, onLines) {
    this.#onLines = onLines
    this.stdout = stdout
    this.exitCode = exitCode
  }

  text() {
    return this.stdout
  }

  lines() {
    this.#onLines?.()
    return this.stdout === '' ? [] : this.stdout.split(/\r?\n/)
  }

  /** Both streams are in the output, so a warning may stand beside the JSON. */
  json() {
    const text = /** @type {{ trimmed?: string }} */ (this).trimmed ?? this.stdout
    try {
      return parsed(text)
    } catch (error) {
      const values = native.load('data/native.js').data.findJson(text.toWellFormed())
      if (values.length === 1) return (native.load('data/prose.js').watchProse(text), parsed(values[0]))
      const advice =
        values.length > 1 ? 'holds several JSON values. For one a line, use parseData(text)' : `is not JSON (${error})`
      throw new SyntaxError(`The command's output ${advice}. It starts: ${JSON.stringify(text.slice(0, 200))}`, {
        cause: error,
      })
    }
  }

  toString() {
    return this.stdout
  }
}
