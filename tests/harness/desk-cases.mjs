// Work with the desk server that goes the same way in both hosts, as rows for a `conversation`.
import assert from 'node:assert/strict'
import { fails, has, lacks } from './table.mjs'

const showsOnePicture = result => {
  assert.equal(result.parts.filter(part => part.type === 'image').length, 1, result.text)
  has(result.text, 'Taken', '[picture 1]')
  lacks(result.text, 'iVBOR')
}

export const DESK_CASES = [
  [
    'a key in another case is refused before the call',
    'await mcp.desk.close_all({ dry_run: true })',
    (result, space) => (fails('Write "dryRun"', 'Call it as')(result), assert.ok(!space.has('desk.log'))),
  ],
  ['by its text form too', 'await tools.mcp__desk__close_all({ DryRun: true })', fails('Write "dryRun"')],
  ['an open schema takes other keys', 'await mcp.desk.close_all({ dryRun: true, why: 1 })', '23 tickets'],
  ['a closed one does not', 'await mcp.desk.pay({ id: 1, note: "a" })', fails('no argument "note"')],
  ['a type is for the server to judge', 'await mcp.desk.pay({ id: "1" })', 'paid'],
  [
    'a failure with a missing argument shows the signature',
    'await mcp.desk.pay()',
    fails('No.', 'pay(args: { id: number })'),
  ],
  [
    'a failure with fitting ones does not',
    'await mcp.desk.pay({ id: 0 }).catch(error => error.message)',
    'mcp__desk__pay: No.',
  ],
  ['the server gains an argument', 'await mcp.desk.upgrade()', 'upgraded'],
  [
    'pages, past a rate limit',
    '(await paginate(mcp.desk.list_tickets)).map(({ id }) => id).join() === [...Array(23).keys()].join()',
    'true',
  ],
  ['a block for each row', 'await mcp.desk.agents()', '[{"id":1},{"id":2,"load":NaN}]'],
  ['lines in one block stay text', 'typeof (await mcp.desk.export_lines())', 'string'],
  ['JSON with NaN', 'await mcp.desk.stats()', '{"mean":NaN,"range":[-Infinity,Infinity],"note":"NaN"}'],
  ['a returned picture', 'await mcp.desk.snapshot()', showsOnePicture],
  ['one printed deep in a value', 'console.log({ shots: [mcp.desk.snapshot()] })', showsOnePicture],
  ['or as JSON', 'text(JSON.stringify(await mcp.desk.snapshot(), null, 2))', showsOnePicture],
  ['or shown and returned', 'const shot = await mcp.desk.snapshot(); image(shot); return shot', showsOnePicture],
  [
    "a tool's arguments and its result",
    'peek(mcp.desk.list_tickets, await mcp.desk.list_tickets())',
    /^mcp.desk.list_tickets\(args\?: { cursor.*\n{ tickets: Array\(10\) of/,
  ],
  [
    'a search prints a line a hit',
    'searchTools("desk", { limit: 3 })',
    /^(mcp\.desk\.\w+\(.* \/\/ Does \w+\.(\n|$)){3}$/,
  ],
  ["an argument's description is searched", 'searchTools("iban")[0].name', 'mcp__desk__pay'],
  [
    "and the server's instructions",
    'searchTools("complaints").every(hit => hit.name.includes("desk")) && searchTools("complaints").length',
    '8',
  ],
  [
    'one block for several names',
    'describeTool(["desk.pay", "desk.stats"]).match(/^declare|^ +\\w+\\(/gm).length',
    '3',
  ],
  ['a global', 'api("paginate", "desk.pay")', /^\/\*\*\n \* All the items[^]*declare function paginate[^]*pay\(args/],
]

/** True once the host has heard of the argument that `upgrade` added. */
export const PAY_WITH_NOTE = 'await mcp.desk.pay({ id: 1, note: "a" })'
