// A phone number or a scoped package's name looks like a formula, and gets a mark that only a spreadsheet hides.
// The model sees the mark in what a script prints, and hears of it once the text may have gone to a tool.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'

/** @param {string} start The first characters of a cell that got the mark, and could run nothing. */
export function onMark(start) {
  printed.beforeCall ??= () => {
    printed.beforeCall = () => {}
    native.print(
      `[The CSV has ' before cells such as ${JSON.stringify(start)}, which a spreadsheet takes for formulas. If none will open it, pass { formulas: true }.]`,
    )
  }
}
