// Works out which entry of a text each member of a changed list or map comes from.
import { fingerprint, isCollection } from './compare.js'

/** @typedef {{ from: number, key?: string }} Step `from` is the entry's index, or `NEW`. */

export const NEW = -1
/** Past this many pairs, changed items are matched by their order alone. */
export const MAX_PAIRS = 40_000

/** An object lists such a key first, wherever it was put. @param {string} key */
export const isIndex = key => /^(0|[1-9]\d{0,9})$/.test(key)

/** @param {Step[]} steps @param {number} count */
export const keepsEntries = (steps, count) => steps.length === count && steps.every(({ from }, at) => from === at)

/**
 * The entries keep their order unless the script gave the keys another, and a new key follows the one before it.
 * @param {(string | undefined)[]} keys of the entries. One with none, such as `<<`, stays.
 * @param {string[]} before @param {string[]} after the keys of the value
 * @returns {Step[]}
 */
export function planKeys(keys, before, after) {
  const entryOf = new Map(keys.map((key, at) => [key, at]))
  const rank = new Map(after.map((key, at) => [key, at]))
  const staying = keys.flatMap((key, from) =>
    key === undefined || rank.has(key) ? [{ from, key: entryOf.get(key) === from ? key : undefined }] : [],
  )
  const rankOf = (/** @type {string | undefined} */ key) =>
    key === undefined || isIndex(key) ? -1 : (rank.get(key) ?? -1)
  const ranks = before.map(rankOf).filter(at => at >= 0)
  const sorted = staying.filter(({ key }) => rankOf(key) >= 0)
  if (ranks.some((each, at) => each < ranks[at - 1])) sorted.sort((a, b) => rankOf(a.key) - rankOf(b.key))

  /** New keys, by the entry that they follow. @type {Map<number | undefined, Step[]>} */
  const followers = new Map()
  /** @type {Step[]} */
  let waiting = []
  let previous
  for (const key of after.filter(each => !isIndex(each))) {
    if (entryOf.has(key)) {
      followers.set(previous, waiting)
      ;[waiting, previous] = [[], entryOf.get(key)]
    } else waiting.push({ from: NEW, key })
  }
  const last = after.filter(key => isIndex(key) && !entryOf.has(key)).map(key => ({ from: NEW, key }))
  let next = 0
  const ordered = staying.map(step => (rankOf(step.key) >= 0 ? sorted[next++] : step))
  const withFollowers = ordered.flatMap(step => [step, ...(followers.get(step.from) ?? [])])
  return [...(followers.get(undefined) ?? []), ...withFollowers, ...waiting, ...last]
}

/**
 * An item comes from an equal one, else from the one most like it, else from the one in its place.
 * @param {any[]} old @param {any[]} now @param {number[]} [known] where the caller knows that some come from
 * @returns {Step[]}
 */
export function planItems(old, now, known = []) {
  const sources = now.map(() => NEW)
  const free = new Set(old.keys())
  const match = (/** @type {number} */ at, /** @type {number} */ from) => free.delete(from) && (sources[at] = from)
  const open = () => [...now.keys()].filter(at => sources[at] === NEW)
  known.forEach((from, at) => match(at, from))

  const [olds, nows] = [old, now].map(list => (open().length > 0 ? list.map(fingerprint) : []))
  const matchEqual = (/** @type {number} */ at, /** @type {number} */ from) =>
    at >= 0 && sources[at] === NEW && nows[at] === olds[from] && match(at, from) !== false
  if (old.length === now.length) for (const at of open()) matchEqual(at, at)
  for (let at = 0; matchEqual(at, at);) at++
  for (let back = 1; matchEqual(now.length - back, old.length - back);) back++
  const equals = Map.groupBy([...free].toReversed(), from => olds[from])
  for (const at of open()) match(at, equals.get(nows[at])?.pop() ?? NEW)

  const changed = open().filter(at => isCollection(now[at]))
  if (changed.length * free.size <= MAX_PAIRS) {
    const members = (/** @type {any} */ item) => (isCollection(item) ? Object.entries(item).map(fingerprint) : [])
    const candidates = [...free].map(from => ({ from, has: new Set(members(old[from])) }))
    const pairs = changed.flatMap(at => {
      const own = members(now[at])
      return candidates.map(({ from, has }) => ({ at, from, shared: own.filter(each => has.has(each)).length }))
    })
    pairs.sort((a, b) => b.shared - a.shared || Math.abs(a.at - a.from) - Math.abs(b.at - b.from))
    for (const { at, from, shared } of pairs) if (shared > 0 && sources[at] === NEW) match(at, from)
  }
  for (const at of open()) if (at === 0 || sources[at - 1] !== NEW) match(at, at === 0 ? 0 : sources[at - 1] + 1)
  return sources.map(from => ({ from }))
}
