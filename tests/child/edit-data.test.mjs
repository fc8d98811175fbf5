// editData, and the stringify functions that keep a text, in the real child over files in memory.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { describe, test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { run, table } from '../harness/expressions.mjs'
import { ROOT } from '../harness/workspace.mjs'

const json = JSON.stringify

const MARKED = "[The CSV has ' before cells that a spreadsheet could run as formulas.]\n"

/** Runs a script that returns JSON after the line `note`. Its Writes change `files`. */
async function over(files, code, note = '') {
  const tools = {
    Read: ({ file_path }) => files[file_path],
    Write: ({ file_path, content }) => ((files[file_path] = content), ''),
  }
  const run = await runChild(code, { tools })
  assert.ok(!run.isError, run.text)
  assert.equal(run.text.slice(0, note.length), note)
  return JSON.parse(run.text.slice(note.length))
}

/** A row is a text, a change to `doc`, the text afterwards or a pattern for the refusal, and any options. Each runs with LF and CRLF. */
function edits(extension, rows) {
  describe(`editData on .${extension}`, () => {
    const forms = [text => text, text => `\ufeff${text.replaceAll('\n', '\r\n')}`]
    const cases = rows.flatMap(([text, change, , options], at) =>
      forms.map((form, index) => ({ path: `${at}.${index}.${extension}`, text: form(text), change, options })),
    )
    const files = Object.fromEntries(cases.map(({ path, text }) => [path, text]))
    const calls = cases.map(
      ({ path, change, options }) => `await editData('${path}', doc => { ${change} }, ${json(options)}).catch(String)`,
    )
    const note = rows.some(([, change]) => change.includes("'=B1'")) ? MARKED : ''
    let ran
    for (const [at, [text, change, expected]] of rows.entries()) {
      test(change, async () => {
        const results = await (ran ??= over(files, `return [${calls}]`, note))
        for (const [index, form] of forms.entries()) {
          const isRefused = expected instanceof RegExp
          if (isRefused) assert.match(`${results[2 * at + index]}`, expected)
          else assert.equal(results[2 * at + index], expected !== text)
          assert.equal(files[`${at}.${index}.${extension}`], form(isRefused ? text : expected))
        }
      })
    }
  })
}

test('a version that loses its zero in a function is told', async () => {
  const tools = { Read: () => 'python: 3.10\n', Write: () => '' }
  const code = "const tag = v => 'py' + v; await editData('a.yml', doc => { doc.tags = Object.values(doc).map(tag) })"
  assert.match((await runChild(code, { tools })).text, /^\[The YAML has 3\.10, /)
})

test('a word that is copied to a computed key is not quoted in silence', async () => {
  const copy = "Object.fromEntries(Object.entries(YAML.parse(source)).map(([key, value]) => ['app_' + key, value]))"
  const code = `const source = await tools.Read({}); YAML.stringify(${copy})`
  assert.match((await runChild(code, { tools: { Read: () => 'flag: yes' } })).text, /whether app_flag is to hold yes/)
})

const SHARED = 'base: &b\n  x: 1\nsame: *b\nmore:\n  <<: *b\n  y: 2\n'
const STEPS = 'steps:\n  # first\n  - run: a  # one\n    if: x\n\n  # second\n  - run: b\nend: 1\n'
const TWO = '# top\na: 1\n---\nb: 0755 # mode\n'

// prettier-ignore
edits('yml', [
  [SHARED, 'delete doc.more.x', /more.x would not be what the script made/],
  ['a: 0xFF\n', 'doc.a = 171', 'a: 0xAB\n'],
  ['é😀: [3.9, 3.10]  # why\nm: 0755\nn: 1\n', 'doc.n = 2', 'é😀: [3.9, 3.10]  # why\nm: 0755\nn: 2\n'],
  [`a: 'x' # c\nb: "y"\nc: z`, `doc.a = "it's"; doc.b = 'q'; doc.c = 'no'`, `a: 'it''s' # c\nb: "q"\nc: "no"`],
  ['a: yes\nb: 0755\nc: 1.0\nd: 5\n', `doc.a = 'no'; doc.b = '0644'; doc.c = 2; doc.d = '05'`, 'a: no\nb: 0644\nc: 2.0\nd: "05"\n'],
  ['a:\nb: # c\nc: {d}\n', 'doc.a = 1; doc.b = { x: [1] }; doc.c.d = 2', 'a: 1\nb: # c\n  x:\n    - 1\nc: {d: 2}\n'],
  ['a: # c\n  x: 1\nb:\n  - 1\n', 'doc.a = 5; doc.b.pop()', 'a: 5 # c\nb: []\n'],
  ['a:\n    b:\n    - 1\n', 'doc.a.c = { d: [2] }', 'a:\n    b:\n    - 1\n    c:\n        d:\n        - 2\n'],
  [`a: ["3.9"]\nb: []\nc: { x: 1 }\n`, `doc.a.push('x'); doc.b.push('w'); doc.c.z = 'a,b'`, `a: ["3.9", "x"]\nb: [w]\nc: { x: 1, z: "a,b" }\n`],
  ['run: | # c\n    a\n    b\n\nn: >-\n  c\n', `doc.run += 'c\\n'; doc.n = 'd'`, 'run: | # c\n    a\n    b\n    c\n\nn: >-\n  d\n'],
  [STEPS, 'doc.steps.reverse()', 'steps:\n  # second\n  - run: b\n\n  # first\n  - run: a  # one\n    if: x\nend: 1\n'],
  [STEPS, `doc.steps.push({ run: 'c', if: 'y' })`, STEPS.replace('end', '\n  - run: c\n    if: "y"\nend')],
  [STEPS, 'delete doc.steps[0].run', STEPS.replace('run: a  # one\n    ', '')],
  [STEPS, `doc.steps[1] = { name: 'n', ...doc.steps[1] }`, STEPS.replace('run: b', 'name: "n"\n    run: b')],
  [STEPS, 'doc.jobs = doc.steps; delete doc.steps', `end: 1\n${STEPS.replace('steps', 'jobs').replace('end: 1\n', '')}`],
  ['a: 1\n# to be\n# dropped\nb: 2 # of b\nc: 3\n', 'delete doc.b', 'a: 1\nc: 3\n'],
  [STEPS, 'doc.steps.shift()', 'steps:\n  # second\n  - run: b\nend: 1\n'],
  ['# Licence\n\n# old\na: 1\nb: 2\n', 'delete doc.a', '# Licence\n\nb: 2\n'],
  ['# Licence\na: 1\nb: 2\n', 'delete doc.a', '# Licence\nb: 2\n'],
  ['# the port\nport: 1\nb: 2\n', 'delete doc.port', 'b: 2\n'],
  ['a: 1\n# off: true\n# old\nb: 2\n# --- more ---\nc: 3\nd: 4\n', 'delete doc.b; delete doc.c', 'a: 1\n# off: true\n# --- more ---\nd: 4\n'],
  ['a:\n  k: 1\n  # end of a\nb: 2\nt: |\n  # text\nc: 3\n', 'delete doc.b; delete doc.c', 'a:\n  k: 1\n  # end of a\nt: |\n  # text\n'],
  ['# Licence\n\n# why\na: 1\nc: 2\n', 'return { b: doc.a, c: 2 }', '# Licence\n\n# why\nb: 1\nc: 2\n'],
  ['s:\n  # Mail server\n  a:\n    k: 1\n  b: 2\n', 'delete doc.s.a', 's:\n  b: 2\n'],
  ['a: 1\n# stays\nb: [1]\n', 'doc.b = 2', 'a: 1\n# stays\nb: 2\n'],
  ['ok: 1\n404: a\n200: b\n', `doc[500] = 'c'`, 'ok: 1\n404: a\n200: b\n500: c\n'],
  ['a: !Ref x\nb: !If [c, d]\n', `doc.a['!Ref'] = 'z'; doc.b['!If'][1] = 'e'; doc.c = { '!Sub': 'w' }`, 'a: !Ref z\nb: !If [c, e]\nc: !Sub w\n'],
  [SHARED, 'doc.base.x = 2', /same.x would not be what the script made.*anchor/],
  [SHARED, 'delete doc.base', /would no longer load/],
  [SHARED, 'doc.base.x = doc.same.x = doc.more.x = 2', SHARED.replace('1', '2')],
  [SHARED, 'doc.same.x = doc.more.x = 3', 'base: &b\n  x: 1\nsame:\n  x: 3\nmore:\n  <<: *b\n  y: 2\n  x: 3\n'],
  [TWO, 'doc.a = 2', /2 documents.*all: true/],
  [TWO, 'doc[1].c = 7; doc.push({ d: 1 })', `${TWO}c: 7\n---\nd: 1\n`, { all: true }],
  ['# none\n', 'doc.a = 1', '# none\na: 1\n'],
  ['a: 1 # c\n', 'return { ...doc, b: 2 }', 'a: 1 # c\nb: 2\n'],
  ['a: 1\n', 'return doc.b = {}', 'a: 1\nb: {}\n'],
  ['a: 1\n', 'doc.a = 2; return { c: 1 }', /changed the document and also returned/],
  ['a: 1\n', 'return { ok: true }', /not like the document/],
  ['a: 1\n', 'doc.a = 1', 'a: 1\n'],
])

const BINS = '[[bin]]\nname = "a" # one\n\n[[bin]]\nname = "b"\n\n[end]\nx = 1\n'

// prettier-ignore
edits('toml', [
  ['a = 2024-01-01\nb = 2024-01-01\nc = 2024-01-01T10:00:00\nt = 07:00:00\nm = 0o755\n', `doc.a = '2025-02-03'; doc.b = new Date('2025-02-03'); doc.c.setUTCHours(11); doc.t.setUTCHours(8); doc.m = 0o644`, 'a = 2025-02-03\nb = 2025-02-03\nc = 2024-01-01T11:00:00\nt = 08:00:00\nm = 0o644\n'],
  [`a = 'x' # c\nb = 1.0\nc = 0xff\nd = { e = 1 }`, `doc.a = 'y'; doc.b = 2; doc.d.f = [1]`, `a = 'y' # c\nb = 2.0\nc = 0xff\nd = { e = 1, f = [1] }`],
  ['[a]\nx = 1\n\n# of b\n[b]\ny = 1\n', `doc.a.z = 'n'; doc.a.t = { u: 1 }; doc.top = 1`, 'top = 1\n\n[a]\nx = 1\nz = "n"\n\n[a.t]\nu = 1\n\n# of b\n[b]\ny = 1\n'],
  ['[deps]\na = { v = "1" }\nb.w = true\n', `doc.deps.b.x = 1; doc.deps.c = { v: '2' }`, '[deps]\na = { v = "1" }\nb.w = true\nb.x = 1\nc = { v = "2" }\n'],
  ['[a.b]\nx = 1\n', 'doc.a.y = 2', '[a]\ny = 2\n\n[a.b]\nx = 1\n'],
  ['a = [\n  "x", # one\n  "y",\n]\n', `doc.a.push('z'); doc.a.shift()`, 'a = [\n  "y",\n  "z",\n]\n'],
  ['[d]\nb = 1 # b\na = 2\n', 'doc.d = Object.fromEntries(Object.entries(doc.d).sort())', '[d]\na = 2\nb = 1 # b\n'],
  [BINS, `doc.bin.push({ name: 'c' })`, BINS.replace('[end]', '[[bin]]\nname = "c"\n\n[end]')],
  [BINS, 'doc.bin.reverse()', '[[bin]]\nname = "b"\n\n[[bin]]\nname = "a" # one\n\n[end]\nx = 1\n'],
  [BINS, 'doc.bin.shift(); delete doc.end', '[[bin]]\nname = "b"\n'],
  ['at = 2026-01-02\n', 'doc.at = new Date(125)', 'at = 1970-01-01T00:00:00.125Z\n'],
  ['[d]\n# Data formats\na = 1\nb = 2\n# old\nc = 3\ne = 4\n', 'delete doc.d.a; delete doc.d.c', '[d]\n# Data formats\nb = 2\ne = 4\n'],
  ['[d]\n# Data formats\na = 1\nb = 2\n[e]\n', 'doc.d = {}', '[d]\n[e]\n'],
  ['x = 1\n\n# Old\n[a]\nk = 1\n\n[b]\nl = [\n  # why\n  1,\n  2,\n]\n', 'delete doc.a; doc.b.l.shift()', 'x = 1\n\n[b]\nl = [\n  2,\n]\n'],
  ['[a]\nj = 1\n# why\nk = 2\n\n[b]\nl = 3\n', 'doc.b.k = doc.a.k; delete doc.a', '[b]\nl = 3\n# why\nk = 2\n'],
  ['a = 1\n\n# why\nb = 2\n\nc = 3\n\n# Deprecated\nd = 4\ne = 5\n', 'delete doc.b; delete doc.d', 'a = 1\n\nc = 3\n\ne = 5\n'],
  ['a = 1\n', 'doc.a = null', /cannot write a, which is null/],
])

// prettier-ignore
edits('json', [
  ['{"x": {"id": 12345678901234567890, "f": 1.0}}', 'doc.y = [doc.x]; delete doc.x', '{"y": [{"id": 12345678901234567890, "f": 1.0}]}'],
  ['{\n\t// why\n\t"a": 1.0, /* c */\n\t"id": 12345678901234567890,\n}\n', 'doc.b = { c: [1] }', '{\n\t// why\n\t"a": 1.0, /* c */\n\t"id": 12345678901234567890,\n\t"b": {\n\t\t"c": [\n\t\t\t1\n\t\t]\n\t},\n}\n'],
  ['{\n  "a": 1 // one\n}', 'doc.b = 2', '{\n  "a": 1, // one\n  "b": 2\n}'],
  ['{\n  "a": 1,\n  // "off": 1,\n  "b": 2\n}', 'delete doc.b', '{\n  "a": 1\n  // "off": 1,\n}'],
  ['{\n  "a": ["x"],\n  "b": {}\n}', `doc.a.unshift('w'); doc.b.c = 1`, '{\n  "a": ["w", "x"],\n  "b": {\n    "c": 1\n  }\n}'],
  ['{"a":[1],"2":0}', 'doc.a.push(2); doc.b = { c: 1 }', '{"a":[1,2],"2":0,"b":{"c":1}}'],
  ['{\n  "b": 1, // b\n  "a": 2\n}', 'return { a: doc.a, b: doc.b }', '{\n  "a": 2,\n  "b": 1 // b\n}'],
  ['{ "//": "x", "//": "y", "a": [1] }', 'doc.a = []', '{ "//": "x", "//": "y", "a": [] }'],
  ['{\n  // old\n  "a": 1,\n  "b": 2, // of b\n  /* too\n     old */\n  "c": 3,\n  "d": 4\n}', 'delete doc.a; delete doc.c', '{\n  "b": 2, // of b\n  "d": 4\n}'],
  ['{\n  /* Modules */\n  "a": 1,\n  // "off": 1,\n  "b": 2\n}', 'delete doc.a', '{\n  /* Modules */\n  // "off": 1,\n  "b": 2\n}'],
  ['{}', 'doc.a = NaN', /cannot hold NaN/],
  ['{\n"a": }', 'doc.a = 1', /SyntaxError: JSON: line 2/],
])

const PYTHON = 'a: 3.10\nm: 0755\ne: 1e3\nf: 1.0\nw: yes\nl: [3.9]\n'
const UNSURE = /Cannot tell whether/

// prettier-ignore
edits('yml', [
  [PYTHON, 'doc.b = doc.a; doc.c = doc.m; doc.d = doc.e; doc.g = doc.f; doc.h = doc.w', `${PYTHON}b: 3.10\nc: 0755\nd: 1e3\ng: 1.0\nh: yes\n`],
  [PYTHON, 'doc.l.push(doc.a, doc.f, doc.m)', PYTHON.replace('3.9', '3.9, 3.10, 1.0, 0755')],
  [PYTHON, 'doc.b = { c: [doc.a, doc.f] }', `${PYTHON}b:\n  c:\n    - 3.10\n    - 1.0\n`],
  [PYTHON, `doc.b = 3.1; doc.c = '0755'; doc.g = 1; doc.h = 'yes'; doc.i = doc.l.length`, `${PYTHON}b: 3.1\nc: "0755"\ng: 1\nh: "yes"\ni: 1\n`],
  [PYTHON, 'doc.l.push(3.20); doc.c = String(doc.m); doc.g = BigInt(doc.f)', `${PYTHON.replace('3.9', '3.9, 3.20')}c: "0755"\ng: 1\n`],
  ['build: 007\n', 'doc.build = doc.build + 1', /007 is text, so \+ has made 0071/],
  ['size: 1_000\n', 'doc.size += 1', /1_000 is text/],
  ['build: 7\n', 'doc.build += 1', 'build: 8\n'],
  [PYTHON, 'const held = doc.a; doc.b = held', `${PYTHON}b: 3.10\n`],
  [PYTHON, 'const [held] = [doc.f]; doc.b = held', /whether b is to hold 1.0, as it was read, or 1.*write 1n/],
  [PYTHON, 'const [held] = [doc.w]; doc.b = held', /whether b is to hold yes.*String/],
  ['a: 3.10\nf: 1.0\nw: yes\n', 'for (const key of Object.keys(doc)) { doc[key + key] = doc[key]; delete doc[key] }', 'aa: 3.10\nff: 1.0\nww: yes\n'],
  ['a: 3.10\nb: 3.9\nm: 0755\nq: "x"\n', 'doc.b = doc.a; doc.q = doc.m', 'a: 3.10\nb: 3.10\nm: 0755\nq: 0755\n'],
  ['f: 1.0\ncount: 2\n', 'doc.rest = doc.count % 3 - doc.count / 2; doc.count--; delete doc.f', 'count: 1\nrest: 1\n'],
  ['f: 1.0\ncount: 2\n', 'doc.count--', 'f: 1.0\ncount: 1\n'],
  ['a: 3.1\nb: 3.10\n', 'doc.c = doc.b; doc.d = doc.a', 'a: 3.1\nb: 3.10\nc: 3.10\nd: 3.1\n'],
  ['a: [3.9, 3.10]\n', 'doc.b = doc.a', 'a: [3.9, 3.10]\nb:\n  - 3.9\n  - 3.10\n'],
  ['l: [3.1, 3.10]\n', 'doc.l.shift()', /whether l is to hold 3.10.*as text: '3.10'/],
  ['l: [{ v: 3.10 }, { v: 3.1 }]\n', 'doc.l.shift()', UNSURE],
  ['l: [3.1, 3.9, 3.10]\n', 'doc.l.shift()', 'l: [3.9, 3.10]\n'],
  ['l: [3.1, 3.9, 3.10]\n', 'doc.l.pop()', 'l: [3.1, 3.9]\n'],
  ['l: [3.9, 3.10]\n', 'doc.l = doc.l.map(String)', /would lose a digit. Write '3.10'/],
  ['l: [3.1, 3.10]\n', 'doc.l.shift(); doc.l.push(4)', UNSURE],
  ['f: 1.0\nb: 2\n', 'const [held] = [doc.f]; doc.b = held', UNSURE],
  [PYTHON, 'const held = doc.f, n = 0; doc.b = held', `${PYTHON}b: 1.0\n`],
  [PYTHON, 'doc.image = `python:${doc.a}-slim`', /as text in image it would lose a digit. Write '3.10'/],
  [PYTHON, `doc.image = 'lib:3.1'; doc.old = 'v' + doc.l[0]`, `${PYTHON}image: lib:3.1\nold: v3.9\n`],
  [PYTHON, 'doc.b = doc.a /* a copy */; doc.c = doc.a ?? -1', `${PYTHON}b: 3.10\nc: 3.10\n`],
  ['v: 1.0\nk: 2\n', 'const one = 1; doc.v += 1; doc.k = one', 'v: 2.0\nk: 1\n'],
  ['v: 1.0\nk: 2\n', 'doc.k = doc.v > 0 ? 1 : 3; doc.major = Math.floor(doc.v)', 'v: 1.0\nk: 1\nmajor: 1\n'],
  ['a: 3.10\nb:\n  a: 3.9\n', 'const to = 3.1; doc.b.a = to', 'a: 3.10\nb:\n  a: 3.1\n'],
  ['k: 2\ndebug: no\n', `const code = 'no'; delete doc.debug; doc.country = code`, 'k: 2\ncountry: "no"\n'],
  ['k: 1\nrate: 2.0\n', `delete doc.rate; doc.workers = Number('2')`, UNSURE],
  ['- p: 1.0\n- p: 3.0\n', 'doc.forEach((row, at) => { row.rank = at; row.p *= 2 })', '- p: 2.0\n  rank: 0\n- p: 6.0\n  rank: 1\n'],
  ['l: [3.10, 3.10]\n', 'doc.l.pop()', 'l: [3.10]\n'],
])

// prettier-ignore
edits('toml', [
  ['f = 1.0\nm = 0o755\nl = [2]\n', 'doc.g = doc.f; doc.l.push(doc.m); doc.t = { u: doc.f }; doc.n = 1', 'f = 1.0\nm = 0o755\nl = [2, 0o755]\ng = 1.0\nn = 1\n\n[t]\nu = 1.0\n'],
  ['l = [1, 1.0]\n', 'doc.l.shift()', UNSURE],
  ['[[t]]\nr = 1\n[[t]]\nr = 1.0\n', 'doc.t.shift()', UNSURE],
])

// prettier-ignore
edits('json', [
  ['{"f": 1.0, "e": 1e3, "l": [2]}', 'doc.g = doc.f; doc.l.push(doc.e); doc.n = 1', '{"f": 1.0, "e": 1e3, "l": [2, 1e3], "g": 1.0, "n": 1}'],
  ['[1, 1.0]', 'doc.shift()', UNSURE],
])

const WEB = `z: 0\n# of web\nweb: # beside\n  # of image\n  image: 'a' # pinned\n  run: |\n    x\n  # port: 1\nend: 1\n`
const WEB_BELOW = `  # of web\n  web: # beside\n    # of image\n    image: 'a' # pinned\n    run: |\n      x\n    # port: 1\n`
const rename = (from, to) => `doc.${to} = doc.${from}; delete doc.${from}`

// prettier-ignore
edits('yml', [
  [WEB, 'doc.all = { web: doc.web }; delete doc.web', `z: 0\nend: 1\nall:\n${WEB_BELOW}`],
  [`z: 0\nall:\n${WEB_BELOW}`, 'doc.web = doc.all.web; delete doc.all; doc.end = 1', WEB],
  [WEB, `return { z: 0, app: { ...doc.web, image: 'b' }, end: 1 }`, WEB.replace('web:', 'app:').replace(`'a'`, `'b'`)],
  ['a:\n  k: 1 # one\n  j: 2\n', 'doc.a = [doc.a]', 'a:\n  - k: 1 # one\n    j: 2\n'],
  ['a:\n  # first\n  - k: 1 # one\n    j: 2\n  - x\nb: []\n', 'doc.b.push(doc.a.shift())', 'a:\n  - x\nb:\n  # first\n  - k: 1 # one\n    j: 2\n'],
  ['a:\n  - k: 1 # one\n    j: 2\n', 'doc.a = doc.a[0]', 'a:\n  k: 1 # one\n  j: 2\n'],
  ['z: 0\n# why\na: 3.10 # note\nl: [ 1 ] # few\ny: 0\n', `${rename('a', 'b')}; ${rename('l', 'm')}`, 'z: 0\ny: 0\n# why\nb: 3.10 # note\nm: [ 1 ] # few\n'],
  ['a:\n  k: 1 # one\nb:\n  j: 2\n', rename('a', 'b'), 'b:\n  k: 1 # one\n'],
  ['a: 1\ndebug: true # risky\n', 'delete doc.debug; doc.strict = true', 'a: 1\nstrict: true\n'],
  ['a: !If\n  - c # when\n  - d\nt:\n  u: 1\n', rename('a', 't.v'), 't:\n  u: 1\n  v: !If\n    - c # when\n    - d\n'],
  [SHARED, rename('base', 'last'), /anchor .* must stay, and above each of its aliases/],
  [SHARED, 'const { base, ...rest } = doc; return { first: base, ...rest }', SHARED.replace('base', 'first')],
  ['a:\n  k: 1 # one\nl: [x]\n', 'doc.l.push(doc.a); delete doc.a', /cannot take its comments into a list or map that is written in brackets/],
])

const RUFF = `x = 1\n\n# lint\n[ruff] # beside\n# wide\nline = 100 # cols\n# fix = true\n\n# sorting\n[ruff.isort]\nl = [\n  'a', # one\n]\n\n[end]\ny = 1\n`

// prettier-ignore
edits('toml', [
  [RUFF, 'return { x: 1, tool: { ruff: doc.ruff }, end: doc.end }', RUFF.replaceAll('[ruff', '[tool.ruff')],
  [RUFF, 'return { x: 1, lint: { ...doc.ruff, line: 80 }, end: doc.end }', RUFF.replaceAll('[ruff', '[lint').replace('100', '80')],
  ['[a]\nk = 1 # one\n\n[b]\nj = 2\n', rename('a', 'c'), '[b]\nj = 2\n\n[c]\nk = 1 # one\n'],
  [`[a]\nk = 1\n# why\ns = { v = '1' } # pin\n\n[b]\nj = 2\n`, rename('a.s', 'b.s'), `[a]\nk = 1\n\n[b]\nj = 2\n# why\ns = { v = '1' } # pin\n`],
  ['[a]\nk = [] # none\nj = 1\n\n[b]\n', rename('a.k', 'b.l'), '[a]\nj = 1\n\n[b]\nl = [] # none\n'],
  ['[b]\nx = 1 # one\n[b.c]\n\n# of a\n[a]\n', 'return { a: doc.a, b: doc.b }', '# of a\n[a]\n\n[b]\nx = 1 # one\n[b.c]\n'],
  [BINS, 'return { example: doc.bin, end: doc.end }', BINS.replaceAll('bin', 'example')],
  [BINS, 'doc.lib = doc.bin.shift()', '[[bin]]\nname = "b"\n\n[end]\nx = 1\n\n[lib]\nname = "a" # one\n'],
  ['l = [1]\n[a]\nk = 1 # one\n', 'doc.l.push(doc.a); delete doc.a', /cannot take its comments into an inline table/],
])

// prettier-ignore
edits('json', [
  ['{\n  "z": 0,\n  // why\n  "a": {\n    "k": 1.0 // one\n  }, // end\n  "y": 0\n}', 'doc.b = { c: doc.a }; delete doc.a', '{\n  "z": 0,\n  "y": 0,\n  "b": {\n    // why\n    "c": {\n      "k": 1.0 // one\n    } // end\n  }\n}'],
  ['{\n  "a": 1, // one\n  "y": 0\n}', 'return { b: doc.a, y: 0 }', '{\n  "b": 1, // one\n  "y": 0\n}'],
])

// prettier-ignore
edits('json', [
  ['41 // count\n', 'return doc + 1', '42 // count\n'],
  ['null\n', 'return { a: 1 }', '{\n  "a": 1\n}\n'],
  ['"a"', 'void doc', '"a"'],
  ['{"a": 1, "b": 2}', 'delete doc.a; return { ...doc, c: 3 }', '{"b": 2, "c": 3}'],
  ['[2, 1]', 'return [...doc.sort(), 3]', '[1, 2, 3]'],
  ['[1, 2, 3]', 'return doc.splice(0, 1)', /changed the document and also returned/],
  ['[3, 1, 2]', 'return doc.sort().slice(0, 2)', '[1, 2]'],
  ['[1, 1]', 'return doc.splice(0, 1, 2)', /changed the document and also returned/],
  ['[1, 3]', 'return doc.splice(1, 0, 2)', '[1, 2, 3]'],
  ['[1, 2]', 'const old = [...doc]; doc.push(3); return old', /changed the document and also returned/],
  ['{"l": [3, 1, 2]}', 'return { ...doc, l: doc.l.sort().slice(1) }', '{"l": [2, 3]}'],
  ['{"l": [{"l": 1}, {"l": 2}]}', 'return doc.l.splice(0, 1)', '{"l": [{"l": 2}]}'],
  ['{"l": [{"l": 1}, {"l": 2}]}', 'return doc.l.pop()', '{"l": [{"l": 1}]}'],
  ['{"x": 1}', 'return (doc.x = { x: 2 })', '{"x": {"x": 2}}'],
  ['[{"m": 1}]', 'return doc.map(row => (row.m = { m: 2 }))', '[{"m": {"m": 2}}]'],
  ['{"l": [1, 2]}', 'return doc.l.filter(n => n > 1)', /changed nothing, and returned a value/],
  ['{"v": "a1"}', `return doc.v.replace('1', '2')`, /changed nothing, and returned text/],
  ['{"v": "a"}', `return doc.v = 'a'`, '{"v": "a"}'],
  ['{}', 'return Object.keys(doc)', /a value that is empty/],
  ['[1]', 'return { ...doc, x: 1 }', /not like the document/],
])

const PEOPLE = 'Staff\n\nname;2025;2024\n"Ann";+44 20 7946 0000;=A1\nBob;-;2\n'

// prettier-ignore
edits('csv', [
  ['a,b\n1,2,3\n', `doc[0]._extra = ['4']`, /_extra.0 would not be what the script made/, { ragged: true }],
  ['a,b\n1,2,3\n4\n', 'void doc', 'a,b\n1,2,3\n4\n', { ragged: true }],
  [PEOPLE, `doc[0].name = 'Eve'; doc[1][2024] = '=B1'; doc[1].name = 'a;b'`, `Staff\n\nname;2025;2024\n"Eve";+44 20 7946 0000;=A1\n"a;b";-;'=B1\n`],
  [PEOPLE, 'for (const row of doc) { delete row[2025]; row.n = 1 }', 'Staff\n\nname;2024;n\n"Ann";=A1;1\nBob;2;1\n'],
  [PEOPLE, `doc.reverse(); doc.push({ name: 'Cy' })`, 'Staff\n\nname;2025;2024\nBob;-;2\n"Ann";+44 20 7946 0000;=A1\nCy;;\n'],
  ['a,b,,\n1,2,,\n,,,\n3,4,,', `return doc.filter(row => row.a === '3')`, 'a,b,,\n,,,\n3,4,,'],
  ['a, b\n1, "x\ny"\n2, z\n', 'doc[1].b = 3', 'a, b\n1, "x\ny"\n2, 3\n'],
  ['a\n1\n', 'return doc.filter(row => row.b).map(row => row.b = 2)', /returned a value that is empty/],
  ['a\n1\n', 'return doc.map(row => Object.assign(row, { a: 2 }))', 'a\n2\n'],
  ['a,b\n1\n2,3,4\n', 'doc[1].a = 5', 'a,b\n1\n5,3,4\n', { ragged: true }],
  ['a\n1\n', 'return doc.map(row => row.b = 2)', 'a,b\n1,2\n'],
  ['a\n2\n1\n', 'return doc.reverse().map(row => ({ ...row, b: 0 }))', 'a,b\n1,0\n2,0\n'],
  ['e\nA\na\nA\nb\n', 'const seen = new Set(); return doc.filter(row => !seen.has(row.e = row.e.toLowerCase()) && seen.add(row.e))', 'e\na\nb\n'],
  ['a\n1\n3\n2\n', 'return doc.sort((x, y) => y.a - x.a).slice(0, 2)', 'a\n3\n2\n'],
  ['a\n1\n3\n2\n', 'for (const row of doc) row.a *= 2; return doc.slice(1).map(row => ({ ...row, b: 0 }))', 'a,b\n6,0\n4,0\n'],
  ['a\n1\n3\n2\n', 'return doc.filter(row => row.a > 1).map(row => Object.assign(row, { a: 0 }))', /just the 2 of 3 items that it changed/],
  ['a\n1\n3\n2\n', 'const was = [{ ...doc[0] }]; doc[0].a = 0; return was', /just the 1 of 3 items/],
  ['a\n1\n3\n2\n', 'return doc.splice(0, 1)', /changed the document and also returned/],
  ['a,b\n', 'doc.push({ b: 2 })', 'a,b\n,2\n'],
  ['1,2\n3,4\n', 'doc[0][1] = 5', '1,5\n3,4\n', { header: false }],
  ['a,b\n1,2\n', 'doc.push([3, 4])', /row 1 must be an object/],
])

const ODD = 'mode: 0644\npython: 3.10\non: yes\nid: 1234567890123456789\nday: 2026-01-02\n200: !Ref x\n'
const copy = value => `JSON.parse(JSON.stringify(${value}))`

table('stringify keeps what was parsed', [
  ...['doc', 'structuredClone(doc)', '{ ...doc }'].map(value => [
    `(doc => YAML.stringify(Object.assign(${value}, { a: 2 })))(YAML.parse('a: 1 # c\\nb: {c: 0644}'))`,
    'a: 2 # c\nb: {c: 0644}',
  ]),
  [`YAML.stringify(${copy(`YAML.parse(${json(ODD)})`)})`, `200: !Ref x\n${ODD.replace('200: !Ref x\n', '')}`],
  [
    `YAML.stringify(${copy(`YAML.parse('i: !!python/name:a.b\\nj: [!!set {k}]')`)})`,
    'i: !!python/name:a.b ""\nj:\n  - !!set\n    k: null\n',
  ],
  [`YAML.stringify(${copy(`YAML.parse('both: [off, "off"]')`)})`, /whether both is to hold off.*forceQuotes/],
  [`YAML.stringify({ fresh: ['0755', '1_000', '12:30', '2026-01-02', 'on'] }).match(/- ["']/g).length`, 5],
  [`YAML.parseAll(${json(TWO)}).map(doc => YAML.stringify(doc)).join('---\\n')`, TWO],
  [`YAML.stringify(YAML.parse('b: 1 # c\\na: 2\\n'), { sortKeys: true, indent: 2 })`, 'a: 2\nb: 1 # c\n'],
  [
    `(doc => YAML.stringify({ v: doc.py, r: doc.rate, p: doc.perm, n: 7 }))(YAML.parse('py: 2.70\\nrate: 7.0\\nperm: 0600'))`,
    'v: 2.70\nr: 7.0\np: 0600\n"n": 7\n',
  ],
  [`YAML.stringify(YAML.parse('{"a": [1]}'))`, 'a:\n  - 1\n'],
  [`YAML.stringify(TOML.parse('a = 1 # c'))`, 'a: 1\n'],
  [`TOML.stringify(Object.assign(TOML.parse('a = 1 # c\\nb = 1.0'), { a: 2 }))`, 'a = 2 # c\nb = 1.0'],
  [
    `TOML.stringify(${copy(`TOML.parse('[[t]]\\nr = 1.0\\nid = 9007199254740993')`)})`,
    '[[t]]\nr = 1.0\nid = 9007199254740993\n',
  ],
])

test('lines may end in CR alone', async () => {
  const files = { 'a.yml': 'a: # c\r  b: 1\r' }
  await over(files, `return editData('a.yml', doc => { doc.a.c = 2 })`)
  assert.equal(files['a.yml'], 'a: # c\r  b: 1\r  c: 2\r')
})

test('the output says when rows go that the function did not touch', async () => {
  let written
  const run = await runChild(`await editData('a.csv', rows => { rows[0].a = 0; return rows.slice(0, 2) })`, {
    tools: { Read: () => 'a\n1\n2\n3\n', Write: ({ content }) => ((written = content), '') },
  })
  assert.equal(written, 'a\n0\n2\n')
  assert.match(run.text, /kept only the 2 of 3 items/)
})

test('edits of one file take turns', async () => {
  const files = { 'a.json': '{ "n": 0 }' }
  await over(files, `return Promise.all([1, 2, 3].map(() => editData('a.json', doc => doc.n++)))`)
  assert.equal(files['a.json'], '{ "n": 3 }')
})

const PLACES = `const places = value => value instanceof Date || Object(value) !== value ? [] :
  Object.keys(value).flatMap(key => [[value, key], ...places(value[key])])
let seed = 7
const below = bound => (seed = (seed * 48271) % 2147483647) % bound
const pick = list => list[below(list.length)]`

test('in real files, one change alters one line', async () => {
  const found = (folder, pattern) =>
    readdirSync(`${ROOT}/${folder}`, { recursive: true })
      .filter(name => pattern.test(name))
      .sort()
      .slice(0, 50)
      .map(name => `${folder}/${name}`)
  const paths = [
    ...[/\.ya?ml$/, /(^[^/]+\/package|tsconfig)\.json$/].flatMap(pattern => found('tests/node_modules', pattern)),
    ...['child', '.github'].flatMap(folder => found(folder, /\.(toml|yml)$/)),
  ]
  const before = Object.fromEntries(paths.map(path => [path, readFileSync(`${ROOT}/${path}`, 'utf8')]))
  const files = { ...before }
  const written = await over(
    files,
    `${PLACES}
    const written = []
    for (const path of ${json(paths)}) {
      if (await editData(path, () => {})) throw new Error(path)
      written.push(await editData(path, doc => {
        const [holder, key] = pick(places(doc).filter(([holder, key]) => /^.{1,60}$/.test(holder[key]) && typeof holder[key] !== 'object')) ?? []
        if (holder) holder[key] = 'changed'
      }))
    }
    return written`,
  )
  assert.ok(written.filter(Boolean).length > 80)
  for (const path of paths.filter((_, at) => written[at])) {
    const [old, now] = [before[path].split('\n'), files[path].split('\n')]
    assert.equal(now.length, old.length, path)
    assert.equal(now.filter((line, at) => line !== old[at]).length, 1, path)
  }
})

const SEEDS = {
  'a.yml': `# top\na:\n  - x # c\n  - k: [1, {m: n}]\n    t: |\n      text\n\n  # d\n  - - 1\n    -\nb:\n  c: 'q'\n  e:\n  - [\n    1, # f\n    2\n    ]\n`,
  'a.toml': `x = 1 # c\nd.e = 'q'\n\n[t.u]\nl = [\n  1, # f\n  { a = 2 },\n]\n\n# g\n[[r]]\nn = 1\n[r.s]\nm = 2\n\n[[r]]\nn = 2\n\n[t.v]\n`,
  'a.json': `{\n  // c\n  "a": [1, /* d */ { "b": 2 }],\n  "e": {\n    "f": [], // g\n    "h": [ // i\n    ]\n  }\n}\n`,
}

test('any change can be made, since editData refuses a text that does not hold it', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => Object.entries(SEEDS).map(([name, text]) => [`${at}${name}`, text])).flat(),
  )
  const failures = await over(
    files,
    `${PLACES}
    const WORDS = ['a', 'b c', '', ' x', '#', 'a: b', '- ', 'l1\\nl2', 'l\\n', "it's", '"', 'é😀', '1', 'true', '[', 'a,b', '\\t']
    const some = depth => pick([pick(WORDS), below(99), 0.5, true, ...(depth ? [[], {}, [some(depth - 1), some(depth - 1)], { [pick(WORDS)]: some(depth - 1) }] : [])])
    function change(doc) {
      const [holder, key] = pick(places(doc)) ?? [doc, 'a']
      pick(Array.isArray(holder)
        ? [() => (holder[key] = some(2)), () => holder.splice(key, 1), () => holder.splice(below(3), 0, some(2)), () => holder.reverse()]
        : [() => (holder[key] = some(2)), () => delete holder[key], () => { const value = holder[key]; delete holder[key]; pick([doc, ...places(doc).map(([each]) => each).filter(each => !Array.isArray(each))])[pick(WORDS)] = value }, () => (holder[pick(WORDS)] = some(2))])()
    }
    const failures = []
    for (const file_path of ${json(Object.keys(files))}) for (let round = 0; round < 3; round++) {
      let made
      await editData(file_path, doc => { change(doc); change(doc); made = doc })
        .catch(async error => /cannot take its comments/.test(error.message) || failures.push([await tools.Read({ file_path }), made, error.message]))
    }
    return failures.slice(0, 5)`,
  )
  assert.deepEqual(failures, [])
})

const DATED = 'd = 2024-01-01\nt = 07:00:00\nq = "2024-01-01"\n'

table('a copy of TOML keeps its dates', [
  [`TOML.stringify(structuredClone(TOML.parse(${json(DATED)})))`, DATED],
  [`TOML.stringify(JSON.parse(JSON.stringify(TOML.parse(${json(DATED)}))))`, DATED],
])

// Not a row of a table, since a table's output would also get the line about a dropped zero.
test('stringify of a copy cannot tell 4.1 from 4.10', async () => {
  const { stdout } = await run(
    `try { YAML.stringify(${copy(`YAML.parse('twins: [4.1, 4.10]')`)}) } catch (error) { text(String(error)) }`,
  )
  assert.match(stdout, /whether twins is to hold 4.10/)
})
