// A message from stderr that stands among a command's data must not go on to a file, a server or another command.
import { printed } from '../output/printed.js'

/** Each is looked for in all that is sent to a tool. */
const MOST_WATCHED = 20

/** Each message, with whether its command only reads. @type {Map<string, boolean>} */
const strays = new Map()

/** @type {import('../output/printed.js').Watcher} */
function refuseStrays(moment, input, tool) {
  if (moment !== 'call' || tool === 'ask' || /^\{"file_path":"[^"]*\.log"/.test(input)) return false
  const stray = strays.keys().find(message => input.includes(JSON.stringify(message).slice(1, -1)))
  if (!stray) return false
  const advice = strays.get(stray)
    ? 'To leave that out, add 2>/dev/null to the command, and to keep it, 2>&1.'
    : 'That command has run, so leave it as it is, and filter the line out in the script. In a new run, 2>&1 would keep it.'
  throw new TypeError(
    `${tool} was not called, since its input holds ${JSON.stringify(stray)}. A command's output has its stderr too. ${advice}`,
  )
}

/** @param {string} message @param {boolean} onlyReads */
export function keepFromTools(message, onlyReads) {
  // In a command, a quote would be written otherwise.
  if (strays.size < MOST_WATCHED) strays.set(message.replace(/(?<=.{12})'.*/, ''), onlyReads)
  printed.watchers.add(refuseStrays)
}
