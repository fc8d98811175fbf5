// What is known of each tool: its description, its input schema and the shape of its results.
// The mods API gives no schemas, but the host's token-count requests carry them.
import type { EngineInterface } from 'claude-code'
import { shapesFile } from '../paths.ts'
import { scriptNote } from '../prompt.ts'
import type { Catalog } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { shortDescription } from './pool.ts'

/** The longest that a prompt or a script waits for schemas. */
const PATIENCE_MS = 1900

const learned = new Map<string, { description: string; input: unknown }>()
/** A tool is asked about once, since the host caches its counts and would send nothing new. */
const asked = new Set<string>()
let counting: Promise<unknown> | undefined

export const hasSchema = (tool: string): boolean => learned.has(tool)

/** Without a learned schema, as for a hidden tool, this is only the name and the start of the description. */
export function definitionChars(name: string): number {
  const { description = shortDescription(name), input } = learned.get(name) ?? {}
  return JSON.stringify({ name, description, input_schema: input }).length
}

export function readCountRequest(body: unknown): void {
  if (typeof body !== 'string' || !body.includes('"input_schema":')) return
  const { tools = [] } = JSON.parse(body) as {
    tools?: { name: string; description?: string; input_schema?: unknown }[]
  }
  for (const { name, description = '', input_schema: input } of tools) {
    if (input !== undefined) learned.set(name, { description: description.replace(scriptNote(''), ''), input })
  }
}

/** Resolves to whether anything was learned. */
export async function learnSchemas($: EngineInterface, tools: string[], settings: Settings): Promise<boolean> {
  const isMissing = (tool: string): boolean => !learned.has(tool)
  if (!settings.learnSchemas || !tools.some(isMissing)) return false
  const fresh = tools.filter(tool => isMissing(tool) && !asked.has(tool))
  // One count at a time, and one wait for it however many ask, so a slow provider holds a prompt only once.
  if (counting === undefined && fresh.length > 0) {
    for (const tool of fresh) asked.add(tool)
    const impatience = new AbortController()
    const counted = $.session.usage({ breakdown: 'full' }).finally(() => {
      counting = undefined
      impatience.abort()
    })
    counting = Promise.race([counted, $.clock.sleep(PATIENCE_MS, { signal: impatience.signal })]).catch(() => {})
  }
  const before = learned.size
  await counting
  return learned.size > before
}

export async function catalogOf($: EngineInterface, names: string[], withTypes: boolean): Promise<Catalog> {
  const tools = names.map(name => ({ name, description: shortDescription(name), ...(withTypes && learned.get(name)) }))
  return { tools, shapes: withTypes ? await $.fs.read(await shapesFile($)).catch(() => '') : '' }
}
