// Picks what to show of the text that the model read.
import { withoutErrorLabel } from '../host/rows.ts'

/** How the child and the host word the cause of a failure. */
const CAUSE = /^(\w*(Error|Exception)\b|Un(caught|handled)\b|The script|The user declined)/
const LEDGER = /\n+Calls that ran:\n/g

export function outputText(output: unknown, isErrored: boolean): string {
  if (Array.isArray(output))
    return output.map(block => (block?.type === 'text' ? String(block.text) : `[${String(block?.type)}]`)).join('\n')
  if (typeof output !== 'string') return ''
  return (isErrored ? withoutErrorLabel(output) : output).trimEnd()
}

/** A failure reads: output, cause, calls. With little room the cause matters most, and the calls have rows of their own. */
export function causeIn(text: string): string {
  const paragraphs = text.slice(0, [...text.matchAll(LEDGER)].at(-1)?.index).split('\n\n')
  return paragraphs.slice(paragraphs.findLastIndex(paragraph => CAUSE.test(paragraph))).join('\n\n')
}
