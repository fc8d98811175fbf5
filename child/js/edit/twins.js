// Items such as `3.1` and `3.10` are one value to a script, so a list that has lost one of them may not show which.
import { fingerprint, isCollection, isSame } from './compare.js'
import { NEW } from './plan.js'
import { doubt } from './spell.js'

/**
 * @param {import('./plan.js').Step[]} steps @param {unknown[]} old @param {unknown[]} now
 * @param {(from: number, visitor: import('./spell.js').Visitor) => void} visit the scalars of an old item
 */
export function refuseLostTwin(steps, old, now, visit) {
  const order = steps.flatMap(({ from }, at) =>
    from !== NEW && (isCollection(now[at]) || isSame(old[from], now[at])) ? [from] : [],
  )
  if (order.length === 0 || (order.length === old.length && order.every((from, at) => from === at))) return
  const [kept, prints] = [new Set(order), old.map(fingerprint)]
  // In a list that keeps its order, an item that stays between two twins tells them apart.
  const isInOrder = order.every((from, at) => at === 0 || from > order[at - 1])
  let [stretch, last] = [0, '']
  const twins = Map.groupBy(old.keys(), from => {
    if (isInOrder && kept.has(from) && prints[from] !== last) [stretch, last] = [stretch + 1, prints[from]]
    return `${prints[from] === last ? stretch : stretch + Number(isInOrder)} ${prints[from]}`
  })
  for (const group of twins.values()) {
    if (!group.some(from => kept.has(from)) || group.every(from => kept.has(from))) continue
    /** @type {(string | undefined)[]} */
    const first = []
    visit(group[0], (_key, _value, text) => first.push(text))
    for (const from of group.slice(1)) {
      let at = 0
      visit(from, (key, value, text) => {
        if (text !== first[at++]) throw doubt(key, value, `${text ?? first[at - 1]}`)
      })
    }
  }
}
