// CSV, YAML, TOML, HTML, parseData, diff and the hashes, in the real child.
import assert from 'node:assert/strict'
import * as nodeCrypto from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { outcomes, run, table } from '../harness/expressions.mjs'
import { execute } from '../harness/session.mjs'

const json = JSON.stringify

const calling =
  name =>
  (...values) =>
    `${name}(${values.map(value => json(value)).join(', ')})`
const [csv, toCsv, yaml, toml, loose] = ['CSV.parse', 'CSV.stringify', 'YAML.parse', 'TOML.parse', 'parseData'].map(
  calling,
)

let seed = 11
const below = bound => (seed = (seed * 48_271) % 2_147_483_647) % bound
const pick = choices => choices[below(choices.length)]
const some = (length, make) => Array.from({ length }, make)
const PIECES = [...'ab1 ,;|\t\n"\'#:-.[{é😀\\', '\r\n', 'no', 'null', '0x1', '1e3', '  ']
const someText = () => some(below(5), () => pick(PIECES)).join('')
const someValue = (depth, leaves) =>
  depth === 0 || below(3) === 0
    ? pick([someText(), someText(), below(999) - 500, below(999) / 8, true, ...leaves])
    : pick([some(below(4), () => someValue(depth - 1, leaves)), someObject(depth - 1, leaves)])
const someObject = (depth, leaves) => Object.fromEntries(some(below(4), () => [someText(), someValue(depth, leaves)]))

const PARTS = [
  { id: '007', part: 'bolt, "M4"', cost: '1.50' },
  { id: '8', part: 'nut', cost: '' },
]
const CLEAN = 'id,part,cost\n007,"bolt, ""M4""",1.50\n8,nut,\n'

table('CSV.parse reads files as people save them', [
  ...[
    CLEAN,
    CLEAN.trimEnd(),
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}\r\n`,
    CLEAN.replaceAll('\n', '\r'),
    `\n\n${CLEAN.replace('\n8', '\n,,\n  \n"","",""\n8')}`,
    'id;part;cost\n007;bolt, "M4";1.50\n8;nut;\n',
    'sep=;\r\nid;part;cost\r\n007;bolt, "M4";1.50\r\n8;nut;\r\n',
    'id\tpart\tcost\n007\tbolt, "M4"\t1.50\n8\tnut',
    'id, part, cost\n007, "bolt, ""M4""" , 1.50\n8, nut, \n',
    'id,part,cost,,\n007,"bolt, ""M4""",1.50,,\n8,nut,,,\n',
    `Parts list\n${CLEAN}`,
    `\`\`\`csv\n${CLEAN}\`\`\`\n`,
    `Parts list,,\n,,\n${CLEAN}`,
    `Parts, March\nExported:,today\n\n${CLEAN}`,
    `# made by hand, in March\n${CLEAN}`,
    'Parts, March\n\nid;part;cost\n007;bolt, "M4";1.50\n8;nut;\n',
  ].map(text => [csv(text), PARTS]),
  [
    csv('a;b\n1,5;2,5\n3,5;4\n'),
    [
      { a: '1,5', b: '2,5' },
      { a: '3,5', b: '4' },
    ],
  ],
  [`${csv('sku,,\r\nA1,,\r\nA2,,check this\r\nA3,,\r\n')}.map(row => row.sku)`, ['A1', 'A2', 'A3']],
  [csv('tags\na;b\nc\n'), [{ tags: 'a;b' }, { tags: 'c' }]],
  [csv('a,b\n x ,"1\r\n2"'), [{ a: ' x ', b: '1\r\n2' }]],
  [csv('a,a,,a_1\n1,2,3,4'), [{ a: '1', a_2: '2', '': '3', a_1: '4' }]],
  [csv('Totals\nland,2024,2025\nFR,1,2'), [{ land: 'FR', 2024: '1', 2025: '2' }]],
  [`Object.keys(${csv('__proto__,b\n1,2')}[0])`, ['__proto__', 'b']],
  [`[${csv('')}, ${csv('a,b\n')}, ${csv('a,b\n')}.columns]`, [[], [], ['a', 'b']]],
])

table('CSV.parse names the line of a bad row', [
  [
    csv('a,b\n1,2\n\n3,4,5\n'),
    /^SyntaxError: CSV.parse: line 4 of the text: 3 cells where the header has 2.*\n {2}4 \| 3,4,5$/,
  ],
  [csv('a,b\r\n"x\r\ny",2\r\n(1 row)\r\n'), /line 4 .*1 cell where.*ragged/],
  [csv('a,b\n1,2\n3,"cut\n4,5\n'), /line 3 .*never closed/],
  [csv('a,b\n"5" disk",2\n'), /line 2 .*written twice/],
  [csv('a,b;c\n1,2;3\n'), /line 1 .*could be ',' or ';'/],
  [csv('Who,,Sums\nid,name,cost\n1,a,2\n'), /line 2 .*groups its columns/],
  [csv('name\nAlice\nBob\nSmith, John\n'), /line 4 .*wider than the rows above/],
  [csv('genres\nAction|Comedy\nDrama|War\n'), /line 2 .*skipLines.*delimiter/],
  [csv('name\nSmith, John\nDoe, Jane\n'), /line 2 .*skipLines/],
  [csv('sku,,\nA1,,\nA2,,check this\n'), /line 3 .*skipLines/],
  [csv('sku,\nA1,note\nA2,5\n'), /line 2 .*skipLines/],
  [csv('tags\nred;big\n1;2\n'), /line 2 .*delimiter/],
  [csv('cost\n1,50\n2,70\n'), /line 2 .*skipLines/],
  [`(() => { try { ${csv('a,b\n1,2\n3')} } catch (error) { return error.line } })()`, 3],
  [`CSV.parse(Promise.resolve(''))`, /TypeError: .*promise.*await/],
  [csv('a', { delimeter: ';' }), /no option delimeter. It has delimiter/],
])

table('CSV.parse takes the options of other libraries', [
  [`${csv(CLEAN, { header: true, skipEmptyLines: true })}.data`, PARTS],
  [csv(CLEAN, { columns: true, skip_empty_lines: true, trim: true }), PARTS],
  [csv('a,b\n1\n', { header: false }), [['a', 'b'], ['1']]],
  [csv('1|2\n', { columns: ['x', 'y'], delimiter: '|' }), [{ x: '1', y: '2' }]],
  [
    csv('a,b\n1\n1,2,3\n', { relax_column_count: true }),
    [
      { a: '1', b: '' },
      { a: '1', b: '2', _extra: ['3'] },
    ],
  ],
  [csv('x,y\na,b\n#1,2\n3,4', { skipLines: 1, comment: '#' }), [{ a: '3', b: '4' }]],
  [
    csv('a,b,c,d,e\n007,1.5,TRUE,,12345678901234567890', { dynamicTyping: true }),
    [{ a: '007', b: 1.5, c: true, d: null, e: '12345678901234567890' }],
  ],
  [`CSV.parse('A,B\\n1,2', { transformHeader: name => name.toLowerCase() })`, [{ a: '1', b: '2' }]],
  [csv('id\n12e345', { dynamicTyping: true }), [{ id: '12e345' }]],
  [`['a\\n1'].map(CSV.parse)`, [[{ a: '1' }]]],
])

const tables = some(150, () => some(1 + below(4), () => ({ a: `x${someText()}`, b: someText(), c: someText() })))

table('CSV.stringify', [
  [toCsv(PARTS), CLEAN],
  [
    `CSV.stringify([{ a: 1n, b: null }, { c: [1, 2], a: new Date(0) }])`,
    'a,b,c\n1,,\n1970-01-01T00:00:00.000Z,,"[1,2]"\n',
  ],
  [toCsv([['=1+1', '+A1', '-2+3', '@x', '\t=1', 'a;=1']]), `'=1+1,'+A1,'-2+3,'@x,"'\t=1","a;=1"\n`],
  [toCsv([{ '=h': -5, b: '-5', c: '+1.5e3', d: '-1,50', e: '-' }]), `'=h,b,c,d,e\n-5,-5,+1.5e3,"-1,50",-\n`],
  [
    `[${toCsv([['=A1', 1]], { formulas: true })}, ${toCsv([['=A1', 1]], { escapeFormulae: false })}]`,
    ['=A1,1\n', '=A1,1\n'],
  ],
  [
    toCsv(PARTS, { columns: ['cost', 'id'], delimiter: ';', newline: '\r\n', bom: true }),
    '\ufeffcost;id\r\n1.50;007\r\n;8\r\n',
  ],
  [`CSV.unparse({ fields: ['a', 'b'], data: [[1, 2]] })`, 'a,b\n1,2\n'],
  [`CSV.stringify(${csv('land,2024\nFR,1')})`, 'land,2024\nFR,1\n'],
  [
    `CSV.stringify(${csv('name,2025,2024,note\na,1,2,x\nb,3,4,')}.filter(row => row.note).map(row => ({ id: 7, ...row })))`,
    'id,name,2025,2024,note\n7,a,1,2,x\n',
  ],
  [
    `CSV.stringify(${csv('a\n+1 (555) 0100\n-$5.00\n=1+1\n+SUM(A1)\n-2+3+cmd|x!A0\n')}.map(row => ({ ...row })))`,
    "a\n+1 (555) 0100\n-$5.00\n'=1+1\n'+SUM(A1)\n\"'-2+3+cmd|x!A0\"\n",
  ],
  [`CSV.parse(${toCsv([{ a: '' }, { a: 'x;y' }])})`, [{ a: '' }, { a: 'x;y' }]],
  [`[CSV.stringify([]), CSV.stringify([], { columns: ['a', 'b'] })]`, ['', 'a,b\n']],
  [toCsv(['a']), /row 0 must be an object or an array, not a string/],
  ...[',', ';', '\t'].map(delimiter => [
    `${json(tables)}.map(rows => CSV.parse(CSV.stringify(rows, ${json({ delimiter, formulas: true })})))`,
    tables,
  ]),
])

const values = some(200, () => someValue(3, [null]))
const BOMB = some(30, (_, level) => `l${level}: &l${level} [${level ? `*l${level - 1}, *l${level - 1}` : 'x'}]`).join(
  '\n',
)

table('YAML', [
  [
    yaml('\ufeffon: [push]\r\nland: no\r\nat: 2026-01-02\r\n3.10: 12:30'),
    { on: ['push'], land: 'no', at: '2026-01-02', '3.10': '12:30' },
  ],
  [
    yaml('[~, True, 0x1f, 0o17, -1.5e3, "1", !!str 2, !!int "3", 123e4567, 12345678901234567890, nan]'),
    [null, true, 31, 15, -1500, '1', '2', 3, '123e4567', '12345678901234567890', 'nan'],
  ],
  [`${yaml('[.inf, -.inf, .nan]')}.map(String)`, ['Infinity', '-Infinity', 'NaN']],
  [`${yaml('a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n  z: 3')}.c`, { x: 3, y: 1, z: 3 }],
  [
    yaml('[012345678901, 0755, -007, 0, 0.5, 3.14159265358979323846]'),
    ['012345678901', '0755', '-007', 0, 0.5, '3.14159265358979323846'],
  ],
  [yaml('run: |\n  a\n  b\nsay: >-\n  a\n  b\n'), { run: 'a\nb\n', say: 'a b' }],
  [`[${yaml('')}, ${yaml('# nothing')}, ${yaml('---\na: 1\n---\n')}]`, [null, null, { a: 1 }]],
  [yaml('a: 1\n---\nb: 2'), /2 documents. YAML.parseAll/],
  [`[YAML.parseAll, YAML.loadAll].map(all => all('a: 1\\n---\\n---\\nb: 2').length)`, [2, 2]],
  [yaml('id: !Ref Bucket'), { id: { '!Ref': 'Bucket' } }],
  [
    `YAML.stringify({ ...${yaml('id: !Ref Bucket\n')}, glob: { '!docs': 1 } })`,
    /^id: !Ref Bucket\nglob:\n {2}["']!docs["']: 1\n$/,
  ],
  [`Object.keys(${yaml(BOMB)}).length`, 30],
  [yaml('a: 1\nb: 2\na: 3'), /^SyntaxError: YAML.parse: line 3 .*"a" is there twice/],
  [yaml('a:\n  - 1\n b: 2'), /line 3 /],
  [yaml('a: 1\nb: *missing'), /line 2 /],
  [yaml('a: 1\nb: {{ name }}'), /line 2 .*template/],
  [`YAML.parse('['.repeat(100_000))`, /line 1 /],
  [
    `YAML.dump({ b: [{ x: 'no', y: undefined }], a: 'l1\\nl2\\n' }, { sortKeys: true, lineWidth: -1 })`,
    'a: |\n  l1\n  l2\nb:\n  - x: "no"\n',
  ],
  [`YAML.stringify({ a: 'word '.repeat(40) + 'end' }).split('\\n').length`, 2],
  [`YAML.stringify({ a: [() => {}] })`, /cannot write a.0, which is a function/],
  [`(a => YAML.stringify(a.a = a))({})`, /inside itself/],
  [`${json(values)}.map(value => YAML.parse(YAML.stringify(value)))`, values],
])

const objects = some(200, () => someObject(3, []))

table('TOML', [
  [
    toml('\ufeffz = 0xff\r\na.b = 1_000.5\r\n[[bin]]\r\nid = 9007199254740993'),
    { z: 255, a: { b: 1000.5 }, bin: [{ id: '9007199254740993' }] },
  ],
  [`Object.keys(${toml('z = 1\na = 2')})`, ['z', 'a']],
  [`(({ at }) => [at, at.getTime()])(${toml('at = 1970-01-02')})`, ['1970-01-02', 86_400_000]],
  [
    `TOML.stringify((({ a, b, c }) => ({ a, b, c, d: 1 }))(${toml('a = 2026-01-02\nb = 07:30:00\nc = 2026-01-02T03:04:05+02:00\n')}))`,
    'a = 2026-01-02\nb = 07:30:00\nc = 2026-01-02T03:04:05+02:00\nd = 1\n',
  ],
  [
    `TOML.stringify({ t: { n: 2n ** 60n }, gone: undefined, list: [1, 2] })`,
    'list = [1, 2]\n\n[t]\nn = 1152921504606846976\n',
  ],
  [toml('a = 1\n\na = 2'), /^SyntaxError: TOML.parse: line 3 .*duplicate/],
  [toml('a = 0x'), /line 1 .*no digits/],
  [`TOML.parse('a = ' + '['.repeat(100_000))`, /line 1 /],
  [`TOML.stringify({ a: { b: null } })`, /cannot write a.b, which is null/],
  [`TOML.stringify([1])`, /needs an object, not an array/],
  [`${json(objects)}.map(value => TOML.parse(TOML.stringify(value)))`, objects],
])

const PAGE = `<!doctype html><title> Plans </title><style>p {}</style><h2 id=top class="a b">Prices</h2>
<table><tr><th>Plan<th>Cost<tr data-plan-id=7><td><a href="/a?x=1&amp;y=2">Team</a><td>9&nbsp;&euro;</table>
<ul><li>one<ul><li>inner</ul><li>two</ul><p>Hello <b>you</b><script>track()</script><p><input checked>`
const inPage = expression => `(page => ${expression})(HTML.parse(${json(PAGE)}))`

table('HTML', [
  [
    inPage(`page.querySelectorAll('tr').map(row => row.cells.map(cell => cell.textContent))`),
    [
      ['Plan', 'Cost'],
      ['Team', '9\u00a0€'],
    ],
  ],
  [
    inPage(
      `(a => [a.getAttribute('HREF'), a.href, a.getAttribute('rel'), a.tagName])(page.querySelector('td > a[href]'))`,
    ),
    ['/a?x=1&y=2', '/a?x=1&y=2', null, 'A'],
  ],
  [
    inPage(`[page.title, page.querySelector('video'), page.getElementById('top').classList.contains('b')]`),
    ['Plans', null, true],
  ],
  [inPage(`page.querySelector('a').closest('tr').dataset`), { planId: '7' }],
  [inPage(`page.querySelector('h2').nextElementSibling === page.querySelector('table')`), true],
  [
    inPage(`page.querySelector('ul').querySelectorAll(':scope > li').map(item => item.firstChild.textContent)`),
    ['one', 'two'],
  ],
  [
    inPage(
      `['tr:has(a)', 'td:contains("Team")', 'input:checked', 'li, h2'].map(each => page.querySelectorAll(each).length)`,
    ),
    [1, 1, 1, 4],
  ],
  [inPage(`(p => [p.innerText, p.textContent])(page.querySelector('p'))`), ['Hello you', 'Hello youtrack()']],
  [inPage(`(page.querySelector('script').remove(), page.querySelector('p'))`), '<p>Hello <b>you</b></p>'],
  [inPage(`page.innerText`), /^(?![^]*(track|p \{))[^]*Prices\n+Plan/],
  [inPage(`page.querySelector('a[')`), /SyntaxError: "a\[" is not a valid CSS selector/],
  [inPage(`page.body.innerHTML = ''`), /innerHTML cannot be set/],
  [`HTML.parse('<tr><td>1<td>2').querySelectorAll('td').length`, 2],
  [`HTML.parse('<b>'.repeat(200_000)).querySelector('b:has(i)')`, /nested more than 25000 deep/],
  [`HTML.parse('<div>'.repeat(200_000))`, /nested more than 25000 deep/],
  [`HTML.parse('<b>'.repeat(2000) + '<b>a</b><br>'.repeat(30_000)).querySelectorAll('br').length`, 30_000],
  [`HTML.parse('<my-card><h1>a</h1><my-icon/></my-card>').body.textContent`, 'a'],
  [`HTML.parse('<?xml encoding="UTF-8"><p>a</p>').body.textContent`, 'a'],
  [`HTML.parse('<b>'.repeat(24_990) + '<i>').querySelector('b:has(i)').tagName`, 'B'],
  [`HTML.parse('<?xml version="1.0"?><a><b/></a>')`, /Use XML.parse/],
  [`HTML.parse('<testsuite><testcase/><testcase/></testsuite>')`, /Use XML.parse/],
  [`HTML.parse('<?xml version="1.0"?><html><p>a<br/></p></html>').body.textContent`, 'a'],
  [`HTML.parse('<b>'.repeat(20_000) + 'é'.repeat(9000)).body.textContent.length`, 9000],
])

table('parseData', [
  [loose('\ufeff {"id": 12345678901234567890}'), { id: '12345678901234567890' }],
  [loose('{"a":1}\r\n\r\n{"a":"\\ud83d"}\r\n[2]\r\n'), [{ a: 1 }, { a: '\ud83d' }, [2]]],
  [
    `[${loose('{"a":1}\n', { lines: true })}, ${loose('', { lines: true })}, ${loose('1\n"a"\nnull')}]`,
    [[{ a: 1 }], [], [1, 'a', null]],
  ],
  [
    `${loose('[NaN, -Infinity, nan, inf, "NaN", 12345678901234567890]')}.map(String)`,
    ['NaN', '-Infinity', 'NaN', 'Infinity', 'NaN', '12345678901234567890'],
  ],
  [loose('// it\'s a config\n{\n  /* { */ url: "http://a", // ]\n  "list": [1,],\n}'), { url: 'http://a', list: [1] }],
  [
    loose(`[{'a': None, 1: (True,), 's': {2}, 't': "it's True", 'u': b'\\xe9\\U0001F600', 'p': 'C:\\data'}, ()]`),
    [{ a: null, 1: [true], s: [2], t: "it's True", u: 'é😀', p: 'C:\\data' }, []],
  ],
  [
    loose(
      `(Decimal('1.50'), datetime.date(2026, 1, 2), datetime.datetime(2026, 1, 2, 3, 4, tzinfo=datetime.timezone.utc), UUID('a-b'))`,
    ),
    [1.5, '2026-01-02', '2026-01-02T03:04:00Z', 'a-b'],
  ],
  [
    loose(
      '### Result\n[1, 2]\n\n### Ran\n```js\nawait page.evaluate(() => ({ "a": 1 }), ["x"])\n```\n- [ ] see [1] or [a](b)',
    ),
    [1, 2],
  ],
  [loose('### Result\n"A title"\n\n### Ran\nmore'), 'A title'],
  [loose('Here you go:\n```json\n{\n  "a": 1\n}\n```\nAnything else?'), { a: 1 }],
  [loose('[INFO] Found 2 rows: [{"a": 1}, {"a": 2}] (0.1 s)'), [{ a: 1 }, { a: 2 }]],
  [loose('{"a": 1}\n\nDone.'), { a: 1 }],
  [loose({ a: 1 }), { a: 1 }],
  [loose('{"a":1}\n{"a":2}\noops\n{"a":3}'), /^SyntaxError: parseData: line 3 /],
  [loose('{"a":1}\n{"a" 2, "b": 3}\n'), /line 2 /],
  [loose('Rows:\n[{"a": 1},\n{"a": 2}'), /line 2 .*never closed/],
  [loose('Rows:\n[1,\n[2, 3]\n'), /line 2 .*never closed/],
  [loose('{a: 1, b: ["x"],\n'), /line 1 .*never closed/],
  [loose('{\n"a": 1,\n"b": oops\n}'), /line 3 .*\n {2}3 \| "b": oops/],
  [loose('Old:\n{"a": 1}\nNew:\n{"a": 2}'), /line 4 .*also on line 2/],
  [loose('[open("x")]'), /line 1 /],
  [loose('… 2, "b": ["x"]}'), /start is missing/],
  [loose('Error: not found'), /an error, not data/],
  [loose('Nothing found'), /no JSON or Python literal/],
  [loose({ result: 'Nothing found' }), /no JSON or Python literal[^]*take \.result/],
  [loose({ content: '2, 3]' }), /take \.content/],
  [loose({ content: 'a", "b": 2' }), /take \.content/],
  [loose({ content: '{"a": 1' }), /never closed/],
  [loose({ content: 'Error: not found' }), /an error, not data/],
  [`parseData("['a',".repeat(100_000))`, /more than 200 brackets/],
  [
    `${json(values)}.map(value => parseData('Result:\\n' + JSON.stringify([value, 'x'], null, 1) + ' // note')[0])`,
    values,
  ],
])

table('diff', [
  [`diff('a\\nb\\n', 'a\\nc')`, '--- before\n+++ after\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n'],
  [`diff('same', 'same')`, ''],
  [
    `diff({ a: 1, b: 2 }, { a: 1, b: 3 }, { context: 0, path: 'x.json' })`,
    '--- a/x.json\n+++ b/x.json\n@@ -3 +3 @@\n-  "b": 2\n+  "b": 3\n',
  ],
  [`diff('a', undefined)`, /diff needs text, not undefined/],
])

test('git applies what diff gives', async t => {
  const folder = mkdtempSync(join(tmpdir(), 'codemode-diff-'))
  t.after(() => rmSync(folder, { recursive: true }))
  const someFile = () => some(1 + below(30), () => pick(['a\n', 'b\n', 'c\r\n', '\n', 'é', 'd\re\n'])).join('')
  const pairs = some(40, () => [someFile(), someFile()])
  for (const [index, [before]] of pairs.entries()) writeFileSync(join(folder, `${index}`), before)
  const [patch] = await outcomes([`${json(pairs)}.map((pair, at) => diff(...pair, { path: '' + at })).join('')`])
  const applied = await execute('git', ['apply', '-'], { input: patch, cwd: folder, env: { PATH: process.env.PATH } })
  assert.equal(applied.exitCode, 0, applied.stderr)
  for (const [index, [, after]] of pairs.entries()) assert.equal(readFileSync(join(folder, `${index}`), 'utf8'), after)
})

const likeNode = async expression => [
  expression,
  await new Function('crypto', `return (async () => ${expression})()`)(nodeCrypto),
]

table('hashes are those of Node', [
  ...(await Promise.all(
    [
      ...['md5', 'sha1', 'sha224', 'SHA256', 'sha384', 'sha512'].flatMap(name => [
        `crypto.createHash('${name}').update('é'.repeat(200)).update(new Uint16Array([1, 2]).subarray(1)).digest('hex')`,
        `crypto.createHmac('${name}', 'k'.repeat(200)).update('ff', 'hex').digest().toString('base64')`,
      ]),
      `crypto.subtle.digest('SHA-256', new TextEncoder().encode('a')).then(buffer => [...new Uint8Array(buffer)])`,
      `crypto.subtle.digest({ name: 'SHA-1' }, new ArrayBuffer(0)).then(buffer => buffer.byteLength)`,
      `crypto.randomBytes(8).toString('hex').length`,
    ].map(likeNode),
  )),
  [`crypto.createHash('crc32')`, /no hash crc32. Use md5/],
  [`crypto.createHash('md5').update({})`, /needs text or bytes, not an object/],
])

describe('what Rust holds counts against the heap limit', () => {
  const MEGABYTE = `'x'.repeat(2 ** 20)`
  for (const script of [
    `HTML.parse('<p>'.repeat(500_000))`,
    `const text = '<p>'.repeat(20_000); Array.from({ length: 50 }, () => HTML.parse(text))`,
    `XML.parse('<a>' + '<p/>'.repeat(500_000) + '</a>')`,
    `CSV.stringify(Array(100).fill([${MEGABYTE}])).length`,
    `CSV.parse(','.repeat(4_000_000) + 'a', { header: false }).length`,
    `YAML.stringify(Array(100).fill(${MEGABYTE})).length`,
    `TOML.parse('a = [' + '1,'.repeat(500_000) + ']').a.length`,
    `diff('\\n'.repeat(1_000_000), '').length`,
  ]) {
    test(script, async () => assert.match((await run(script, '--heap-mib', '16')).stderr, /16 MiB/))
  }

  test('a page that was dropped is freed', async () => {
    const script = `let count = 0
      for (let page = 0; page < 40; page++) count += HTML.parse('<p>'.repeat(10_000)).body.firstChild.parentNode.nodeType
      return count`
    assert.equal((await run(script, '--heap-mib', '16')).stdout.trim(), '40')
  })
})

describe('a version that YAML reads as a number', () => {
  const parsed = `const doc = YAML.parse('python: [3.9, 3.10]\\nname: a\\nprice: 9.50\\n')\n`
  test('is named once if it goes out without its zero', async () => {
    const { stdout } = await run(`${parsed}for (const v of [...doc.python, 3.1]) text('py' + v)`)
    assert.match(stdout, /^py3\.9\npy3\.1\n\[The YAML has 3\.10, [^\n]* 3\.1\. [^\n]*\]\npy3\.1\n$/)
  })
  test('under any key', async () => {
    const { stdout } = await run(`YAML.parse('images:\\n  - migration: 2.10\\n').images[0].migration`)
    assert.match(stdout, /^2\.1\n\[The YAML has 2\.10, /)
  })
  test('or is only compared', async () => {
    assert.match((await run(`${parsed}doc.python.some(v => v > 3.9)`)).stdout, /^false\n\[The YAML has 3\.10, /)
  })
  test('and a whole one, under a key that says so', async () => {
    const parse = `const doc = YAML.parse('version: 2.0\\nscale: 1.0\\n')\n`
    assert.match((await run(`${parse}'v' + doc.version`)).stdout, /^v2\n\[The YAML has 2\.0, /)
    assert.match((await run(`${parse}doc`)).stdout, /\n\[The YAML has 2\.0, /)
    assert.equal((await run(`${parse}text(doc.scale, 2)`)).stdout, '1 2\n')
  })
  test('a fraction may be compared', async () => {
    assert.equal((await run(`YAML.parse('threshold: 0.80').threshold > 0.5`)).stdout, 'true\n')
  })
  test('but for an amount, in any case', async () => {
    assert.equal((await run(`YAML.parse('unitPrice: 9.50').unitPrice`)).stdout, '9.5\n')
  })
  test('and not if it keeps it, nor is a price', async () => {
    const { stdout } = await run(`${parsed}text(doc.name, doc.price, '3.1.4 13.1'); text(YAML.stringify(doc).trim())`)
    assert.equal(stdout, 'a 9.5 3.1.4 13.1\npython: [3.9, 3.10]\nname: a\nprice: 9.50\n')
  })
})
