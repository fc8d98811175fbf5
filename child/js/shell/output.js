// What a command printed, and the ways to read it.

/** How many lines that start as JSON are tried, since each try may read the rest of the output. */
const STARTS_TRIED = 50
const TOKEN = /"(?:[^"\\\n]|\\.)*"|[[\]{}]/g

/** The object or array that starts at `start` and has its last line to itself. @param {string} text @param {number} start */
function valueAt(text, start) {
  let depth = 0
  TOKEN.lastIndex = start
  for (let token; (token = TOKEN.exec(text));) {
    if (token[0].startsWith('"')) continue
    depth += '[{'.includes(token[0]) ? 1 : -1
    if (depth > 0) continue
    const end = TOKEN.lastIndex
    if (!/^[ \t\r]*(\n|$)/.test(text.slice(end, end + 200))) return { end }
    try {
      return { end, found: [JSON.parse(text.slice(start, end))] }
    } catch {
      // A line such as "[warn]" is no JSON, but a longer stretch is JSON that something has broken.
      return text.lastIndexOf('\n', end - 1) < start && text[start] === '[' ? { end } : undefined
    }
  }
}

/** The one JSON value in `text`, which may have other lines before and after it. @param {string} text */
function soleJson(text) {
  /** @type {unknown[]} */
  const values = []
  // A value that takes several lines may start after a label.
  const starts = /^[ \t]*(?=[[{])|(?=[[{][ \t\r]*$)/gm
  for (let tried = 0, start; (start = starts.exec(text)); tried++) {
    const value = tried < STARTS_TRIED ? valueAt(text, start.index + start[0].length) : undefined
    // Never look inside a value that is cut or broken: a part of it would pass for the whole.
    if (value === undefined) return []
    if (values.push(...(value.found ?? [])) > 1) break
    starts.lastIndex = value.end
  }
  if (values.length > 0) return values
  const scalars = text.match(
    /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null|"([^"\\\n]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\r?$/gm,
  )
  return scalars?.map(line => JSON.parse(line)) ?? []
}

export class Output {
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

  /** Both streams are in the output, so a warning may stand beside the JSON. */
  json() {
    try {
      return JSON.parse(this.stdout)
    } catch (error) {
      const values = soleJson(this.stdout)
      if (values.length === 1) return values[0]
      const advice =
        values.length > 1 ? 'holds several JSON values. For one a line, use parseData(text)' : `is not JSON (${error})`
      throw new SyntaxError(`The command's output ${advice}. It starts: ${JSON.stringify(this.stdout.slice(0, 200))}`, {
        cause: error,
      })
    }
  }

  toString() {
    return this.stdout
  }
}
