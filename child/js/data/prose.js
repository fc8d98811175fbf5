// The words around a JSON value are skipped, but they may say that it is only a part.
import { tellUnlessPrinted } from '../output/unseen.js'

const END_CHARS = 300
const SAYS_PART =
  /\b(?:showing|displaying|first|returned) [\w -]{0,20}?(\d+) of (?!\1\b)\d+|truncated|(?<!no )more (results|items|pages)/i

/** @param {string} text */
export function watchProse(text) {
  const around = [/^[^[{]*/.exec(text.slice(0, END_CHARS)), /(?<=[\]}])[^\]}]*$/.exec(text.slice(-END_CHARS))]
  const words = around.map(found => found?.[0].trim() ?? '').find(part => SAYS_PART.test(part))
  if (words) tellUnlessPrinted('prose', words, `The text beside the parsed data says ${JSON.stringify(words)}.`)
}
