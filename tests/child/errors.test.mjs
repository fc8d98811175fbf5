// An error names what failed, and its advice fits the mistake.
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails, lacks } from '../harness/table.mjs'

const FILES = { 'good.json': '{}', 'cut.json': '{"a":', 'open.yaml': 'a: [1' }
const tools = {
  Read: ({ file_path }) =>
    file_path === 'f27' ? { state: 'failed', text: 'No such file.' } : (FILES[file_path] ?? 'text'),
  Fail: ({ say }) => ({ state: 'failed', text: say }),
  Bash: ({ command }) => command,
  mcp__hub__rows: () => '{"rows":[{"id":1}]}',
  mcp__hub__python: () => "[{'id': 1}]",
  mcp__hub__prose: () => '### Result\n{"links": []}',
  mcp__hub__wrapped: () => '{"content":"[1]"}',
  mcp__hub__folder: () => JSON.stringify({ content: '[FILE] a.txt\n[DIR] b' }),
  mcp__hub__cut: () => JSON.stringify({ content: '[1, 2' }),
  mcp__hub__user: () => '{"login":"a"}',
}

/** Expects an error with each of `parts` and none of `absent`. */
const failsWithout =
  (absent, ...parts) =>
  result => (fails(...parts)(result), lacks(result.text, ...absent))
const ROW = 'const row = { n: 5, self() { return row } }\n'
const BOTH = 'const found = await mcp.hub.rows()\nconst me = await mcp.hub.user()\n'
const READS = 'Array.from({ length: 40 }, (_, n) => tools.Read({ file_path: `f${n}` }))'
const SUBSTITUTION = fails(String.raw`write \${`)

const CASES = [
  [
    'the file that could not be parsed',
    "(await Promise.all(['cut.json', 'good.json'].map(file_path => tools.Read({ file_path })))).map(it => JSON.parse(it))",
    fails('The text of cut.json gives this error'),
  ],
  ['also as YAML', "YAML.parse(await tools.Read({ file_path: 'open.yaml' }))", fails('The text of open.yaml')],
  [
    'or else the last that was read',
    "JSON.parse((await tools.Read({ file_path: 'good.json' })) + '}')",
    fails('The last file that was read is good.json'),
  ],
  [
    'plain text in a wrapper is given, with a sign',
    "parseData(await mcp.hub.folder()).split('\\n')",
    /^\[parseData found plain text.*\n\["\[FILE\] a.txt","\[DIR\] b"\]$/,
  ],
  [
    'what has just failed is not advised',
    'parseData(await mcp.hub.cut())',
    failsWithout(['read it with'], 'never closed'),
  ],
  [
    'a loop over a list that came as text',
    'for (const row of await mcp.hub.python()) text(row.id)',
    fails('its characters', 'parseData'),
  ],
  [
    'and the advice works',
    'for (const row of parseData(await mcp.hub.python())) text(row.id, [..."ab"].length)',
    '1 2',
  ],
  ['data inside Markdown', '(await mcp.hub.prose()).links.length', fails('parseData')],
  ['data inside a field', '(await mcp.hub.wrapped()).map(String)', fails('content: string (if it is data')],
  ['one call among many', `await Promise.all(${READS})`, fails('The call: Read {"file_path":"f27"}')],
  ['also when it is printed', `(await Promise.allSettled(${READS}))[27]`, /"call":"Read {\\"file_path\\":\\"f27/],
  [
    'or is a cause',
    `await tools.Read({ file_path: 'f27' }).catch(cause => { throw new Error('x', { cause }) })`,
    fails('The call: Read'),
  ],
  [
    'a long value hides no other',
    `await tools.Fail({ body: 'x'.repeat(1e5), say: 'last' })`,
    fails(/The call: Fail.*x…","say":"last"}/),
  ],

  [
    'a missing method',
    `${ROW}row.n.replaceAll('a', 'b').trim()`,
    fails('TypeError: row.n.replaceAll is not a function'),
  ],
  [
    'later in a chain',
    `${ROW}row.self()\n  .self(1)\n  .gone(row)\n  .more()`,
    fails(': row.self().self(…).gone is not a'),
  ],
  [
    'inside known functions',
    `${ROW}const all = []; all.push(JSON.stringify(row.n.trim()))`,
    fails(': row.n.trim is not a'),
  ],
  ['around a known function', `${ROW}row.gone(JSON.stringify(row))`, fails(': row.gone is not a')],
  ['after wide characters', `${ROW}const é = '😀😀😀😀😀😀'.trim(); row.gone(é)`, fails(': row.gone is not a')],
  ['with a callback', `${ROW}row.map(each => each.trim())`, fails(': row.map is not a')],
  ['in TypeScript', `${ROW}const n: number = 1;\n(row as any).gone(n)`, fails(': row.gone is not a', 'line 3')],
  ['a missing callback', `${ROW};[1].map(row.gone)`, fails('the callback given to map is not a function')],
  ['a missing property', `${ROW}row.self().owner.name.length`, fails('row.self().owner is undefined.')],

  [
    'the shape of the value that failed',
    `${BOTH}found.items.map(String)`,
    failsWithout(['user gave'], 'mcp.hub.rows gave { rows'),
  ],
  [
    'through a callback',
    `${BOTH}found.rows.map(row => row.user.name)`,
    failsWithout(['user gave'], 'mcp.hub.rows gave'),
  ],
  [
    'a loop and a function',
    `${BOTH}const name = row => row.user.name\nfor (const row of found.rows) name(row)`,
    failsWithout(['user gave'], 'rows gave'),
  ],
  ['and a list', `const all = []\nall.push(await mcp.hub.user())\nall[0].user.name`, fails('mcp.hub.user gave')],
  ['no shape for a value of its own', `${BOTH}${ROW}row.a.b`, failsWithout([' gave '], 'row.a is undefined')],
  [
    'no talk of await beside other calls',
    `${ROW}const later = mcp.hub.rows()\nrow.a.b`,
    failsWithout(['await missing']),
  ],
  [
    'but where the value waits for one',
    `let me\nmcp.hub.user().then(user => (me = user))\nme.login`,
    fails('await missing'),
  ],

  [
    "no hint from a tool's words",
    `await tools.Fail({ say: "stack overflow: A script cannot import 'a': id is required: 'x' is read-only" })`,
    failsWithout(['8 MiB', 'no modules', 'Call it as', 'with let']),
  ],
  [
    'nor when they are thrown again',
    `throw new Error('RangeError: Maximum call stack size exceeded')`,
    failsWithout(['8 MiB']),
  ],

  ["the shell's braces", 'await $`v=HOME; echo ${!v:-}`', SUBSTITUTION],
  ['in a loop of several lines', '```js\nawait $`\nfor f in *; do\n  mv $f ${f%.txt}; done\n`\n```', SUBSTITUTION],
  ['in a plain template', 'await tools.Bash({ command: `echo ${#names[@]}` })', SUBSTITUTION],
  ["a workflow's braces", 'text(`os: ${{ matrix.os }}`)', SUBSTITUTION],
  ['a variable in lower case', 'await $`for f in a; do echo ${f}; done`', SUBSTITUTION],
  ['a backtick', 'await $`echo `date` now`', fails('A backtick ends a template')],
  ['a Markdown fence in a template', 'text(`a ```js b``` c`)', fails('A backtick ends a template')],
  ['a backslash', 'await tools.Bash({ command: `sed "s/a/\\1/"` })', fails('String.raw')],
  ['a quote', "await tools.Bash({ command: 'echo 'a b'' })", fails('A quote of the same kind')],
  [
    'no quoting advice for other mistakes',
    'const a = `${1}` +* 2',
    failsWithout(['In a template'], 'Correct that line'),
  ],
  ['that advice works', 'tools.Bash({ command: `\\${f%.txt} \\`date\\` ` + String.raw`\\1` })', '${f%.txt} `date` \\1'],
]

for (const [name, code, expected] of CASES) test(name, async () => check(await runChild(code, { tools }), expected))
