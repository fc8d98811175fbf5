// The globals that need Claude Code's own tools, and so are left out of the gateway's types.

/**
 * In Claude Code, runs a Bash command. Each value is quoted, and an array gives several words; write \${NAME} for the
 * shell's own variable. A failing exit throws a ToolError, unless `.nothrow()` follows, or it is the "no match" of grep
 * or the "differs" of diff and `.text()` or `.lines()` follows.
 * Backslashes reach the shell as typed, so do not double them: write grep -P '\d+'.
 */
declare function $(command: TemplateStringsArray, ...values: unknown[]): RunningCommand
interface RunningCommand extends Promise<{ stdout: string; exitCode: number }> {
  /** stdout and stderr together. */
  text(): Promise<string>
  lines(): Promise<string[]>
  json(): Promise<any>
  /** stdout exactly, without stderr. */
  bytes(): Promise<Uint8Array>
  /** Up to 32 MiB. */
  stdin(input: string | Uint8Array): this
  nothrow(): this
  timeout(ms: number): this
  cwd(folder: string): this
  env(variables: Record<string, string>): this
  /** Runs it beside the script, as for a server. It ends with the script. */
  start(): Promise<StartedCommand>
}
interface StartedCommand {
  /** The next line of its output that matches. It throws if the command ends first, or after 60 s. */
  waitFor(line: string | RegExp, options?: { timeoutMs?: number }): Promise<string>
  /** All that it has printed so far. */
  output(): Promise<string>
  stop(): Promise<void>
  /** Once it has ended by itself. */
  readonly exitCode: number | undefined
}

/** The scripts that run in the background: `list` gives their latest output, and `stop` the result of one. */
declare const jobs: { list(): Promise<string>; stop(id: string): Promise<string> }
