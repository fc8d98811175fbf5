// Turns an MCP tool's result into an answer.
import type { Answer } from '../protocol.ts'
import { CUT, done, unknown } from './states.ts'
import { isSpillNote } from './whole.ts'

type Block = { type: string; text?: string; source?: { data?: string; media_type?: string } }

/** No field tells a tool's own error from a fault on the way, so these are the client's and the transport's own words. */
export const NEVER_ANSWERED =
  /^(MCP (server|tool) "|MCP error -32(00[01]|603|700)\b|MCP error -32602: Invalid tools\/call result|(Request timed out|Connection closed|Not connected|Maximum total timeout exceeded|fetch failed|terminated)\.?$|Error POSTing to endpoint|Streamable HTTP error|SSE error|Unexpected content type|JSON Parse error|The (socket connection was closed|operation (timed out|was aborted))|Structured content does not match|Failed to validate structured content|Tool \S+ has an output schema)/
const MOVED = /^MCP tool ".*" .*moved to the background as task (\S+)/
const LONG_INTEGER = /"(?:[^"\\]|\\.)*"|-?[\d.]+(?:e[+-]?\d+)?/g

export function fromMcp(result: unknown): Answer {
  if (Array.isArray(result)) return fromBlocks(result)
  if (isSpillNote(result)) return unknown(CUT)
  return fromStructured(typeof result === 'string' ? result : (JSON.stringify(result) ?? ''))
}

/** Claude Code has rounded any integer past 2^53, and in exponent form it no longer looks exact. */
function fromStructured(json: string): Answer {
  if (!/^[[{]/.test(json) || !/\d{16}/.test(json)) return done(json)
  const isLong = (token: string): boolean => /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))
  const text = json.replace(LONG_INTEGER, token => (isLong(token) ? Number(token).toExponential() : token))
  return done(text, text === json ? {} : { rounded: true })
}

function fromBlocks(all: Block[]): Answer {
  // Claude Code adds a line of its own after each picture.
  const blocks = all.filter((block, at) => !(all[at - 1]?.type === 'image' && block.text?.startsWith('[Image')))
  const text = blocks.flatMap(block => block.text ?? []).join('\n')
  const task = MOVED.exec(text.slice(0, 500))?.[1]
  if (task !== undefined)
    return unknown(
      `Claude Code moved this slow call to the background as task ${task}. Its result will come to you, not to the script.`,
    )
  if (/\[OUTPUT TRUNCATED - exceeded \d+ token limit\]/.test(blocks.at(-1)?.text?.slice(0, 100) ?? ''))
    return unknown(CUT)
  if (blocks.every(block => block.type === 'text')) return done(text, { textBlocks: blocks.length })
  return done(text, {
    content: blocks.map(({ source, ...block }) =>
      source ? { ...block, data: source.data, mimeType: source.media_type } : block,
    ),
  })
}
