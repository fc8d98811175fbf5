// Which call each ToolError came from, and what became of it.

const VALUE_CHARS = 200
const INPUT_CHARS = 600

const { stringify } = JSON

/** @type {WeakMap<object, { tool: string, answer: import('../engine/native.js').Answer }>} */
export const failedCalls = new WeakMap()

/** @param {string} text @param {number} limit */
export const shortened = (text, limit) => (text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text)

/** A call's input as JSON. Of a long one each value is cut, so that every argument shows. @param {object} input @param {string} json */
export function briefInput(input, json) {
  if (json.length <= INPUT_CHARS) return json
  return stringify(input, (key, value) => {
    if (typeof value === 'string') return shortened(value, VALUE_CHARS)
    if (typeof value === 'bigint') return Number(value)
    return Array.isArray(value) ? value.slice(0, 3) : value
  })
}

/** The tool and input of the call that failed with `error`. @param {any} error */
export function failedCall(error) {
  const call = failedCalls.get(error)
  return call?.answer.input && `${call.tool} ${shortened(call.answer.input, INPUT_CHARS)}`
}
