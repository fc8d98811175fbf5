// What an MCP result says of itself reaches the model, though the script does not look.
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check } from '../harness/table.mjs'

const MORE = /^1\n\[mcp\.s\.list gave one page, and its has_more says that more follows.*paginate\.\]$/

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
      mcp__s__get: () => ({ state: 'done', text: 'Ticket 2 was not closed.', readOnly: true }),
      mcp__s__close: ({ id }) => `Ticket ${id} was not closed.\n`,
      mcp__s__put: () => puts.shift(),
    }
    check(await runChild(code, { tools }), expected)
  })
