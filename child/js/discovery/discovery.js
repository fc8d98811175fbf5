// Finds tools and shows their types.
import { native } from '../engine/native.js'

const HITS = 8

/** Takes a name, or an entry of ALL_TOOLS or of a search. @param {any} target */
const nameOf = target => String(target?.name ?? target)

/** @param {unknown} query @param {{ limit?: number, namespace?: string }} options */
export function searchTools(query = '', { limit = HITS, namespace } = {}) {
  if (typeof query !== 'string' || !(limit >= 0))
    throw new TypeError("Write searchTools('what it should do', { limit, namespace }).")
  return native.search(query, namespace || undefined, Math.min(Math.floor(limit), 2 ** 31))
}

/** @param {unknown} tool */
export const describeTool = tool => native.describeTool(nameOf(tool))

/** @param {unknown} server */
export const describeNamespace = server => native.describeServer(String(server))

/** @param {unknown[]} targets */
export const api = (...targets) => native.api(targets.flat().map(nameOf))
