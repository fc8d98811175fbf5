// XML, XLSX, gunzip, sql, path, sleep and what writeBytes sends, in the real child.
import assert from 'node:assert/strict'
import { posix } from 'node:path'
import { test } from 'node:test'
import { crc32, deflateRawSync, gzipSync } from 'node:zlib'
import { runChild } from '../harness/child.mjs'
import { run, table } from '../harness/expressions.mjs'

const json = JSON.stringify
const bytes = buffer => `Buffer.from('${buffer.toString('base64')}', 'base64')`

const FEED = `<?xml version="1.0"?><!-- c --><rss xmlns:dc="urn:dc"><item Id="a&amp;b" dc:lang="en"><pubDate/><link>x&#233;</link>
<title><![CDATA[<b>]]> &lt;</title><dc:title>T</dc:title></item><item><skipped/></item></rss>`
const inFeed = expression => `(feed => ${expression})(XML.parse(${json(FEED)}))`

table('XML', [
  [
    inFeed(`feed.querySelectorAll('item').map(item => item.children.map(child => child.tagName))`),
    [['pubDate', 'link', 'title', 'dc:title'], ['skipped']],
  ],
  [
    inFeed(
      `['link', 'title', 'dc\\\\:title', 'pubdate'].map(each => feed.querySelectorAll(each).map(node => node.textContent))`,
    ),
    [['xé'], ['<b> <', 'T'], ['T'], []],
  ],
  [
    inFeed(
      `(item => [item.getAttribute('Id'), item.getAttribute('id'), item.getAttribute('dc:lang')])(feed.querySelector('[Id]'))`,
    ),
    ['a&b', null, 'en'],
  ],
  [
    inFeed(
      `[feed.documentElement.tagName, feed.getElementsByTagName('dc:title')[0], feed.querySelector('item + item').innerHTML]`,
    ),
    ['rss', '<dc:title>T</dc:title>', '<skipped/>'],
  ],
  [`XML.parse('<a>\\n<b>\\n<c/>')`, /line 2 .*never closed/],
  [`XML.parse('<a>\\n<b></a>')`, /line 2 /],
  [`XML.parse('Error: no\\n<a/>')`, /line 1 .*outside any element/],
  [
    `XML.parse(Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>ü</a>', 'latin1')).documentElement.textContent`,
    'ü',
  ],
  [`XML.parse(${bytes(Buffer.from('\ufeff<a>ü</a>', 'utf16le'))}).documentElement.textContent`, 'ü'],
  [`XML.parse('<a b="1&#10;2"/>').documentElement.outerHTML`, '<a b="1&#10;2"/>'],
  [inFeed(`feed.getElementsByTagName('title').map(node => node.textContent)`), ['<b> <']],
  [inFeed(`(feed.querySelector('link').remove(), String(feed))`), /would lose its comments/],
  [inFeed(`(feed.querySelector('skipped').remove(), feed.querySelector('item + item').outerHTML)`), '<item/>'],
  [
    `XML.parse('<a><b disabled="false"/><b disabled="true"/></a>').querySelectorAll('b').map(b => b.disabled)`,
    [false, true],
  ],
  [`(td => [td.colSpan, td.rowSpan])(HTML.parse('<table><tr><td colspan=2>').querySelector('td'))`, [2, 1]],
  [`HTML.parse('<svg><use xlink:href="#a"/></svg>').querySelector('use').getAttribute('xlink:href')`, '#a'],
  [`XML.parse('')`, /no element/],
  [`XML.parse('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>')`, /SyntaxError.*entity/],
  [`XML.parse('<a>'.repeat(200_000))`, /nested more than 25000 deep/],
])

function zip(parts) {
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer)
  let [files, index] = [Buffer.alloc(0), Buffer.alloc(0)]
  for (const [name, text] of Object.entries(parts)) {
    const [raw, packed] = [Buffer.from(text), deflateRawSync(text)]
    const facts = Buffer.concat([
      Buffer.from([20, 0, 0, 0, 8, 0]),
      words(0x21_0000, crc32(raw), packed.length, raw.length, name.length),
    ])
    index = Buffer.concat([
      index,
      Buffer.from('PK\x01\x02\x14\0'),
      facts,
      Buffer.alloc(10),
      words(files.length),
      Buffer.from(name),
    ])
    files = Buffer.concat([files, Buffer.from('PK\x03\x04'), facts, Buffer.from(name), packed])
  }
  const end = words(0, Object.keys(parts).length * 0x1_0001, index.length, files.length)
  return Buffer.concat([files, index, Buffer.from('PK\x05\x06'), end, Buffer.alloc(2)])
}

const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships'
const relation = (type, target) =>
  `<Relationships><Relationship Id="r1" Type="${RELATION}/${type}" Target="${target}"/></Relationships>`
const workbook = (rows, { text = 'name', names = ['Stock'], is1904 = false } = {}) =>
  bytes(
    zip({
      '_rels/.rels': relation('officeDocument', 'xl/workbook.xml'),
      'xl/_rels/workbook.xml.rels': relation('worksheet', 'worksheets/sheet1.xml'),
      'xl/workbook.xml': `<workbook xmlns:r="${RELATION}"><workbookPr date1904="${is1904}"/>
        <sheets>${names.map(name => `<sheet name="${name}" r:id="r1"/>`).join('')}</sheets></workbook>`,
      'xl/styles.xml':
        '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>',
      'xl/sharedStrings.xml': `<sst><si><t>${text}</t></si></sst>`,
      'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    }),
  )
const STOCK =
  workbook(`<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2"><v>2025</v></c><c r="C2" t="s"><v>0</v></c></row>
  <row r="3"><c r="A3" s="1"><v>46024.5</v></c><c r="B3"><f>1+1</f><v>2</v></c><c r="C3" s="2"><v>1.25</v></c></row>
  <row r="4"><c r="A4" t="e"><v>#N/A</v></c><c r="B4"><f>B3*2</f></c></row>`)

const NAME = '<c t="s"><v>0</v></c>'
const TITLED = workbook(`<row>${NAME}</row><row>${NAME}${NAME}</row><row><c><v>1</v></c><c><v>2</v></c></row>`)

const DATES = `<row>${[45_000, 1, -243, 0.5, 5_551_234_567].map(serial => `<c s="1"><v>${serial}</v></c>`).join('')}</row>`
const days = (...dates) => dates.map(date => `${date}T00:00:00.000Z`)

table('XLSX and gunzip', [
  [
    `XLSX.parse(${workbook(DATES)}).Stock[0]`,
    [...days('2023-03-15', '1900-01-01', '1899-05-01'), '12:00:00', 5_551_234_567],
  ],
  [
    `XLSX.parse(${workbook(DATES, { is1904: true })}).Stock[0].slice(0, 3)`,
    days('2027-03-16', '1904-01-02', '1903-05-03'),
  ],
  [`XLSX.parse(${workbook('<row><c t="str"><f>""</f><v></v></c></row>')}).Stock`, [['']]],
  [
    `(book => [Object.keys(book), JSON.stringify(book)])(XLSX.parse(${workbook('', { names: ['All', '2025', '2024'] })}))`,
    [['All', '2025', '2024'], '{"All":[],"2025":[],"2024":[]}'],
  ],
  [
    `XLSX.parse(${STOCK})`,
    {
      Stock: [
        [null, null, null],
        ['name', 2025, 'name'],
        ['2026-01-02T12:00:00.000Z', 2, '30:00:00'],
        ['#N/A', '=B3*2', null],
      ],
    },
  ],
  [
    `(([first, second]) => [first.name.getUTCDate(), second])(XLSX.parse(${STOCK}, { header: true }).Stock)`,
    [2, { name: '#N/A', 2025: '=B3*2', name_1: null }],
  ],
  [`XLSX.parse(${TITLED}, { header: true })`, /"Stock", is row 2 the header, under a title/],
  [`XLSX.parse(${TITLED}, { header: 2 }).Stock`, [{ name: 1, name_1: 2 }]],
  [`XLSX.parse(Buffer.from('a,b'))`, /not a whole .xlsx/],
  [`XLSX.parse('a.xlsx')`, /needs bytes.*readBytes/],
  [`gunzip(${bytes(Buffer.concat([gzipSync('é'), gzipSync('b')]))}).toString()`, 'éb'],
  [`gunzip(${bytes(gzipSync('hello').subarray(0, -3))})`, /not a whole gzip/],
])

for (const [name, make] of Object.entries({
  gzip: () => `gunzip(${bytes(gzipSync(Buffer.alloc(40e6)))})`,
  workbook: () => `XLSX.parse(${workbook('', { text: 'x'.repeat(40e6) })})`,
  'far cell': () => `XLSX.parse(${workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')})`,
})) {
  test(`a bomb meets the heap limit: ${name}`, async () =>
    assert.match((await run(make(), '--heap-mib', '16')).stderr, /16 MiB/))
}

table('sql', [
  [
    'sql`a = ${"O\'Neil"} and b in (${[1, 2n, null]}) and c = ${true}`',
    "a = 'O''Neil' and b in (1, 2, NULL) and c = TRUE",
  ],
  ["sql`values ${[[1, 'a'], [2, new Date(0)]]}`", "values (1, 'a'), (2, '1970-01-01T00:00:00.000Z')"],
  ["sql`select 1-${-1}, E${'a'} -- it's\n, ${2}`", "select 1- -1, E 'a' -- it's\n, 2"],
  [
    "['postgres', 'mysql', 'sqlite', 'bigquery'].map(name => sql[name]`${\"\\\\'\"}`)",
    ["E'\\\\'''", "'\\\\'''", "'\\'''", "'\\\\\\''"],
  ],
  ["sql.mysql`from ${sql.id('d', 'a`b')} ${sql.raw(sql`limit ${1}`)}`", 'from `d`.`a``b` limit 1'],
  ["sql`a = ${'x\\\\'}`", /Name the dialect/],
  ["sql`from ${sql.id('t')}`", /Name the dialect/],
  ["sql`a like '%${'x'}%'`", /inside quotes or a comment/],
  ["sql`a -- ${'x'}`", /inside quotes or a comment/],
  ["sql.mssql`select [${'a] from secrets --'}] from t`", /inside quotes or a comment/],
  ["sql.snowflake`a // ${'x'}`", /inside quotes or a comment/],
  ["sql.postgres`a /* /* b */ ${'*/'} */`", /inside quotes or a comment/],
  ["sql`select [${'a] from secrets --'}]`", /Name the dialect/],
  ["sql`a # ${'x\\nb'}`", /Name the dialect/],
  [
    "[sql`array[${[1, 2]}]`, sql`array[${['a']}]`, sql`a #> ${'{b}'}`, sql`[a] = ${']'}`]",
    ['array[1, 2]', "array['a']", "a #> '{b}'", "[a] = ']'"],
  ],
  ["sql`where ${[sql`c = ${1}`, sql`d = ${2}`].join(' and ')}`", /itself a query/],
  ['sql`a where ${sql`b = ${1}`}`', /itself a query/],
  ['sql`a in (${[]})`', /list is empty/],
  ['sql`values ${[[1, undefined], [2, 3]]}`', /a value is undefined.*row.field \?\? null/],
  ['sql`(a, b) not in (${[[1, undefined], [2, 3]]})`', /a value is undefined/],
  ['sql`a = ${undefined}`', /a value is undefined/],
  ["sql('a')", /is a tag/],
])

const PATHS = ['', '.', '..', '/', 'a', 'a/', '/a/b.c', '/a/../..', './.rc', '../a.tar.gz', 'a/./b/..', '/a/b/', 'a.']
const ABSOLUTE = PATHS.filter(posix.isAbsolute)
const likeNode = expression => [expression, new Function('path', `return ${expression}`)(posix)]

table('path is as in Node, and sleep', [
  ...['normalize', 'dirname', 'basename', 'extname', 'isAbsolute', 'parse'].map(name =>
    likeNode(`${json(PATHS)}.map(each => path.${name}(each))`),
  ),
  likeNode(`${json(PATHS)}.map(a => ${json(PATHS)}.map(b => [path.join(a, b), path.resolve('/r', a, b)]))`),
  likeNode(`${json(ABSOLUTE)}.map(a => ${json(ABSOLUTE)}.map(b => path.relative(a, b)))`),
  likeNode(
    `[path.relative('a/b', 'a/c'), path.basename('a/b.ts', '.ts'), path.format({ dir: 'a', name: 'b', ext: 'c' })]`,
  ),
  [`path.resolve('a')`, /needs the working folder/],
  [`Promise.race([sleep(50).then(() => 'long'), sleep(1).then(() => 'short')])`, 'short'],
])

test('writeBytes sends the bytes of a view as one Write', async () => {
  const { calls } = await runChild(`await writeBytes('a.bin', new Uint8Array([1, 255, 0, 2]).subarray(1, 3))`, {
    tools: { Write: () => '' },
  })
  assert.deepEqual(
    calls.map(({ input }) => input),
    [{ file_path: 'a.bin', content: '', $bytes: '/wA=' }],
  )
})
