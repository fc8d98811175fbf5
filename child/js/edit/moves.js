// Finds the entries that a script has renamed or put elsewhere, so that they take their text and comments along.
//
// A change with such entries is made in rounds. The first makes all else, with a stand-in for each of them, and then puts
// their old text in its place. The next makes any change within them.
import { fingerprint, isCollection, isMap, isSame, isTagged, refusal } from './compare.js'
import { ownComments } from './own-comments.js'
import { MAX_PAIRS, NEW, planItems } from './plan.js'
import { givenTo, isLiteral, keyRead } from '../engine/script-text.js'
import { edited } from './text.js'

/** @typedef {(string | number)[]} Path */
/** @typedef {{ path: Path, value: any }} Found */
/** @typedef {import('./text.js').Edit} Edit */

/**
 * @typedef {object} Cargo What an entry takes along.
 * @property {import('./text.js').Span[]} comments which go from its old place
 * @property {boolean} takesText whether its value is written as it was
 * @property {boolean} [isInline] whether a scalar is to stand in for it, whatever it is
 * @property {(place: any, to: Path) => Edit[]} land the edits at its new place
 */

/**
 * @typedef {object} Format
 * @property {Function} [change] what the script made the new value with
 * @property {(text: string) => any} read
 * @property {(text: string, old: any, now: any) => string} patch
 * @property {(text: string) => (path: Path) => any} places
 * @property {(text: string, place: any, value: any) => Cargo | undefined} lift
 * @property {(place: any) => import('./own-comments.js').Site[]} sites
 * @property {string} comment a pattern for one
 */

export const STAND_IN = 'codemodeStandIn'
/** A move within an entry that moved takes a round more. */
const MAX_ROUNDS = 4

/** @param {any} value @returns {(string | number)[]} */
const keysOf = value => (Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [])

/** The new members of each list and map that both have, and the entries that only `old` has. @param {any} old @param {any} now */
function compared(old, now) {
  /** `isReplaced` is true where its place stays, with another kind of value. @type {(Found & { isReplaced?: boolean })[]} */
  const gone = []
  /** `from` is the path that the entry's holder had, and `isNew` is false where it only has another value. @type {(Found & { from: Path, isNew: boolean })[]} */
  const changed = []
  /** @param {any} before @param {any} after @param {Path} from @param {Path} to */
  function walk(before, after, from, to) {
    const steps = Array.isArray(before) ? planItems(before, after) : undefined
    const left = new Set(keysOf(before))
    for (const key of keysOf(after)) {
      const source = steps ? steps[Number(key)].from : key
      const [was, value, path] = [before[source], after[key], [...to, key]]
      const isNew = source === NEW || !left.delete(source)
      if (!isNew && isSame(was, value)) continue
      const isAlike = !isNew && isCollection(was) && isCollection(value) && isMap(was) === isMap(value)
      if (isNew || isCollection(value)) changed.push({ path, value, from, isNew: !isAlike })
      if (isAlike) walk(was, value, [...from, source], path)
      else if (!isNew && isCollection(was)) gone.push({ path: [...from, source], value: was, isReplaced: true })
    }
    for (const key of left) gone.push({ path: [...from, key], value: before[key] })
  }
  if (isCollection(old) && isCollection(now) && isMap(old) === isMap(now)) walk(old, now, [], [])
  return { gone, changed }
}

/** @param {Found} entry @returns {Found[]} */
const withMembers = entry => [
  entry,
  ...keysOf(entry.value).flatMap(key => withMembers({ path: [...entry.path, key], value: entry.value[key] })),
]

/** Each scalar with the keys that lead to it. @param {unknown} value */
const leavesOf = value =>
  new Set(
    withMembers({ path: [], value })
      .filter(entry => !isCollection(entry.value))
      .map(entry => fingerprint([entry.path.filter(key => typeof key === 'string'), entry.value])),
  )

/** A scalar is known again only under its own key, in a list, or in its own map. @param {Found} entry @param {Path} [holder] */
function idsOf({ path, value }, holder) {
  const [print, key] = [fingerprint(value), path.at(-1)]
  if (keysOf(value).length > 0) return [`${JSON.stringify(key)} ${print}`, print]
  if (typeof key === 'number') return [`[] ${print}`]
  const isDistinct = isTagged(value) || (typeof value === 'string' && value.length > 8)
  return [
    `"${key}" ${print}`,
    ...(holder ? [`${JSON.stringify(holder)} ${print}`] : []),
    ...(isDistinct ? [print] : []),
  ]
}

/** @param {ReturnType<typeof compared>} comparison @param {Function | undefined} change @param {(entry: Found) => Cargo | undefined} lift */
function movesOf({ gone, changed }, change, lift) {
  /** @type {{ to: Path, value: any, cargo: Cargo }[]} */
  const moves = []
  if (gone.length === 0 || changed.length === 0) return moves
  const free = new Set(gone.flatMap(withMembers))
  /** @type {Map<string, Found[]>} */
  const known = new Map()
  for (const entry of [...free].toReversed())
    for (const id of idsOf(entry, entry.path.slice(0, -1))) {
      if (!known.has(id)) known.set(id, [])
      known.get(id)?.push(entry)
    }
  const filled = [...free].filter(({ value }) => keysOf(value).length > 0)
  /** @type {Map<Found, Set<string>> | undefined} */
  let leaves
  let pairsLeft = MAX_PAIRS

  /** @param {Found} entry @param {Path} [holder] */
  function equal(entry, holder) {
    const given = givenTo(`${entry.path.at(-1)}`, change)
    const copies = given.flatMap(each => keyRead(each) ?? []).flatMap(key => idsOf({ ...entry, path: [key] })[0])
    // `delete doc.debug; doc.strict = true` renames nothing.
    const ids = idsOf(entry, holder).slice(0, given.some(each => isLiteral(each, entry.value)) ? 1 : undefined)
    for (const id of [...copies, ...ids]) {
      const found = known.get(id) ?? []
      while (found.length > 0 && !free.has(found[found.length - 1])) found.pop()
      if (found.length > 0) return found.at(-1)
    }
    return undefined
  }

  /** The one that shares most of its scalars, if that is at least half. @param {Found} entry */
  function likest({ value }) {
    if (keysOf(value).length === 0 || (pairsLeft -= filled.length) < 0) return undefined
    const own = leavesOf(value)
    let [best, most] = /** @type {[Found | undefined, number]} */ ([undefined, 0])
    for (const [entry, theirs] of (leaves ??= new Map(filled.map(each => [each, leavesOf(each.value)])))) {
      if (!free.has(entry) || isMap(entry.value) !== isMap(value)) continue
      const share = [...own].filter(leaf => theirs.has(leaf)).length / Math.max(own.size, theirs.size)
      if (share >= 0.5 && share > most) [best, most] = [entry, share]
    }
    return best
  }

  /** @param {Found} entry @param {Found | undefined} source */
  function move(entry, source) {
    const cargo = source && free.delete(source) && lift(source)
    if (cargo) moves.push({ to: entry.path, value: source.value, cargo })
    return !!cargo
  }

  /** @param {Found} entry @param {Path} [holder] */
  function find(entry, holder) {
    if (move(entry, equal(entry, holder) ?? likest(entry))) return
    for (const key of keysOf(entry.value)) find({ path: [...entry.path, key], value: entry.value[key] })
  }

  /** @type {Path | undefined} */
  let taken
  for (const entry of changed) {
    if (taken?.every((key, at) => key === entry.path[at])) continue
    if (entry.isNew) find(entry, entry.from)
    else if (keysOf(entry.value).length > 0 && move(entry, equal(entry))) taken = entry.path
  }
  return moves
}

/** A copy of `now` with a stand-in of the same kind for each value that takes its text along. @param {any} now @param {ReturnType<typeof movesOf>} moves */
function withStandIns(now, moves) {
  if (moves.length === 0) return now
  const copies = new Set()
  /** @param {any} value */
  function own(value) {
    const copy = copies.has(value) ? value : Object.assign(isMap(value) ? Object.create(null) : [], value)
    copies.add(copy)
    return copy
  }
  const root = own(now)
  const map = Object.assign(Object.create(null), { [STAND_IN]: true })
  for (const { to, value, cargo } of moves) {
    if (!cargo.takesText) continue
    const holder = to.slice(0, -1).reduce((outer, key) => (outer[key] = own(outer[key])), root)
    const isList = Array.isArray(isTagged(value) ? value.value : value)
    holder[to[to.length - 1]] = cargo.isInline ? STAND_IN : isList ? [map] : map
  }
  return root
}

/** `text`, which holds `old`, changed to hold `now`. @param {string} caller @param {Format} format @param {string} text @param {any} old @param {any} now */
export function withMoves(caller, { change, read, patch, places, lift, sites, comment }, text, old, now) {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    /** @type {ReturnType<Format['places']> | undefined} */
    let placeOf
    const placeAt = (/** @type {Path} */ path) => (placeOf ??= places(text))(path)
    const comparison = compared(old, now)
    const lost = new Set(new RegExp(comment).test(text) ? comparison.gone : [])
    const moves = movesOf(comparison, change, entry => {
      lost.delete(entry)
      const place = placeAt(entry.path)
      return place && lift(text, place, entry.value)
    })
    const deleted = [...lost].flatMap(({ path, isReplaced }) => {
      const place = !isReplaced && placeAt(path)
      return place ? sites(place).map(site => ({ ...site, key: path.at(-1) })) : []
    })
    const carried = moves.flatMap(({ cargo }) => cargo.comments)
    // A pair may move out of a TOML table that is deleted, and has then taken the comments above its line.
    const taken = new Set(carried.map(({ end }) => text.indexOf('\n', end - 1) + 1))
    const spans = [...carried, ...ownComments(text, deleted, comment).filter(({ end }) => !taken.has(end))]
    const removals = spans.map(span => ({ ...span, text: '' }))
    const draft = patch(edited(text, removals), old, withStandIns(now, moves))
    if (moves.length === 0) return draft
    try {
      const inDraft = places(draft)
      const landings = moves.flatMap(({ to, cargo }) => {
        const place = inDraft(to)
        return place ? cargo.land(place, to) : []
      })
      old = read((text = edited(draft, landings)))
    } catch (error) {
      throw refusal(caller, error)
    }
  }
  return patch(text, old, now)
}
