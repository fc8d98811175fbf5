// A script changes exactly what it asks to, and the model hears what a direct call would have told it.
import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { test } from 'node:test'
import { allow, call, script, session } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { workspace } from '../harness/workspace.mjs'

const settings = allow('Edit', 'Write', 'Bash')
const edit = (file_path, old_string, new_string, replace_all) =>
  `await tools.Read({ file_path: '${file_path}' }); await tools.Edit(${JSON.stringify({ file_path, old_string, new_string, replace_all })})`

const EDITS = [
  ['the end of a line', 'a = 1 // old\nb = 2\n', [' // old', ''], 'a = 1\nb = 2\n'],
  ['the same with CRLF', 'a X\r\nb\r\n', [' X', ''], 'a\r\nb\r\n'],
  ['and with mixed endings', 'a\r\nb X\nc\n', [' X', ''], 'a\r\nb\nc\n'],
  ['a whole line', 'a\nb\nc\n', ['b\n', ''], 'a\nc\n'],
  ['every match', 'a X b\nc X\nd X', [' X', '', true], 'a b\nc\nd'],
  ['every match, where each ends a line', 'a X\nb X\n', [' X', '', true], 'a\nb\n'],
  ['a loose match', 'say “hi” now\n', ['"hi"', 'f("x")'], 'say f("x") now\n'],
  ['text that looks like a pattern', 'a\n', ['a', "$& $1 $$ $' "], "$& $1 $$ $' \n"],
]

conversation(
  'an Edit changes only what was asked',
  { settings, files: Object.fromEntries(EDITS.map(([, before], at) => [`f${at}`, before])) },
  EDITS.map(([name, , change, after], at) => [
    name,
    edit(`f${at}`, ...change),
    (result, run) => assert.equal(run.read(`f${at}`), after, result.text),
  ]),
)

test('a direct Edit still takes the newline after a deletion', async () => {
  const steps = [call('Read', { file_path: 'f' }), call('Edit', { file_path: 'f', old_string: ' X', new_string: '' })]
  assert.equal((await session({ settings, files: { f: 'a X\nb' }, steps })).read('f'), 'ab')
})

function encoded() {
  const space = workspace({ crlf: 'a\r\nb\r\n', 'real/crlf': 'a\r\nb\r\n' })
  symlinkSync('real', space.path('link'))
  space.write('utf16', Buffer.from(`\ufeff${'é line\r\n'.repeat(40_000)}`, 'utf16le'))
  space.write('latin1', Buffer.from('café line\n'.repeat(1_100_000), 'latin1'))
  space.write('nul', 'a\0b\n')
  space.write('binary', 'a\0b\n'.repeat(3_000_000))
  return { space, settings }
}

conversation('encodings and line endings', encoded, [
  [
    'a large UTF-16 file is read as a small one is',
    `await tools.Read({ file_path: 'utf16' }) === 'é line\\n'.repeat(40000)`,
    'true',
  ],
  [
    'a range of a large file is no more UTF-8 than the whole',
    `tools.Read({ file_path: 'latin1', limit: 1 })`,
    fails('not UTF-8'),
  ],
  ['nor is a large binary file text', `tools.Read({ file_path: 'binary' })`, fails('NUL bytes')],
  ['nor a small one', `tools.Read({ file_path: 'nul' })`, fails('NUL bytes')],
  [
    'endings follow the file through a link',
    `const text = await tools.Read({ file_path: 'link/crlf' })
    await tools.Write({ file_path: 'real/crlf', content: text + 'c\\n' })`,
    (result, run) => assert.equal(run.read('real/crlf'), 'a\r\nb\r\nc\r\n', result.text),
  ],
  [
    'a copy with LF is named',
    `const content = await tools.Read({ file_path: 'crlf' }); for (const file_path of ['one', 'two']) await tools.Write({ file_path, content })`,
    /^\[Read took the CRLF or BOM out of \S+\/crlf, and new files such as \S+\/one have LF\.[^\]]*\]$/,
  ],
])

test('the instructions that apply to changed files are named once', async () => {
  const rule = paths => `---\npaths:\n  - "${paths}"\n---\nA rule.\n`
  const files = {
    'CLAUDE.md': 'For all.',
    '.claude/rules/always.md': 'For all.',
    '.claude/rules/lang/sql.md': rule('**/*.sql'),
    '.claude/rules/web.md': rule('web/**'),
    'db/CLAUDE.md': 'For db.',
    'db/old/a.sql': 'select 1\n',
    'web/CLAUDE.md': 'For web.',
    'web/a.js': '',
  }
  const steps = [
    `await tools.Read({ file_path: 'web/a.js' }); ${edit('db/old/a.sql', '1', '2')}; 1`,
    `${edit('db/old/a.sql', '2', '3')}; 2`,
  ]
  const { results } = await session({ settings, files, steps: steps.map(code => script(code)) })
  has(results[0].text, 'the script changed: .claude/rules/lang/sql.md, db/CLAUDE.md. Read')
  lacks(results[0].text, 'web')
  check(results[1], '2')
})
