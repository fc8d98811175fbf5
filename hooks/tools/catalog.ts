// What is known of each tool: its description, its input schema and the shape of its results.
import type { EngineInterface } from 'claude-code'
import { definitionsIn } from '../host/tools.ts'
import { shapesFile } from '../paths.ts'
import { scriptNote } from '../prompt.ts'
import type { Catalog } from '../protocol.ts'
import type { Plugin } from '../state.ts'

/** The longest that a prompt or a script waits for schemas. */
const PATIENCE_MS = 1900

export function readCountRequest({ schemas }: Plugin, body: unknown): void {
  for (const { name, description = '', input_schema: input } of definitionsIn(body))
    if (input !== undefined) schemas.learned.set(name, { description: description.replace(scriptNote(''), ''), input })
}

/** Has Claude Code count tokens, which shows the schemas. Resolves to whether anything was learned. */
export async function learnSchemas($: EngineInterface, plugin: Plugin, tools: string[]): Promise<boolean> {
  const { schemas } = plugin
  const missing = tools.filter(tool => !schemas.learned.has(tool))
  if (!plugin.settings.learnSchemas || missing.length === 0) return false
  const fresh = missing.filter(tool => !schemas.asked.has(tool))
  // One count at a time, and one wait for it however many ask, so a slow provider holds a prompt only once.
  if (schemas.counting === undefined && fresh.length > 0) {
    const impatience = new AbortController()
    const counted = $.session
      .usage({ breakdown: 'full' })
      .then(() => fresh.forEach(tool => schemas.asked.add(tool)))
      .finally(() => {
        schemas.counting = undefined
        impatience.abort()
      })
    const patience = $.clock.sleep(PATIENCE_MS, { signal: impatience.signal })
    schemas.counting = Promise.race([counted, patience]).catch(() => {})
  }
  const before = schemas.learned.size
  await schemas.counting
  return schemas.learned.size > before
}

export async function catalogOf(
  $: EngineInterface,
  plugin: Plugin,
  names: string[],
  withTypes: boolean,
): Promise<Catalog> {
  const tools = names.map(name => ({
    name,
    description: plugin.pool.description(name),
    ...(withTypes && plugin.schemas.learned.get(name)),
  }))
  return { tools, shapes: withTypes ? await $.fs.read(await shapesFile($)).catch(() => '') : '' }
}
