// Scripts as models write them, against the real child.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { execute } from '../harness/session.mjs'
import { check, fails, lacks } from '../harness/table.mjs'
import { BINARY, workspace } from '../harness/workspace.mjs'

const tools = {
  Echo: ({ say }) => String(say),
  Fail: () => ({ state: 'failed', text: 'it broke' }),
  Bash: ({ command }) => command,
  'mcp__my-hub__get-rows': () => '{"rows":[{"id":9007199254740993,"name":"a"}]}',
}

const CASES = [
  ['a tilde fence with CRLF', '~~~ts\r\nconst n: number = 3\r\nn * 2\r\n~~~\r\n', '6'],
  ['options inside a fence', '```js\n// @options: {"timeout_ms": 9000}\nreturn 1\n```', '1'],
  ['a wrapper that takes tools', 'async ({ tools }) => tools.Echo({ say: 5 })', '5'],
  ['export default', 'const n = 2\nexport default async function () { return n }', '2'],
  ['a function called at once', '(async () => { text(await tools.Echo({ say: "a" })) })()', 'a'],
  ['helpers and a main that nobody calls', 'const twice = n => n * 2\nasync function main() { return twice(4) }', '8'],
  ['a constant and a function that nobody calls', 'const N = 3\nasync function count() { return N }', '3'],
  [
    'an unused helper beside real work is not run',
    'const said = await tools.Echo({ say: 1 })\nfunction unused() { text("no") }',
    '',
  ],
  ["a wrapper's return after printing", 'async function main() { text("a"); return 1 }\nawait main()', 'a\n1'],
  ['and that of a function called at once', '(async () => { text("a"); return 1 })()', 'a\n1'],
  [
    'a callback that fills the result later',
    'const all = []; [1, 2].forEach(async say => all.push(await tools.Echo({ say }))); return all',
    '["1","2"]',
  ],
  [
    'a printed promise keeps its place',
    'text("a"); console.log("b", { c: tools.Echo({ say: 1 }) }); text("d")',
    'a\nb {"c":"1"}\nd',
  ],
  ['a returned promise that needs a timer', 'return { n: new Promise(wake => setTimeout(wake, 5, 1)) }', '{"n":1}'],
  ['return drops timers', 'setInterval(() => text("tick"), 60000); return "end"', 'end'],
  [
    'and says so where work was waiting for one',
    '[1, 2].forEach(async n => { await sleep(60000); text(n) }); clearTimeout(setTimeout(text, 1)); return "end"',
    /^end\n\[The script returned before 2 of its sleeps/,
  ],
  ['but not of the loser of a race', 'return await Promise.race([sleep(60000), "won"])', 'won'],
  ['whichever comes first', 'return await Promise.race([sleep(60000), sleep(1).then(() => "won")])', 'won'],
  [
    'a race hides no other timer',
    '[1, 2].forEach(async n => { await sleep(50000); text(n) }); return await Promise.race([sleep(60000), "won"])',
    /^won\n\[The script returned before 2 of its sleeps/,
  ],
  [
    'also where it has no timer of its own',
    'sleep(50000).then(text); return await Promise.race([tools.Echo({ say: 1 }), tools.Echo({ say: 1 })])',
    /^1\n\[The script returned before 1 of its sleeps/,
  ],
  ['of either kind', 'return await Promise.any([sleep(60000), "won"])', 'won'],
  [
    'timers run in order',
    'setTimeout(text, 20, "b"); setTimeout(text, 1, "a"); clearTimeout(setTimeout(text, 1, "x")); queueMicrotask(() => text("0"))',
    '0\na\nb',
  ],
  ['store is no way to read', 'store("a", 1); store("a")', fails('load(key)')],
  ['nor an object', 'store.set("a", 1)', fails('function store(key', 'load(key)')],
  ['a guessed method gets the real ones', 'XLSX.read(1)', fails('parse(bytes')],
  ['enums and satisfies', 'enum Level { Low, High }\nconst o = { l: Level.High } satisfies object\no.l!', '1'],
  [
    'own names for globals',
    'function store() { return 1 }\nconst { tools, URL } = { tools: 2, URL: 3 }\nlet $ = 4\nstore() + tools + URL + $',
    '10',
  ],
  [
    'a handler that comes late',
    'const late = tools.Fail(); await tools.Echo({ say: 1 }); try { await late } catch (e) { return e instanceof ToolError }',
    'true',
  ],
  ['exit inside finally and a callback', 'try { [1].map(() => exit()) } finally { text("no") }', ''],
  [
    'readable values',
    '[new Map(), new Set([1]), -0, Infinity, 1n, /a/g, new Uint8Array(1), new RangeError("r"), undefined]',
    '[Map{},Set[1],0,Infinity,1n,/a/g,[0],{"name":"RangeError","message":"r"},null]',
  ],
  ['a shared value is no cycle', 'const a = {}; [a, a]', '[{},{}]'],
  [
    'console formats',
    'console.log("%s has %d%%", "a", 5, "x"); console.table([{ a: 1 }])',
    'a has 5% x\n| (index) | a |\n| --- | --- |\n| 0 | 1 |',
  ],
  [
    'half an emoji in input and output',
    'const half = "😀"[0]; [half, await tools.Echo({ say: half })]',
    '["\ufffd","\ufffd"]',
  ],
  ['big integers stay exact', '(await mcp.my_hub.get_rows()).rows[0].id', '9007199254740993'],
  [
    'exact names, and in',
    '[typeof tools["mcp__my-hub__get-rows"], "Echo" in tools, "Nope" in tools, Object.keys(mcp)]',
    '["function",true,false,["my_hub"]]',
  ],
  [
    '$ keeps backslashes and spreads arrays',
    'await $`grep "\\d" ${["a b", "c"]} \\${HOME}`.text()',
    `grep "\\d" 'a b' c \${HOME}`,
  ],

  [
    'a TypeScript error points at the line as written',
    'interface A {\n  n: number\n}\nconst a = null as A\na.n',
    fails('line 5: a.n'),
  ],
  ['destructuring has its own line', 'text(1)\nconst b = 2\nconst [, x] = "a".match(/b/)', fails('line 3')],
  ['in a loop too', 'text(1)\nif (true) {\n  for (const { a } of [null]);\n}', fails('line 3')],
  ['a thrown string has a line', 'text(1)\nif (true) throw"stop"', fails('Thrown: stop', 'line 2')],
  [
    'a failed call points at its line',
    'async function go() {\n  await tools.Echo({ say: 1 })\n  await tools.Fail()\n}\nawait go()',
    fails('it broke', 'line 3'),
  ],
  ['an error in a timer', 'setTimeout(() => {\n  missing()\n})', fails('missing is not defined', 'line 2')],
  [
    'a wrong guess shows the real shape',
    'const r = await mcp.my_hub.get_rows()\nr.items.map(x => x)',
    fails('gave { rows: { id: string, name: string }[] }'),
  ],
  [
    'a text result taken for an object',
    '(await tools.Bash({ command: "ls" })).stdout.trim()',
    fails('tools.Bash gave a string'),
  ],
  ['a property of a promise', 'tools.Echo({ say: 1 }).length', fails('Put await before')],
  ['a promise in a template', '`${tools.Echo({ say: 1 })}`', fails('Put await before')],
  ['a promise as an argument', 'await tools.Echo({ say: tools.Echo({ say: 1 }) })', fails('Put await before')],
  ['a loop over a promise', 'for (const c of tools.Echo({ say: 1 })) text(c)', fails('Put await before')],
  ['a string for the arguments', 'await tools.Bash("ls")', fails('takes one object', 'command: string')],
  ['an argument that JSON would lose', 'await tools.Echo({ say: new Set([1]) })', fails('[...set]')],
  ['undefined in a command', 'await $`rm -r ${undefined}`', fails('not undefined')],
  ['a value in a here-document', 'await $`cat <<E\n${"a"}\nE`', fails('here-document', 'tools.Write')],
  ['dynamic import, even of our own modules', 'await import("./native.js")', fails('cannot import', 'tools.Read')],
  ['a shell variable', 'await $`ls ${HOME}`', fails('\\${HOME}')],
  ['fetch', 'await fetch("x")', fails('WebFetch')],
  ['options further down', 'text(1)\n// @options: {"timeout_ms": 5}', fails('first line')],
  ['an unknown option', '// @options: {"timeout": 5}', fails('timeout_ms')],
  ['a picture that is none', 'image("data:image/png;base64,AAAA")', fails('not a whole PNG')],
  ['an unknown server', 'mcp.hub.get()', fails('Servers: my_hub')],
]

for (const [name, code, expected] of CASES) test(name, async () => check(await runChild(code, { tools }), expected))

test('codemode run prints the output, and exits 1 with the error on stderr', async () => {
  const file = workspace().write('job.ts', '\ufefftext("kept")\r\nawait tools.Read({})\r\n')
  const failed = await execute(BINARY, ['run', file])
  assert.deepEqual([failed.exitCode, failed.stdout], [1, 'kept\n'])
  assert.match(failed.stderr, /no tools[^]*line 2/)
  assert.deepEqual(await execute(BINARY, ['run', '-'], { input: 'store("a", 2); [load("a"), ALL_TOOLS]', env: {} }), {
    exitCode: 0,
    stdout: '[2,[]]\n',
    stderr: '',
  })
  assert.match((await execute(BINARY, ['run', `${file}x`])).stderr, /job\.tsx: No such file/)
})

test('logs go to stderr, and only behind CODEMODE_LOG', async () => {
  const logged = await execute(BINARY, ['run', '-'], { input: '1', env: { CODEMODE_LOG: 'debug' } })
  assert.match(logged.stderr, /confined/)
  lacks(logged.stdout, 'confined')
})
