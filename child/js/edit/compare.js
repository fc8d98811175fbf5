// Compares values in the plain form of data/plain.js.

/** @param {any} value */
export const isMap = value => typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === null

/** @param {any} value */
export const isCollection = value => Array.isArray(value) || isMap(value)

/** @param {any} value @returns {value is { tag: string, value: any }} */
export const isTagged = value => !isMap(value) && value?.tag !== undefined

/** An integer past 2^53 is read back as text. @param {unknown} number @param {unknown} read */
const isReadAs = (number, read) =>
  typeof number === 'bigint'
    ? `${number}` === `${read}`
    : typeof number === 'number' && Math.abs(number) >= 2 ** 53 && number === Number(read)

/** As in data/toml-values.js, one with no zone counts as UTC. @param {string} date */
const timeOf = date => Date.parse(`${date}`.replace(/^\d\d:/, '1970-01-01T$&').replace(/T[\d:.]+$/, '$&Z'))

/** The path to the first place where what was read is not `made`. @param {any} read @param {any} made @returns {string[] | undefined} */
export function difference(read, made) {
  if (read === made || Object.is(read, made) || isReadAs(made, read)) return undefined
  // A date may be given as its text.
  if (typeof made === 'string' && !isCollection(read) && read?.date === made) return undefined
  if (!(read && made && typeof read === 'object' && Object.getPrototypeOf(read) === Object.getPrototypeOf(made)))
    return []
  if (!isCollection(read) && read.date && timeOf(read.date) === timeOf(made.date)) return undefined
  for (const key in read) {
    const path = key in made ? difference(read[key], made[key]) : []
    if (path) return [key, ...path]
  }
  for (const key in made) if (!(key in read)) return [key]
  return undefined
}

/** The order of keys counts, so that a script can sort them. @param {any} old @param {any} now */
export const isSame = (old, now) => old === now || fingerprint(old) === fingerprint(now)

/** @param {string} _ @param {unknown} value */
const exactly = (_, value) =>
  typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? `\0${value}` : value

/** @param {unknown} value */
export const fingerprint = value => JSON.stringify(value, exactly)

/** @param {string} caller @param {unknown} fault words, or what a parser threw @param {string} [cause] */
export function refusal(caller, fault, cause = '') {
  if (typeof fault !== 'string' && !(fault instanceof SyntaxError)) return fault
  const words = typeof fault === 'string' ? fault : `it would no longer load (${fault.message.split('\n')[0]})`
  const advice = words.includes('unknown anchor')
    ? ' An anchor (&) must stay, and above each of its aliases (*).'
    : cause
  return new Error(
    `${caller} cannot make this change in the text: ${words}.${advice} To change the text itself, use Edit.`,
  )
}

/**
 * Refuses a text that does not hold what the script made.
 * @param {string} caller @param {() => unknown} read @param {unknown} made @param {string} [cause]
 */
export function verify(caller, read, made, cause = '') {
  let path
  try {
    path = difference(read(), made)
  } catch (error) {
    throw refusal(caller, error, cause)
  }
  if (path) throw refusal(caller, `${path.join('.') || 'the document'} would not be what the script made`, cause)
}
