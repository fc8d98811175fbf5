// How Claude Code tells of a command that runs in the background. Only its start has fields; the rest is wording.
import type { ToolCallResult } from 'claude-code'

const NOTICE = /<task-notification>\n<task-id>.*\n<tool-use-id>(.*?)<[^]*?<\/task-notification>/g

export const hasNotice = (text: string): boolean => text.includes('<task-notification>')

/** The ids of the calls whose tasks have ended, by the notices in `text`. */
export const noticedIn = (text: string): string[] => Array.from(text.matchAll(NOTICE), ([, id = '']) => id)

/** `replace` gives what stands for a call's notice, or nothing to keep it. */
export const withNotices = (text: string, replace: (id: string) => string | undefined): string =>
  text.replace(NOTICE, (notice, id) => replace(id) ?? notice)

/** Takes the host's last line off a task's output. There is no exit code if it was killed. */
export function splitOutput(file: string): { output: string; exitCode?: number } | undefined {
  const at = Math.max(file.lastIndexOf('\n[exited with code '), file.lastIndexOf('\n[killed]\n'))
  const end = /^\n\[(?:exited with code (\d+)|killed)\]\n/.exec(at === -1 ? '' : file.slice(at, at + 40))
  if (end === null) return undefined
  // Trimmed as a foreground command's is.
  const output = file
    .slice(0, at)
    .replace(/^\s*\n/, '')
    .trimEnd()
  return end[1] === undefined ? { output } : { output, exitCode: Number(end[1]) }
}

/** Background tasks are turned off, and nothing ran. */
export const lacksBackground = (ran: ToolCallResult): boolean =>
  ran.isError === true && /^<tool_use_error>InputValidationError[^]*`run_in_background`/.test(ran.text ?? '')
