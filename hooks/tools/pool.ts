// The session's tools as the host last listed them, hidden ones included.
import type { ToolInfo } from 'claude-code'

let listed = new Map<string, string>()
/** Tools that only a subagent has, which the host's list leaves out. */
const others = new Set<string>()
let revision = 0

export function notePool(tools: readonly ToolInfo[]): void {
  if (tools.length !== listed.size || tools.some(({ name }) => !listed.has(name))) revision += 1
  listed = new Map(tools.map(({ name, description }) => [name, description]))
}

export function noteTool(name: string): void {
  if (listed.has(name) || others.has(name)) return
  others.add(name)
  revision += 1
}

/** Changes whenever the names do. */
export const poolRevision = (): number => revision
export const knownTools = (): string[] => [...new Set([...listed.keys(), ...others])]
export const isConnected = (name: string): boolean => listed.has(name)
export const shortDescription = (name: string): string => listed.get(name) ?? ''
export const serverOf = (name: string): string | undefined => /^mcp__(.+?)__/.exec(name)?.[1]
