// The script's own function has no schema, but its source names the argument that pages.
import { pagesBy } from './arguments.js'
import { declarationOf } from '../engine/script-text.js'

/** The names between the braces of the first parameter, or else that parameter's own name. */
const PARAMETER = /^(?:async\b\s*)?(?:function\b[^(]*)?\(?\s*(?:\{([^}]*)\}|([\w$]+))/
/** Such a function gives a tool's result as it came, so a token that is missing was never sent. */
const ONLY_CALLS_TOOL = /^[^>]*=>\s*(await\s+)?mcp\b[^(]*\([^()]*\)$/
const MAY_FILTER = /\.filter\((?!Boolean\))|\.(flatMap|reduce|push)\(|\bselect\(|\b(grep|awk)\b/
/** Before its call, a helper may well filter its own arguments, and in a callback the parts of an item. */
const FILTERS_RESULT = /(?:await\b|\$`|\bmcp\.)(?:(?!=>)[^])*(?:\.filter\((?!Boolean\))|\bselect\(|\bgrep\b)/

/** @param {string} source */
const hasFilteringHelper = source =>
  source.match(/(?<![\w$.])\w+(?=\()/g)?.some(name => FILTERS_RESULT.test(declarationOf(name)))

/** @param {string} source @param {string} name */
function about(source, name) {
  const fallback = new RegExp(`\\b${name}\\s*(?:=(?![=>])|\\?\\?|\\|\\||\\?(?!\\.))\\s*(\\d+)?`)
  // In `?page=${page}` and `'?page=' + page`, the `=` is the address's.
  const found = fallback.exec(source.replace(/[?&]\w+=/g, ''))
  return { isOptional: Boolean(found), default: found?.[1] === undefined ? undefined : Number(found[1]) }
}

/**
 * A schema for `work`, and how to call it. It has no properties unless `work` names an argument that pages.
 * @param {Function} work @param {boolean} hasArguments Whether the script gave any, which only an object can take.
 * @param {boolean} isTold Whether the script has named that argument itself.
 * @returns {{ schema: object, send: (input: any) => unknown }}
 */
export function ownFunction(work, hasArguments, isTold) {
  const source = Function.prototype.toString.call(work)
  const [, members, whole] = PARAMETER.exec(source) ?? []
  const read = [...source.matchAll(/([\w$]+)\??\.(\w+)/g)].filter(use => use[1] === whole).map(use => use[2])
  const listed = members?.split(',').map(member => /\w*/.exec(member.trim())?.[0] ?? '')
  const isBare = !hasArguments && pagesBy(whole ?? '') && !read.some(pagesBy) && !source.includes(`...${whole}`)
  const names = (isBare ? [whole] : (listed ?? read)).filter(pagesBy)
  const filtering = { isOwn: true, mayFilter: MAY_FILTER.test(source) || hasFilteringHelper(source) }
  if (isTold || names.length === 0) return { schema: filtering, send: input => work(input) }
  const properties = Object.fromEntries(names.map(name => [name, about(source, name)]))
  const required = names.filter(name => !properties[name].isOptional)
  return {
    schema: { ...filtering, properties, required, mayLoseToken: !ONLY_CALLS_TOOL.test(source) },
    send: input => work(isBare ? input[whole] : input),
  }
}
