// The quicker built-ins in the real child: Node's results, and the limits. Rust's tests compare them with QuickJS's own.
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

/** Long enough for every pattern to get an automaton. */
const TEXTS = String.raw`[
  'import { a } from "./a.js"\nexport const total = sum(a, 12) // café\n',
  'Name;Größe\r\nÅsa — 1,80\u00a0m\r\nTODO(ann): 中文 é\r\n',
  '<a href="/x?id=7">😀 Straße</a>\u2028 ſK \ud83d\n',
].map(line => line.repeat(800))`

const PATTERNS = String.raw`[
  /\b\w+\b/g, /^\w.*$/gm, /\s+/g, /(?<key>\w+)=(?<value>\S*)/g, /(["'])(.*?)\1/g, /(?<=from ")[^"]+/g, /\w+(?=\()/g,
  /[^\x00-\x7f]+/g, /åsa|STRASSE|sk/gi, /sk|./giu, /\p{Lu}\p{Ll}+/gu, /(?:(a)|(\d)|,)+/g, /x*/g, /—|é/g, /\r?\n/g,
]`

test('patterns give on long texts what they give in Node', async () => {
  const code = `
    const digest = value => [...JSON.stringify(value)].reduce((sum, it) => (sum * 31 + it.codePointAt(0)) % 1e12, 0)
    return ${TEXTS}.flatMap(text => ${PATTERNS}.map(pattern => pattern + ' ' + digest([
      [...text.matchAll(pattern)].slice(-20).map(found => [found.index, found.groups, ...found]),
      text.split(pattern).slice(-20),
      text.replace(pattern, '[$1|$&]').slice(-300),
    ]))).join('\\n')`
  check(await runChild(code), new Function(code)())
})

test('legacy spellings give on long texts what they give in Node', async () => {
  const code = String.raw`
    const text = 'a\r\nb 0'.repeat(5000)
    return [/[\cM\cJ]/g, /\400/g].map(pattern => text.match(pattern)?.length).join()`
  check(await runChild(code), '10000,5000')
})

test('a built-in that is its own conversion meets the stack limit', async () => {
  const code = `
    const owners = [String.prototype, RegExp.prototype, Array.prototype, JSON, Number, new Intl.Collator()]
    const methods = owners.flatMap(owner => Reflect.ownKeys(owner).map(key => Object.getOwnPropertyDescriptor(owner, key).value))
    const outcome = convert => { try { return \`\${{ [Symbol.toPrimitive]: convert }}\` } catch (error) { return error.name } }
    methods.forEach(outcome)
    return ['localeCompare', 'includes', 'indexOf', 'split'].map(name => outcome(String.prototype[name])).join()`
  check(await runChild(code), 'RangeError,RangeError,RangeError,RangeError')
})

const CASES = [
  [
    'a replacement that outgrows the heap ends the run',
    `try { 'ab'.repeat(1e5).replace(/a/g, '$\\'') } catch {}`,
    fails('heap limit is 16 MiB'),
  ],
  ['so do too many parts', `try { 'ab,'.repeat(1e6).split(/,/) } catch {}`, fails('heap limit is 16 MiB')],
  [
    'so does JSON that repeats one string',
    `try { JSON.stringify(Array(1000).fill('x'.repeat(1e6))) } catch {}`,
    fails('heap limit is 16 MiB'),
  ],
  [
    'joining texts that share a long part copies that part only into the result',
    `const head = 'x'.repeat(1e5), rows = Array.from({ length: 100 }, (_, n) => head + n), kept = rows.slice()
    return rows.join('').length + kept.length`,
    '10000290',
  ],
  ['a separator that is not used takes no room', `['a'].join('x'.repeat(1e7))`, 'a'],
  ['a text with no room for its copy is still searched', `('—'.repeat(3.5e6) + 'x').search(/x/)`, '3500000'],
  [
    'automata and copies give way to the script',
    `const words = Array.from({ length: 3000 }, (_, n) => 'w' + n), text = words.join('— ')
    const found = words.filter(word => new RegExp('\\\\b' + word + '\\\\b').test(text)).length
    return [found, new ArrayBuffer(13e6).byteLength].join()`,
    '3000,13000000',
  ],
  [
    'cycles are collected when most of the heap is in use',
    `const kept = new ArrayBuffer(12e6)
    for (let n = 0; n < 3e5; n++) { const loop = {}; loop.self = loop }
    return kept.byteLength`,
    '12000000',
  ],
  [
    'cycles through matches and parsed records are collected, though the loop makes no other object',
    `const pattern = /a(.)/, record = JSON.stringify({ text: 'x'.repeat(1e6) })
    for (let n = 0; n < 3e5; n++) { const found = pattern.exec('ab'); found[1] = found }
    for (let n = 0; n < 99; n++) { const row = JSON.parse(record); row.self = row }
    return 'done'`,
    'done',
  ],
  [
    'a long search ends at the deadline',
    `// @options: {"timeout_ms": 500}\nconst text = 'ab'.repeat(1e6); for (;;) /[ab]*c/.test(text)`,
    fails('time limit'),
  ],
  [
    'large remainders',
    '[2 ** 40 % 1000, -(2 ** 40) % 7, 1e300 % 7, 5.5 % 2, 1 / (-(2 ** 40) % 2)].join()',
    '776,-2,1,1.5,-Infinity',
  ],
]

for (const [name, code, expected] of CASES) {
  test(name, async () => check(await runChild(code, { limits: { heapMib: 16 } }), expected))
}
