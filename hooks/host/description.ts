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
  // Claude Code's defaults, which tests/e2e/transcript.test.mjs holds them to.
  shown: [
    {
      prefix: 'Read',
      wholeChars: 100_000,
      instead: [
        [0, 85_000],
        [262_144, 350],
      ],
      ranges: ['offset', 'limit'],
      numbersLines: true,
    },
    { prefix: 'ask', wholeChars: 0, instead: [], numbersLines: false },
    { prefix: 'Bash', wholeChars: 30_000, instead: [[0, 2000]], numbersLines: false },
    {
      prefix: 'mcp__',
      wholeChars: 50_000,
      instead: [
        [0, 2000],
        [100_000, 1200],
      ],
      numbersLines: false,
    },
    { prefix: '', wholeChars: 50_000, instead: [[0, 2000]], numbersLines: false },
  ],
  tools: {
    Read: { effect: 'reads', file: 'file_path' },
    Write: { effect: 'overwrites', file: 'file_path' },
    Edit: { file: 'file_path' },
    NotebookEdit: { file: 'notebook_path' },
    Bash: { command: 'command', ignored: ['timeout', 'description'] },
    Agent: { ignored: ['description'] },
    WebFetch: { effect: 'reads' },
    WebSearch: { effect: 'reads' },
    ask: { effect: 'computes' },
  },
}
