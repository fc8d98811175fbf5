// `$` trims final newlines, as `$(…)` does. But a patch or a file's text that is passed on whole needs them back.

const MARK_CHARS = 60

/** By `markOf` their output, which could be too large to keep. @type {Map<string, string>} */
const trimmed = new Map()

const markOf = (/** @type {string} */ text) => `${text.length} ${text.slice(0, MARK_CHARS)}${text.slice(-MARK_CHARS)}`

/** One line is a value, such as a branch's name. @param {import('../engine/native.js').Answer} answer */
export function noteLineEnds({ text, lineEnds }) {
  if (lineEnds && text.includes('\n')) trimmed.set(markOf(text), lineEnds)
}

/** @template T @param {T} text */
export const withLineEnds = text => (typeof text === 'string' ? text + (trimmed.get(markOf(text)) ?? '') : text)
