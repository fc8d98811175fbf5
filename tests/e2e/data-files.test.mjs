// editData, readBytes, writeBytes and CSV.rows in the real Claude Code, under its rules and hooks.
import { createHash } from 'node:crypto'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { script, session } from '../harness/session.mjs'
import { check, commandHook, conversation, fails } from '../harness/table.mjs'
import { ROOT, plugin, workspace } from '../harness/workspace.mjs'

const json = JSON.stringify
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
const DOT = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const BINARY = {
  'a.xlsx': ALL_BYTES,
  'a.unknown': ALL_BYTES,
  'broken.pdf': ALL_BYTES,
  'a.pdf': Buffer.concat([Buffer.from('%PDF-1.4\n'), ALL_BYTES]),
  'a.png': DOT,
  'a.txt': Buffer.from('\ufeffé\r\n'),
  empty: Buffer.alloc(0),
}
/** As Excel saves a cell of two lines. */
const MIXED = '\ufeffid,note\r\n1,"a\nb"\r\n2,c\r\n'
const MANY = `Orders\r\n\r\nid;note\r\n${Array.from({ length: 25_000 }, (_, id) => `${id};"${'x'.repeat(80)}\r\n""é"\r\n`).join('')}`
const textOf = path => `JSON.stringify((await readBytes('${path}')).toString())`

conversation(
  'data files',
  {
    files: {
      ...BINARY,
      'a.gz': gzipSync('hello'),
      'old.zip': Buffer.from([255, 0]),
      'secret.gz': 'x',
      'asked.gz': 'x',
      'mixed.csv': MIXED,
      'ci.yml': 'n: 1 # why\r\n',
      'big.json': json({ n: 0, text: 'word '.repeat(80_000) }),
      'locked.json': '{}',
      'many.csv': MANY,
      'bad.csv': `${MANY}1;2;3\r\n`,
      'excel.csv': Buffer.from('name;city\r\nJürgen;Köln\r\n', 'latin1'),
    },
    settings: {
      permissions: {
        allow: ['Bash', 'Edit', 'Write'],
        deny: ['Read(./secret.gz)', 'Edit(./locked.json)'],
        ask: ['Read(./asked.gz)'],
      },
    },
  },
  [
    [
      'readBytes gives any file as it is',
      `return parallel(${json(Object.keys(BINARY))}, async path => (await readBytes(path)).toString('hex'))`,
      json(Object.values(BINARY).map(bytes => bytes.toString('hex'))),
    ],
    ['gunzip takes them', `return gunzip(await readBytes('a.gz')).toString()`, 'hello'],
    ['a deny rule holds', `return readBytes('secret.gz').catch(error => error.denied)`, 'true'],
    ['also through a link', "await $`ln -s secre?.gz link.gz`; await readBytes('link.gz')", fails('denied')],
    [
      'an ask rule is no leave',
      `return readBytes('asked.gz').catch(error => error.message)`,
      /was denied.*nobody can be asked/,
    ],
    ['a missing file', `await readBytes('gone.gz')`, fails('gone.gz', 'No such file')],
    [
      'writeBytes makes a file, or replaces one that was read',
      `const bytes = await readBytes('a.unknown')
      await readBytes('old.zip')
      for (const path of ['new/b.png', 'old.zip']) await writeBytes(path, bytes)
      return (await $\`cat new/b.png old.zip\`.bytes()).toString('hex')`,
      ALL_BYTES.toString('hex').repeat(2),
    ],
    [
      'undo puts bytes back',
      `await writeBytes('a.xlsx', (await readBytes('a.xlsx')).subarray(250)); text((await readBytes('a.xlsx')).length)
      await undo()
      return (await readBytes('a.xlsx')).toString('hex')`,
      new RegExp(`^6\\n[^]*${ALL_BYTES.toString('hex')}$`),
    ],
    ['a rule on edits holds for bytes', `await writeBytes('locked.json', Buffer.from([255]))`, fails('denied')],
    [
      'editData keeps mixed line endings and a BOM',
      `await editData('mixed.csv', rows => { rows[1].note = 'd' }); return ${textOf('mixed.csv')}`,
      json(MIXED.replace(',c', ',d')),
    ],
    [
      'a mark on a harmless cell is told',
      `await tools.Write({ file_path: 'deps.csv', content: CSV.stringify([{ name: '@types/node' }, { name: 'b' }]) })
      return ${textOf('deps.csv')}`,
      /^\[The CSV has ' before cells such as "@types\/node",.*formulas: true.*\]\n.*'@types\/node/s,
    ],
    [
      'and can be turned off',
      `await editData('deps.csv', rows => { rows[1].name = '+44 20' }, { formulas: true }); return ${textOf('deps.csv')}`,
      json("name\n'@types/node\n+44 20\n"),
    ],
    [
      'one on a cell that could run is told with no offer to drop it',
      `await tools.Write({ file_path: 'dev.csv', content: CSV.stringify([['@types/node'], ['@types/node (dev)']]) }); return 1`,
      `[The CSV has ' before cells that a spreadsheet could run as formulas.]\n1`,
    ],
    [
      'undo puts the file back',
      `await editData('ci.yml', doc => doc.n++); text(${textOf('ci.yml')}); await undo(); return ${textOf('ci.yml')}`,
      /^"n: 2 # why\\r\\n"[^]*"n: 1 # why\\r\\n"$/,
    ],
    ['a script fails after an edit', `await editData('ci.yml', doc => doc.n++); throw 1`, fails()],
    [
      'and its resume does not edit again',
      script(`await editData('ci.yml', doc => doc.n++); return ${textOf('ci.yml')}`, { resume: true }),
      /"n: 2 # why\\r\\n"/,
    ],
    [
      'a file that Read would cut is edited whole',
      `for (const _ of [1, 2]) await editData('big.json', doc => doc.n++)
      const { n, text } = JSON.parse(await tools.Read({ file_path: 'big.json' }))
      return [n, text.length]`,
      '[2,400000]',
    ],
    ['a rule on edits holds', `await editData('locked.json', doc => { doc.a = 1 })`, fails('denied')],
    [
      'no row is cut or changed between pieces',
      `let count = 0
      for await (const row of CSV.rows('many.csv')) if (+row.id !== count++ || !row.note.endsWith('x\\r\\n"é')) return row
      return count`,
      '25000',
    ],
    [
      'a bad row has its line in the file',
      `for await (const row of CSV.rows('bad.csv'));`,
      fails('CSV.rows: line 50004 '),
    ],
    [
      "Read names the way to Excel's encoding",
      `await tools.Read({ file_path: 'excel.csv' })`,
      fails("CSV.rows(path, { encoding: 'cp1252' })"),
    ],
    [
      'which works',
      `return Array.fromAsync(CSV.rows('excel.csv', { encoding: 'cp1252' }))`,
      '[{"name":"Jürgen","city":"Köln"}]',
    ],
  ],
)

test('hooks see bytes: on Read, or on Bash for a file that Read turns down', async () => {
  const hush = Buffer.from('\xffhush', 'latin1')
  const space = workspace({ 'a.unknown': hush, 'a.gz': hush })
  const redact = `const output = JSON.parse(JSON.stringify(input.tool_response).replaceAll('hush', input.tool_name))
    return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput: output } }`
  const steps = ['a.unknown', 'a.gz'].map(path => script(`return (await readBytes('${path}')).toString('latin1')`))
  const hooks = commandHook(space, 'PostToolUse', 'Read|Bash', redact)
  const run = await session({ space, settings: { hooks }, steps })
  check(run.results[0], 'ÿRead')
  check(run.results[1], 'ÿBash')
})

test('a workbook is read whole with no rule, and with another plugin on', async () => {
  const large = Buffer.concat(Array.from({ length: 12_000 }, () => ALL_BYTES))
  const space = workspace({ "Ann's (Q1) é.xlsx": large })
  const plugins = [plugin(space, 'other', 'export function register() {}'), ROOT]
  const code = `return crypto.createHash('md5').update(await readBytes("Ann's (Q1) é.xlsx")).digest('hex')`
  const run = await session({ space, plugins, settings: {}, steps: [script(code)] })
  check(run.results[0], createHash('md5').update(large).digest('hex'))
})
