// Serves a script's `lines()`. Each piece of the file is one Read, and stands as that Read's result before
// PostToolUse, so the user's rules and hooks meet it as they meet any Read.
import type { BuiltinToolResults, EngineInterface, ToolCallResult } from 'claude-code'
import { failed } from '../host/states.ts'
import { isRefusedForSize } from '../host/whole.ts'
import type { Answer } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { messageOf } from '../text.ts'

/** Marks such a Read, and says which piece. Claude Code never sees it. */
export const wantsLines = (call: NestedCall): boolean => call.tool === 'Read' && '$lines' in call.input

/** At `tool.run`. `ran` is what Claude Code made of the whole file. */
export async function readPiece(
  $: EngineInterface,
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
  const output = { stdout: '', stderr: '' }
  try {
    const reader = $.process.spawn({ argv: [call.run.plugin.binary.found?.path ?? '', 'lines'], input })
    for await (const { stream, text } of reader) output[stream] += text
    if ((await reader.result).code !== 0) return { deny: output.stderr.replace('codemode: ', '').trim() }
  } catch (error) {
    return { deny: messageOf(error) }
  }
  call.nextPiece = output.stdout.slice(0, output.stdout.indexOf('\n') + 1)
  const content = output.stdout.slice(call.nextPiece.length)
  const numLines = content.split('\n').length
  const file = { filePath, content, numLines, startLine: 1, totalLines: numLines }
  return { result: { type: 'text', file }, context: ran.context }
}

/** Puts the place of the next piece before the text, now that no hook can change it. */
export function withNextPiece({ nextPiece }: NestedCall, answer: Answer): Answer {
  if (answer.state !== 'done') return answer
  return nextPiece ? { ...answer, text: nextPiece + answer.text } : failed('A hook changed or answered this Read.')
}
