// The `$` template: a Bash call in which each value stays text.
import { attempt, errorFrom, onBehalf } from '../tools/calls.js'
import { native } from '../engine/native.js'

/** @param {unknown} value @returns {string[]} */
function words(value) {
  if (Array.isArray(value) || value instanceof Set) return [...value].flatMap(words)
  if (value instanceof Output) return [value.stdout]
  const isText = value !== undefined && value !== null && typeof value !== 'function'
  const word = isText ? String(value) : ''
  if (isText && (typeof value === 'string' || !word.startsWith('[object '))) return [word]
  throw new TypeError(`$ takes strings, numbers and arrays of them, not ${isText ? 'an object' : String(value)}.`)
}

/** Backslashes are kept, apart from those that the template itself needs. @param {TemplateStringsArray} parts @param {unknown[]} values */
export function command(parts, ...values) {
  if (!Array.isArray(parts?.raw))
    throw new TypeError(
      '$ is a template tag, as in $`ls ${folder}`. For a command held in a string, use tools.Bash({ command }).',
    )
  const own = parts.raw.map((/** @type {string} */ part) =>
    part.replace(/\\(\\|`|\$\{)/g, (escape, escaped) => (escaped === '\\' ? escape : escaped)),
  )
  return native.shellCommand(own, values.map(words))
}

class Output {
  /** @param {string} stdout @param {number} exitCode */
  constructor(stdout, exitCode) {
    this.stdout = stdout
    this.exitCode = exitCode
  }

  text() {
    return this.stdout
  }

  lines() {
    return this.stdout === '' ? [] : this.stdout.split(/\r?\n/)
  }

  json() {
    return JSON.parse(this.stdout)
  }

  toString() {
    return this.stdout
  }
}

/** @param {TemplateStringsArray} parts @param {unknown[]} values */
export function $(parts, ...values) {
  const input = { command: command(parts, ...values) }
  let throws = true
  const running = onBehalf('$', async () => {
    const answer = await attempt('Bash', input)
    const isWholeRun = answer.exitCode !== undefined && !answer.truncated
    if (!answer.ok && (throws || !isWholeRun)) throw errorFrom('Bash', answer)
    return new Output(answer.text, answer.exitCode ?? 0)
  })
  const lines = () => onBehalf('$.lines()', async () => (await running).lines())
  /** Serves `for await` as well as `await`. */
  const iterableLines = () => {
    const all = lines()
    return Object.assign(all, {
      async *[Symbol.asyncIterator]() {
        yield* await all
      },
    })
  }
  return Object.assign(running, {
    text: () => onBehalf('$.text()', async () => (await running).text()),
    json: () => onBehalf('$.json()', async () => (await running).json()),
    lines: iterableLines,
    quiet: () => running,
    nothrow() {
      throws = false
      return running
    },
  })
}
