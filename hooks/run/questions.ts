// Answers what a script asks for only now and then.
import type { EngineInterface } from 'claude-code'
import type { Question } from '../protocol.ts'
import type { Run } from '../state.ts'
import { catalogOf, learnSchemas } from '../tools/catalog.ts'
import { loadStore } from './store.ts'

export async function reply($: EngineInterface, { plugin, access }: Run, question: Question): Promise<unknown> {
  if (question === 'store') return loadStore($)
  if ('readable' in question) return readable($, question.readable)
  if ('tool' in question) return null
  if (question.catalog.schemas) await learnSchemas($, plugin, access.callable)
  return catalogOf($, plugin, access.callable, question.catalog.schemas)
}

/** An ask that a rule made counts as a no, since nobody is asked here. */
async function readable($: EngineInterface, paths: string[]): Promise<string[]> {
  const verdicts = await Promise.all(paths.map(file_path => $.tool.check({ tool: 'Read', input: { file_path } })))
  return paths.filter(
    (_, at) =>
      verdicts[at]?.decision === 'allow' ||
      (verdicts[at]?.decision === 'ask' && !verdicts[at].rule && !verdicts[at].plugin),
  )
}
