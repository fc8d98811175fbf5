// paginate gives all of a list or an error, however the tool pages.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

const TEXT = { type: 'string' }
const NUMBER = { type: 'integer' }
const SIZE = 4

async function walk(properties, serve, count, { required, rest = '' } = {}) {
  const rows = Array.from({ length: count }, (_, id) => ({ id }))
  const list = input => {
    const page = from => ({
      rows: from < 0 ? [] : rows.slice(from, from + SIZE),
      next: from + SIZE < count ? from + SIZE : undefined,
    })
    const result = serve(input, page, count)
    return result.state ? result : typeof result === 'string' ? result : JSON.stringify(result)
  }
  const catalog = [{ name: 'mcp__s__list', description: '', input: { type: 'object', properties, required } }]
  const run = await runChild(`(await paginate(mcp.s.list${rest})).map(row => row.id)`, {
    catalog,
    tools: { mcp__s__list: list },
  })
  return { run, ids: rows.map(({ id }) => id) }
}

const token = next => next && `c${next}`
const at = cursor => Number(cursor?.slice(1) ?? 0)
const failed = text => ({ state: 'failed', text })
const byCursor =
  make =>
  ({ cursor }, page, count) =>
    make(page(at(cursor)), count)

/** Each has a name, the tool's arguments, and its answer. */
const WAYS = [
  [
    "another list's flag",
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, facets: { has_more: false }, next_cursor: token(next) ?? null })),
  ],
  [
    'a cursor on each edge',
    { cursor: TEXT },
    byCursor(({ rows }) => ({ edges: rows.map(row => ({ ...row, cursor: `c${row.id + 1}` })) })),
  ],
  [
    'an offset past items that were dropped',
    { offset: NUMBER, limit: NUMBER },
    ({ offset = 0 }, page, count) => ({ rows: page(Math.ceil(offset / 2)).rows, has_more: offset / 2 + SIZE < count }),
    { rest: ', { limit: 8 }' },
  ],
  [
    'a filter, where the script says that an empty page is the last',
    { page: NUMBER, filter: TEXT },
    ({ page: n = 1 }, page) => ({ rows: page((n - 1) * SIZE).rows }),
    { rest: ", { filter: 'x' }, { next: result => result.rows.length > 0 }" },
  ],
  [
    "pages in Python's notation",
    { page: NUMBER },
    ({ page: n = 1 }, page) => JSON.stringify(page((n - 1) * SIZE).rows).replaceAll('"', "'"),
  ],
  [
    'a flag that is about something else',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, truncated: false, done: true, next: token(next) ?? null })),
  ],
  [
    'pages whose items change meanwhile',
    { page: NUMBER },
    ({ page: n }, page) => page(((n ?? 1) - 1) * SIZE).rows.map(row => ({ ...row, age: n })),
  ],
  [
    'pages beside a cursor that stays empty',
    { page: NUMBER },
    ({ page: n = 1 }, page) => ({ rows: page((n - 1) * SIZE).rows, nextCursor: null }),
  ],
  [
    'an offset that the server names',
    { offset: NUMBER },
    ({ offset = 0 }, page) => ({ rows: page(offset / 10).rows, next_offset: page(offset / 10).next * 10 }),
  ],
  [
    'a nested cursor',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ members: rows, meta: { next_cursor: token(next) ?? '' } })),
  ],
  [
    'a token that is left out at the end',
    { pageToken: TEXT },
    ({ pageToken }, page) => ({
      kind: 'list',
      files: page(at(pageToken)).rows,
      nextPageToken: token(page(at(pageToken)).next),
    }),
  ],
  [
    'a connection, whose last page has a cursor too',
    { after: TEXT, page: NUMBER },
    ({ after }, page) => ({
      repo: {
        nodes: page(at(after)).rows,
        pageInfo: { endCursor: `c${at(after) + SIZE}`, hasNextPage: Boolean(page(at(after)).next) },
      },
    }),
  ],
  [
    'a cursor in a link',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ results: rows, included: [1], next: next ? `/rows?cursor=c${next}` : null })),
  ],
  [
    'a cursor in a list of links',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, links: next ? [{ rel: 'next', href: `/rows?cursor=c${next}` }] : [] })),
  ],
  [
    'a cursor in a link that is an object',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, _links: { next: next && { url: `/rows?cursor=c${next}` } } })),
  ],
  [
    'a total that is met, beside a field that the server does not take as a token',
    { cursor: TEXT },
    (input, page, total) =>
      input.cursor === 'north'
        ? failed('Invalid cursor')
        : { total, region: 'north', rows: page(at(input.cursor)).rows, next: token(page(at(input.cursor)).next) },
  ],
  [
    'pages of what came after a date',
    { after: TEXT, page: NUMBER },
    ({ page: n = 1 }, page) => ({ results: page((n - 1) * SIZE).rows }),
    { rest: ", { after: '2026-03-01' }" },
  ],
  [
    'an error past the last page, where the script says that a short page is the last',
    { page: { ...NUMBER, default: 1 } },
    ({ page: n = 1 }, page, total) => ((n - 1) * SIZE > total ? failed('Invalid page.') : page((n - 1) * SIZE).rows),
    { rest: `, {}, { next: result => result.length >= ${SIZE} }` },
  ],
  [
    'a connection deep in a result',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({
      data: { repo: { issues: { nodes: rows, pageInfo: { endCursor: token(next), hasNextPage: Boolean(next) } } } },
    })),
  ],
  [
    'a cursor named cursor',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, errors: [], cursor: token(next) })),
  ],
  ['pages from 1', { page: NUMBER }, ({ page: n = 1 }, page) => page((n - 1) * SIZE).rows],
  ['pages from 0', { page: NUMBER }, ({ page: n = 0 }, page) => page(n * SIZE).rows],
  ['a required page from 0', { page: NUMBER }, ({ page: n }, page) => page(n * SIZE).rows, { required: ['page'] }],
  [
    'a required page from 1',
    { page: NUMBER },
    ({ page: n }, page) => (n < 1 ? failed('page must be positive') : page((n - 1) * SIZE).rows),
    { required: ['page'] },
  ],
  [
    'a required page for which 0 means 1',
    { page: NUMBER },
    ({ page: n }, page) => page((Math.max(n, 1) - 1) * SIZE).rows,
    { required: ['page'] },
  ],
  [
    'an error past the last page',
    { page: { ...NUMBER, default: 1 } },
    ({ page: n = 1 }, page, total) =>
      n > 1 && (n - 1) * SIZE >= total ? failed('Invalid page.') : { total, items: page((n - 1) * SIZE).rows },
  ],
  [
    'an offset, with less than the limit asked for',
    { startAt: NUMBER, limit: NUMBER },
    ({ startAt = 0 }, page, total) => ({ total, issues: page(startAt).rows }),
    { rest: ', { limit: 100 }' },
  ],
  [
    'a total that counts only the page',
    { offset: NUMBER },
    ({ offset = 0 }, page) => ({ total: page(offset).rows.length, rows: page(offset).rows }),
  ],
  [
    'a block for each item',
    { offset: NUMBER },
    ({ offset = 0 }, page) => ({
      state: 'done',
      text: page(offset)
        .rows.map(row => JSON.stringify(row))
        .join('\n'),
      textBlocks: page(offset).rows.length,
    }),
  ],
  [
    'as it is told',
    { since: TEXT },
    ({ since }, page) => ({ a: [], b: page(at(since)).rows, go: token(page(at(since)).next) }),
    { rest: ", {}, { items: 'b', cursor: 'since', next: 'go' }" },
  ],
  [
    'after the last id',
    { starting_after: NUMBER },
    ({ starting_after: id = -1 }, page) => page(id + 1).rows,
    { rest: ', {}, { next: rows => rows.at(-1)?.id }' },
  ],
]

for (const [name, properties, serve, how] of WAYS) {
  test(name, async () => {
    for (const count of [0, 3, SIZE, 2 * SIZE, 2 * SIZE + 1]) {
      const { run, ids } = await walk(properties, serve, count, how)
      assert.equal(run.text, JSON.stringify(ids), `${count} items: ${run.text}`)
    }
  })
}

const withEnd = end => byCursor(({ rows, next }) => ({ rows, next_cursor: token(next) ?? null, ...(!next && end) }))

const DOUBTS = [
  ['a search that timed out', { cursor: TEXT }, withEnd({ incomplete_results: true }), fails('incomplete_results')],
  ['a capped query', { cursor: TEXT }, withEnd({ request_status: { type: 'incomplete' } }), fails('request_status')],
  ['items that remain', { cursor: TEXT }, withEnd({ remaining: 2 }), fails('after 9 items', 'counts 11')],
  ['results that were cut', { cursor: TEXT }, withEnd({ results_truncated: true }), fails('may be incomplete')],
  ['a list that is not complete', { cursor: TEXT }, withEnd({ complete: false }), fails('its complete is false')],
  ['a history that is limited', { cursor: TEXT }, withEnd({ is_limited: true }), fails('is_limited')],
  ['more hits than came', { cursor: TEXT }, withEnd({ totalHits: 50 }), fails('counts 50')],
  [
    "a page's own total, beside a token under an unknown name",
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, total: rows.length, go: token(next) })),
    fails("{ next: 'go' }"),
  ],
  [
    'a note that counts more',
    { cursor: TEXT },
    byCursor(({ rows }) => ({ rows, message: 'Showing 4 of 9' })),
    fails('may be incomplete'),
  ],
  [
    'text beside the data that tells of more',
    { cursor: TEXT },
    byCursor(({ rows }) => ({ state: 'done', text: 'More results: pass c4', structured: JSON.stringify({ rows }) })),
    fails('may be incomplete', 'its text'),
  ],
  [
    'a connection whose cursors were not asked for',
    { cursor: TEXT },
    byCursor(({ rows }) => ({ issues: { nodes: rows } })),
    fails('what to send as "cursor"'),
  ],
  [
    'a connection that is read from its end',
    { after: TEXT, last: NUMBER },
    (_, page) => ({ nodes: page(5).rows, pageInfo: { hasNextPage: false, hasPreviousPage: true } }),
    fails('incomplete', 'hasPreviousPage'),
    ', { last: 4 }',
  ],
  [
    'a page that is refused after a short one',
    { page: { ...NUMBER, default: 1 } },
    ({ page: n = 1 }, page) => (n > 2 ? failed('Page out of range') : page((n - 1) * SIZE).rows.slice(n - 1)),
    fails('refuses page 3', '{ next: result => result.length >= '),
  ],
  ['errors beside items', { cursor: TEXT }, withEnd({ errors: ['No access'] }), fails('incomplete', 'No access')],
  [
    'an empty page under a filter',
    { skip: NUMBER, nameFilter: TEXT },
    ({ skip = 0 }, page) => page(skip).rows.filter(({ id }) => id === 8),
    fails('nameFilter', '{ next: result => result.length > 0 }'),
    ", { nameFilter: '8' }",
  ],
  [
    'an empty first page under a filter of any name',
    { page: NUMBER, status: TEXT },
    ({ page: n = 1 }, page) => ({ total: 0, rows: page((n - 1) * SIZE).rows.filter(({ id }) => id === 8) }),
    fails('items follow an empty page'),
    ", { status: 'open' }",
  ],
  [
    'an empty first page beside a token under an unknown name',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows: rows.filter(({ id }) => id > 5), go: token(next) })),
    fails("{ next: 'go' }"),
  ],
  [
    "a page's own total, where the page number is ignored",
    { page: NUMBER, limit: NUMBER },
    ({ limit = SIZE }, page) => ({ total: limit, rows: page(0).rows.slice(0, limit) }),
    fails('two pages in a row were the same'),
  ],
  [
    'a last id that equals the limit',
    { cursor: NUMBER, limit: NUMBER },
    ({ cursor = 0 }, page) => ({ rows: page(cursor).rows, last_id: page(cursor).next }),
    fails("{ next: 'last_id' }"),
    ', { limit: 4 }',
  ],
  [
    'a choice of fields without the token',
    { pageToken: TEXT, fields: TEXT },
    (_, page) => ({ files: page(0).rows }),
    fails('Add nextPageToken'),
    ", { fields: 'files(id)' }",
  ],
  [
    'a list that changes its name',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ [next ? 'folders' : 'files']: rows, next: token(next) })),
    fails('folders', 'files', '{ items:'),
  ],
  [
    'no argument that pages',
    { limit: NUMBER },
    (_, page) => page(0).rows,
    fails('cannot tell how this tool pages', "{ page: 'argument' }"),
  ],
  ['two lists', { cursor: TEXT }, () => ({ users: [], groups: [] }), fails("{ items: 'path", 'users, groups')],
  ['text', { page: NUMBER }, () => 'one\ntwo', fails('the result is text', '{ items: text =>')],
  [
    'a cursor under an unknown name',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, go: token(next) })),
    fails("{ next: 'go' }"),
  ],
  [
    'a bare list with a cursor argument',
    { cursor: TEXT },
    byCursor(({ rows }) => rows),
    fails('what to send as "cursor"'),
  ],
  [
    'more, and no cursor',
    { cursor: TEXT },
    byCursor(({ rows }) => ({ rows, has_more: true })),
    fails('what to send as "cursor"'),
  ],
  [
    'a cursor that is ignored',
    { cursor: TEXT },
    (_, page) => ({ rows: page(0).rows, nextCursor: 'c4' }),
    fails('same cursor came twice'),
  ],
  [
    'a page number that is ignored',
    { page: NUMBER },
    (_, page) => page(0).rows,
    fails('two pages in a row were the same'),
  ],
  [
    'a server that stops short of its total',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, total_count: 99, next: token(next) ?? null })),
    fails('after 9 items', 'counts 99'),
  ],
  [
    'text that may name a cursor',
    { cursor: TEXT },
    () => 'one\nNext cursor: 3',
    fails('what to send as "cursor"'),
    ", {}, { items: text => text.split('\\n') }",
  ],
  [
    'a wrong path to the cursor',
    { cursor: TEXT },
    byCursor(({ rows, next }) => ({ rows, next_cursor: token(next) })),
    fails("{ next: 'next_cursor' }"),
    ", {}, { next: 'nextCursor' }",
  ],
  [
    'a cursor that stays the same',
    { cursor: TEXT },
    ({ cursor }, page) => ({ rows: page(cursor ? SIZE : 0).rows, cursor: 'scroll' }),
    fails('same cursor came twice'),
  ],
  [
    'an empty page with an error',
    { page: NUMBER },
    ({ page: n = 1 }, page) => (n === 2 ? { rows: [], error: 'Busy' } : { rows: page(0).rows }),
    fails('incomplete', 'Busy'),
  ],
  [
    'a lone item that holds a list',
    { cursor: TEXT },
    () => ({ id: 7, labels: ['bug'] }),
    fails('which field of the result holds the items'),
  ],
  [
    'a page that fails',
    { page: NUMBER },
    ({ page: n = 1 }, page) => (n === 2 ? failed('Broken') : page(0).rows),
    fails('Broken', '{"page":2}'),
  ],
]

for (const [name, properties, serve, expected, rest] of DOUBTS)
  test(`it throws for ${name}`, async () => check((await walk(properties, serve, 9, { rest })).run, expected))

test("a page that the script's function empties does not end the list", async () => {
  const rest = ', {}, { items: result => result.rows.filter(row => row.id > 5) }'
  const { run } = await walk({ offset: NUMBER }, ({ offset = 0 }, page) => ({ rows: page(offset).rows }), 9, { rest })
  check(run, '[6,7,8]')
})

test('past an empty page, only a refusal of the place ends the list', async () => {
  const walkUntil = async words => {
    const serve = ({ offset = 0 }, page) => (offset > 9 ? failed(words) : page(offset).rows)
    return (await walk({ offset: NUMBER, status: TEXT }, serve, 8, { rest: ", { status: 'open' }" })).run
  }
  check(await walkUntil('416 Requested range not satisfiable'), '[0,1,2,3,4,5,6,7]')
  check(await walkUntil('The database went away on page 4'), fails('went away'))
})

test('a total that outlasts a smaller limit ends a list whose only page comes twice', async () => {
  const serve = ({ limit = SIZE }, page, total) => ({ total, rows: page(0).rows.slice(0, limit) })
  check((await walk({ page: NUMBER, limit: NUMBER }, serve, 3)).run, '[0,1,2]')
})

test('it starts from a token that the script gives as the offset', async () => {
  const serve = ({ offset }, page) => ({ rows: page(at(offset)).rows, offset: token(page(at(offset)).next) })
  check((await walk({ offset: TEXT }, serve, 9, { rest: ", { offset: 'c8' }" })).run, '[8]')
})

const SERVER = `const rows = [1, 2, 3, 4, 5]
  const from = at => ({ items: rows.slice(+at, +at + 2), next: +at + 2 < 5 ? +at + 2 : null })
  const numbered = n => (n < 1 ? [] : from(2 * n - 2).items)
  const keep = all => all.filter(n => n < 3 || n > 4)
async function wanted(page) {
  return (await [[1], [2], [2], [2], [2], [3]][page - 1] ?? []).filter(n => n !== 2)
}
async function asked(query) {
  const [[, page]] = Object.entries(query).filter(([, value]) => value)
  return (await numbered(page)).map(n => [0, n].filter(part => part > 0)[0])
}\n`

for (const [work, expected = '[1,2,3,4,5]'] of [
  ['({ cursor }) => from(cursor ?? 0)'],
  ['async function (args) { return from(args.cursor ?? 0) }'],
  ['(cursor = 0) => from(cursor)'],
  ['({ offset }) => from(offset).items'],
  ['({ page = 1 }) => numbered(page)'],
  ['page => numbered(page)'],
  ['async ({ page }) => numbered(page + 1)'],
  ['({ cursor }) => ({ items: from(cursor ?? 0).items })', fails('may be incomplete')],
  ['({ cursor }) => from(0)', fails('same cursor came twice')],
  ['({ page = 1 }) => numbered(page).filter(n => n < 3 || n > 4)', fails('may not be the last')],
  ["({ page }) => keep(numbered(page)), { page: 1 }, { page: 'page' }", fails('items follow an empty page')],
  ["({ page = 1 }) => { if (page > 4) throw new Error('page out of range'); return numbered(page) }"],
  ["({ page = 1 }) => { if (page > 4) throw new Error('HTTP 404'); return numbered(page) }"],
  ['({ page = 1 }) => wanted(page)', fails('may not be the last')],
  ['({ page = 1 }) => asked({ page })'],
  ['({ page = 1 }) => keep(numbered(page))', fails('items follow an empty page')],
  ['({ page = 1 }) => numbered(page).flatMap(n => (n < 3 || n > 4 ? [n] : []))', fails('may not be the last')],
])
  test(`it pages the function ${work}`, async () => check(await runChild(`${SERVER}await paginate(${work})`), expected))

test('a filter after the list is no filter in the helper', async () => {
  const code = 'const get = async n => await numbered(n); return (await paginate(page => get(page))).filter(n => n > 3)'
  check(await runChild(SERVER + code), '[4,5]')
})

test('it waits out the rate limit of a command', async () => {
  const answers = [
    { state: 'done', text: '{"items":[1],"next":"b"}', exitCode: 0 },
    { state: 'failed', text: 'curl: (22) The requested URL returned error: 429', exitCode: 22 },
    { state: 'failed', text: '', exitCode: 22 },
    { state: 'done', text: '{"items":[2],"next":null}', exitCode: 0 },
  ]
  const code = "await paginate(({ cursor = '' }) => $`curl -sSf ${'http://h/?cursor=' + cursor}`.json())"
  check(await runChild(code, { tools: { Bash: () => answers.shift() } }), '[1,2]')
})

test("a function that only calls a tool ends as the tool's list does", async () => {
  const tools = { mcp__s__list: () => '{"items":[1]}' }
  check(await runChild('await paginate(({ pageToken }) => mcp.s.list({ pageToken }))', { tools }), '[1]')
})
