// Which of a search's files no Read rule keeps from a script.
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { readPatternOf } from '../host/tools.ts'
import type { Plugin } from '../state.ts'

/** A verdict takes Claude Code about a millisecond, so past this many the binary first picks those that need one. */
const FEW = 50

export async function readable(api: Api, plugin: Plugin, paths: string[]): Promise<string[]> {
  const suspects = paths.length > FEW ? await suspectsAmong(api, plugin, paths).catch(() => paths) : paths
  const refused = await Promise.all(suspects.map(async path => ((await mayRead(api, path)) ? [] : [path])))
  const withheld = new Set(refused.flat())
  return paths.filter(path => !withheld.has(path))
}

/** An ask that a rule or a plugin made counts as a no, since nobody is asked here. */
export async function mayRead(api: Api, file_path: string, mayBeOutside = true): Promise<boolean> {
  const { decision, rule, plugin } = await api.tool.check({ tool: 'Read', input: { file_path } })
  return decision === 'allow' || (mayBeOutside && decision === 'ask' && !rule && !plugin)
}

async function suspectsAmong(api: Api, { binary }: Plugin, paths: string[]): Promise<string[]> {
  const { value: inForce } = await api.state.rules()
  const { value: plugins } = await api.state.plugins()
  // Another plugin's hook may refuse any file, for reasons that no rule shows.
  const isAlone = plugins?.every(
    each => each.name === 'codemode' || each.scope === 'builtin' || each.state !== 'enabled',
  )
  if (!inForce || !isAlone) return paths
  const patterns = inForce.rules.flatMap(({ behavior, rule }) => (behavior === 'allow' ? [] : readPatternOf(rule)))
  const home = await api.env.home()
  const anchors = ['/', `${home}`, `${home}/.claude`, await api.session.root(), await api.session.cwd()]
  const picked = new Set(
    JSON.parse(await helper(api, binary, ['suspects'], JSON.stringify({ paths, patterns, anchors }))),
  )
  // One of the others is tried too, in case something else refuses them all.
  const other = paths.find((_, at) => !picked.has(at))
  return other === undefined || (await mayRead(api, other)) ? paths.filter((_, at) => picked.has(at)) : paths
}
