// Where things are kept.
import type { EngineInterface } from 'claude-code'

export async function dataFolder($: EngineInterface): Promise<string> {
  const { CLAUDE_PLUGIN_DATA } = await $.process.hookEnv()
  if (!CLAUDE_PLUGIN_DATA) throw new Error('Claude Code gave the plugin no data folder.')
  return CLAUDE_PLUGIN_DATA
}

/** The model can Read a file here with no prompt. */
export async function resultsFolder($: EngineInterface): Promise<string> {
  const { transcriptPath } = await $.session.info()
  return `${transcriptPath ? transcriptPath.replace(/\.jsonl$/, '') : await dataFolder($)}/tool-results`
}

export async function digest(text: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)))
  return Array.from(bytes.subarray(0, 16), byte => byte.toString(16).padStart(2, '0')).join('')
}

export async function shapesFile($: EngineInterface): Promise<string> {
  return `${await dataFolder($)}/shapes/${await digest(await $.session.root())}.json`
}

/** Folds `.` and `..` by their spelling, as the host does before it checks a path. */
function normalize(absolute: string): string {
  const kept: string[] = []
  for (const part of absolute.trim().split('/')) {
    if (part === '..') kept.pop()
    else if (part !== '' && part !== '.') kept.push(part)
  }
  return `/${kept.join('/')}`
}

/** Relative to the folder that the agent was in when the current event was raised. */
export async function absolutePath($: EngineInterface, given: string): Promise<string> {
  const path = given.trim()
  if (path.startsWith('/')) return normalize(path)
  return normalize(
    /^~(\/|$)/.test(path) ? `${await $.env.get('HOME')}/${path.slice(1)}` : `${await $.session.cwd()}/${path}`,
  )
}
