// Claude Code gives stdout and stderr as one text. The model would see a warning, where a script hides it or takes it for data.
import { native } from '../engine/native.js'
import { tellUnlessPrinted } from '../output/unseen.js'

const QUOTED = /<<[^]*|'[^']*'|"(?:\\[^]|[^"\\])*"/g
/** The programs of a command, which start their own messages with their name. */
const PROGRAM = /(?:^|[\n|;&(]|\bxargs |\bsudo )\s*(?:\w+=\S*\s+)*([\w.-]+)/g
const KEYWORD = /^(for|while|do|done|if|then|else|fi|echo|printf|test)$/
/** These have no other messages, so a line such as `error: …` is their data. */
const PLAIN = /^(cat|cd|cut|find|grep|head|jq|ls|rg|sed|sort|tail|uniq|wc|xargs)$/
const WARNING =
  /^(?:npm (?:warn|error)\b|(warn(?:ing)?|error|fatal|hint|notice|deprecat\w+)[:[]|\(node:\d+\)|\S+:\d+: \w*Warning: |\s*% Total +% Received)/i
/** From the shell, and from what Claude Code's shell runs for `grep` and `find`. */
const UNNAMED = String.raw`(?:ba|z)?sh: (?:line \d|\d+:|.*not found).*|(?:ugrep|bfs): .*`
const QUOTED_CHARS = 120

/** @param {string} command @param {string} output @param {number} [exitCode] */
function messageIn(command, output, exitCode) {
  if (/2>|&>/.test(command)) return undefined
  const words = Array.from(command.replace(QUOTED, '').matchAll(PROGRAM), ([, name]) => name)
  const programs = words.filter(name => !KEYWORD.test(name))
  const own = programs.map(name => `|${name.replaceAll('.', '\\.')}: .*`).join('')
  const named = new RegExp(`^(?:/[\\w/]+/)?(?:${UNNAMED}${own})`, 'm').exec(output)?.[0]
  // A script that goes on after a failure expects its errors.
  if (named || exitCode || programs.every(name => PLAIN.test(name))) return named
  // A program holds back its stdout, so what it says on stderr mostly stands at an end.
  const ends = [output.split('\n', 1)[0], output.slice(output.lastIndexOf('\n') + 1)]
  return ends.find(line => {
    const [found, word] = WARNING.exec(line) ?? []
    return found && !(word && command.toLowerCase().includes(word.toLowerCase()))
  })
}

/** @param {string} command @param {import('../engine/native.js').Answer} answer */
export function watchWarnings(command, { text, exitCode }) {
  const message = messageIn(command, text, exitCode)?.trim().slice(0, QUOTED_CHARS)
  const isChecked = () => ['exitCode', 'exit_code'].some(native.load('engine/script-text.js').readsKey)
  if (!message || (exitCode && isChecked())) return
  const line = `A command printed ${JSON.stringify(message)}. Its output holds stderr too, unless you add 2>/dev/null.`
  tellUnlessPrinted(message, message, line)
}
