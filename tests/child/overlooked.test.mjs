// What an MCP result says of itself reaches the model, though the script does not look.
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

const MORE = /^1\n\[mcp\.s\.list gave one page, and its has_more says that more follows.*paginate\.\]$/
/** The text is reversed, since words that a result repeats from its input do not count. */
const say = result =>
  `await mcp.s.back({ text: ${JSON.stringify([...(typeof result === 'string' ? result : JSON.stringify(result))].toReversed().join(''))} })`

for (const [name, code, expected] of [
  ['a first page is told', '(await mcp.s.list({})).items.length', MORE],
  ['unless it is printed', 'await mcp.s.list({})', '{"items":[1],"has_more":true,"next_cursor":"b"}'],
  ['or the script looks', 'const { items, has_more } = await mcp.s.list({}); items.length', '1'],
  ['or gets the last', "await mcp.s.list({}); (await mcp.s.list({ cursor: 'b' })).items.length", '1'],
  ['or pages', 'await paginate(({ cursor }) => mcp.s.list({ cursor }))', '[1,2]'],
  [
    "a write's error field",
    'await mcp.s.say({ text: \'{"id":3,"error":"locked"}\' }); 1',
    /^1\n\[mcp\.s\.say succeeded, but said "locked"\.\]$/,
  ],
  ['unless the script looks', '(await mcp.s.say({ text: \'{"id":3,"error":"locked"}\' })).error.length', '6'],
  ['or it is empty', 'await mcp.s.say({ text: \'{"id":3,"errors":[]}\' }); 1', '1'],
  [
    'the length of an object',
    'const made = await mcp.s.say({ text: \'{"rows":[1]}\' }); return { n: made.length }',
    '{}\n[The result holds undefined. mcp.s.say gave { rows: number[] }]',
  ],
  [
    'but no other field that is missing',
    'const made = await mcp.s.say({ text: \'{"rows":[1]}\' }); return { n: made.rows.length, next: made.next }',
    '{"n":1}',
  ],
  ...[
    { items: [1], total: 250 },
    { results: [1], next: 'https://localhost/?page=2' },
    { results: [1], paging: { next: { after: 'b' } } },
    { records: [1], offset: 'itr1' },
    { Contents: [1], IsTruncated: true },
    { values: [1], isLast: false },
    { data: { issues: { nodes: [1], pageInfo: { hasNextPage: true } } } },
  ].map(page => [`a first page like ${JSON.stringify(page)}`, `${say(page)}; 1`, /^1\n\[.* gave one page/]),
  ...[
    { items: [1], total: 1 },
    { id: 4, lines: [1], total: 250 },
    { nodes: [1], pageInfo: { hasNextPage: false, endCursor: 'b' } },
    { title: 'a', next: 'b' },
    { order_id: 4, items: [1], total: 4999 },
    { id: 1, allow_failure: true },
    { Successful: [1], Failed: [] },
  ].map(page => [`but not ${JSON.stringify(page)}`, `${say(page)}; 1`, '1']),
  [
    "another list's end does not end this one",
    "await mcp.s.list({ project: 'big' }); (await mcp.s.list({ project: 'small', cursor: 'b' })).items.length",
    MORE,
  ],
  [
    "a total that the script's own next leaves unmet",
    'await paginate(({ page }) => ({ items: [1], total: 25 }), {}, { next: ({ items }) => items.length > 9 })',
    /^\[1\]\n\[paginate went by your next: .* counts 25\.\]$/,
  ],
  ...[
    [{ success: true }, { success: false, id: 2 }],
    { Successful: [1], Failed: [2] },
    { data: { productUpdate: { userErrors: [{ message: 'taken' }] } } },
    'Ticket 1 not found',
    'Permission denied',
  ].map(result => [
    `a write that gives ${JSON.stringify(result)}`,
    `${say(result)}; 1`,
    /^1\n\[.* succeeded, but said/,
  ]),
  ['whatever else its input says', "await mcp.s.close({ id: 2, note: 'could not reproduce' }); 1", /but said/],
  ['errors beside the data of a read', 'await mcp.s.query({}); 1', /but said .*timeout/],
  ['an argument with no prototype', 'await mcp.s.list({ cursor: "b", by: Object.groupBy([1], String) }); 1', '1'],
  ['plain text that looks like data has a way on', "parseData({ content: 'tags: [a, b]' })", fails('take .content')],
  ['its words', 'await mcp.s.close({ id: 2 }); 1', /^1\n\[.* said "Ticket 2 was not closed\.\\n"\.\]$/],
  ["but not a read's", 'await mcp.s.get({}); 1', '1'],
  ["nor the script's own", "await mcp.s.say({ text: 'Users cannot log in' }); 1", '1'],
  [
    'past those that are watched',
    'const all = []; for (let id = 0; id < 30; id++) all.push(await mcp.s.close({ id })); all.slice(0, 20)',
    /\[More results have a warning.*\]$/,
  ],
  [
    'the error after which retry made a write again',
    'await retry(() => mcp.s.put({}), { delayMs: 1 })',
    /^ok\n\[retry made mcp__s__put again.*: "database is locked"\]$/,
  ],
  ['unless that is safe', 'await retry(() => mcp.s.put({}), { delayMs: 1, idempotent: true })', 'ok'],
])
  test(name, async () => {
    const puts = [{ state: 'failed', text: 'database is locked' }, 'ok']
    const tools = {
      mcp__s__list: ({ cursor }) =>
        JSON.stringify(cursor ? { items: [2], has_more: false } : { items: [1], has_more: true, next_cursor: 'b' }),
      mcp__s__say: ({ text }) => text,
      mcp__s__back: ({ text }) => [...text].toReversed().join(''),
      mcp__s__query: () => ({ state: 'done', text: '{"data":{"a":1},"errors":["timeout"]}', readOnly: true }),
      mcp__s__get: () => ({ state: 'done', text: 'Ticket 2 was not closed.', readOnly: true }),
      mcp__s__close: ({ id }) => `Ticket ${id} was not closed.\n`,
      mcp__s__put: () => puts.shift(),
    }
    check(await runChild(code, { tools }), expected)
  })
