// A server may send data as text that is not JSON. It stays a string, so a script has to be told how to read it.

export const HOW_TO_READ = 'if it is data, read it with parseData'

/** Whether a line near the start opens an object or a list, and not a label such as `[FILE] a`. @param {string} text */
export const mayHoldData = text => /^(?!\[[A-Za-z]+\] )[[{]/m.test(text.slice(0, 2000))

const charactersOf = String.prototype[Symbol.iterator]
/** The last list that came as text, and the tool that gave it. @type {{ text: string, label: string } | undefined} */
let last

/** A loop over such a list would run once for each character, and could make a call in each. @param {string} label @param {string} text */
export function guardList(label, text) {
  if (!/^\[[{(]['"\d]/.test(text.slice(0, 3)) || !text.endsWith(']')) return
  last = { text, label }
  // oxlint-disable-next-line no-extend-native -- a string has no other place for it
  String.prototype[Symbol.iterator] = function () {
    if (this === last?.text)
      throw new TypeError(
        `${last.label} gave a list as text, so this would go over its characters. Use parseData(result).`,
      )
    return charactersOf.call(this)
  }
}
