// Finds the saved scripts that no Read rule keeps from a script. The binary reads them.
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import type { Saved } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import { mayRead } from '../tools/readable.ts'

const LISTING_CHARS = 1600

/** The project's, and then the user's. */
export async function savedFolders(api: Api): Promise<string[]> {
  return (await Promise.all([api.session.root(), api.env.home()])).map(folder => `${folder ?? ''}/.codemode`)
}

/** With the text of the one that `name` means. */
export async function savedScripts(api: Api, plugin: Plugin, name = ''): Promise<Saved[]> {
  const folders = await savedFolders(api)
  if (!(await Promise.all(folders.map(folder => api.fs.exists(folder)))).includes(true)) return []
  const found: Saved[] = JSON.parse(await helper(api, plugin.binary, ['scripts', ...folders], name))
  // A project's file needs a plain yes, since it could be a link to any file outside.
  const verdicts = await Promise.all(found.map(({ path }) => mayRead(api, path, path.startsWith(`${folders[1]}/`))))
  return found.filter((_, at) => verdicts[at])
}

export async function savedListing(api: Api, plugin: Plugin): Promise<string> {
  const scripts = await savedScripts(api, plugin).catch(() => [])
  let chars = 0
  const lines = scripts.map(({ line }) => line).filter(line => (chars += line.length + 1) <= LISTING_CHARS)
  if (lines.length < scripts.length) lines.push('Object.keys(scripts) has more.')
  return lines.length === 0 ? '' : ['Saved scripts, to await in a script:', ...lines].join('\n')
}
