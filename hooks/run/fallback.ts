// The report of a run whose child gave none, made from what the host saw.
import type { Report } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { counted, excerpt } from '../text.ts'

const OUTPUT_CHARS = 4000
const CALLS_LISTED = 25

export function fallbackReport(cause: string, output: string, calls: NestedCall[], spillPath: string): Report {
  const effects = calls.filter(call => !call.isReadOnly && call.state !== undefined)
  const lines = effects.map(
    ({ id, tool, input, state }) =>
      `#${id} ${tool} ${excerpt(JSON.stringify(input), 120)} — ${state}${state === 'unknown' ? ': it may have taken effect' : ''}`,
  )
  const reads = calls.filter(call => call.isReadOnly).length
  const write = (printed: string, listed: string[]): string =>
    [
      printed.trimEnd() && `${printed.trimEnd()}\n`,
      `The script's process failed: ${cause}.`,
      calls.length > 0 && 'Calls that ran:',
      ...listed,
      reads > 0 && `Read-only: ${counted(reads, 'call')}`,
      effects.length > 0 && 'To go on without repeating the done calls, send the script with resume: true.',
    ]
      .filter(Boolean)
      .join('\n')
      .toWellFormed()
  const whole = write(output, lines)
  const text = write(
    output.length > OUTPUT_CHARS ? `${output.slice(0, OUTPUT_CHARS)}\n[… more is in ${spillPath}]` : output,
    lines.length > CALLS_LISTED
      ? [...lines.slice(0, CALLS_LISTED), `… and ${lines.length - CALLS_LISTED} more, listed in ${spillPath}`]
      : lines,
  )
  return { ok: false, text, spill: text === whole ? null : whole, images: [], stored: {}, shapes: {} }
}
