// The `$` template: a Bash call in which each value stays text.
import { attempt, errorFrom, lastSite, onBehalf, onlyReads } from '../tools/calls.js'
import { soon } from '../tools/order.js'
import { toJson } from '../engine/json.js'
import { native } from '../engine/native.js'
import { Output, guarded } from './output.js'
import { refuseDoubledBackslashes } from './backslashes.js'
import { noteLineEnds, withLineEnds } from './line-ends.js'
import { watchWarnings } from './warnings.js'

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
  if (
    values.some((value, at) => own[at].trimEnd().endsWith('<') && !own[at].includes('<<<') && ArrayBuffer.isView(value))
  )
    throw new TypeError('After < comes the name of a file. To pipe in data, write $`command`.stdin(data).')
  refuseDoubledBackslashes(own)
  return native.shellCommand(own, values.map(words))
}

/**
 * @typedef {{ folder?: string, variables?: string[][], timeout?: number, site?: ReturnType<typeof lastSite>,
 *   isExact?: boolean, takesExit1?: boolean, isBeside?: boolean }} Settings
 */

/**
 * Runs a command as `$` does: apart from the session's shell, and with its whole output whatever its exit code.
 * @param {string} bare @param {Settings} [settings]
 */
export function attemptCommand(bare, { timeout, site, ...settings } = {}) {
  const [line, described] = native.commandWith(bare, toJson(settings))
  return attempt('Bash', { command: line, timeout }, false, described, site)
}

/** @param {string} method @param {unknown} value */
function oneWord(method, value) {
  const [word, ...others] = value === undefined || value === null ? [] : words(value)
  if (word === undefined || others.length > 0) throw new TypeError(`$.${method} needs a string, not ${String(value)}.`)
  return word
}

/** @type {Record<string, (settings: Settings, value: any) => Settings>} */
const SETTERS = {
  cwd: (_, folder) => ({ folder: oneWord('cwd(folder)', folder) || '.' }),
  env({ variables = [] }, added) {
    if (typeof added !== 'object' || added === null) throw new TypeError("$.env takes an object, as in { CI: '1' }.")
    const given = Object.entries(added).filter(([, value]) => value !== undefined)
    return { variables: [...variables, ...given.map(([name, value]) => [name, oneWord(`env: ${name}`, value)])] }
  },
  stdin: (_, input) => native.load('shell/stdin.js').feed(withLineEnds(input)),
  timeout(_, ms) {
    if (!(Number.isFinite(ms) && ms > 0)) throw new TypeError('$.timeout takes a number of milliseconds.')
    return { timeout: Math.ceil(ms) }
  },
}

/** @param {TemplateStringsArray} parts @param {unknown[]} values */
export function $(parts, ...values) {
  const bare = command(parts, ...values)
  /** @type {Settings} */
  const settings = {}
  let [throws, isDue, hasStarted] = [true, true, false]
  /** Settings that have been named and not yet given, as while `.cwd(await folder)` waits. */
  let settingsDue = 0
  /** @type {PromiseWithResolvers<import('../engine/native.js').Answer>} */
  const { promise: answered, resolve, reject } = Promise.withResolvers()
  function start() {
    isDue = false
    if (settingsDue > 0 || hasStarted) return
    hasStarted = true
    try {
      if (settings.site) settings.site.acceptsExit = !throws
      resolve(attemptCommand(bare, settings))
    } catch (error) {
      reject(error)
    }
    return answered
  }
  const step = { start, reads: () => onlyReads('Bash', toJson({ command: bare })) }
  soon(step)

  const running = onBehalf('$', async () => {
    const answer = await answered
    const isWholeRun = answer.exitCode !== undefined && !answer.truncated
    if (!answer.ok && (throws || !isWholeRun)) throw errorFrom('Bash', answer)
    if (!answer.ok) native.acceptExit(answer.id)
    noteLineEnds(answer)
    const onLines = settings.isExact ? undefined : watchWarnings(bare, answer)
    return guarded(new Output(answer.text, answer.exitCode ?? 0, onLines), 'stdout', answer)
  })
  settings.site = lastSite()
  for (const [name, setter] of Object.entries(SETTERS)) {
    Object.defineProperty(running, name, {
      get() {
        if (hasStarted) throw new TypeError(`The command has started. Put .${name}() straight after the template.`)
        settingsDue += 1
        // A value that is refused leaves the setting due, so the command never runs without it.
        return (/** @type {unknown} */ value) => {
          Object.assign(settings, setter(settings, value))
          settingsDue -= 1
          if (!isDue) soon(step)
          isDue = true
          return running
        }
      },
    })
  }
  /** Asking for the output is what makes "no match" and "differs" answers. @template T @param {string} name @param {(output: Output) => T} read */
  function reading(name, read) {
    settings.takesExit1 = true
    return onBehalf(`$.${name}()`, async () => read(await running))
  }
  function bytes() {
    if (hasStarted && !settings.isExact)
      throw new TypeError('The command has started. Put .bytes() straight after the template.')
    settings.isExact = true
    return onBehalf('$.bytes()', async () => {
      const { stdout } = await running
      return native.load('web/buffer.js').Buffer.from(stdout, (await answered).isLatin1 ? 'latin1' : 'utf8')
    })
  }
  function startBeside() {
    if (hasStarted) throw new TypeError('The command has started. Put .start() straight after the template.')
    settings.isBeside = true
    return onBehalf('$.start()', async () => native.load('shell/beside.js').handleTo((await running).stdout))
  }
  /** Serves `for await` as well as `await`. */
  const iterableLines = () => {
    const all = reading('lines', output => output.lines())
    return Object.assign(all, {
      async *[Symbol.asyncIterator]() {
        yield* await all
      },
    })
  }
  return Object.assign(running, {
    bytes,
    start: startBeside,
    text: () => reading('text', output => output.text()),
    json: () => onBehalf('$.json()', async () => (await running).json()),
    lines: iterableLines,
    quiet: () => running,
    nothrow() {
      throws = false
      settings.takesExit1 = true
      return running
    },
  })
}
