// peek shows a value's shape in a few lines, whatever its size.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check } from '../harness/table.mjs'

const short = result => (check(result, /Sample/), assert.ok(result.text.length < 2000, result.text))

const CASES = [
  [
    'a field that cannot be read',
    "peek([{ get id() { throw 1 }, toJSON: () => ({ id: 'about 1' }) }])",
    'Array(1) of { id: string(7) }\nSample: [{"id":"about 1"}]',
  ],
  [
    'sizes, unions and fields that some items lack',
    "peek({ rows: Array.from({ length: 5000 }, (_, id) => ({ id, tag: id ? 'ab' : null, ...(id === 4999 && { last: [1, 2] }) })), next: null })",
    '{ rows: Array(5000) of { id: number, tag: null | "ab" | …, last?: Array(2) of number }, next: null }\nSample: {"rows":[{"id":0,"tag":null},"…"],"next":null}',
  ],
  [
    'all the values of a field, where there are few',
    "peek(Array.from({ length: 90 }, (_, n) => ({ role: ['agent', 'customer'][n % 2], n })))",
    /^Array\(90\) of { role: "agent" \| "customer", n: number }/,
  ],
  ['long text', "peek('row\\n'.repeat(1000) + 'end')", /^string\(4003\) in 1001 lines\nrow\n[^]{400,520}\nend$/],
  [
    'a promise, in its place',
    "peek(Promise.resolve(new Set([1])), 2); return 'end'",
    'Set(1) of number\nSample: [1]\n2\nend',
  ],
  [
    'an object used as a table',
    'peek(Object.fromEntries(Array.from({ length: 900 }, (_, n) => [`k${n}`, n])))',
    /^{ 900 keys such as k0: number }/,
  ],
  ['a cycle', 'const a = {}; for (const key of "abc") a[key] = a; peek(a)', short],
  ['a wide cycle', 'const a = {}; for (let n = 0; n < 50; n++) a[`k${n}`] = n ? a : 1; peek(a)', short],
]

for (const [name, code, expected] of CASES) test(name, async () => check(await runChild(code), expected))

test("a long list's shape has a field's rare null", async () => {
  const code =
    'peek(Array.from({ length: 5000 }, (_, id) => ({ id, power: id === 38 ? null : id, ...(id !== 39 && { p: id }) })))'
  assert.match((await runChild(code)).text, /power: number \| null, p\?: number/)
})
