// Follows a command that Claude Code runs as a background task, which is the only kind whose whole output it keeps
// on a failure, and whose `cd` moves nothing.
import type { BuiltinToolResults, ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import { readBytes } from '../files.ts'
import { splitOutput } from '../host/tasks.ts'
import type { NestedCall, Task } from '../state.ts'

/** Claude Code gives a hook 10 s of its own, and 20 minutes while it waits for a process. */
const UNAIDED_MS = 2000
const HOLD_SECONDS = 1140
/** The file's last line may come a moment after the notice. */
const READS = 20

/** At `tool.run`. It answers with the output, so that PostToolUse hooks see it, and can redact it, before the script. */
export async function runCommand(
  api: Api,
  call: NestedCall,
  next: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  if (call.task) return taskResult(api, call, call.task)
  const { hostId = '', run, input } = call
  const { awaitedTasks, outside } = run.plugin
  const ended = Promise.withResolvers<void>()
  // The notice can come before the task's id does.
  awaitedTasks.set(hostId, ended.resolve)
  const startedAt = Date.now()
  const ran = await next()
  const { backgroundTaskId: id, backgroundOutputPath: path } = Object(ran.result) as BuiltinToolResults['Bash']
  if (id === undefined || path === undefined) {
    awaitedTasks.delete(hostId)
    return ran
  }
  const task: Task = (call.task = { path, ended: ended.promise, isOver: false })
  const stop = (): void =>
    void (
      task.isOver ||
      outside(() => api.tool.stopTask(id))
        .catch(() => {})
        .then(() => ended.resolve())
    )
  const timer =
    typeof input.timeout === 'number' && api.clock.after(Math.max(startedAt + input.timeout - Date.now(), 0), stop)
  if (run.cancel.signal.aborted) stop()
  run.cancel.signal.addEventListener('abort', stop)
  void task.ended.then(() => {
    task.isOver = true
    if (timer) timer.cancel()
    run.cancel.signal.removeEventListener('abort', stop)
  })
  await hold(api, task)
  return task.isOver ? taskResult(api, call, task) : ran
}

/** Waits for the task as long as a hook may. */
async function hold(api: Api, task: Task): Promise<void> {
  const brief = Promise.withResolvers<void>()
  const timer = api.clock.after(UNAIDED_MS, brief.resolve)
  await Promise.race([task.ended, brief.promise])
  timer.cancel()
  if (task.isOver) return
  const sleeper = api.programs.spawn(['sleep', String(HOLD_SECONDS)])
  sleeper.result.catch(() => {})
  await Promise.race([task.ended, sleeper.next().catch(() => {})])
  sleeper.return({ code: null, signal: null }).catch(() => {})
}

async function taskResult(api: Api, call: NestedCall, task: Task): Promise<ToolCallResult> {
  for (let reads = 0; reads < READS; reads++) {
    const end = splitOutput(new TextDecoder().decode(await readBytes(api, task.path)))
    if (end !== undefined) {
      const { output: stdout, exitCode } = end
      call.task = { ...task, isRead: true, exitCode }
      const note = exitCode === undefined ? 'Stopped before its end' : `Exit code ${exitCode}`
      return {
        result: { stdout, stderr: '', interrupted: false, ...(exitCode !== 0 && { returnCodeInterpretation: note }) },
      }
    }
    await api.clock.sleep(25)
  }
  throw new Error('Claude Code did not say how the command ended, so it may still be running.')
}
