// What the plugin keeps with a conversation. Internal; each value carries its format's version.

export type CodemodeStoreRef = { version: 1; file: string }

export type CodemodeCallRow = {
  id: number
  tool: string
  target: string
  state: 'running' | 'waiting' | 'done' | 'failed' | 'denied' | 'unknown' | 'cancelled'
  ms: number
  /** Why it is not done. */
  note?: string
}

export type CodemodeFileRow = {
  path: string
  kind: 'created' | 'changed' | 'deleted'
  added: number
  removed: number
  /** Whole unified-diff hunks. */
  diff: string
  /** Some of the change is not in `diff`. */
  isCut: boolean
}

/**
 * The requests that `ask` made, and those with which auto mode judged calls. Absent where there were none.
 * A price is in tokens of plain input.
 */
export type CodemodeCost = Partial<
  Record<'modelCalls' | 'modelTokens' | 'modelPrice' | 'verdicts' | 'verdictPrice', number>
> & {
  /** Negative if scripts cost more than direct calls. */
  savedPrice?: number
  /** Format 1 has this in place of prices: what scripts kept out of the context. */
  savedChars?: number
}

/** What is drawn of one script. The counts cover every call and file, and the rows only some. */
export type CodemodeRun = CodemodeCost & {
  version: 1 | 2
  state: 'running' | 'done' | 'failed' | 'stopped' | 'interrupted'
  ms: number
  callCount: number
  /** Calls that ended in any state but done. */
  troubleCount: number
  /** The start of the script, if a person ran it: that row has no input to show. */
  code?: string
  calls: CodemodeCallRow[]
  /** The end of what it has printed, while it runs and after Esc. Or its result, if it ended in the background. */
  printed?: string
  fileCount: number
  added: number
  removed: number
  files: CodemodeFileRow[]
  /** Absent while it runs, and in format 1. */
  summary?: string
}

export type CodemodeTotals = CodemodeCost & {
  version: 1 | 2
  scripts: number
  calls: number
  /** The runs that are kept, oldest first: each one's id and its size as JSON. */
  kept: [id: string, chars: number][]
}

declare module 'claude-code' {
  interface PluginState {
    codemode: {
      store: CodemodeStoreRef
      /** By tool use id, while the script runs. It does not outlast the process. */
      progress: StateFamily<CodemodeRun>
      /** By tool use id, once the script has ended. */
      run: StateFamily<CodemodeRun>
      history: CodemodeTotals
      /** How many scripts are in the background. It outlasts a reload of the plugin, and not the process. */
      moved: number
    }
  }
}
