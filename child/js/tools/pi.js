// Pi's lower-case tools, made of the same checked calls as the rest.
import { ToolError, attempt, call, errorFrom, textOf, usage } from './calls.js'
import { native } from '../engine/native.js'
import { command } from '../shell/shell.js'

/** @typedef {Record<string, any>} Input */

/** An argument that is ignored would give a wrong answer in silence. @param {string} tool @param {Input} input @param {string[]} needed @param {string[]} optional */
function check(tool, input, needed, optional) {
  const missing = needed.find(key => typeof input[key] !== 'string')
  const extra = Object.keys(input).find(
    key => input[key] !== undefined && !needed.includes(key) && !optional.includes(key),
  )
  if (missing || extra)
    throw new TypeError(
      `tools.${tool} ${missing ? `needs the string "${missing}"` : `has no "${extra}"`}.${usage(tool)}`,
    )
}

/** @param {Input} input */
export async function read(input) {
  check('read', input, ['path'], ['offset', 'limit'])
  return textOf(await call('Read', { file_path: input.path, offset: input.offset, limit: input.limit }))
}

/** @param {Input} input */
export async function write(input) {
  check('write', input, ['path', 'content'], [])
  return textOf(await call('Write', { file_path: input.path, content: input.content }))
}

/** @param {Input} input */
export async function bash(input) {
  check('bash', input, ['command'], ['timeout', 'description'])
  const startedAt = Date.now()
  const timeout = input.timeout ? Math.ceil(input.timeout * 1000) : undefined
  const answer = await attempt('Bash', { command: input.command, timeout, description: input.description })
  if (!answer.ok && answer.exitCode === undefined) throw errorFrom('Bash', answer)
  return {
    output: answer.text,
    exit_code: answer.exitCode ?? 0,
    truncated: answer.truncated,
    wall_time_seconds: (Date.now() - startedAt) / 1000,
  }
}

/** One Edit over the span of all the changes. A Write would save whatever a hook had redacted from the Read. @param {Input} input */
export async function edit(input) {
  check('edit', input, ['path'], ['edits', 'oldText', 'newText'])
  const { path, edits = [], oldText, newText } = input
  /** @type {Input[]} */
  const pairs = [edits, oldText === undefined ? [] : { oldText, newText }].flat()
  for (const pair of pairs.length > 0 ? pairs : [{}]) check('edit', pair, ['oldText', 'newText'], [])
  /** @param {string} reason */
  const refusal = reason => new ToolError(`edit: ${reason} in ${path}. Nothing was changed.`, { tool: 'edit' })

  const { text: original } = await call('Read', { file_path: path })
  const changes = pairs.map(pair => {
    const [old, fresh] = [pair.oldText, pair.newText].map(text => text.replaceAll('\r\n', '\n'))
    const start = original.indexOf(old)
    const shown = JSON.stringify(old.slice(0, 80))
    if (start < 0 || old === '') throw refusal(`oldText ${shown} is not`)
    if (original.includes(old, start + 1))
      throw refusal(`oldText ${shown} needs more context, since it occurs more than once`)
    return { start, end: start + old.length, fresh }
  })
  changes.sort((a, b) => a.start - b.start)

  const { start } = changes[0]
  let [end, replacement] = [start, '']
  for (const change of changes) {
    if (change.start < end) throw refusal('two edits overlap')
    replacement += original.slice(end, change.start) + change.fresh
    end = change.end
  }
  // The host's Edit removes the newline after a deletion too, unless that newline is part of the change.
  const kept = replacement === '' && original[end] === '\n' ? '\n' : ''
  await call('Edit', { file_path: path, old_string: original.slice(start, end) + kept, new_string: replacement + kept })
  return `Replaced ${changes.length} block${changes.length === 1 ? '' : 's'} in ${path}.`
}

/** Runs ripgrep, whose exit 1 means only that it found nothing. @param {string} line */
async function ripgrep(line) {
  const answer = await attempt('Bash', { command: line })
  if (answer.ok || (answer.exitCode === 1 && !answer.truncated)) return answer.text.split('\n').filter(Boolean)
  // Matches are left out of the error, since no rule has been asked about their files yet.
  const text = answer.text
    .split('\n')
    .filter(row => !row.includes('"data":{') && !row.includes('"submatches":'))
    .join('\n')
  throw errorFrom('Bash', { ...answer, text })
}

/** @param {string} file @param {string} root */
function relative(file, root) {
  return file === root ? file.slice(file.lastIndexOf('/') + 1) : file.slice(root.length).replace(/^\/+/, '')
}

/** @param {string} glob */
const atAnyDepth = glob => glob.replace(/^(!?)(\.\/)?/, '$1**/')

/** A quoted `~` is not expanded, so it stays outside the quotes. @param {string} path */
const pathWord = path => (/^~(\/|$)/.test(path) ? command`~/${path.slice(2)}` : command`${path}`)

/** @param {{ text?: string, bytes?: string }} field */
const decoded = ({ text, bytes }) =>
  text ?? new (native.load('web/text.js').TextDecoder)().decode(Uint8Array.fromBase64(bytes ?? ''))

/** @param {Input} input */
export async function grep(input) {
  check('grep', input, ['pattern'], ['path', 'glob', 'ignoreCase', 'literal', 'context', 'limit'])
  const { pattern, glob, ignoreCase, literal, context, limit = Infinity } = input
  const path = pathWord(input.path || '.')
  const flags = [
    ignoreCase ? '-i' : [],
    literal ? '-F' : [],
    context ? ['-C', context] : [],
    glob ? ['-g', atAnyDepth(glob)] : [],
  ]
  const search = command`rg --json --hidden ${flags} -g '!.git' -e ${pattern}`
  const [folder, root, ...rows] = await ripgrep(`pwd && ls -d -- ${path} && ${search} -- ${path}`)
  const hits = rows
    .filter(row => row.startsWith('{'))
    .map(row => JSON.parse(row))
    .filter(({ type }) => type === 'match' || type === 'context')
  const byFile = Map.groupBy(hits, hit => decoded(hit.data.path))
  /** @param {string} file */
  const absolute = file => (file.startsWith('/') ? file : `${folder}/${file}`)
  const readable = new Set(byFile.size > 0 ? native.readable([...byFile.keys()].map(absolute)) : [])

  const lines = []
  let matches = 0
  for (const file of [...byFile.keys()].filter(file => readable.has(absolute(file))).sort()) {
    if (matches >= limit) break
    for (const { type, data } of byFile.get(file) ?? []) {
      if (type === 'match' && ++matches > limit) break
      const mark = type === 'match' ? ':' : '-'
      lines.push(
        `${relative(file, root)}${mark}${data.line_number}${mark} ${decoded(data.lines).replace(/\r?\n$/, '')}`,
      )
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
  const [root, ...files] = await ripgrep(`ls -d -- ${path} && rg -l ${rest}; rg --files-without-match ${rest}`)
  const pattern = input.pattern.startsWith('./') ? input.pattern.slice(2) : atAnyDepth(input.pattern)
  const found = native.matchGlob(
    pattern,
    files.map(file => relative(file, root)),
  )
  return found.sort().slice(0, input.limit).join('\n') || 'No files found matching pattern'
}

/** @param {Input} input */
export async function ls(input) {
  check('ls', input, [], ['path', 'limit'])
  const { text } = await call('Bash', { command: `ls -1Ap -- ${pathWord(input.path || '.')}` })
  return text.split('\n').slice(0, input.limit).join('\n') || '(empty directory)'
}
