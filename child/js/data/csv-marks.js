// A phone number or a scoped package's name looks like a formula, and gets a mark that only a spreadsheet hides.
// The model sees the mark in what a script prints, and hears of it once the text may have gone to a tool.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'

/** @type {string | undefined} */
let harmless
let couldAnyRun = false

/** @type {import('../output/printed.js').Watcher} */
function watch(moment) {
  if (moment !== 'call') return false
  native.print(
    couldAnyRun
      ? `[The CSV has ' before cells that a spreadsheet could run as formulas.]`
      : `[The CSV has ' before cells such as ${JSON.stringify(harmless)}, which a spreadsheet takes for formulas. If none will open it, pass { formulas: true }.]`,
  )
  return true
}

/** @param {string} [start] The first characters of the cell that got the mark, unless it could run something. */
export function onMark(start) {
  if (harmless === undefined && !couldAnyRun) printed.watchers.add(watch)
  harmless ??= start
  couldAnyRun ||= start === undefined
}
