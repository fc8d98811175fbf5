// Finds tools and shows their types.
import { native } from '../engine/native.js'
import { asLine } from '../output/format.js'
import { toolBehind } from '../tools/functions.js'

const HITS = 8

/** Takes a name, a tool's function, a server, or an entry of ALL_TOOLS or of a search. @param {any} target */
const nameOf = target => toolBehind.get(target) ?? String(target?.name ?? target)

/** @param {unknown} query @param {{ limit?: number, namespace?: string }} options */
export function searchTools(query = '', { limit = HITS, namespace } = {}) {
  if (typeof query !== 'string' || !(limit >= 0))
    throw new TypeError("Write searchTools('what it should do', { limit, namespace }).")
  return native
    .search(query, namespace || undefined, Math.min(Math.floor(limit), 2 ** 31))
    .map(({ line = '', ...hit }) => {
      asLine.set(hit, line)
      // A description can run to pages, so where a hit is printed as JSON it has only the summary.
      const toJSON = () => ({ ...hit, description: line.split('> // ').slice(1).join('> // ') })
      return Object.defineProperty(hit, 'toJSON', { value: toJSON })
    })
}

/** @param {unknown} tool One, or a list. */
export const describeTool = tool => native.describeTools([tool].flat().map(nameOf))

/** @param {unknown} server */
export const describeNamespace = server => native.describeServer(nameOf(server))

/** @param {unknown[]} targets */
export const api = (...targets) => native.api(targets.flat().map(nameOf))
