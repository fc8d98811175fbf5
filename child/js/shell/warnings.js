// Claude Code gives stdout and stderr as one text. The model would see a warning, where a script hides it or takes it for data.
import { native } from '../engine/native.js'
import { tellUnlessPrinted } from '../output/unseen.js'
import { keepFromTools } from './strays.js'

const QUOTED = /<<[^]*|'[^']*'|"(?:\\[^]|[^"\\])*"/g
/** The programs of a command, which start their own messages with their name. */
const PROGRAM = /(?:^|[\n|;&(]|\bxargs |\bsudo )\s*(?:\w+=\S*\s+)*([\w.-]+)/g
const KEYWORD = /^(for|while|do|done|if|then|else|fi|echo|printf|test)$/
/** These have no other messages, so a line such as `error: …` is their data. */
const PLAIN = /^(awk|cat|cd|cut|find|grep|head|jq|ls|rg|sed|sort|tail|uniq|wc|xargs)$/
const WARNING =
  /^(?:npm (?:warn|error)\b|(warn(?:ing)?|error|fatal|hint|notice|deprecat\w+)[:[]|\(node:\d+\)|\S+:\d+: \w*Warning: |\s*% Total +% Received)/i
/** From the shell, and from what Claude Code's shell runs for `grep` and `find`. */
const UNNAMED = String.raw`(?:ba|z)?sh: (?:line \d|\d+:|.*not found).*|(?:ugrep|bfs): .*`
/** What these commands say on stderr when all goes well. */
const PROGRESS = [
  [
    /\bgit\b.* (checkout|switch|clone)\b/,
    /^(Switched to |Already on |Cloning into |Note: switching to |Previous HEAD ).*/m,
  ],
  [/\bgit\b.* (push|pull|fetch)\b/, /^(From|To) \S*[/.]\S+$/m],
  [/\bcargo (run|build|test|check)\b/, /^ +(Compiling|Finished|Running|Updating|Downloading|Blocking) .*/m],
  [/\buv (run|sync)\b/, /^((Resolved|Installed|Audited) \d+ package|Using CPython |Creating virtual environment).*/m],
]
/** As a logger writes a line. */
const LOGGED =
  /^(\[?\d[\d:.,/TZ -]{7,}\]?[ :|-]+)?(\S+ - )?\[?(TRACE|DEBUG|INFO|NOTICE|WARN(ING)?|ERROR|FATAL|CRITICAL)\b[\]: ]/
/** Without these, a line such as `node: 20` may well be data. */
const TROUBLE =
  /warn|error|fatal|deprecat|no such|cannot|can't|denied|not found|failed|invalid|directory|% Total|info|debug|notice/i
/** The exit code is that of the last program in a pipeline. */
const HIDES_EXIT = /\|\s*(tee|tail|head)\b[^|;&]*$/
const FAILURE = /^.*(\b[1-9]\d* (failed|failing|errors?)\b|\bFAIL(ED)?\b|\berror( [A-Z]+\d+)?[:[]).*/m
const QUOTED_CHARS = 120

/** @returns {typeof import('../engine/script-text.js')} */
const scriptText = () => native.load('engine/script-text.js')

/** @param {string} command */
const programsOf = command =>
  Array.from(command.replace(QUOTED, '').matchAll(PROGRAM), ([, name]) => name).filter(name => !KEYWORD.test(name))

/** @param {string} command @param {string[]} programs @param {string} output @param {number} [exitCode] */
function messageIn(command, programs, output, exitCode) {
  const own = programs.map(name => `|${name.replaceAll('.', '\\.')}: .*`).join('')
  const named = new RegExp(`^(?:/[\\w/]+/)?(?:${UNNAMED}${own})`, 'm').exec(output)?.[0]
  // A script that goes on after a failure expects its errors.
  if (named || exitCode || programs.every(name => PLAIN.test(name))) return named
  // A program holds back its stdout, so what it says on stderr mostly stands at an end.
  const ends = [output.split('\n', 1)[0], output.slice(output.lastIndexOf('\n') + 1)]
  // In a log, such lines are the data.
  const logged = ends.filter(line => LOGGED.test(line))
  const isLog = () =>
    output.split('\n', 50).filter(line => LOGGED.test(line)).length * 2 > output.split('\n', 50).length
  if (logged.length > 0 && !isLog()) return logged[0]
  return ends.find(line => {
    const [found, word] = WARNING.exec(line) ?? []
    return found && !(word && command.toLowerCase().includes(word.toLowerCase()))
  })
}

/** @param {string} message */
function tell(message) {
  const line = `A command printed ${JSON.stringify(message)}. Its output holds stderr too, unless you add 2>/dev/null.`
  tellUnlessPrinted(message, message, line)
}

/** @param {string} command @param {string[]} programs @param {string} output */
function watchHiddenExit(command, programs, output) {
  if (!HIDES_EXIT.test(command) || command.includes('pipefail')) return
  const runsProgram = programs.some(name => !PLAIN.test(name) && !/^(tee|git|\d)$/.test(name))
  const sign = runsProgram && FAILURE.exec(output.slice(-2000))?.[0].trim().slice(0, QUOTED_CHARS)
  const advice = "A pipeline's exit code is that of its last program, unless it starts with set -o pipefail;"
  if (sign) tellUnlessPrinted('pipeline', sign, `A command printed ${JSON.stringify(sign)}. ${advice}`)
}

/**
 * Gives what to do if the script takes the output for a list, in which even a word on progress is a false item.
 * @param {string} command @param {import('../engine/native.js').Answer} answer
 */
export function watchWarnings(command, { text, exitCode, readOnly = false }) {
  const programs = programsOf(command)
  if (!exitCode) watchHiddenExit(command, programs, text)
  if (/2>|&>/.test(command)) return undefined
  const warning = messageIn(command, programs, text, exitCode)
  const progress = () =>
    PROGRESS.map(([made, says]) => made.test(command) && says.exec(text)?.[0]).find(Boolean) || undefined
  const message = (warning ?? progress())?.trim().slice(0, QUOTED_CHARS)
  if (!message || (exitCode && ['exitCode', 'exit_code'].some(scriptText().readsKey))) return undefined
  const isWanted = ['warn', 'warning', 'warnings', 'stderr'].some(word => scriptText().mentions(word))
  const isSure = !warning || TROUBLE.test(warning)
  if (!exitCode && isSure && !isWanted && text.includes('\n')) keepFromTools(message, readOnly)
  return warning ? void tell(message) : () => tell(message)
}
