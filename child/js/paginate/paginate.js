// Gathers all the items of a paged list. Only evidence ends it: without that, it asks for the next page or throws.
import { pagingOf } from './arguments.js'
import { ownFunction } from './own-function.js'
import { LIMIT, Page, read, refusal } from './page.js'
import { isPlain, opened } from '../data/wrappers.js'
import { native } from '../engine/native.js'
import { tellUnlessPrinted } from '../output/unseen.js'
import { hidesStatus } from '../retry/requests.js'
import { retryIf } from '../retry/retry.js'
import { isRateLimit } from '../retry/waits.js'
import { call, dataOf, onBehalf } from '../tools/calls.js'
import { failedCalls } from '../tools/failed-calls.js'
import { toolBehind } from '../tools/functions.js'
import { asOneRead } from '../tools/helpers.js'

/** @typedef {import('./page.js').Field} Field */
/** @typedef {{ items?: Field, next?: Field, cursor?: string, page?: string, offset?: string }} Options */

const OPTIONS = ['items', 'next', 'cursor', 'page', 'offset']
/** What a field holds to say that nothing follows. */
const NOTHING = [null, false, '', 0]
const LINK = /^(https?:\/)?\/.*\?/
const PAST_THE_END = /invalid page|page.{0,30}(not found|not exist)|out of range/is
/** How a server refuses a page or an offset that lies well past the end. */
const FAR_PAST_THE_END = new RegExp(
  `${PAST_THE_END.source}|-32602|\\b4(00|04|16|22)\\b|satisfiable|exceeds|invalid`,
  'is',
)
const NOT_A_TOKEN = /invalid.{0,30}(offset|token)|(offset|token).{0,30}(invalid|not valid)|iterator/is
const BAD_ARGUMENT = /-32602|\b4(00|22)\b|valid|malformed|cursor|page|out of range/i
const WAYS = "{ cursor: 'argument', next: 'path.in.result' }, { page: 'argument' } or { offset: 'argument' }"
/** How many pages after an empty one must be empty too, where an argument may have emptied it. */
const PAGES_AHEAD = 3
/** Stands for the size of a page where nothing has shown it. */
const USUAL_SIZE = 10
const NARROW = 'Narrow the query, or page in a loop of your own'

/** Whether the server refused a call in these words. @param {any} error @param {RegExp} words */
function says(error, words) {
  const answer = failedCalls.get(error)?.answer
  // The script's own function may pass the server's words on in an error of its own.
  if (!answer) return error?.name === 'Error' && words === FAR_PAST_THE_END && words.test(error.message)
  return !answer.denied && (answer.isDisguised || !answer.unknown) && words.test(answer.text)
}

/** @param {any} error */
function mayBeRateLimit(error) {
  const answer = failedCalls.get(error)?.answer
  return isRateLimit(error) || Boolean(answer && hidesStatus(answer))
}

const json = (/** @type {unknown} */ value) => JSON.stringify(value)
const idOf = (/** @type {any} */ item) => (item?.toJSON?.() ?? item)?.id
const listIn = (/** @type {Page} */ { path }) => (path ? `result.${path}` : 'result')
const identity = (/** @type {unknown} */ item) => json(idOf(item) ?? item)

/** How many items of `next` are also in `page`. @param {Page} page @param {Page} next */
function countShared(page, next) {
  const known = new Set(page.listed.map(identity))
  return next.listed.filter(item => known.has(identity(item))).length
}

/** The value of `key` in a link, or else `next` itself. @param {any} next @param {string} key */
const inLink = (next, key) =>
  LINK.test(next) ? new (native.load('web/search-params.js').URLSearchParams)(next.split('?')[1]).get(key) : next

/** Reads text that is nothing but a value, such as Python's. Prose beside it might speak of more. @param {unknown} result */
function asData(result) {
  if (typeof result !== 'string' || !/^\s*[[{][^]*[\]}]\s*$/.test(result)) return result
  try {
    return native.load('data/parse-data.js').parseData(result)
  } catch {
    return result
  }
}

/** @param {(input: object) => unknown} send @param {Record<string, any>} given @param {Options} told @param {any} schema */
async function walk(send, given, told, schema) {
  const { cursor, number, place, ...paging } = pagingOf(given, schema, told)
  /** @type {[items: unknown[], sizes: number[], used: Set<unknown>]} */
  const [items, sizes, used] = [[], [], new Set()]
  let [at, count, total] = [paging.start, 0, 0]
  /** The path of the field that has led on so far, or '' for the items. @type {string | undefined} */
  let followed

  /** @param {object} where @param {Page} [last] */
  async function fetch(where, last) {
    const input = { ...given, ...where }
    const sent = await retryIf(() => send(input), { isListing: true }, mayBeRateLimit)
    // A field that the script names may lead through the wrapper.
    const isNamed = [told.items, told.next].some(
      field => typeof field === 'function' || /^(result|content)\b/.test(`${field}`),
    )
    const result = typeof told.items === 'function' ? sent : asData(isNamed ? sent : opened(sent))
    const isLone =
      last?.path === '' && isPlain(result) && `${Object.keys(result)}` === `${Object.keys(last.listed[0] ?? [0])}`
    const page = new Page(isLone ? [result] : result, told.items, input)
    if (told.items || !last?.path || (page.path ?? last.path) === last.path) return page
    throw refusal(`one page lists ${last.path}, and the next ${page.path}`, `{ items: '${last.path}' }`)
  }

  /** @param {Page} page */
  const leadOf = page =>
    told.next ? { name: 'next', path: 'next', value: read(page.result, told.next) } : page.lead(followed)
  /** @param {Page} page */
  const isCounted = page => !paging.isMidway && (count === page.total || sizes.length >= (page.pages ?? Infinity))

  /** An empty page ends the list, unless the server may have filtered all its items out. @param {Page} page */
  function endOnEmpty(page) {
    const isUneven = sizes.slice(0, -2).some((size, index) => size < Math.max(sizes[0], sizes[index + 1]))
    if (!paging.filter && !isUneven) return
    const reason = `an empty page may not be the last: ${paging.filter ?? 'a short page'} suggests a filter after paging`
    const option = key ? '' : `{ next: result => ${listIn(page)}.length > 0 }, if an empty page is the last,`
    throw refusal(`${reason}. Filter in the script instead`, option)
  }

  /** A page, or nothing if the server refuses `where`. @param {object} where */
  const probe = (where, words = BAD_ARGUMENT) =>
    fetch(where).catch(error => {
      if (!says(error, words)) throw error
    })

  /** Throws if items follow an empty page, as they can where a filter comes after paging. @param {Page} page */
  async function lookPast(page) {
    if (!paging.mayFilter || told.next) return
    const size = [page.number(LIMIT), paging.limit, Math.max(...sizes)].find(each => each && each < Infinity)
    const step = paging.page ? 1 : (size ?? USUAL_SIZE)
    for (let ahead = 1; ahead <= PAGES_AHEAD; ahead++) {
      const next = await probe(place(number, (at ?? 0) + ahead * step), FAR_PAST_THE_END)
      if (!next) return
      if (next.listed.length > 0)
        throw refusal('items follow an empty page, so the server filters after paging. Filter in the script instead')
    }
  }

  /** Whether a first page's total counts the whole list. One that counts only the page shrinks with the limit. @param {Page} page */
  async function isTotalOfAll(page) {
    if (page.pages !== undefined || (page.listed.length <= 1 && paging.limit > 1)) return true
    const least = paging.limitKey && (await probe(place(paging.limitKey, 1)))
    return Boolean(least && least.total === page.total && least.listed.length < page.listed.length)
  }

  /** A first page may be empty by a filter, or have a total that counts only itself, so what could be a token is tried. @param {Page} page @param {string} name */
  async function pathThatLeadsOn(page, name) {
    for (const { path, value } of page.doubts(false)) {
      const next = await probe(place(name, value))
      if (!next) continue
      const mayBeFiltered = paging.filter || (paging.mayFilter && page.listed.length === 0)
      if (countShared(page, next) < next.listed.length || (mayBeFiltered && read(next.result, path) !== value))
        return path
      // The server may ignore the argument, whatever it holds.
      if (next.listed.length > 0 && !(await isTotalOfAll(page))) return path
    }
  }

  /** A missing token ends the list if the result has a place for one, and nothing else could be one. @param {Page} page */
  async function endWithoutToken(page) {
    const name = key || cursor || number
    if (/token/i.test(name) && /^(?!.*token).*\w[(/]/i.test(given.fields) && given.fields.includes(page.path))
      throw refusal('"fields" leaves out the token of the next page. Add nextPageToken to it')
    const isTold = typeof told.next === 'function' || (Boolean(told.next) && isPlain(page.result))
    const isSettled = isTold || (page.listed.length === 0 && !paging.filter) || isCounted(page)
    let doubt = followed === undefined ? page.doubts(isSettled)[0]?.path : undefined
    if (isSettled && !isTold && followed === undefined) doubt ??= await pathThatLeadsOn(page, name)
    // `after` often takes an item's own id. HubSpot's, beside `results`, takes a token. GraphQL sends one only if asked.
    const hasPlace =
      isPlain(page.result) &&
      !paging.takesId &&
      !paging.mayLoseToken &&
      !/(edges|nodes)$/.test(`${page.path}`) &&
      (name !== 'after' || page.path === 'results' || page.has(/^after$/, null))
    if (!doubt && !page.hasMore && (isSettled || hasPlace || followed !== undefined)) return
    if (/^(text|message|note|hint|warning)$/.test(`${doubt}`))
      throw refusal(
        `the list may be incomplete, going by its ${doubt}`,
        `{ next: result => the "${name}" to send, if any }`,
      )
    const option = `{ next: '${doubt ?? 'path.in.result'}' } or { next: result => … }`
    throw refusal(`the list may be incomplete: cannot tell what to send as "${name}" for the next page`, option)
  }

  /** @param {Page} page */
  async function byToken(page) {
    const [lead, last] = [leadOf(page), page.listed.at(-1)]
    const value = lead ? lead.value || undefined : paging.takesId ? idOf(last) : last?.cursor || undefined
    if (NOTHING.includes(lead?.value) && !page.hasMore) return
    const token = inLink(value, key) ?? value
    const isSpent = used.add(given[key]).has(token)
    if (!last && !page.hasMore && (token === undefined ? !lead && (followed === '' || !isPlain(page.result)) : isSpent))
      return endOnEmpty(page)
    if (token === undefined) return endWithoutToken(page)
    if (isSpent && !page.hasMore && isCounted(page)) return
    const next = isSpent ? page : await fetch(place(key, token), page)
    if (isSpent || (last && json(next.listed) === json(page.listed)))
      throw refusal(`the same cursor came twice, or the same page, so "${key}" may not page this tool`, WAYS)
    used.add(token)
    followed = lead?.path ?? ''
    return next
  }

  /** @param {Page} page */
  async function byNumber(page) {
    const [lead, { listed, hasMore }] = [leadOf(page), page]
    // A service that pages in two ways leaves its cursor empty when it is paged by number.
    const isEmpty = NOTHING.includes(lead?.value) && !/cursor|token/.test(`${lead?.name}`)
    const saysEnd = !lead?.value && (isEmpty || followed !== undefined || typeof told.next === 'function')
    if (hasMore && (saysEnd || (paging.page && page.has(/^truncated$/, true))))
      throw refusal(`the result is incomplete, and no page holds the rest. ${NARROW}`)
    const goesOn = hasMore || lead?.value || (paging.page && !paging.isMidway && sizes.length < (page.pages ?? 0))
    const [isMet, isFirst] = [!goesOn && isCounted(page), !goesOn && sizes.length === 1]
    // The first page's total may count only that page.
    if (saysEnd || (isMet && !isFirst)) return
    if (!goesOn && listed.length === 0) {
      if (!isMet) endOnEmpty(page)
      return lookPast(page)
    }
    if (lead?.value) followed = lead.path

    // Never past an item: 4 of a limit of 100 may be all that was paged, and 13 of a limit of 10 are two lists in one.
    const step = paging.page
      ? 1
      : Math.min(listed.length, paging.limit, page.number(LIMIT) || Infinity) || page.number(LIMIT) || 1
    const named =
      !paging.page && (LINK.test(lead?.value) || /offset|start/.test(`${lead?.name}`)) && inLink(lead?.value, number)
    const isGuess = at === undefined
    at = Number(named) > Number(at) ? Number(named) : (at ?? 0) + step
    let next
    try {
      next = await fetch(place(number, at), page)
      // If that was the first page again, though an item may have changed or come, pages count from 1.
      if (isGuess && (countShared(page, next) * 2 > next.listed.length || listed.length + next.listed.length === 0))
        next = await fetch(place(number, ++at), page)
    } catch (error) {
      if (sizes.length === 1 && paging.mayBeToken && says(error, NOT_A_TOKEN)) return endWithoutToken(page)
      if (goesOn || !says(error, PAST_THE_END)) throw error
      if (isMet) return
      const reason = `the server refuses ${number} ${at}, which may be past the end of the list or past its own limit`
      throw refusal(
        reason,
        `{ next: result => ${listIn(page)}.length >= itemsOnAFullPage }, if a short page is the last,`,
      )
    }
    if (json(next.listed) === json(listed) && (listed.length > 0 || next.hasMore)) {
      if (isFirst && cursor) return endWithoutToken(page)
      if (isMet && (await isTotalOfAll(page))) return
      throw refusal(`two pages in a row were the same, so "${number}" may not page this tool`, WAYS)
    }
    return withoutOverlap(page, next, !paging.page && step < paging.limit)
  }

  /** Pages overlap where the server paged more than it sent. @param {Page} page @param {Page} next @param {boolean} wasShort */
  function withoutOverlap(page, next, wasShort) {
    const known = new Set(page.listed.map(json))
    const repeats = [...next.listed, undefined].findIndex(item => !known.has(json(item)))
    if (repeats > 0 && wasShort) paging.filter ??= 'an overlap'
    // Items with no id may be alike, yet not the same.
    if (idOf(next.listed[0]) !== undefined && next.items === next.listed) {
      next.items = next.items.slice(repeats)
      count -= repeats
    } else if (repeats > 0 && wasShort) throw refusal(`two pages overlap. ${NARROW}`)
    return next
  }

  async function first() {
    if (!paging.needsNumber || given[number] !== undefined) return fetch({})
    const zero = at === undefined && (await probe(place(number, 0)))
    return zero && zero.listed.length > 0 ? zero : fetch((given = { ...given, ...place(number, (at ??= 1)) }))
  }

  /** The argument that takes a token, if the first page shows that tokens page this list. @param {Page} page */
  function tokenArgument(page) {
    const { name = '', value } = leadOf(page) ?? {}
    const isToken = value && (LINK.test(value) ? inLink(value, cursor) : /cursor|token|after/.test(name))
    if (!number) return cursor || (paging.isUnknown && isToken ? (/token/.test(name) ? 'pageToken' : 'cursor') : '')
    const isText = typeof value === 'string' && !/^(\d*|https?:.*|\/.*\?.*)$/.test(value)
    return isText || Number.isNaN(at) ? cursor || number : isToken || given[cursor] ? cursor : ''
  }

  /** @type {Page | void} */
  let page = await first()
  const key = tokenArgument(page)
  if (!key && !number && !page.isLast && (page.hasMore || !NOTHING.includes(leadOf(page)?.value)))
    throw refusal('cannot tell how this tool pages. If it does not, call it directly', WAYS)
  while (page) {
    for (const item of page.items) items.push(item)
    count += page.listed.length
    sizes.push(Math.min(page.listed.length, paging.limit))
    // A token keeps its place when an item goes. A number then skips one, so there the highest total counts.
    if (page.total !== undefined && !paging.isMidway) total = Math.max(page.total, key ? 0 : total)
    const remaining = page.number(/^(items|results|num)?(remaining|omitted)(item|result)?(s|count)?$/)
    if (remaining) total = count + remaining
    native.progress(items.length, total || undefined)
    page = page.isLast ? undefined : await (key ? byToken(page) : number ? byNumber(page) : undefined)
  }
  native.progress(items.length, items.length)
  if (Math.max(count, items.length) >= total) return items
  const shortfall = `it ended after ${count} items, but the server counts ${total}.`
  // The script's own function may end a list early on purpose.
  if (typeof told.next !== 'function') throw refusal(`the list is incomplete: ${shortfall} ${NARROW}`)
  const line = `paginate went by your next: ${shortfall}`
  tellUnlessPrinted('paginate', line, line)
  return items
}

/** @param {Function} tool @param {object} given @param {Options} options */
export const paginate = (tool, given = {}, options = {}) =>
  onBehalf('paginate', () => {
    if (typeof tool !== 'function' || typeof given !== 'object')
      throw new TypeError('paginate takes the tool itself, uncalled, as in paginate(mcp.server.tool, args).')
    const odd = Object.keys(options).find(key => !OPTIONS.includes(key))
    if (odd) throw new TypeError(`paginate has no option "${odd}". It has ${OPTIONS.join(', ')}.`)
    const [name, first] = [toolBehind.get(tool), { ...given }]
    if (!name) {
      const own = ownFunction(
        tool,
        Object.keys(given ?? {}).length > 0,
        Boolean(options.cursor ?? options.page ?? options.offset),
      )
      return asOneRead(() => walk(own.send, first, options, own.schema))
    }
    /** @type {(input: object) => unknown} */
    const send = name.startsWith('mcp__') ? async input => dataOf(await call(name, input, true)) : input => tool(input)
    return asOneRead(() => walk(send, first, options, native.inputSchema(name)))
  })
