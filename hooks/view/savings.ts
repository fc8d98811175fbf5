// Estimates what a call would have put in the context, had the model made it directly.
// The limits are Claude Code's defaults, and tests/e2e/transcript.test.mjs holds them to it.
import { serverOf } from '../host/tools.ts'
import { type Answer, CHARS_PER_TOKEN } from '../protocol.ts'

const RESULT_CHARS = 25_000 * CHARS_PER_TOKEN
const BASH_CHARS = 30_000
const OTHER_CHARS = 50_000
const READ_FILE_CHARS = 256 * 1024
/** What stands in for a result that passes its limit. */
const SHOWN_INSTEAD = { firstPage: 85_000, preview: 2000, note: 1200, error: 350 }

/** Read puts a number and a tab before each line. */
function numberingChars(text: string): number {
  let lines = 1
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) lines += 1
  let chars = lines
  for (let least = 1; least <= lines; least *= 10) chars += lines - least + 1
  return chars
}

function shownByRead(input: Record<string, unknown>, text: string): number {
  if (text.length <= RESULT_CHARS) return text === '' ? 0 : text.length + numberingChars(text)
  const isRange = (input.offset ?? input.limit) !== undefined
  return isRange || text.length > READ_FILE_CHARS ? SHOWN_INSTEAD.error : SHOWN_INSTEAD.firstPage
}

/** Pictures count for nothing, here or in a script's output. */
export function shownChars(tool: string, input: Record<string, unknown>, { state, text }: Answer): number {
  if (tool === 'Read' && state === 'done') return shownByRead(input, text)
  if (text.length <= (tool === 'Bash' ? BASH_CHARS : OTHER_CHARS)) return text.length
  return serverOf(tool) && text.length > RESULT_CHARS ? SHOWN_INSTEAD.note : SHOWN_INSTEAD.preview
}
