// The one way from a script to a tool. Every dialect is built on `call`.
import { toJson } from '../engine/json.js'
import { native } from '../engine/native.js'
import { joinTry, tries } from '../engine/tries.js'
import { noteFile } from '../errors/recent-files.js'
import { printed, tellWatchers } from '../output/printed.js'
import { withLineEnds } from '../shell/line-ends.js'
import { briefInput, failedCall, failedCalls, shortened } from './failed-calls.js'
import { inOrder } from './order.js'
import { overlap, runAs } from './overlap.js'
import { noteShape } from './shapes.js'

/** @typedef {import('../engine/native.js').Answer} Answer */

const NativePromise = Promise
/** How Claude Code and JSON-RPC begin an error of this kind. */
const INVALID_ARGUMENTS = /^(InputValidationError|MCP error -32602)/

export class ToolError extends Error {
  /** @param {string} message @param {{ tool?: string, denied?: boolean, data?: unknown, exitCode?: number, output?: string, truncated?: boolean }} [facts] */
  constructor(message, facts) {
    super(message)
    Object.assign(this, { denied: false }, facts)
  }

  toJSON() {
    return { .../** @type {object} */ (this), name: this.name, message: this.message, call: failedCall(this) }
  }
}
ToolError.prototype.name = 'ToolError'

/** @param {string} tool */
export function usage(tool) {
  const signature = native.signature(tool)
  return signature ? `\nCall it as: ${signature}` : ''
}

/** Whether a failed call had arguments that its tool does not take. @param {string} tool @param {Answer} answer */
export const hadBadArguments = (tool, { text, denied, unknown, unsent, input }) =>
  !denied && !unknown && (unsent || INVALID_ARGUMENTS.test(text) || native.misfits(tool, input ?? '{}'))

/** @param {string} tool @param {Answer} answer */
const isRefusedForRate = (tool, { ok, denied, unknown, isTried, text }) =>
  !(ok || denied || unknown || isTried) && tool.startsWith('mcp__') && native.load('retry/waits.js').tellsOfRate(text)

/** @param {string} tool @param {Answer} answer */
const howToRetry = (tool, answer) =>
  isRefusedForRate(tool, answer) && !answer.hasWaited ? '\nTo wait and try again, write retry(() => call).' : ''

/** @param {string} tool @param {Answer} answer */
export function errorFrom(tool, answer) {
  const error = describeFailure(tool, answer)
  failedCalls.set(error, { tool, answer })
  return error
}

/** @param {string} tool @param {Answer} answer */
function describeFailure(tool, answer) {
  const { text, denied, details, exitCode, truncated } = answer
  if (exitCode === undefined) {
    const help = hadBadArguments(tool, answer) ? usage(tool) : howToRetry(tool, answer)
    if (answer.isDisguised) {
      const raw = `If it is no error, take this error's .data, or call tools.${tool} for the text.`
      const message = `${tool} gave an error as its result: ${shortened(text, 1000)}\n${raw}${help}`
      return new ToolError(message, { tool, data: dataOf(answer) })
    }
    return new ToolError(`${tool}${denied ? ' was denied' : ''}: ${text}${help}`, {
      tool,
      denied,
      ...(details && { data: details[0] }),
      ...(truncated && { truncated }),
    })
  }
  const doubt = answer.isTrimmed ? ' Its output may have lost blanks at either end.' : ''
  if (!truncated)
    return new ToolError(`${tool} exited with code ${exitCode}.${doubt}${text && `\n${text}`}`, {
      tool,
      exitCode,
      output: text,
    })
  const advice =
    "Claude Code cut this failing command's output. Run it with $`…`.nothrow(), which gives all of it. Where that is cut too, end the command with || true."
  const error = new ToolError(`${tool} exited with code ${exitCode}. ${advice}\n${text}`, { tool, exitCode, truncated })
  // A count or a search in a part would be wrong in silence, so only a script that has asked gets the part.
  let knowsOfCut = false
  return Object.defineProperties(error, {
    truncated: { get: () => (knowsOfCut = true) },
    output: {
      get() {
        if (knowsOfCut) return text
        throw new ToolError(advice, { tool, exitCode, truncated })
      },
    },
  })
}

/** Only the gateway's servers get a long integer whole: Claude Code would round it. @param {string} tool */
const takesBigInts = tool => native.globalServers.some(([, server]) => tool.startsWith(`mcp__${server}__`))

/** Room for a response that tells of a rate limit. */
const SHORT_OUTPUT_CHARS = 4000

/** A long try would otherwise hold every result that it was given. @param {Answer} answer @returns {Answer} */
const withoutResult = answer =>
  answer.ok && !(answer.exitCode === 0 && answer.text.length <= SHORT_OUTPUT_CHARS)
    ? { ...answer, text: '', textBeside: undefined, data: undefined, content: undefined }
    : answer

/** Where the script last asked for a call. */
let lastStack = ''
export const lastSite = (acceptsExit = false) => ({ stack: lastStack, current: tries.current, ...overlap, acceptsExit })

/** Runs `work` as if at the place where the script asked for it. @template T @param {ReturnType<typeof lastSite>} site @param {() => T} work */
export function atSite(site, work) {
  const around = tries.current
  lastStack = site.stack
  tries.current = site.current
  try {
    return runAs(site, work)
  } finally {
    tries.current = around
  }
}

/** @type {Record<string, boolean>} */
const readers = Object.create(null)

/** @param {string} tool @param {string} json */
export const onlyReads = (tool, json) =>
  tool === 'Bash' ? native.onlyReads(tool, json) : (readers[tool] ??= native.onlyReads(tool, json))

/** @param {string} tool @param {any} input */
const commandIn = (tool, input) =>
  tool === 'Bash' && typeof input?.command === 'string' ? native.describeCommand(input.command) : undefined

/** Resolves whatever became of the call. @param {string} tool @param {any} input @returns {Promise<Answer>} */
export function attempt(tool, input, wantsData = false, command = commandIn(tool, input), site = lastSite()) {
  const { current, stack, ...standing } = site
  /** @type {Promise<Answer>} */
  const answered = new NativePromise((resolve, reject) => {
    const json = toJson(input, takesBigInts(tool))
    const brief = briefInput(input, json)
    const refusal = json === '{}' ? undefined : native.wrongArguments(tool, json)
    if (refusal)
      return resolve({ ok: false, denied: false, truncated: false, unsent: true, text: refusal, input: brief })
    tellWatchers('call', json, tool)
    /** @param {number} count How often it has been sent. */
    function send(count) {
      try {
        native.call(tool, json, wantsData, stack, answer => receive(answer, count), { command, ...standing })
      } catch (error) {
        reject(error)
      }
    }
    /** @param {Answer} answer @param {number} count */
    function receive(answer, count) {
      tries.current = current
      printed.mayHoldPictures ||= answer.content !== undefined
      answer.input = brief
      if (tool === 'Read' && answer.ok) noteFile(String(input.file_path), answer.text)
      answer.isTried = current?.isOver === false
      const mayWait = answer.readOnly && isRefusedForRate(tool, answer) && !step.precedesChange()
      answer.hasWaited = mayWait
      if (!(mayWait && native.load('retry/waits.js').waitOut(answer, count, () => send(count + 1)))) resolve(answer)
    }
    const step = inOrder({
      start: () => (send(1), Promise.resolve().then(() => answered)),
      reads: () => onlyReads(tool, json),
      server: /^mcp__.*?__/.exec(tool)?.[0],
    })
  })
  joinTry(current, () =>
    answered.then(
      answer => ({ tool, answer: withoutResult(answer), command: command && input.command }),
      () => undefined,
    ),
  )
  return answered
}

/** @param {string} tool @param {object} input */
export async function call(tool, input, wantsData = false, site = lastSite()) {
  const sent = tool === 'Write' ? { ...input, content: withLineEnds(Object(input).content) } : input
  const answer = await attempt(tool, sent, wantsData, undefined, site)
  if (answer.isDisguised && !wantsData) native.noteUnheeded(`${tool}: ${shortened(answer.text, 200)}`)
  else if (!answer.ok) throw errorFrom(tool, answer)
  if (tool === 'Bash') native.load('shell/warnings.js').watchWarnings(`${Object(input).command}`, answer)
  return answer
}

/** A result's text, or its media where it has no text. @param {Answer} answer */
export const textOf = ({ text, content }) => (text || !content ? text : content.length === 1 ? content[0] : { content })

/**
 * Structured content may be only metadata. Its text is not enumerable, so the data prints and is passed on as it came.
 * @param {any} data @param {string} text
 */
function withText(data, text) {
  /** @param {unknown} value */
  const set = value => Object.defineProperty(data, 'text', { value, enumerable: true, writable: true })
  return 'text' in data ? data : Object.defineProperty(data, 'text', { get: () => text, set, configurable: true })
}

/** @param {Answer} answer */
export function dataOf({ data, content, text, textBeside, rounded }) {
  if (!data) return content ? { content } : text
  if (rounded) return native.load('tools/rounded.js').guardRounded(data)
  return textBeside === undefined ? data : withText(data, textBeside)
}

/**
 * Runs `work` for a script's call, so that a failure points at the script's line, which an `await` would lose.
 * @template T @param {string} label @param {() => Promise<T>} work
 */
export async function onBehalf(label, work) {
  const site = new Error()
  lastStack = String(site.stack)
  try {
    const value = await work()
    noteShape(label, value)
    return value
  } catch (error) {
    if (error instanceof Error) error.stack = site.stack
    throw error
  }
}
