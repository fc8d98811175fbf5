// A file server wraps any text in `{ content }`, and a script calls `parseData` to get at it.
import { native } from '../engine/native.js'

let hasTold = false

/** Whether it could be what is left of a list or an object, as `2, 3]` and `"b": 2` could. @param {string} text */
function mayBeRemnant(text) {
  const count = (/** @type {RegExp} */ marks) => text.match(marks)?.length ?? 0
  return count(/[[{]/g) !== count(/[\]}]/g) || /^\s*([{"']|\[(?![A-Za-z]+\] )|$)|["']\s*[:,]\s*\S/.test(text)
}

/**
 * The text of `{ content }`, if `error` says only that it holds no data. The model is told, since the script may have
 * expected data.
 * @param {any} wrapper @param {string} text @param {any} error
 */
export function plainContent(wrapper, text, error) {
  if (!/there is no JSON or Python literal/.test(error?.message) || wrapper?.content !== text || mayBeRemnant(text)) {
    const key = ['content', 'result'].find(name => wrapper?.[name] === text)
    if (key) error.message += `\nFor the text as it is, take .${key}.`
    throw error
  }
  if (!hasTold) native.print('[parseData found plain text in { content }, and gave it as a string.]')
  hasTold = true
  return text
}
