// Reads one page of a list: its items, and what it says about the pages after it.

/** @typedef {string | ((result: any) => unknown)} Field A path with dots, or a function that reads it. */
/** @typedef {{ path: string, name: string, value: any }} Member */

const DEPTH = 8
/** A list that lies deeper is taken for the items only if the script says so. */
const LIST_DEPTH = 4
const ITEM_NAMES = /^(items|data|results|records|rows|entries|values?|nodes|hits|list)$/
const NOTE_NAMES = /^(errors|warnings|links?)$/
const NEXT_NAMES =
  /^(next(page)?(cursor|token|marker|link|url|number|offset|start)?|endcursor|continuation(token)?|odatanextlink)$/
/** These hold the next page's cursor in some services, and the present one's in others. */
const CURSOR_NAMES = /^(cursor|after|pagetoken|paginationtoken|marker|bookmark|continue)$/
const MORE_NAMES = /^has(more|next)(page|pages|items|results)?$/
const LAST_NAMES = /^islast(page)?$/
/** These can say that there is more. They may be about something else, so they never end a list. */
const CUT_NAMES = /^(more|(is)?truncated)$/
const FINISHED_NAMES = /^(last|done)$/
const TOTAL_NAMES = /^total(count|results|items|size|elements|records)?$/
const PAGE_COUNT_NAMES = /^(totalpages|pagecount|pages|lastpage|numpages)$/
/** Text under any other name may be a cursor that is not recognised. */
const REMARK_NAMES = /^(kind|object|type|typename|status|message|etag|query|url|self|requestid|prev.*|startcursor)$/

/** A name without its case and punctuation. @param {string} name */
export const plain = name => name.toLowerCase().replace(/[^a-z\d]/g, '')

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isRecord = value => typeof value === 'object' && value !== null && !Array.isArray(value)

/** @param {unknown} result @param {Field} field */
export const read = (result, field) =>
  typeof field === 'function'
    ? field(result)
    : field.split('.').reduce((/** @type {any} */ value, key) => (key === '' ? value : value?.[key]), result)

/** All that is outside lists, the outermost first. @param {unknown} result @returns {Member[]} */
function membersOf(result) {
  /** @type {Member[]} */
  const members = [{ path: '', name: '', value: result }]
  for (const { path, name, value } of members) {
    const links = /^links?$/.test(name) && Array.isArray(value) ? value : []
    const link = links.find(each => (each?.rel ?? each?.relation) === 'next')
    if (link) members.push({ path: `${path}.next`, name: 'next', value: link.href ?? link.url })
    if (!isRecord(value) || path.split('.').length >= DEPTH) continue
    for (const key of Object.keys(value))
      members.push({ path: path ? `${path}.${key}` : key, name: plain(key), value: value[key] })
  }
  return members
}

export class Page {
  /** @param {unknown} result */
  constructor(result) {
    this.result = result
    this.members = membersOf(result)
    this.lists = this.members.filter(
      ({ path, name, value }) => Array.isArray(value) && !NOTE_NAMES.test(name) && path.split('.').length <= LIST_DEPTH,
    )
  }

  /** @param {RegExp} names @param {string} type */
  #find(names, type) {
    return this.members.find(({ name, value }) => names.test(name) && typeof value === type)?.value
  }

  /** The path of the one list that must be the items. */
  itemsPath() {
    const likely = this.lists.length > 1 ? this.lists.filter(({ name }) => ITEM_NAMES.test(name)) : this.lists
    if (likely.length !== 1) return undefined
    // A server that sends a block for each item sends a lone item as it is, and that may hold a list of its own.
    const hasPaging = this.next(undefined) || this.total() !== undefined || this.hasMore() !== undefined
    const mayBeAnItem = this.members.some(({ path }) => path === 'id') && !ITEM_NAMES.test(likely[0].name) && !hasPaging
    return mayBeAnItem ? undefined : likely[0].path
  }

  /** What the page says went wrong, as JSON. */
  error() {
    const isFilled = (/** @type {unknown} */ value) => value === true || Object.keys(value ?? {}).length > 0
    return JSON.stringify(this.members.find(({ path, value }) => /^errors?$/.test(path) && isFilled(value))?.value)
  }

  /** @returns {number | undefined} */
  total() {
    return this.#find(TOTAL_NAMES, 'number')
  }

  /** @returns {number | undefined} */
  pageCount() {
    return this.#find(PAGE_COUNT_NAMES, 'number')
  }

  /** @returns {boolean | undefined} */
  hasMore() {
    const isLast = this.#find(LAST_NAMES, 'boolean')
    const seemsCut = this.#find(CUT_NAMES, 'boolean') === true || this.#find(FINISHED_NAMES, 'boolean') === false
    return this.#find(MORE_NAMES, 'boolean') ?? (isLast === undefined ? seemsCut || undefined : !isLast)
  }

  /** The field that leads on, even if it is empty. An echo of `sent` is no such field. @param {unknown} sent @returns {Member | undefined} */
  next(sent) {
    const plainValues = this.members.filter(({ value }) => typeof value !== 'object' || value === null)
    const named = plainValues.filter(({ name }) => NEXT_NAMES.test(name))
    const possible = plainValues.filter(({ name, value }) => CURSOR_NAMES.test(name) && value && value !== sent)
    const filled = named.filter(({ value }) => value || value === 0)
    return filled.find(({ name }) => /cursor|token/.test(name)) ?? filled[0] ?? named[0] ?? possible[0]
  }

  /** A field that may lead on, though its name does not say so. @param {unknown[]} sent The call's arguments. */
  unexplained(sent) {
    const mayLead = (/** @type {Member} */ { name, path, value }) =>
      typeof value === 'string' ? !REMARK_NAMES.test(name) : typeof value === 'number' && /next|cursor/i.test(path)
    return this.members.find(member => member.path && member.value && mayLead(member) && !sent.includes(member.value))
  }
}
