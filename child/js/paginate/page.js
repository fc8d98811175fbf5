// Reads one page of a list: its items, and what it says about the pages after it.
import { isPlain } from '../data/wrappers.js'
import { shortened } from '../tools/failed-calls.js'

/** @typedef {string | ((result: any) => unknown)} Field A path with dots, or a function that reads it. */
/** @typedef {{ path: string, name: string, value: any }} Member */

const ITEMS = /^(items|data|results|records|rows|entries|values?|nodes|hits|list)$/
/** Notes, and lists that lie deep, are the items only if the script says so. */
const ASIDE = /(^|\.)(errors|warning\w*|links?)$|metadata\.|(\..*){4}/
/** What these hold is about the list beside them. In `{ items, facets: { has_more } }`, the flag is not. */
const HOLDER = /^((pag(e|er|ing|ination)|cursors?|response|result)?(info|meta|metadata)?|links?|next(page)?)$/
const NEXT = /^((x|odata)?next(page|continuation)?(cursor|token|marker|link|url|number|offset|start)?|endcursor)$/
/** The next page's cursor in some services, and an echo of the present one's in others. */
const CURSOR = /^(cursor|after|(page|pagination|continuation)token|marker|bookmark|continu(e|ation))$/
const MORE = /^(has(more|next)(page|pages|items|results)?|istruncated)$/
const LAST = /^islast(page)?$/
/** These may be about something else, as may `done`, so they can only say that there is more. */
const MAYBE_MORE = /^(has)?more|^(is|was|results?|items|list|output|response)?truncated$/
const INCOMPLETE = /^(is|results?)?(incomplete|partial|timedout|capped|limited)|(limit|results)(reached|exceeded)$/
const TOTAL = /^(x?total(count|results|items|size|elements|records|hits|entries|rows|matches)?|numfound|odatacount)$/
const SAYS_MORE = /(?<!no )\b(more|next|truncated|first|(\d+) of (?!\2\b)\d+)\b/i
export const LIMIT = /^(limit(requested)?|top|take|maxresults|pagesize|perpage)$/
/** Text beside the data may quote the items, so single words prove little there. */
const TEXT_SAYS_MORE =
  /(?<!no )more (results|items|pages|available)|next.?(page|cursor)|truncated|showing (the )?first/i
/** Text or a number under any other name may be a token. */
const REMARK =
  /^(kind|object|type(name)?|status|etag|query|url|self|base|context|expand|requestid|prev.*|startcursor|summary|description|updated|timezone|accessrole|nextsynctoken|(per)?page|maxresults|took|total|(?!page).*count|.*(size|limit|estimate|duration))$/

/** @param {string} reason @param {string} [option] */
export const refusal = (reason, option) =>
  new Error(`paginate: ${reason}.${option ? ` Pass ${option} as a third argument.` : ''}`)
/** A name without its case and punctuation. @param {string} name */
export const plain = name => name.toLowerCase().replace(/[^a-z\d]/g, '')
/** @param {any} result @param {Field} field */
export const read = (result, field) =>
  typeof field === 'function' ? field(result) : field.split('.').reduce((at, key) => (key ? at?.[key] : at), result)
/** @param {unknown} value */
const brief = value => shortened(`${JSON.stringify(value)}`, 300)

/** The values that are outside lists, the outermost first. @param {any} result */
function membersOf(result) {
  const members = [{ path: '', name: '', value: result }]
  for (const { path, name, value } of members) {
    const links = /^links?$/.test(name) && Array.isArray(value) ? value : []
    const link = name === 'next' ? value : links.find(each => (each?.rel ?? each?.relation) === 'next')
    const address = link?.href ?? link?.url
    if (address) members.push({ path: `${path}.next`, name: 'next', value: address })
    for (const key of isPlain(value) && path.split('.').length < 8 ? Object.keys(value) : [])
      members.push({ path: path ? `${path}.${key}` : key, name: plain(key), value: value[key] })
  }
  return members.filter(({ value }) => !isPlain(value))
}

/** The members that are about the list, from the nearest level that speaks of paging. @param {Member[]} members */
function ownOf(members, list = '') {
  const levelOf = (/** @type {Member} */ { path }) => {
    const holders = path.split('.').slice(0, -1)
    const shared = [...holders, null].findIndex((key, at) => key !== list.split('.')[at])
    return holders.slice(shared).every(key => HOLDER.test(plain(key))) ? shared : -1
  }
  const signs = members.filter(({ name }) => [NEXT, MORE, LAST].some(names => names.test(name)))
  const nearest = Math.max(0, ...signs.map(levelOf))
  return members.filter(member => levelOf(member) >= nearest && !Array.isArray(member.value))
}

/**
 * The keys by which any result says that its list goes on, the plainest first.
 * @param {any} result @param {object} input @param {boolean} heedsTotal
 */
export function leadIn(result, input, heedsTotal) {
  const members = membersOf(result)
  const lists = members.filter(({ path, value }) => Array.isArray(value) && !ASIDE.test(path))
  const list = lists.find(({ name }) => ITEMS.test(name)) ?? lists[0]
  const own = ownOf(members, list?.path)
  const flags = own.filter(({ name, value }) => typeof value === 'boolean' && (MORE.test(name) || LAST.test(name)))
  const leads = own.filter(({ name, value }) => {
    const isToken = list && typeof value === 'string' && (CURSOR.test(name) || name === 'offset')
    return value && (isToken || (NEXT.test(name) && (list || name !== 'next'))) && !Object.values(input).includes(value)
  })
  // An order has a total too, and lines.
  const isCounted = heedsTotal && lists.length === 1 && !own.some(({ name }) => /^(order|invoice|cart)?id$/.test(name))
  const totals = own.filter(({ name, value }) => isCounted && TOTAL.test(name) && Number.isInteger(value))
  const goesOn =
    flags.length > 0
      ? flags.every(({ name, value }) => value === MORE.test(name))
      : leads.length > 0 || totals.some(({ value }) => value > list.value.length)
  const signs = [...flags, ...leads, ...(flags.length + leads.length > 0 ? [] : totals)]
  return goesOn ? signs.map(({ path }) => `${path.split('.').at(-1)}`) : []
}

export class Page {
  /** @param {any} result @param {Field | undefined} field @param {object} input */
  constructor(result, field, input) {
    this.result = result
    /** A number may equal an argument by chance, as the last id of a first page does its limit. @param {Member} member */
    this.isEcho = ({ name, value }) =>
      Object.entries(input).some(([key, sent]) => sent === value && (typeof sent === 'string' || plain(key) === name))
    const members = (this.members = membersOf(result))
    const lists = members.filter(({ path, value }) => Array.isArray(value) && !ASIDE.test(path))
    const likely = lists.length > 1 ? lists.filter(({ name }) => ITEMS.test(name)) : lists
    const sole = likely.length === 1 ? likely[0] : undefined
    const found = field === undefined ? sole?.value : read(result, field)
    const list = members.find(({ value }) => value === found && Array.isArray(value)) ?? sole
    this.path = list?.path
    this.own = ownOf(members, this.path)
    this.total = this.number(TOTAL)
    this.pages = this.number(/^x?(totalpages|pagecount|pages|lastpage|numpages)$/)
    this.hasMore = this.has(MORE, true) || this.has(MAYBE_MORE, true) || this.has(/^(islast(page)?|last|done)$/, false)
    this.isLast = !this.hasMore && (this.has(MORE, false) || this.has(LAST, true))

    // A server that sends a block for each item sends no text for none, and a lone item, with its own lists, as it is.
    const hasPaging = this.hasMore || this.isLast || this.total !== undefined || this.lead()
    const mayBeAnItem = !field && !hasPaging && !ITEMS.test(`${list?.name}`) && result?.id !== undefined
    const isBlank = members.every(({ name, value }) => !value || NEXT.test(name) || /^(kind|etag)$/.test(name))
    const isNone = lists.length === 0 && (isBlank || this.has(/^(total\w*|keycount|resultsizeestimate)$/, 0))
    if (!(Array.isArray(found) ? !mayBeAnItem : isNone && result !== undefined)) {
      if (typeof result === 'string')
        throw refusal(`the result is text: ${brief(result)}`, "{ items: text => text.split('\\n').filter(Boolean) }")
      const seen = lists.map(({ path }) => path).join(', ') || brief(result)
      throw refusal(`cannot tell which field of the result holds the items: ${seen}`, "{ items: 'path.in.result' }")
    }
    /** @type {any[]} */
    this.items = Array.isArray(found) ? found : []
    /** What the server sent, of which the script's function may have kept a part. @type {any[]} */
    this.listed = list?.value.length ? list.value : this.items
    const fault = members.find(({ path, name, value }) => {
      if (/^(data\.|result\.)?(errors?|unreachable)(\.|$)/.test(path))
        return value !== found && (value?.length ?? value)
      if (/status(\.type)?$/i.test(path))
        return /^(incomplete|partial)$/i.test(value) && !this.isEcho({ path, name, value })
      if (/^(ok|success|(is_?)?complete)$/i.test(path)) return value === false && !this.hasMore && !this.lead()?.value
      return value === true && (INCOMPLETE.test(name) || (name === 'haspreviouspage' && 'last' in input))
    })
    if (fault) throw refusal(`the result is incomplete: its ${fault.path} is ${brief(fault.value)}`)
  }

  /** @param {RegExp} names @param {unknown} wanted */
  has = (names, wanted) => this.own.some(({ name, value }) => value === wanted && names.test(name))

  /** @param {RegExp} names @returns {number | undefined} */
  number = names => this.own.find(({ name, value }) => names.test(name) && Number.isInteger(value) && value >= 0)?.value

  /** The field that leads on, or is empty to say that nothing does. @param {string} [followed] The path that led here. */
  lead(followed) {
    const named = this.own.filter(({ name }) => NEXT.test(name))
    const tokens = named.filter(({ name }) => /cursor|token/.test(name))
    const possible = this.own.find(({ path, name, value }) => {
      const mayLead = CURSOR.test(name) || (name === 'offset' && Number.isNaN(Number(value)))
      return value && mayLead && (path === followed || !this.isEcho({ path, name, value }))
    })
    return [...tokens, ...named].find(({ value }) => value) ?? tokens[0] ?? possible ?? named[0]
  }

  /** The fields that could be a token, or tell of more. @param {boolean} byName Only those whose names suggest it. */
  doubts(byName) {
    if (TEXT_SAYS_MORE.test(this.result?.text)) return [{ path: 'text', value: this.result.text }]
    return this.members.filter(({ path, name, value }) => {
      if (!path || !value || value === this.listed || this.isEcho({ path, name, value })) return false
      if (REMARK.test(name)) return /next.*\./i.test(path)
      if (/^(message|note|hint|warning)$/.test(name)) return SAYS_MORE.test(value)
      return /next|cursor|token|after|last|more|scroll/i.test(path) || (!byName && /string|number/.test(typeof value))
    })
  }
}
