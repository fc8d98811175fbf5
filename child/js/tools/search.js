// Pi's grep, find and ls. They run in the user's shell, with flags that Claude Code allows without asking. So each
// command avoids aliases, and prints marks that set its own output apart from whatever the shell says.
import { ToolError, attempt, errorFrom } from './calls.js'
import { check } from './pi-input.js'
import { native } from '../engine/native.js'
import { command } from '../shell/shell.js'

/** @typedef {import('./pi-input.js').Input} Input */
/** @typedef {import('../engine/native.js').Answer} Answer */

const MARK = '--codemode--'
const PRINT_MARK = `builtin printf '%s\\n' ${MARK}`
/** Claude Code may define `rg` as a function, which a backslash keeps and `command` would not. */
const RG = '\\rg'
const CONFIG_REPORT = /arguments loaded from config file: (\[.*\])/
/** Arguments in a ripgrep config that change only how results look, or repeat what is asked for here. */
const HARMLESS =
  /^(--(hidden|(no-)?heading|line-number|column|max-columns(-preview)?|colors|type-add|hyperlink-format|threads)(=.*)?|-[n.]|\d+|(-g|--glob)|(--glob=)?!(\*\*\/)?\.git(\/\**)?|\w+:.*)$/
const REFUSED = /^rg: (.+): Permission denied \(os error 13\)$/
/** ripgrep goes on past such a line, as git does. */
const ABOUT_IGNORE_FILE = /: line \d+: error parsing glob /
const ABOUT_CASE = /^(--smart-case|--ignore-case|-S|-i)$/

/** A quoted `~` is not expanded, so it stays outside the quotes. @param {string} path */
const pathWord = path => (/^~(\/|$)/.test(path) ? command`~/${path.slice(2)}` : command`${path}`)

/** The text after each mark. @param {Answer} answer */
function sections({ text }) {
  const start = text.indexOf(MARK)
  const marked = start < 0 ? '' : text.slice(start + MARK.length)
  return marked.split(`\n${MARK}`).map(section => section.slice(1))
}

/** @param {string} text */
const rowsOf = text => text.split('\n').filter(Boolean)

/** @param {string} tool @param {string} reason */
const failure = (tool, reason) => new ToolError(`${tool}: ${reason}`, { tool })

/** @param {Answer} answer */
const hasRun = answer => answer.ok || answer.exitCode !== undefined

/**
 * Runs a search as if there were no ripgrep config. `--no-config` needs the user's approval, so it is used only when
 * ripgrep reports a config that would change the result.
 * @param {string} description Stands for the long command in dialogs and lists of calls.
 * @param {string} path @param {(rg: string, configSetsCase: boolean) => string} search
 */
async function ripgrep(description, path, search) {
  const where = `${PRINT_MARK} ${path} ${MARK}; builtin pwd; ${PRINT_MARK}`
  /** @param {string} rg @param {boolean} configSetsCase */
  const run = (rg, configSetsCase) =>
    attempt('Bash', {
      description,
      command: `${where}; ${rg} --debug -q -m 0 -e x -- ${path}; ${PRINT_MARK}; ${search(rg, configSetsCase)}`,
    })

  let answer = await run(RG, false)
  const config = CONFIG_REPORT.exec(sections(answer)[2] ?? '')?.[1] ?? ''
  const settings = [...config.matchAll(/"((?:[^"\\]|\\.)*)"/g)]
    .map(([, word]) => word)
    .filter(word => !HARMLESS.test(word))
  if (settings.some(word => !ABOUT_CASE.test(word))) {
    answer = await run(`${RG} --no-config`, false)
    if (answer.denied)
      answer.text += ` The user's ripgrep config (${settings.join(' ')}) would change the result, so the search needs --no-config.`
  } else if (settings.length > 0 && search(RG, true) !== search(RG, false)) answer = await run(RG, true)
  if (!hasRun(answer)) throw errorFrom('Bash', answer)

  const [root, folder, startup = '', ...results] = sections(answer)
  // ripgrep repeats at each start what it has to say about a missing config.
  const isNews = (/** @type {string} */ row) => !(row.includes('RIPGREP_CONFIG_PATH') && startup.includes(row))
  const rows = results.map(section => rowsOf(section).filter(isNews))
  const placeholders = await placeholdersAmong(rows.flat())
  return { root, folder, results: rows.map(section => section.filter(row => !placeholders.has(row))) }
}

/**
 * Claude Code's sandbox keeps a command from making files such as .bashrc by putting a device in their place, which
 * ripgrep cannot open. Gives the complaints that are about devices.
 * @param {string[]} rows
 */
async function placeholdersAmong(rows) {
  const refused = new Set(rows.filter(row => REFUSED.test(row)))
  if (refused.size === 0) return refused
  const paths = [...refused].map(row => row.replace(REFUSED, '$1'))
  const answer = await attempt('Bash', {
    description: "look for the sandbox's placeholders",
    command: `${PRINT_MARK}; command ls -dlL -- ${command`${paths}`}`,
  })
  const kinds = answer.ok ? rowsOf(sections(answer)[0]).map(row => row[0]) : []
  const areDevices = kinds.length === paths.length && kinds.every(kind => kind === 'c')
  return areDevices ? refused : new Set()
}

/** @param {string} file @param {string} root */
const isWithin = (file, root) => file === root || file.startsWith(root.endsWith('/') ? root : `${root}/`)

/** @param {string} file @param {string} root */
function relative(file, root) {
  return file === root ? file.slice(file.lastIndexOf('/') + 1) : file.slice(root.length).replace(/^\/+/, '')
}

/** @param {string} glob */
const atAnyDepth = glob => glob.replace(/^(!?)(\.\/)?/, '$1**/')

/** @param {{ text?: string, bytes?: string }} field */
const decoded = ({ text, bytes }) =>
  text ?? new (native.load('web/text.js').TextDecoder)().decode(Uint8Array.fromBase64(bytes ?? ''))

/** The command for a grep. A config's choice of case is undone in the pattern. @param {Input} input @param {string} path */
const grepCommand =
  ({ pattern, glob, ignoreCase, literal, context }, path) =>
  (/** @type {string} */ rg, /** @type {boolean} */ configSetsCase) => {
    const insists = configSetsCase && !ignoreCase
    const regex = insists ? `(?-i)${literal ? pattern.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&') : pattern}` : pattern
    const flags = [
      ignoreCase ? '-i' : [],
      literal && !insists ? '-F' : [],
      context ? ['-C', context] : [],
      glob ? ['-g', atAnyDepth(glob)] : [],
    ]
    return `${rg} ${command`--json --hidden ${flags} -g '!.git' -e ${regex}`} -- ${path} || ${PRINT_MARK}`
  }

/** Gives ripgrep's rows of JSON. @param {Input} input @param {string} path */
async function rowsFound(input, path) {
  const { root, folder, results } = await ripgrep(`grep ${input.pattern} in ${path}`, path, grepCommand(input, path))
  const rows = results.flat()
  // A mark stands for a failure, since Claude Code cuts the output of a command that fails. It also comes with no match.
  // No rule has been asked about the matches, so beside any only ripgrep's complaints are shown.
  const hasSearched = rows.some(row => row.startsWith('{'))
  const said = rows.filter(row => !hasSearched || (row.startsWith('rg: ') && !ABOUT_IGNORE_FILE.test(row)))
  if (results.length > 1 && said.length > 0) throw failure('grep', said.slice(0, 20).join('\n'))
  if (!folder?.startsWith('/') || !rows.some(row => row.startsWith('{') && row.endsWith('"type":"summary"}')))
    throw failure('grep', "the output is not ripgrep's own, whole output. The user's shell may define another rg.")
  return { root, folder, rows }
}

/** @param {string[]} rows */
function hitsByFile(rows) {
  const hits = rows.filter(row => row.startsWith('{"type":"match"') || row.startsWith('{"type":"context"'))
  return Map.groupBy(
    hits.map(row => JSON.parse(row)),
    hit => decoded(hit.data.path),
  )
}

/** @param {Input} input */
export async function grep(input) {
  check('grep', input, ['pattern'], ['path', 'glob', 'ignoreCase', 'literal', 'context', 'limit'])
  const { root, folder, rows } = await rowsFound(input, pathWord(input.path || '.'))
  const byFile = hitsByFile(rows)
  // ripgrep leaves a file at its first NUL byte, unless that file is named.
  const cut = rows.filter(row => row.startsWith('{"type":"end"') && /"binary_offset":\d/.test(row))
  for (const file of cut.map(row => decoded(JSON.parse(row).data.path)).filter(file => file !== root))
    byFile.set(file, hitsByFile((await rowsFound(input, command`${file}`)).rows).get(file) ?? [])
  /** @param {string} file */
  const absolute = file => (file.startsWith('/') ? file : `${folder}/${file}`)
  const files = [...byFile.keys()].filter(file => isWithin(file, root)).sort()
  const readable = new Set(files.length > 0 ? native.readable(files.map(absolute)) : [])

  const { limit = Infinity } = input
  const lines = []
  let matches = 0
  for (const file of files.filter(file => readable.has(absolute(file)))) {
    if (matches >= limit) break
    const name = relative(file, root)
    for (const { type, data } of byFile.get(file) ?? []) {
      if (type === 'match' && ++matches > limit) break
      const mark = type === 'match' ? ':' : '-'
      lines.push(`${name}${mark}${data.line_number}${mark} ${decoded(data.lines).replace(/\r?\n$/, '')}`)
    }
  }
  return lines.join('\n') || 'No matches found'
}

/** @param {Input} input */
export async function find(input) {
  check('find', input, ['pattern'], ['path', 'limit'])
  const path = pathWord(input.path || '.')
  // `rg --files` would need a permission rule. Each file has a first line or has none, and these two need no rule.
  // ripgrep's own --glob would bring ignored files back.
  const rest = `-a --hidden -g '!.git' -e '' -- ${path}`
  const list = (/** @type {string} */ rg) => `${rg} -l ${rest}; ${rg} --files-without-match ${rest}; ${PRINT_MARK}`
  const { root, results } = await ripgrep(`find ${input.pattern} in ${path}`, path, list)
  if (results.length < 2) throw failure('find', 'the command ended before its list did.')
  const complaints = results[0].filter(row => !isWithin(row, root))
  if (complaints.length > 0) throw failure('find', [...new Set(complaints)].slice(0, 10).join('\n'))

  const pattern = input.pattern.startsWith('./') ? input.pattern.slice(2) : atAnyDepth(input.pattern)
  const found = native.matchGlob(
    pattern,
    results[0].map(file => relative(file, root)),
  )
  return found.sort().slice(0, input.limit).join('\n') || 'No files found matching pattern'
}

/** @param {Input} input */
export async function ls(input) {
  check('ls', input, [], ['path', 'limit'])
  const path = pathWord(input.path || '.')
  // -N undoes GNU's QUOTING_STYLE. Other kinds of ls have neither.
  const list = `command ls -1ApN -- ${path} 2>/dev/null || command ls -1Ap -- ${path}`
  const answer = await attempt('Bash', {
    description: `ls ${path}`,
    command: `${PRINT_MARK}; ${list} && ${PRINT_MARK}`,
  })
  const [listed] = sections(answer)
  if (!answer.ok) throw errorFrom('Bash', hasRun(answer) ? { ...answer, text: listed } : answer)
  const names = rowsOf(listed).map(row => ({ row, name: row.replace(/\/$/, '') }))
  // The order that ls gives depends on the locale.
  const sorted = names.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ row }) => row)
  return sorted.slice(0, input.limit).join('\n') || '(empty directory)'
}
