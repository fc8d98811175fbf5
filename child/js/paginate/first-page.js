// A script that calls a paged tool once may take its page for the whole list.
import { pagesBy } from './arguments.js'
import { LIMIT, leadIn, plain } from './page.js'
import { toJson } from '../engine/json.js'
import { readsKey } from '../engine/script-text.js'
import { tellUnlessPrinted, withdraw } from '../output/unseen.js'

const TOP_FEW = 20

/** @param {string} label @param {object} result @param {Record<string, unknown>} input */
export function watchForMore(label, result, input) {
  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== null)
  // A later page of the same list has the last word on it.
  const list =
    label +
    toJson(
      given.filter(([key]) => !pagesBy(key)),
      true,
    )
  // A total says nothing of a later page, nor of the top few that the script has asked for.
  const isPart = given.some(([key, value]) =>
    pagesBy(key) ? value && value !== 1 : LIMIT.test(plain(key)) && Number(value) <= TOP_FEW,
  )
  const keys = leadIn(result, input, !isPart)
  if (keys.length === 0 || keys.some(readsKey)) return void withdraw(list)
  const line = `${label} gave one page, and its ${keys[0]} says that more follows. For all items, use paginate.`
  tellUnlessPrinted(list, keys[0], line)
}
