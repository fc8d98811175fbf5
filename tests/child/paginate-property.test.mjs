// Over generated servers, paginate gives the whole list or an error: never a part, and no item twice.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'

const SEEDS = Number(process.env.CODEMODE_TEST_SEEDS ?? 300)
const BATCH = 300

function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  const below = limit => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit
  return { below, pick: choices => choices[below(choices.length)] }
}

/** A server's habits. Each one that hides items leaves some sign of it, since no client could tell otherwise. */
function shapeOf(seed) {
  const { below, pick } = dice(seed)
  const way = pick(['token', 'token', 'number token', 'item', 'page', 'page from 0', 'offset', 'offset'])
  const size = 2 + below(4)
  const shape = {
    way,
    size,
    count: pick([0, 1, size, 2 * size, below(20), below(20)]),
    key: pick(
      {
        token: ['cursor', 'pageToken', 'after', 'start_cursor', 'offset', 'page', 'marker'],
        'number token': ['cursor', 'after'],
        item: ['cursor', 'starting_after', 'after'],
        offset: ['offset', 'skip', 'startAt'],
      }[way] ?? ['page', 'pageNumber'],
    ),
    limit: pick([undefined, size, size, 100]),
    list: pick(['items', 'results', 'tickets']),
    wrapper: pick(['', '', 'data']),
    holder: pick(['', '', 'meta', 'pageInfo', 'navigation']),
    lead: pick(['next_cursor', 'nextPageToken', 'next', 'cursor', 'last_id', 'resume_from', 'go']),
    atEnd: pick([null, undefined, '']),
    flag: pick(['', '', 'has_more', 'hasNextPage', 'isLast']),
    total: pick(['', '', 'all', 'page']),
    noise: pick([
      {},
      {},
      { facets: { has_more: false, total: 1, next: null } },
      { done: true, truncated: false },
      { region: 'north' },
    ]),
    trouble: pick(['', '', '', 'filter', 'filter', 'cap', 'extras', 'ignored', 'failure', 'removal']),
    capSign: pick([
      { incomplete_results: true },
      { request_status: { type: 'incomplete' } },
      { remaining: 3 },
      { errors: [{ code: 7 }] },
    ]),
    kept: Array.from({ length: 20 }, () => below(3) === 0),
    isBare: below(5) === 0,
    isRequired: below(4) === 0,
    filter: pick(['nameFilter', 'status']),
  }
  const isToken = way.endsWith('token')
  if (shape.trouble === 'extras' && (way !== 'offset' || shape.limit !== size)) shape.trouble = ''
  if (shape.trouble === 'removal')
    Object.assign(shape, { total: 'all', holder: '' }, isToken || way === 'item' ? { trouble: '' } : {})
  if (shape.trouble === 'cap') shape.holder = ''
  // No client could go on from an empty page, were the cursors on the items.
  if (way === 'item') [shape.kept[0], shape.filter] = [true, 'nameFilter']
  // Nor could it tell how far an empty page reaches, were the limit not its size.
  if (way === 'offset' && shape.limit !== size) shape.filter = 'nameFilter'
  if (way === 'offset' && shape.limit !== size && shape.trouble === 'filter' && shape.total === 'page') shape.total = ''
  if (shape.trouble === 'extras') shape.total = ''
  // Some of the items that a filter keeps must be near enough to be seen past an empty page.
  if (!isToken) for (let at = 2 * size; at < 20; at += 3 * size) shape.kept[at] = true
  if (isToken || /cap|removal/.test(shape.trouble)) shape.isBare = false
  return shape
}

function serverOf(shape) {
  const { way, size, key, trouble, lead } = shape
  const rows = Array.from({ length: shape.count }, (_, at) => ({
    id: at + 1,
    ...(way === 'item' && key !== 'starting_after' && { cursor: `t${at + 1}` }),
  }))
  const extras = trouble === 'extras' ? [{ id: 101 }, { id: 102 }] : []
  const isKept = ({ id }) => trouble !== 'filter' || shape.kept[id - 1]
  const whole = [...rows.filter(isKept), ...extras].map(({ id }) => id)
  const reach = trouble === 'cap' ? Math.min(rows.length, size) : rows.length
  let calls = 0

  function serve(input) {
    if (++calls === 2 && trouble === 'failure') return { state: 'failed', text: 'Broken' }
    if (calls === 2 && trouble === 'removal') rows.shift()
    const sent = trouble === 'ignored' ? undefined : input[key]
    if (way === 'token' && sent && !sent.startsWith('t')) return { state: 'failed', text: 'Invalid token' }
    const number = Number(`${sent ?? (way === 'page' ? 1 : 0)}`.replace('t', ''))
    const from = way === 'page' ? Math.max(number - 1, 0) * size : way === 'page from 0' ? number * size : number
    const end = Math.min(from + size, reach, rows.length)
    const hasMore = end < Math.min(reach, rows.length)
    const listed = [...rows.slice(from, end).filter(isKept), ...extras.slice(from)]
    if (shape.isBare) return JSON.stringify(listed)
    const token = way === 'token' ? `t${end}` : end
    const facts = {
      ...(way.endsWith('token') && { [lead]: hasMore ? token : shape.atEnd }),
      ...(shape.flag && { [shape.flag]: hasMore !== (shape.flag === 'isLast') }),
      ...(shape.total && { total: shape.total === 'all' ? rows.length : listed.length }),
      ...(reach < shape.count && shape.capSign),
    }
    const body = { ...shape.noise, [shape.list]: listed, ...(shape.holder ? { [shape.holder]: facts } : facts) }
    return JSON.stringify(shape.wrapper ? { [shape.wrapper]: body } : body)
  }

  const isText = way === 'token' || way === 'item'
  const properties = {
    [key]: { type: isText ? 'string' : 'number' },
    limit: { type: 'number' },
    [shape.filter]: { type: 'string' },
  }
  const required = shape.isRequired && /^(page|offset)/.test(way) ? [key] : []
  const given = { limit: shape.limit, [shape.filter]: trouble === 'filter' ? 'x' : undefined }
  return { shape, whole, serve, given, input: { type: 'object', properties, required } }
}

const sorted = ids => ids.toSorted((a, b) => a - b)

test('the whole list or an error', async () => {
  let wholes = 0
  for (let start = 0; start < SEEDS; start += BATCH) {
    const servers = Array.from({ length: BATCH }, (_, at) => serverOf(shapeOf(start + at)))
    const catalog = servers.map(({ input }, at) => ({ name: `mcp__s__t${at}`, description: '', input }))
    const tools = Object.fromEntries(servers.map(({ serve }, at) => [catalog[at].name, serve]))
    const code = `Promise.all(${JSON.stringify(servers.map(({ given }) => given))}.map((given, at) =>
      paginate(mcp.s['t' + at], given).then(rows => rows.map(row => row.id), error => error.message.slice(0, 60))))`
    const run = await runChild(code, { catalog, tools, readers: Object.keys(tools) })
    assert.ok(!run.isError, run.text)
    JSON.parse(run.text).forEach((result, at) => {
      const { shape, whole } = servers[at]
      const story = `seed ${start + at}: ${JSON.stringify(result)} from ${JSON.stringify(shape)}`
      if (typeof result === 'string') return assert.match(result, /^paginate: |Broken|Invalid token/, story)
      assert.deepEqual(sorted(result), sorted(whole), story)
      wholes++
    })
  }
  assert.ok(wholes > SEEDS / 2, `only ${wholes} lists came whole`)
})
