// Tries again after a pause, but only while no call would be repeated that may have had its effect.
import { hidesStatus, wasTurnedAway } from './requests.js'
import { STANDARD, askedWait, backoff, isRateLimit } from './waits.js'
import { tries } from '../engine/tries.js'
import { tellUnlessPrinted } from '../output/unseen.js'
import { setTimeout } from '../timers/timers.js'
import { hadBadArguments } from '../tools/calls.js'
import { failedCalls } from '../tools/failed-calls.js'
import { asOneRetry } from '../tools/helpers.js'

/** @typedef {import('../engine/tries.js').Try} Try */
/** @typedef {{ attempts?: number, delayMs?: number, maxWaitMs?: number, idempotent?: boolean, isListing?: boolean }} Options Only `paginate` sets the last. */

/** A write that failed in other words may have been done all the same. */
const TURNED_AWAY = /\bbusy\b|unavailable|\block(ed)?\b|deadlock|conflict|ECONNREFUSED|connection refused|not ready/i
const PARTLY_DONE = /\b(created|added|saved|sent|updated|deleted|succeeded)\b.*\b(but|however)\b|already exists/i
/** As in `await limit(() => call)`. The call then starts when another ends, and counts as a part of that one's try. */
const HANDS_OVER = /\bawait (?!retry|paginate|parallel)[\w.]+\(\s*(async )?\(\) =>/
const FILE_TOOLS = ['Edit', 'Write', 'NotebookEdit']
const USAGE = 'Write retry(() => mcp.server.tool(args), { attempts?, delayMs?, maxWaitMs?, idempotent? }).'
const IF_SAFE = 'If each of its calls is safe to make twice, write retry(fn, { idempotent: true })'

/** @param {number} ms @returns {Promise<void>} */
const pause = ms => new Promise(resolve => setTimeout(resolve, ms))

/** Why this call must not be made again. @param {{ tool: string, answer: import('../engine/native.js').Answer, command?: string }} call @param {boolean} [isListing] */
function hazard({ tool, answer, command }, isListing) {
  if (answer.denied) return undefined
  if (answer.unknown && !(answer.isDisguised && answer.readOnly)) return `${tool} may have taken effect`
  if (answer.readOnly || answer.unsent || (command && wasTurnedAway(command, answer, isListing))) return undefined
  if (hidesStatus(answer)) return 'curl -s hides the status that it got. Write -sSf, and a 429 or a 503 is waited out'
  if (answer.ok || answer.exitCode !== undefined) return `${tool} ran, and is not known to be read-only`
  const { text: message, data = answer.details?.[0] } = answer
  const wasRefused = (TURNED_AWAY.test(message) || isRateLimit({ message, data })) && !PARTLY_DONE.test(message)
  if (wasRefused || FILE_TOOLS.includes(tool)) return undefined
  return `the error of ${tool} does not show that it had no effect`
}

/** Only its words showed that it had no effect, so the model gets to read them. @param {any} error */
function noteRepeatedWrite(error) {
  const { tool = '', answer } = failedCalls.get(error) ?? {}
  if (!answer || answer.readOnly || !tool.startsWith('mcp__') || isRateLimit(error)) return
  const words = answer.text.slice(0, 200)
  tellUnlessPrinted(
    `retry ${tool}`,
    words,
    `retry made ${tool} again, taking this error to mean no effect: ${JSON.stringify(words)}`,
  )
}

/** @param {Try} made */
function isRunningIn(made) {
  let open = tries.current
  while (open && open !== made) open = open.outer
  return open === made
}

/** Why the try must not be repeated, or `''` where the error says it all. @param {unknown} error @param {Try} made @param {Options} options @param {Function} work */
async function reasonToStop(error, made, { idempotent, isListing }, work) {
  if ([TypeError, ReferenceError, SyntaxError].some(kind => error instanceof kind)) return ''
  const failed = failedCalls.get(/** @type {object} */ (error))
  if (failed?.answer.denied || (failed && hadBadArguments(failed.tool, failed.answer) && !isRateLimit(error))) return ''
  if (!failed && !isRunningIn(made))
    return 'its function awaited something that was started outside it, so its calls are not known. Await that before retry'
  if (!idempotent && HANDS_OVER.test(`${work}`) && `${work}`.split('await ').length > 2)
    return `its function hands calls to a queue, so they are not known. Put retry inside the queue. ${IF_SAFE}`
  const calls = []
  // A call that is still running may lead to more, and the loop reaches those too.
  for (const answered of made.calls) calls.push(await answered)
  if (failed && !calls.some(call => call?.answer.input === failed.answer.input))
    return 'the failed call was started outside its function'
  const denied = calls.find(call => call?.answer.denied)
  if (denied) return `${denied.tool} was denied`
  const risk = idempotent ? undefined : calls.map(call => call && hazard(call, isListing)).find(Boolean)
  return risk && `${risk}. ${IF_SAFE}`
}

/**
 * @template T @param {(attempt: number) => T} work @param {Options} options
 * @param {(error: unknown) => boolean} isWorthIt @param {Try['gate']} [gate] @returns {Promise<Awaited<T>>}
 */
export async function retryIf(work, options, isWorthIt, gate) {
  const { attempts = STANDARD.attempts, delayMs = STANDARD.delayMs, maxWaitMs = STANDARD.maxWaitMs } = options
  let outer = tries.current
  while (outer?.isOver) outer = outer.outer
  let wait = 0
  for (let attempt = 1; ; attempt++) {
    // Each try starts from a timer, so that no other code of the script runs as a part of it.
    await pause(wait)
    /** @type {Try} */
    const made = { calls: [], outer, isOver: false, gate }
    tries.current = made
    try {
      return await work(attempt)
    } catch (error) {
      const asked = askedWait(error)
      const reason =
        (isWorthIt(error) ? await reasonToStop(error, made, options, work) : '') ??
        (attempt >= attempts ? `it failed ${attempt} times` : undefined) ??
        ((asked ?? 0) > maxWaitMs
          ? `the server asks for a wait of ${asked} ms, which is more than maxWaitMs`
          : undefined)
      if (reason && error instanceof Error) error.message += `\nretry stopped: ${reason}.`
      if (reason !== undefined) throw error
      if (!options.idempotent) noteRepeatedWrite(error)
      wait = Math.max(asked ?? 0, backoff(delayMs, attempt))
    } finally {
      Object.assign(made, { isOver: true, calls: [], gate: undefined })
    }
  }
}

/** @template T @param {(attempt: number) => T} work @param {Options | number} options */
export function retry(work, options = {}) {
  const given = typeof options === 'number' ? { attempts: options } : options
  if (typeof work !== 'function') throw new TypeError(`retry takes a function. ${USAGE}`)
  for (const [key, value] of Object.entries(given)) {
    if (!['attempts', 'delayMs', 'maxWaitMs', 'idempotent'].includes(key))
      throw new TypeError(`retry has no option "${key}". ${USAGE}`)
    const isFlag = key === 'idempotent'
    if (value !== undefined && !(isFlag ? typeof value === 'boolean' : Number(value) >= 0))
      throw new TypeError(`retry's ${key} is ${isFlag ? 'true or false' : 'a number'}. ${USAGE}`)
  }
  return asOneRetry(gate => retryIf(work, given, () => true, gate))
}
