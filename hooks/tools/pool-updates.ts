// Keeps the pool up to date. Settings that move tools need all their names before the first request, so they get a hook
// on Claude Code's list. That hook slows every start, so with other settings the list is asked for when it is needed.
import type { On } from 'claude-code'
import { type Api, apiOf } from '../api.ts'
import { movesTools } from '../settings.ts'
import type { Plugin } from '../state.ts'
import { exposure } from './exposure.ts'

export function followList(on: On, plugin: Plugin): void {
  on('tool.list', async ($, e, next) => {
    const listed = await next(e)
    if (listed.deny !== undefined) return listed
    // A plugin that asks is given the list without the hidden tools.
    if (next.origin.plugin === 'engine') plugin.pool.set(listed.value)
    const { placements } = await exposure(apiOf($), plugin)
    return { value: listed.value.filter(({ name }) => placements[name]?.mode !== 'hidden') }
  })
}

/** For a command that a person types. Throws if another plugin refuses the list, and no tools are known without it. */
export async function listTools(api: Api, { pool, settings }: Plugin): Promise<void> {
  // Claude Code lists its tools only when they are needed, so this prompts the hook.
  if (movesTools(settings)) return void (await api.tool.list())
  try {
    pool.set(await api.tool.list())
  } catch (error) {
    const seen = pool.names()
    if (seen.length === 0) throw error
    // Claude Code refuses any of these that has gone.
    pool.set(seen.map(name => ({ name, description: pool.description(name) })))
  }
}

/** For all else, which neither needs to prompt the hook nor fails for want of the list. */
export async function refreshPool(api: Api, plugin: Plugin): Promise<void> {
  if (!movesTools(plugin.settings)) await listTools(api, plugin).catch(() => {})
}
