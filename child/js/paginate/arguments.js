// What a tool's schema, and the arguments that the script gave, show of its paging.
import { LIMIT, plain } from './page.js'

const NAMES = {
  cursor:
    /^((next|page|start|after)?cursor|(next|page|nextpage|continuation|pagination)token|(starting)?after(id)?|marker|bookmark|continue)$/,
  page: /^page(number|num|no|index)?$/,
  offset: /^(offset|skip|start(at|index)?|from)$/,
}
const ORDER = /^(sort|order|direction)/i
const BASE = /\b(0|zero|1|one)[- ](?:based|indexed)|\b(?:start|count)(?:s|ed|ing)? (?:at|from) (0|1)\b/i

/** Whether an argument of this name could page a list. @param {string} name */
export const pagesBy = name => Object.values(NAMES).some(names => names.test(plain(name)))

/** @param {Record<string, any>} given @param {any} schema @param {import('./paginate.js').Options} told */
export function pagingOf(given, schema, told) {
  const keys = Object.keys({ ...schema?.properties, ...given })
  const about = (key = '') => schema?.properties?.[key] ?? {}
  const isText = (key = '') => /string/.test(JSON.stringify([about(key).type, about(key).anyOf, typeof given[key]]))
  const mayBeDate = (key = '') =>
    key === 'after' ? /^\d{4}[-/]\d\d?[-/]\d/.test(given.after) : /^(start|from)$/.test(key) && isText(key)
  const [cursor, page, offset] = /** @type {const} */ (['cursor', 'page', 'offset']).map(way => {
    const fit = keys.filter(key => NAMES[way].test(plain(key)) && !mayBeDate(key))
    return (told.cursor ?? told.page ?? told.offset)
      ? told[way]
      : (fit.find(key => /cursor|token/i.test(key)) ?? fit[0])
  })
  const number = page ?? offset ?? ''
  const { default: usual, minimum, description } = about(number)
  const said = BASE.exec(description)
  const bases = [usual, said && Number(/1|one/i.test(said[0])), minimum === 1 && 1, !page && 0]
  const base = bases.find(each => each === 0 || each === 1)
  const limit = keys.find(key => LIMIT.test(plain(key))) ?? ''
  const required = Array.isArray(schema?.required) ? schema.required : []
  return {
    cursor: cursor ?? '',
    page,
    number,
    /** The first page's number or offset, if it is known. @type {number | undefined} */
    start: given[number] === undefined ? base : Number(given[number]),
    isMidway: Boolean(given[cursor ?? '']) || (Boolean(given[number]) && !(given[number] <= (base ?? 1))),
    needsNumber: required.includes(number),
    mayBeToken: isText(number),
    takesId: /^(starting_?after|after_?id)|\bid of the last\b/i.test(`${cursor} ${about(cursor).description}`),
    limit: Number(given[limit] ?? about(limit).default) || Infinity,
    limitKey: limit,
    /** The script gave an argument that it need not have, and that may be a filter under any name, or its own function may hold one. */
    mayFilter:
      Boolean(schema?.isOwn) ||
      keys.some(
        key => given[key] !== undefined && ![cursor, number, limit, ...required].includes(key) && !ORDER.test(key),
      ),
    filter:
      keys.find(key => given[key] && /filter/i.test(key) && !about(key).enum) ??
      (schema?.mayFilter ? 'the function' : undefined),
    /** The function may have dropped the token, as `curl` drops a header. */
    mayLoseToken: Boolean(schema?.mayLoseToken),
    isUnknown: Object.keys(schema?.properties ?? {}).length === 0,
    /** @param {string} key @param {unknown} value */
    place: (key, value) => ({ [key]: about(key).type === 'string' && Number.isFinite(value) ? `${value}` : value }),
  }
}
