// Follows a script's calls through Claude Code's events, and has the host decide at each where there is a choice.
// The matchers pick out the ids that Claude Code gives to calls made with `$.agent.call`, by any plugin.
import type {
  BuiltinToolResults,
  On,
  ToolCallInput,
  ToolCallResult,
  ToolCheckInput,
  ToolCheckResult,
} from 'claude-code'
import { type Api, apiOf } from '../api.ts'
import { filePathOf } from '../claude-code/tools.ts'
import { request, tell } from '../host/channel.ts'
import { absolutePath } from '../paths.ts'
import type { CallEvent } from '../protocol.ts'
import type { OpenCall, Plugin } from '../state.ts'
import { callsAt, forHost } from './open.ts'

type Origin = { plugin: string }

const isOwn = (origin: Origin): boolean => origin.plugin === 'codemode'

const eventOf = (calls: OpenCall[], input: unknown, more?: Partial<CallEvent>): CallEvent => ({
  keys: calls.map(({ key }) => key),
  input,
  isCertain: true,
  ...more,
})

const about = (e: { tool: string; agentId?: string; tool_use_id?: string }, input: unknown) => ({
  ...e,
  input: Object(input),
  id: e.tool_use_id,
})

/** Gives a function that passes an event on at most once, and what came of that if it has. */
function once<T>(next: () => Promise<T>): { next(): Promise<T>; result?: Promise<T> } {
  const passing: ReturnType<typeof once<T>> = { next: () => (passing.result ??= next()) }
  return passing
}

export function followCalls(on: On, plugin: Plugin): void {
  // By `tool.check` a path has been made absolute, and a hook may have rewritten a command, so several such calls could
  // not be told apart there.
  on(
    'tool.call',
    { tool: ['Bash', 'Write', 'Edit', 'NotebookEdit'], tool_use_id: /^toolu_plugin_agent_/ },
    ($, e, next) => {
      if (isOwn(next.origin)) callsAt(plugin, about(e, e))
      return next(e)
    },
  )

  // A plugin's query has no id, and runs nothing.
  on('tool.check', { tool: ['Bash', 'Write', 'Edit', 'NotebookEdit'], tool_use_id: /^/ }, async ($, e, next) => {
    if (e.tool_use_id?.startsWith('toolu_plugin_agent_'))
      return checked(apiOf($), plugin, e, await next(e), next.origin)
    // Undo must not take what a direct call does, while a script runs, for the script's.
    if (!e.isReadOnly) tell(plugin, { foreign: filePathOf(e.tool, Object(e.input)) ?? null })
    return next(e)
  })

  on(
    'tool.check',
    { tool: /^(?!(Bash|Write|Edit|NotebookEdit|Read)$)/, tool_use_id: /^toolu_plugin_agent_/, approver: 'person' },
    async ($, e, next) => checked(apiOf($), plugin, e, await next(e), next.origin),
  )

  // Claude Code shows its read-only mark only to hooks, so this answers the host's query for it.
  on('tool.check', { input: { description: 'codemode: does it only read?' } }, ($, e, next) =>
    isOwn(next.origin) && !e.tool_use_id
      ? { decision: 'deny', reason: e.isReadOnly ? 'It only reads.' : 'No.' }
      : next(e),
  )

  on('tool.judge', { tool_use_id: /^toolu_plugin_agent_/ }, async ($, e, next) => {
    // A call that any hook has rewritten comes from the engine, and is known only if an earlier event showed its id.
    const isCertain = isOwn(next.origin) || [...plugin.calls.values()].some(({ id }) => id === e.tool_use_id)
    const calls = callsAt(plugin, { ...about(e, e.input), ...(!isCertain && { id: undefined }) })
    if (!calls[0] || !(isCertain || next.origin.plugin === 'engine')) return next(e)
    const passing = once(() => next(e))
    const event = eventOf(calls, e.input, { isReadOnly: e.isReadOnly, isCertain })
    const [verdict, classified] = [await request(apiOf($), plugin, 'judge', event, passing), await passing.result]
    return classified?.decision === verdict.decision ? classified : verdict
  })

  on('classic.PermissionRequest', async ($, e, next) => {
    const calls = callsAt(plugin, { tool: e.tool_name, input: Object(e.tool_input), agentId: e.agent_id })
    if (!calls[0]) return next(e)
    const passing = once(() => next(e))
    const event = eventOf(calls, e.tool_input, { detail: e, isCertain: isOwn(next.origin) })
    const message = await request(apiOf($), plugin, 'permission', event, passing)
    return message ? { decision: { behavior: 'deny', message } } : passing.next()
  })

  // Only here can a result be made whole before every PostToolUse hook, and MCP tools cannot be named in advance.
  on('tool.run', { tool_use_id: /^toolu_plugin_agent_/ }, ($, e, next) =>
    isOwn(next.origin) ? run(apiOf($), plugin, e, () => next(e)) : next(e),
  ).catch(($, e, next) =>
    isOwn(next.origin) ? { deny: 'codemode could not make sure that this result is whole.' } : next(e),
  )

  on('prompt.attachment', { type: 'edited_text_file' }, async ($, e, next) => {
    const { text } = await next(e)
    return {
      text: text && plugin.channel ? await request(apiOf($), plugin, 'changeNote', [e.agentId ?? null, text]) : text,
    }
  })
}

async function checked(
  api: Api,
  plugin: Plugin,
  e: ToolCheckInput,
  verdict: ToolCheckResult,
  origin: Origin,
): Promise<ToolCheckResult> {
  const [call, other] = isOwn(origin) ? callsAt(plugin, about(e, e.input)) : []
  if (!call || other) return verdict
  // The result of a command in the background does not say whether it only reads.
  if (call.isAwaited) call.seen.isReadOnly = e.isReadOnly
  if (verdict.decision === 'ask') {
    const detail = { ...verdict, isCeilingUnread: e.isCeilingUnread }
    return (await request(api, plugin, 'check', eventOf([call], e.input, { detail }))) ? { decision: 'allow' } : verdict
  }
  if (call.hasGate)
    tell(plugin, { cleared: { key: call.key, isByRule: verdict.decision === 'allow' && !!verdict.rule } })
  return verdict
}

function isWhole(tool: string, { result }: ToolCallResult): boolean {
  if (tool !== 'Read') return !(typeof result === 'string' && result.startsWith('Error: result ('))
  const { type, file } = Object(result) as BuiltinToolResults['Read']
  return type === 'text' && !file.truncatedByTokenCap && file.numLines >= file.totalLines
}

async function run(
  api: Api,
  plugin: Plugin,
  e: ToolCallInput,
  next: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const calls = callsAt(plugin, about(e, e))
  const [call, other] = calls
  const given = filePathOf(e.tool, e)
  const path = given && (await absolutePath(api, given))
  const passing = once(async () => {
    for (const { seen } of calls) seen.hasRun = true
    if (!call || other) return next()
    if (call.hasGate && !call.isGuided) tell(plugin, { cleared: { key: call.key, isByRule: false } })
    const task: { id?: string; end(notice: string): void } = { end() {} }
    // The notice can come before the task's id does.
    if (call.isAwaited)
      call.notice = new Promise(end => plugin.awaitedTasks.set(e.tool_use_id, Object.assign(task, { end })))
    const ran = await next()
    task.id = Object(ran.result).backgroundTaskId
    if (!task.id) plugin.awaitedTasks.delete(e.tool_use_id)
    Object.assign(call.seen, { path, isReadOnly: call.seen.isReadOnly ?? ran.isReadOnly })
    return ran
  })
  // A plain call needs nothing of the host.
  if (!calls.some(({ isGuided }) => isGuided) && isWhole(e.tool, await passing.next())) return passing.next()
  const toHost = async (): Promise<object> => forHost(e.tool, await passing.next())
  const instead = await request(api, plugin, 'run', eventOf(calls, e, { path, isReadOnly: call?.seen.isReadOnly }), {
    next: toHost,
  })
  if (!instead) return passing.next()
  if ('early' in instead) return { result: instead.early }
  return 'deny' in instead ? instead : { ...instead, context: (await passing.result)?.context }
}
