// Errors that a server sends as successes, and data that it wraps.
import assert from 'node:assert/strict'
import { allow, script } from '../harness/session.mjs'
import { conversation, fails, has } from '../harness/table.mjs'
import { ROOT } from '../harness/workspace.mjs'

const warehouse = { command: process.execPath, args: [`${ROOT}/tests/servers/warehouse.mjs`] }
const how = { servers: { warehouse }, settings: allow('mcp__warehouse') }
const load = `for (const name of ['ann', 'bad', 'cy']) await mcp.warehouse.insert({ name })`
const rows = `(await mcp.warehouse.inserted({})).join()`

conversation('an error that arrives as a success', how, [
  ['stops the script, and is unknown', load, fails('no such table', '.data', /#2 .* — unknown/)],
  ['is not made again by a resume', script(load, { resume: true }), fails('#2')],
  ['and nothing ran after it', rows, 'ann'],
  [
    'has the result as its data',
    `mcp.warehouse.post({ channel: 'gone' }).catch(error => [error.name, error.data])`,
    '["ToolError",{"ok":false,"error":"channel_not_found"}]',
  ],
  [
    'is text in the string form, and counted',
    `for (const _ of 'ab') text(await tools.mcp__warehouse__insert({ name: 'bad' }))`,
    /^Database error.*\nDatabase error.*\n\[2 results of tools\.mcp__… read as an error.* mcp__warehouse__insert: Database error: no such table\]$/,
  ],
  [
    'a refused write has failed, and names retry',
    `mcp.warehouse.insert({ name: 'busy1' })`,
    fails('retry(', '— failed'),
  ],
  ['which then works', `await retry(() => mcp.warehouse.insert({ name: 'busy2' })); ${rows}`, 'ann,busy2'],
  [
    'a read waits by itself',
    `(await Promise.all(['text', 'flag'].map(way => mcp.warehouse.stock({ way })))).join()`,
    '7,7',
  ],
  ['but not for an hour', `mcp.warehouse.stock({ way: 'long' })`, fails('retry after 3600')],
  ['data about errors is data', `(await mcp.warehouse.log({})).lines[0]`, 'Error: disk full'],
])

conversation('wrapped data', how, [
  [
    'parseData opens it',
    `parseData(await mcp.warehouse.query({ page: 1 }))[0]`,
    '{"id":1,"at":"2026-03-01T09:30:00Z"}',
  ],
  ['also in the string form', `parseData(await tools.mcp__warehouse__query({ page: 1 }))[0].id`, '1'],
  [
    'but not beside an error',
    `parseData('a.json:\\n{"a":1}\\n\\n---\\nb.json: Error - ENOENT')`,
    fails('reports an error'),
  ],
  ['nor within one', `parseData('Error: no column in {"paid": true}')`, fails('an error, not data')],
  ['paginate sees through it', `(await paginate(mcp.warehouse.query)).map(row => row.id)`, '[1,2]'],
  [
    'so does peek',
    `peek(await mcp.warehouse.query({ page: 1 }))`,
    ({ text }) => has(text, 'parseData(value) gives Array(1) of { id: number, at: string(20) }'),
  ],
  [
    'and the learned type',
    `api('warehouse.query')`,
    ({ text }) => assert.match(text, /parseData gives \{ (id: number|at: string)[;,] (id: number|at: string) \}\[\]/),
  ],
])

conversation('a row that is refused in such an error', how, [
  ['stops the loop', load, fails('If you correct #2 or leave it out')],
  ['and is corrected by the first resume', script(load.replace('bad', 'bob'), { resume: true }), /taken as failed/],
  ['with no row lost or doubled', rows, 'ann,bob,cy'],
])
