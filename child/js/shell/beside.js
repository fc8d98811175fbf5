// The handle to a command that runs beside the script. Its output comes by Read, so the user's rules and hooks meet it.
import { native } from '../engine/native.js'
import { readsKey } from '../engine/script-text.js'
import { printed } from '../output/printed.js'
import { setTimeout } from '../timers/timers.js'
import { call } from '../tools/calls.js'

const FIRST_PAUSE_MS = 20
const LONGEST_PAUSE_MS = 1000
const STANDARD_WAIT_MS = 60_000
const TAIL_CHARS = 2000
/** Claude Code adds this when the command ends. */
const LAST_LINE = /\n?\[(exited with code \d+|killed)\]\n?$/

/** @param {string} file Holds the command's output. */
export function handleTo(file) {
  /** @param {boolean} [stops] @returns {{ bytes: number, hasEnded: boolean, exitCode: number | null }} */
  const state = (stops = false) => JSON.parse(native.beside(file, stops))
  let known = { bytes: state().bytes && -1, text: '' }
  /** The lines before this one have been waited for already. */
  let nextLine = 0
  let [isStopped, wasReported] = [false, false]
  printed.watchers.add(moment => {
    if (moment !== 'end') return false
    const { hasEnded, exitCode } = state()
    if (!hasEnded && !isStopped)
      native.print('[A command from .start() was still running, and has ended with the script.]')
    else if (exitCode && !isStopped && !wasReported && !readsKey('exitCode'))
      native.print(`[A command from .start() ended with code ${exitCode}.]`)
    return true
  })

  async function output() {
    const { bytes, hasEnded } = state()
    if (bytes !== known.bytes) known = { bytes, text: (await call('Read', { file_path: file })).text }
    return hasEnded ? known.text.replace(LAST_LINE, '') : known.text
  }

  /** @param {string | RegExp} wanted @param {any} [options] */
  async function waitFor(wanted, options) {
    if (typeof wanted !== 'string' && !(wanted instanceof RegExp))
      throw new TypeError('waitFor takes a string or a RegExp, as in await server.waitFor(/listening/).')
    const limit = typeof options === 'number' ? options : (options?.timeoutMs ?? options?.timeout ?? STANDARD_WAIT_MS)
    const matches = (/** @type {string} */ line) =>
      typeof wanted === 'string' ? line.includes(wanted) : line.search(wanted) >= 0
    for (let waited = 0, pause = FIRST_PAUSE_MS; ; waited += pause, pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      const { hasEnded, exitCode } = state()
      const text = await output()
      const lines = text.split('\n')
      const at = lines.findIndex((line, place) => place >= nextLine && matches(line))
      if (at >= 0) return ((nextLine = at + 1), lines[at])
      const why = hasEnded
        ? `ended${exitCode === null ? '' : ` with code ${exitCode}`}`
        : waited >= limit && `ran for ${limit} ms`
      wasReported ||= hasEnded
      if (why)
        throw new Error(
          `The command ${why} and printed no line with ${wanted}. Its output ends:\n${text.slice(-TAIL_CHARS)}`,
        )
      await new Promise(resolve => setTimeout(resolve, pause))
    }
  }

  return {
    output,
    waitFor,
    async stop() {
      isStopped ||= !state().hasEnded
      state(true)
    },
    get exitCode() {
      return state().exitCode ?? undefined
    },
  }
}
