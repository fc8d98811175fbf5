// What the child is told of Claude Code and its tools.
import type { Host } from '../protocol.ts'

/** Claude Code puts a short preview in place of a result past 50,000 characters. */
export const RESULT_CHARS = 49_000

export const HOST: Host = {
  limitNames: {
    timeoutSeconds: 'the timeoutSeconds setting',
    heapMib: 'the heapMib setting',
    maxCalls: 'the maxCalls setting',
  },
  resultChars: RESULT_CHARS,
  tools: {
    Read: { effect: 'reads', file: 'file_path' },
    Write: { effect: 'overwrites', file: 'file_path' },
    Edit: { file: 'file_path' },
    NotebookEdit: { file: 'notebook_path' },
    Bash: { command: 'command', ignored: ['timeout', 'description'] },
    Agent: { ignored: ['description'] },
    WebFetch: { effect: 'reads' },
    WebSearch: { effect: 'reads' },
  },
}
