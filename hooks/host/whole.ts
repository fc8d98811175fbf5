// Puts back what the host cut from a nested call's result. It runs after the call was allowed and
// before PostToolUse, so the user's hooks see, and can redact, all that the script gets.
import type { BuiltinToolResults, ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import { strictDecoder } from '../runtime.ts'
import { messageOf } from '../text.ts'
import { NOT_TEXT, asRead, readBytes } from '../files.ts'
import { readSaved } from './saved.ts'
import { splitName } from './tools.ts'

/** A Read's `file_path` is absolute. */
type Allowed = { tool: string; [argument: string]: unknown }

const REFUSED_FOR_SIZE = /^(<tool_use_error>)?(File|Notebook) content \(.*exceeds maximum allowed (size|tokens)/
const SPILL_NOTE =
  /^Error: result \([\d,]+ characters.*?\) exceeds maximum allowed tokens\. (?:Output has been saved to (.+)\.\nFormat: (.*))?/

export const isRefusedForSize = (ran: ToolCallResult): boolean => REFUSED_FOR_SIZE.test(ran.text ?? '')
export const isSpillNote = (result: unknown): boolean => typeof result === 'string' && SPILL_NOTE.test(result)

export async function makeWhole(
  api: Api,
  call: Allowed,
  ran: ToolCallResult,
  startedAt: number,
): Promise<ToolCallResult> {
  try {
    let result: unknown
    if (call.tool === 'Read') result = await wholeFile(api, call, ran)
    else if (ran.deny !== undefined || ran.isError) return ran
    else if (call.tool === 'Bash') result = await wholeOutput(api, ran.result as BuiltinToolResults['Bash'])
    else if (isSpillNote(ran.result)) result = await wholeMcpResult(api, call.tool, String(ran.result), startedAt)
    return result === undefined ? ran : { result, context: ran.context }
  } catch (error) {
    return { deny: messageOf(error) }
  }
}

export function wasCut(call: Allowed, ran: ToolCallResult): boolean {
  if (ran.deny !== undefined) return false
  if (ran.isError) return isRefusedForSize(ran)
  const read = ran.result as BuiltinToolResults['Read']
  if (read.type !== 'text') return ['notebook', 'file_unchanged'].includes(read.type)
  const { truncatedByTokenCap, startLine, numLines, totalLines } = read.file
  return (
    truncatedByTokenCap === true || (call.limit === undefined && Math.max(startLine, 1) - 1 + numLines < totalLines)
  )
}

async function wholeFile(api: Api, call: Allowed, ran: ToolCallResult): Promise<unknown> {
  if (!wasCut(call, ran)) return undefined
  const path = String(call.file_path)
  const bytes = await readBytes(api, path)
  let text: string
  try {
    text = strictDecoder().decode(bytes)
  } catch {
    throw new Error(NOT_TEXT)
  }
  const content = asRead(text, call.offset, call.limit)
  const lines = (of: string): number => of.split('\n').length
  return {
    type: 'text',
    file: {
      filePath: path,
      content,
      numLines: lines(content),
      startLine: Number(call.offset ?? 1),
      totalLines: lines(text),
    },
  }
}

async function wholeOutput(api: Api, result: BuiltinToolResults['Bash']): Promise<unknown> {
  const { persistedOutputPath, persistedOutputSize, stdoutHoldsOutputEnd: _, ...rest } = result
  if (persistedOutputPath === undefined) return undefined
  const bytes = await readBytes(api, persistedOutputPath)
  if (bytes.length < (persistedOutputSize ?? 0))
    throw new Error(
      'Claude Code kept only part of the output. Send it to a file, and go through that with lines(path).',
    )
  return { ...rest, stdout: new TextDecoder().decode(bytes).trimEnd() }
}

async function wholeMcpResult(api: Api, tool: string, note: string, startedAt: number): Promise<unknown> {
  const name = splitName(tool)
  const [, path = '', format = ''] = SPILL_NOTE.exec(note) ?? []
  const text = new TextDecoder().decode(await readSaved(api, path, `mcp-${name?.server}-${name?.tool}`, startedAt))
  if (format.startsWith('JSON array')) return JSON.parse(text)
  // Structured content is a bare string, as it is when small.
  return format.startsWith('JSON') ? text : [{ type: 'text', text }]
}
