// Remembers the MCP tools that scripts use in this project, so that a later conversation starts with their types.
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { serverOf } from '../host/tools.ts'
import { shapesFile } from '../paths.ts'
import { CHARS_PER_TOKEN, type Report } from '../protocol.ts'
import type { Plugin, Run } from '../state.ts'
import { toJson } from '../text.ts'
import { definitionsOf, learnSchema, savedShapes } from './catalog.ts'

export async function noteUsed(api: Api, { plugin, access }: Run, shapes: Report['shapes']): Promise<void> {
  const news = Object.entries(shapes).filter(([tool, shape]) => plugin.savedShapes.get(tool) !== JSON.stringify(shape))
  if (news.length === 0) return
  const used = news.map(([tool]) => tool).filter(tool => access.callable.includes(tool))
  await Promise.all(used.map(tool => learnSchema(api, plugin, tool)))
  const catalog = { tools: definitionsOf(plugin, access.callable, used), shapes: '' }
  await helper(
    api,
    plugin.binary,
    ['learn', await shapesFile(api)],
    toJson({ shapes: Object.fromEntries(news), catalog }),
  )
  for (const [tool, shape] of news) plugin.savedShapes.set(tool, JSON.stringify(shape))
}

/** The saved line of each used tool that can be called now, latest first, as many as fit in `inlineBudget`. */
export async function usedSignatures(api: Api, plugin: Plugin, callable: string[]): Promise<Map<string, string>> {
  if (!callable.some(tool => serverOf(tool))) return new Map()
  const { version, signatures = [] } = JSON.parse((await savedShapes(api)) || '{}')
  let room = version === 1 ? plugin.settings.inlineBudget * CHARS_PER_TOKEN : 0
  const fits = ([tool, line]: [string, string]): boolean =>
    callable.includes(tool) && line.length <= room && (room -= line.length) >= 0
  return new Map(signatures.filter(fits))
}
