// Numbers and names as a person reads them.
import { splitName } from '../claude-code/tools.ts'

export function duration(ms: number): string {
  if (ms < 100) return `${Math.round(ms)} ms`
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`
  const seconds = Math.round(ms / 1000)
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

/** As a script names it. */
export const toolLabel = (name: string): string => Object.values(splitName(name) ?? { name }).join('.')

export const withinFolder = (path: string, folder: string): string =>
  path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path
