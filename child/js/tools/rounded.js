// Claude Code reads structured content with JSON.parse, so an integer past 2^53 has lost its last digits.

/** From here on, JSON has the number in exponent form, which nobody takes for exact. */
const EXPONENT_FROM = 1e21

/** @param {unknown} value @returns {value is number} */
const isRounded = value =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < EXPONENT_FROM

/** Makes each such number throw when it is read, and print as a note. The rest of the data stays usable. @param {any} data */
export function guardRounded(data) {
  for (const waiting = [data]; waiting.length > 0;) {
    const holder = waiting.pop()
    /** @type {Map<string, string>} */
    const notes = new Map()
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'object' && value !== null) waiting.push(value)
      if (!isRounded(value)) continue
      const note = `rounded by Claude Code to about ${value.toExponential()}`
      notes.set(key, note)
      Object.defineProperty(holder, key, {
        get() {
          const advice = 'Look for a field that has it as a string. Where about will do, this error has it as .value.'
          throw Object.assign(new RangeError(`The integer at "${key}" was ${note}. ${advice}`), { value })
        },
        set(fresh) {
          notes.delete(key)
          Object.defineProperty(holder, key, { value: fresh, writable: true })
        },
      })
    }
    const entries = () => Object.keys(holder).map(key => [key, notes.get(key) ?? holder[key]])
    const toJSON = () => Object.assign(Array.isArray(holder) ? [] : {}, Object.fromEntries(entries()))
    if (notes.size > 0) Object.defineProperty(holder, 'toJSON', { value: toJSON })
  }
  return data
}
