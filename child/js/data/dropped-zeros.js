// YAML's `3.10` is the number 3.1. That is right for a price and wrong for a version, so the model hears when a version goes out.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'

const BARE_WITH_ZERO = /[\s[,](\d+\.\d*[1-9]0+)[ \t\r]*(?:[\n,\]}#]|$)/g
/** The last key before a value, if it may name a version. */
const VERSION_KEY =
  /(ver(sion)?s?|releases?|tags?|py(thon)?|ruby|perl|php|node|java|\bgo|rust|sdk|\bos)\b[^:\n]*:[^:]*$/i
const KEY_CHARS = 300
const MAX_WATCHED = 200

/** How each was spelled, by what a script makes of it. @type {Map<string, string>} */
const spellings = new Map()
let wasTold = false

/** @param {string} text */
function inspect(text) {
  for (const [number] of text.matchAll(/\d+(?:\.\d+)+/g)) {
    if (!spellings.has(number)) continue
    wasTold = true
    printed.inspect = undefined
    return native.print(
      `[The YAML has ${spellings.get(number)}, which YAML.parse gives as the number ${number}. If it is a version, take it from the file's text.]`,
    )
  }
}

/** @param {string} yaml */
export function watchZeros(yaml) {
  for (const { 1: spelling, index } of wasTold ? [] : yaml.matchAll(BARE_WITH_ZERO)) {
    if (spellings.size === MAX_WATCHED) return
    if (!VERSION_KEY.test(yaml.slice(Math.max(index - KEY_CHARS, 0), index))) continue
    spellings.set(`${+spelling}`, spelling)
    printed.inspect = inspect
  }
}
