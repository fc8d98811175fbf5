// Answers what a script asks for only now and then.
import type { EngineInterface } from 'claude-code'
import type { Question } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { catalogOf, learnSchemas } from '../tools/catalog.ts'
import { loadStore } from './store.ts'

export async function reply(
  $: EngineInterface,
  question: Question,
  tools: string[],
  settings: Settings,
): Promise<unknown> {
  if (question === 'store') return loadStore($)
  if ('readable' in question) return readable($, question.readable)
  if (question.catalog.schemas) await learnSchemas($, tools, settings)
  return catalogOf($, tools, question.catalog.schemas)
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
