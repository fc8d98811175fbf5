// Serves a script's `lines()`. Each piece of the file is one Read, and stands as that Read's result before
// PostToolUse, so the user's rules and hooks meet it as they meet any Read.
import type { BuiltinToolResults, ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { failed } from '../host/states.ts'
import { isRefusedForSize } from '../host/whole.ts'
import type { Answer } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { messageOf } from '../text.ts'

/** Marks such a Read, and says which piece. Claude Code never sees it. */
export const wantsLines = (call: NestedCall): boolean => call.tool === 'Read' && '$lines' in call.input

/** At `tool.run`. `ran` is what Claude Code made of the whole file. */
export async function readPiece(
  api: Api,
  call: NestedCall,
  allowed: Record<string, unknown>,
  ran: ToolCallResult,
): Promise<ToolCallResult> {
  if (ran.deny !== undefined || (ran.isError && !isRefusedForSize(ran))) return ran
  if ((allowed.offset ?? allowed.limit) !== undefined) return { deny: 'A hook allows only a part of this file.' }
  if (['image', 'pdf', 'parts'].includes((ran.result as BuiltinToolResults['Read'])?.type))
    return { deny: 'It is not text.' }
  const filePath = String(allowed.file_path)
  const input = JSON.stringify({ ...Object(call.input.$lines), path: filePath })
  let piece: string
  try {
    piece = await helper(api, call.run.plugin.binary, ['lines'], input)
  } catch (error) {
    return { deny: messageOf(error) }
  }
  call.nextPiece = piece.slice(0, piece.indexOf('\n') + 1)
  const content = piece.slice(call.nextPiece.length)
  const numLines = content.split('\n').length
  const file = { filePath, content, numLines, startLine: 1, totalLines: numLines }
  return { result: { type: 'text', file }, context: ran.context }
}

/** Puts the place of the next piece before the text, now that no hook can change it. */
export function withNextPiece({ nextPiece }: NestedCall, answer: Answer): Answer {
  if (answer.state !== 'done') return answer
  return nextPiece ? { ...answer, text: nextPiece + answer.text } : failed('A hook changed or answered this Read.')
}
