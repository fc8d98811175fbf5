// Carries out what the host needs of Claude Code's plugin API. Each action is little more than one call.
import type { Api } from '../api.ts'
import { makeCall } from '../calls/open.ts'
import { filePathOf } from '../claude-code/tools.ts'
import { shapesFile } from '../paths.ts'
import { TOOL } from '../prompt.ts'
import type { Action, ActionReplies } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import { wishedCatalog } from '../tools/catalog.ts'
import { keepRun, readRun } from '../view/kept.ts'

type Kind = Exclude<keyof ActionReplies, 'next' | 'hold'>
type Handlers = {
  [K in Kind]: (body: Extract<Action, Record<K, unknown>>[K]) => Promise<ActionReplies[K] | void> | void
}

/** A cut can come before the call that it is for has begun. */
function cutOf({ cuts }: Plugin, key: number): AbortController {
  const cut = cuts.get(key) ?? new AbortController()
  cuts.set(key, cut)
  return cut
}

async function lastScript(api: Api): Promise<string | null> {
  const uses = (await api.session.messages()).flatMap(message => message.toolUses)
  for (const { tool, text, isError, tool_use_id, input } of uses.reverse()) {
    // A script that the person stopped has no error result.
    if (
      tool === TOOL &&
      text !== undefined &&
      !isError &&
      (await readRun(api, tool_use_id, false))?.state !== 'stopped'
    )
      return String(input.code)
  }
  return null
}

export function perform(api: Api, plugin: Plugin, action: Action): unknown {
  const cuttable = <T>(key: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    work(cutOf(plugin, key).signal).finally(() => plugin.cuts.delete(key))
  const handlers: Handlers = {
    call: sending => cuttable(sending.key, signal => makeCall(api, plugin, sending, signal)),
    complete: ([key, wish]) => cuttable(key, signal => api.complete(Object(wish), signal)),
    cut: key => cutOf(plugin, key).abort(),
    check: ([tool, input]) => api.tool.check({ tool, input }),
    choose: ([question, options]) => api.ui.ask(question, { options, header: 'Script' }),
    awaitTask: key => plugin.calls.get(key)?.notice,
    stopTask: async id => void (await api.tool.stopTask(id)),
    setting: api.setting,
    state: key => api.state[key](),
    setStore: async ([file, version]) => (await api.state.setStore({ version: 1, file }, version)).isSet,
    async place() {
      const [root, cwd, home = ''] = await Promise.all([api.session.root(), api.session.cwd(), api.env.home()])
      return { root, cwd, home, ...plugin.screen }
    },
    agents: () => api.agent.list(),
    async usage() {
      const [{ context, cost }, smallModel] = await Promise.all([api.session.usage(), api.env.smallModel()])
      return { tokens: context.tokens, usd: cost?.usd, budgetUsd: plugin.budgetUsd, smallModel }
    },
    progress: async ([id, row]) => void (await api.state.setProgress(id, Object(row))),
    moved: api.state.setMoved,
    async finish([id, row, text]) {
      keepRun(api, plugin, Object(row), () => id)
      // A person's No, or a hook's stop, starts no turn. After Esc, Claude Code lets none start.
      if (text && (Object(row).state === 'stopped' || (await api.wake(text)).drop?.includes('was stopped')))
        await api.remind(text)
    },
    catalog: wish => wishedCatalog(api, plugin, wish),
    shapesFile: () => shapesFile(api),
    async seenFiles(agentId) {
      const messages = await api.session.messages(agentId ?? undefined)
      const files = messages.flatMap(({ toolUses, text }) => [
        ...toolUses.flatMap(({ tool, input }) => filePathOf(tool, input) ?? []),
        ...(text.match(/(?<=@)[^\s#]+/g) ?? []),
      ])
      return [messages.length, files]
    },
    lastScript: () => lastScript(api),
  }
  const [[kind, body]] = Object.entries(action) as [[Kind, never]]
  return handlers[kind](body)
}
