// Pi's lower-case tools, made of the same checked calls as the rest.
import { native } from '../engine/native.js'
import { readsKey } from '../engine/script-text.js'
import { tellUnlessPrinted } from '../output/unseen.js'
import { guarded } from '../shell/output.js'
import { attemptCommand } from '../shell/shell.js'
import { watchWarnings } from '../shell/warnings.js'
import { ToolError, attempt, call, errorFrom, lastSite, textOf } from './calls.js'
import { asOneRead, readAndChange } from './helpers.js'
import { check } from './pi-input.js'
import * as search from './search.js'

export { ls } from './search.js'

/** @typedef {import('./pi-input.js').Input} Input */

/** @param {Input} input */
export const grep = input => asOneRead(() => search.grep(input))

/** @param {Input} input */
export const find = input => asOneRead(() => search.find(input))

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
  // Only the session's own shell keeps a `cd`, and only a command apart from it gives all of a failure's output.
  const answer = await (JSON.parse(native.describeCommand(input.command)).hasCd
    ? attempt(
        'Bash',
        { command: input.command, timeout, description: input.description },
        false,
        undefined,
        lastSite(true),
      )
    : attemptCommand(input.command, { timeout, takesExit1: true, site: lastSite(true) }))
  if (!answer.ok && (answer.exitCode === undefined || answer.truncated)) throw errorFrom('Bash', answer)
  if (!answer.ok) native.acceptExit(answer.id)
  watchWarnings(input.command, answer)
  if (!answer.ok && !readsKey('exit_code'))
    tellUnlessPrinted(
      'exit',
      'exit_code',
      `tools.bash gave exit_code ${answer.exitCode}, which the script does not read.`,
    )
  const result = {
    output: answer.text,
    exit_code: answer.exitCode ?? 0,
    truncated: answer.truncated,
    wall_time_seconds: (Date.now() - startedAt) / 1000,
  }
  return guarded(result, 'output', answer)
}

/** One Edit over the span of all the changes. A Write would save whatever a hook had redacted from the Read. @param {Input} input */
export async function edit(input) {
  check('edit', input, ['path'], ['edits', 'oldText', 'newText'])
  const { path, edits = [], oldText, newText } = input
  /** @type {Input[]} */
  const pairs = [edits, oldText === undefined ? [] : { oldText, newText }].flat()
  for (const pair of pairs.length > 0 ? pairs : [{}]) check('edit', pair, ['oldText', 'newText'], [])
  return readAndChange({ file_path: path }, text => replace(path, text, pairs))
}

/** @param {string} path @param {string} original @param {Input[]} pairs */
async function replace(path, original, pairs) {
  /** @param {string} reason */
  const refusal = reason => new ToolError(`edit: ${reason} in ${path}. Nothing was changed.`, { tool: 'edit' })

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
  await call('Edit', { file_path: path, old_string: original.slice(start, end), new_string: replacement })
  return `Replaced ${changes.length} block${changes.length === 1 ? '' : 's'} in ${path}.`
}
