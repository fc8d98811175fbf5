// Turns a result that was made for a model into plain data for a script, or a clear error.
import type { BuiltinToolResults, ToolCallResult } from 'claude-code'
import { NOT_TEXT, TOO_LARGE } from '../files.ts'
import { type Answer, RESULT_BYTES } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { passesBytes } from '../text.ts'
import { fromBash } from './bash.ts'
import { NEVER_ANSWERED, fromMcp } from './mcp.ts'
import { isDeniedPath, isWithheld } from './refusals.ts'
import { CUT, denied, done, failed, unknown } from './states.ts'
import { serverOf } from './tools.ts'

type Sent = Pick<NestedCall, 'tool' | 'input' | 'command' | 'task'>

const CUT_MARK = /\n\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.(\n|$)/

export function toAnswer(call: Sent, ran: ToolCallResult): Answer {
  if (ran.deny !== undefined) return denied(ran.deny)
  const answer = ran.isError
    ? fromError(call.tool, ran.text ?? String(ran.result))
    : fromResult(call, ran.result, ran.text)
  return passesBytes(answer.text, RESULT_BYTES) ? unknown(`The result ${TOO_LARGE}`) : answer
}

function fromError(tool: string, shown: string): Answer {
  const text = shown.replace(/^<tool_use_error>([^]*)<\/tool_use_error>$/, '$1')
  const truncated = CUT_MARK.test(text) || undefined
  const [, code, output = ''] = (tool === 'Bash' && /^Exit code (\d+)(?:\n([^]*))?$/.exec(text)) || []
  const wasEnded =
    tool === 'Bash' &&
    /^Command timed out after |<error>Command was aborted before completion<\/error>$/.test(output || text)
  if (wasEnded) return unknown(text)
  if (code !== undefined) return { ...failed(output), exitCode: Number(code), truncated }
  if (isDeniedPath(text)) return denied(text)
  // An agent that breaks off may have done any part of its task.
  if (tool === 'Agent' && text.startsWith('Agent terminated early')) return unknown(text)
  return {
    ...(isWithheld(text) || (serverOf(tool) && NEVER_ANSWERED.test(text)) ? unknown(text) : failed(text)),
    truncated,
  }
}

function fromResult(call: Sent, result: unknown, text: string | undefined): Answer {
  const { tool } = call
  if (serverOf(tool)) return fromMcp(result)
  if (typeof result !== 'object' || result === null) return done(text ?? String(result ?? ''))
  if (tool === 'Bash') return fromBash(call, result as BuiltinToolResults['Bash'], text ?? '')
  const trouble = troubleIn(tool, result as Record<string, unknown>)
  if (trouble) return trouble(text ?? JSON.stringify(result))
  if (tool === 'Read') return fromRead(result as BuiltinToolResults['Read'])
  if (tool === 'WebFetch') return fromWebFetch(result as BuiltinToolResults['WebFetch'])
  if (tool === 'Agent') return fromAgent(call, result as BuiltinToolResults['Agent'], text ?? '')
  if (tool.includes('McpResource') || text === undefined) return done(JSON.stringify(result))
  return text.startsWith('<persisted-output>') ? unknown(CUT) : done(text)
}

/** Many built-in tools resolve whatever happened, and say so only in a field. These are all that their types declare. */
function troubleIn(tool: string, fields: Record<string, unknown>): ((text: string) => Answer) | undefined {
  const is = (value: unknown, ...names: string[]): boolean => names.some(name => fields[name] === value)
  const words = [
    fields.outcome,
    fields.status,
    fields.state,
    fields.delivery,
    tool === 'SendToProject' && fields.message,
  ]
  const says = (pattern: RegExp): boolean => words.some(word => pattern.test(String(word)))
  // A staged change is applied if its reviewer accepts it.
  if (is(true, 'staged', 'truncated', 'mayExist', 'setupUncertain') || says(/^(unconfirmed|uncertain|working|5\d\d)$/))
    return unknown
  const hasFailed =
    is(false, 'ok', 'success', 'isDone', 'ready') ||
    is(true, 'isError', 'opt_in_required') ||
    Boolean(fields.error ?? fields.files_error ?? fields.editsNotWritten ?? fields.disabledReason) ||
    says(/^(failed|refused|cancelled|conflict|missing|not_found|not_sent|unavailable|[34]\d\d)$/) ||
    (tool === 'LSP' && fields.resultCount === undefined) ||
    (tool === 'WebSearch' && [fields.results].flat().some(part => String(part).startsWith('Web search error:')))
  return hasFailed ? failed : undefined
}

function fromRead(read: BuiltinToolResults['Read']): Answer {
  if (read.type === 'image')
    return done('', { content: [{ type: 'image', data: read.file.base64, mimeType: read.file.type }] })
  if (read.type === 'pdf' || read.type === 'parts')
    return failed('A script cannot read a PDF. Read it directly, or run pdftotext in a command.')
  // `truncatedByTokenCap` says nothing here: Claude Code keeps it on a result that whole.ts has completed.
  if (read.type !== 'text') return failed(CUT)
  return read.file.notText ? failed(NOT_TEXT) : done(read.file.content)
}

/** A redirect to another host is a note too. */
const fromWebFetch = ({ code, siteStatus, codeText, result }: BuiltinToolResults['WebFetch']): Answer =>
  code >= 200 && code < 300 ? done(result) : failed(`HTTP ${siteStatus ?? code} ${codeText}\n${result}`)

function fromAgent({ input }: Sent, ran: BuiltinToolResults['Agent'], note: string): Answer {
  if (ran.status !== 'completed')
    return input.run_in_background === true
      ? done(note)
      : unknown(`The agent goes on in the background, so there is no answer yet.\n${note}`)
  const texts = ran.content.map(block => block.text)
  if (ran.turnLimit)
    return unknown(`The agent stopped at its limit of ${ran.turnLimit.turns} turns.\n${texts.join('\n')}`)
  // Besides advice, a note in front can be a warning from auto mode, which must not get lost in the data.
  const notes = texts.splice(0, ran.harnessNoteCount ?? 0)
  const doubt = ran.noReportNote ?? ran.handbackReport?.warning ?? notes.find(text => !ran.adviceNotes?.includes(text))
  const report = ran.handbackReport?.text ?? texts.slice(0, texts.length - (ran.harnessTailCount ?? 0)).join('\n')
  return doubt === undefined && ran.handback !== 'withheld'
    ? done(report)
    : unknown(`${doubt ?? 'Its report was withheld.'}\n${report}`)
}
