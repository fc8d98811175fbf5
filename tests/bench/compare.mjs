// Plays one task with and without the plugin. Both sets of steps are scripted, and must reach the same answer.
import assert from 'node:assert/strict'
import { allow, session } from '../harness/session.mjs'
import { ROOT, workspace } from '../harness/workspace.mjs'

/** Each side is `{ steps, answer, onAsk? }`, where `answer` gets the finished run. */
export async function compare({ files, servers, direct, coded }) {
  const play = async (plugins, { steps, answer, onAsk }) => {
    const run = await session({
      space: workspace(files),
      plugins,
      servers,
      steps,
      onAsk,
      settings: allow('Bash', 'Edit', 'mcp__lab'),
    })
    for (const result of run.results) assert.ok(!result.isError, result.text)
    const requests = [...run.requests, ...run.asks]
    return {
      answer: answer(run),
      requests: requests.length,
      askBytes: run.asks.reduce((sum, { bytes }) => sum + bytes, 0),
      bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0),
    }
  }
  const [without, withPlugin] = [await play([], direct), await play([ROOT], coded)]
  assert.deepEqual(withPlugin.answer, without.answer)
  return { without, withPlugin }
}

export const lastText = run => run.results.at(-1).text
export const withoutLineNumbers = text => text.replace(/^ *\d+\t/gm, '')
