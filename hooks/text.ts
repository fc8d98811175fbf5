// Small helpers for text that crosses to the child or the model.

/** Half a surrogate pair is not valid in the child's JSON, nor in a request to the model. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value)
  // A half is written as an escape, and a replacer is too slow to run when there is none.
  return json.includes('\\ud')
    ? JSON.stringify(value, (_, member) => (typeof member === 'string' ? member.toWellFormed() : member))
    : json
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

export const excerpt = (text: string, limit: number): string =>
  (text.length > limit ? `${text.slice(0, limit)}…` : text).replace(/\p{Cc}/gu, ' ').toWellFormed()

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

/** A UTF-16 unit takes three bytes at most, so short text needs no counting. */
export const passesBytes = (text: string, limit: number): boolean =>
  text.length > limit || (text.length * 3 > limit && new TextEncoder().encode(text).length > limit)

export const shellWord = (word: string): string =>
  /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
