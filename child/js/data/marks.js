// A phone number or a scoped package's name looks like a formula, and gets a mark that only a spreadsheet hides.
// The model sees the mark in what a script prints, and hears of one that goes to a tool.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'

let wasTold = false

/** @param {string} start The first characters of a harmless cell that got the mark. */
export function onPlainMark(start) {
  printed.inspectSent ??= json => {
    if (wasTold || !json.includes(JSON.stringify(`'${start[0]}`).slice(1, -1))) return
    wasTold = true
    native.print(
      `[The CSV has ' before cells such as ${JSON.stringify(start)}, which a spreadsheet takes for formulas. For another program, pass { formulas: true }.]`,
    )
  }
}
