// Checks the arguments of Pi's tools.
import { usage } from './calls.js'

/** @typedef {Record<string, any>} Input */

/** An argument that is ignored would give a wrong answer in silence. @param {string} tool @param {Input} input @param {string[]} needed @param {string[]} optional */
export function check(tool, input, needed, optional) {
  const missing = needed.find(key => typeof input[key] !== 'string')
  const extra = Object.keys(input).find(
    key => input[key] !== undefined && !needed.includes(key) && !optional.includes(key),
  )
  if (missing || extra)
    throw new TypeError(
      `tools.${tool} ${missing ? `needs the string "${missing}"` : `has no "${extra}"`}.${usage(tool)}`,
    )
}
