// Keeps a wholly hidden server's resources and instructions from the model, and the line about this plugin's own server.
import type { ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import type { Plugin } from '../state.ts'
import { hiddenAmong, looseName } from '../tools/exposure.ts'
import { serverOf } from './tools.ts'

/** The `tool.run` hook of the resource tools, for direct and nested calls alike. */
export async function withoutHiddenResources(
  api: Api,
  plugin: Plugin,
  server: unknown,
  run: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const absent = { deny: `Server ${JSON.stringify(server)} not found.` }
  if (typeof server === 'string' && server !== '' && (await hiddenAmong(api, plugin, [server])).size > 0) return absent
  const ran = await run()
  // Claude Code's own wording names every server.
  if (ran.isError) return ran.text?.includes('Available servers') ? absent : ran
  if (!Array.isArray(ran.result)) return ran
  const resources = ran.result as { server: string }[]
  const hidden = await hiddenAmong(api, plugin, [...new Set(resources.map(resource => resource.server))])
  return hidden.size === 0 ? ran : { result: resources.filter(resource => !hidden.has(resource.server)) }
}

export function withoutOwnInstructions(text: string): string | null {
  const rest = text.replace(/\n*^## codemode\nTools registered by .*/m, '')
  return rest === text || /^## /m.test(rest) ? rest : null
}

/** Each server's instructions stand under `## name`, and may hold headings of their own. */
export async function withoutHiddenInstructions(api: Api, plugin: Plugin, text: string): Promise<string | null> {
  const [opening = '', ...sections] = text.split(/^(?=## )/m)
  const titleOf = (section: string): string => section.split('\n', 1)[0]?.slice(3).trim() ?? ''
  const hidden = await hiddenAmong(api, plugin, sections.map(titleOf))
  if (hidden.size === 0) return text
  const servers = new Set(plugin.pool.names().map(tool => looseName(serverOf(tool) ?? '')))
  let isHiding = false
  const kept = sections.filter(section => {
    const title = titleOf(section)
    if (hidden.has(title) || servers.has(looseName(title))) isHiding = hidden.has(title)
    return !isHiding
  })
  return kept.length === 0 ? null : opening + kept.join('')
}
