// Turns a result that was made for a model into plain data for a script, or a clear error.
import type { BuiltinToolResults, ToolCallResult } from 'claude-code'
import { type Answer, RESULT_BYTES } from '../protocol.ts'
import { passesBytes } from '../text.ts'
import { NOT_TEXT, TOO_LARGE } from '../files.ts'
import { isDeniedPath, isWithheld } from './refusals.ts'
import { serverOf } from './tools.ts'
import { isSpillNote } from './whole.ts'

type Block = { type: string; text?: string; source?: { data?: string; media_type?: string } }

const CUT_MARK = /\n\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.(\n|$)/
const NEVER_ANSWERED = /Connection closed|MCP error -3200[01]|timed out|transport dropped/i

const done = (text: string, more?: Partial<Answer>): Answer => ({ state: 'done', text, ...more })
export const failed = (text: string): Answer => ({ state: 'failed', text })
export const denied = (text: string): Answer => ({ state: 'denied', text })
/** Also for a call that ran but whose result cannot be given, so that `resume` does not repeat it unasked. */
export const unknown = (text: string): Answer => ({ state: 'unknown', text })

const CUT = 'Claude Code cut this result and kept no whole copy. Ask for less at a time.'

export function toAnswer(tool: string, input: Record<string, unknown>, ran: ToolCallResult): Answer {
  if (ran.deny !== undefined) return denied(ran.deny)
  const answer = ran.isError
    ? fromError(tool, ran.text ?? String(ran.result))
    : fromResult(tool, input, ran.result, ran.text)
  return passesBytes(answer.text, RESULT_BYTES) ? unknown(`The result ${TOO_LARGE}`) : answer
}

function fromError(tool: string, shown: string): Answer {
  const text = shown.replace(/^<tool_use_error>([^]*)<\/tool_use_error>$/, '$1')
  const truncated = CUT_MARK.test(text) || undefined
  const [, code, output = ''] = (tool === 'Bash' && /^Exit code (\d+)(?:\n([^]*))?$/.exec(text)) || []
  if (code !== undefined) return { ...failed(output), exitCode: Number(code), truncated }
  if (isDeniedPath(text)) return denied(text)
  return {
    ...(isWithheld(text) || (serverOf(tool) && NEVER_ANSWERED.test(text)) ? unknown(text) : failed(text)),
    truncated,
  }
}

function fromResult(tool: string, input: Record<string, unknown>, result: unknown, text: string | undefined): Answer {
  if (serverOf(tool)) return fromMcp(result)
  if (typeof result !== 'object' || result === null) return done(text ?? String(result ?? ''))
  if (tool === 'Read') return fromRead(result as BuiltinToolResults['Read'])
  if (tool === 'Bash') return fromBash(result as BuiltinToolResults['Bash'], input, text ?? '')
  if (tool === 'WebFetch') return done((result as BuiltinToolResults['WebFetch']).result)
  if (tool === 'Agent' && 'content' in result && Array.isArray(result.content)) return fromBlocks(result.content)
  if (tool.includes('McpResource') || text === undefined) return done(JSON.stringify(result))
  return text.startsWith('<persisted-output>') ? unknown(CUT) : done(text)
}

function fromRead(read: BuiltinToolResults['Read']): Answer {
  if (read.type === 'image')
    return done('', { content: [{ type: 'image', data: read.file.base64, mimeType: read.file.type }] })
  if (read.type === 'pdf' || read.type === 'parts')
    return failed('A script cannot read a PDF. Read it directly, or run pdftotext in a command.')
  // `truncatedByTokenCap` says nothing here: the host keeps it on a result that whole.ts has completed.
  if (read.type !== 'text') return failed(CUT)
  return read.file.notText ? failed(NOT_TEXT) : done(read.file.content)
}

function fromBash(ran: BuiltinToolResults['Bash'], input: Record<string, unknown>, note: string): Answer {
  if (ran.backgroundTaskId !== undefined) {
    if (input.run_in_background === true) return done(note)
    const why = ran.timedOutAfterMs === undefined ? 'was moved aside' : `timed out after ${ran.timedOutAfterMs} ms`
    return unknown(
      `The command ${why}, and goes on in the background as task ${ran.backgroundTaskId}. Check on it before you run it again with a larger timeout.`,
    )
  }
  if (ran.interrupted) return unknown('The command was interrupted.')
  if (ran.persistedOutputPath ?? ran.unsavedOutputNote) return { ...unknown(CUT), truncated: true }
  return done(ran.stdout, { exitCode: (ran.exitMeaning ?? ran.returnCodeInterpretation) ? 1 : 0 })
}

function fromMcp(result: unknown): Answer {
  if (Array.isArray(result)) return fromBlocks(result)
  if (isSpillNote(result)) return unknown(CUT)
  return done(typeof result === 'string' ? result : (JSON.stringify(result) ?? ''))
}

function fromBlocks(all: Block[]): Answer {
  // The host adds a line of its own after each picture.
  const blocks = all.filter((block, at) => !(all[at - 1]?.type === 'image' && block.text?.startsWith('[Image')))
  const text = blocks.flatMap(block => block.text ?? []).join('\n')
  if (/\[OUTPUT TRUNCATED - exceeded \d+ token limit\]/.test(blocks.at(-1)?.text?.slice(0, 100) ?? ''))
    return unknown(CUT)
  if (blocks.every(block => block.type === 'text')) return done(text, { textBlocks: blocks.length })
  return done(text, {
    content: blocks.map(({ source, ...block }) =>
      source ? { ...block, data: source.data, mimeType: source.media_type } : block,
    ),
  })
}
