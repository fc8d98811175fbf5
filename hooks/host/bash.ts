// Turns the end of a command into an answer.
import type { BuiltinToolResults } from 'claude-code'
import type { Answer } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { CUT, done, failed, unknown } from './states.ts'

type Sent = Pick<NestedCall, 'command' | 'input' | 'task'>

/** Bash names the line, in any language, and zsh its `eval`. */
const SHELL_COMPLAINT = /^(\S*sh: (eval: )?\S+ \d+ ?: |\(eval\):)/m

export function fromExit({ command }: Sent, output: string, exitCode: number): Answer {
  const hasComplained = (program: string): boolean =>
    output.startsWith(`${program}: `) || output.includes(`\n${program}: `)
  const unless = exitCode === 1 ? command?.excusedUnless : undefined
  const isExcused = unless && !SHELL_COMPLAINT.test(output) && !unless.some(hasComplained)
  return { ...(exitCode === 0 || isExcused ? done(output) : failed(output)), exitCode }
}

export function fromBash(call: Sent, ran: BuiltinToolResults['Bash'], note: string): Answer {
  if (call.task?.isRead) {
    if (call.task.exitCode !== undefined) return fromExit(call, ran.stdout, call.task.exitCode)
    const why =
      call.input.timeout === undefined ? 'was stopped' : `timed out after ${call.input.timeout} ms, and was ended`
    return unknown(`The command ${why}.${ran.stdout && ` Its output so far:\n${ran.stdout}`}`)
  }
  if (ran.backgroundTaskId !== undefined) {
    if (call.input.run_in_background === true) return done(note)
    const why = ran.timedOutAfterMs === undefined ? 'was moved aside' : `timed out after ${ran.timedOutAfterMs} ms`
    return unknown(
      `The command ${why}, and goes on in the background as task ${ran.backgroundTaskId}. Check on it before you run it again with a larger timeout.`,
    )
  }
  if (ran.interrupted) return unknown('The command was interrupted.')
  if (ran.persistedOutputPath ?? ran.unsavedOutputNote) return { ...unknown(CUT), truncated: true }
  // Claude Code judges an exit 1 by the last command of a list, whichever one failed.
  return fromExit(call, ran.stdout, (ran.exitMeaning ?? ran.returnCodeInterpretation) ? 1 : 0)
}
