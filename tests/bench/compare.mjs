// Plays one task with and without the plugin. Both sets of steps are scripted, and must reach the same answer.
import assert from 'node:assert/strict'
import { allow, session } from '../harness/session.mjs'
import { ROOT, workspace } from '../harness/workspace.mjs'
import { price } from './price.mjs'

/** Each side is `{ steps, answer, onAsk? }`, where `answer` gets the finished run. */
export async function compare({ files, servers, direct, coded }, mode = 'default') {
  const play = async (plugins, { steps, answer, onAsk }) => {
    const run = await session({
      space: workspace(files),
      plugins,
      servers,
      steps,
      onAsk,
      mode,
      // In auto mode nothing is allowed ahead, as for a new user.
      settings: mode === 'auto' ? {} : allow('Bash', 'Edit', 'mcp__lab'),
    })
    for (const result of run.results) assert.ok(!result.isError, result.text)
    const requests = [...run.requests, ...run.judged, ...run.asks]
    assert.equal(requests.length, run.received, 'a request has been left out')
    return {
      answer: answer(run),
      requests: requests.length,
      price: price(run),
      bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0),
    }
  }
  const [without, withPlugin] = [await play([], direct), await play([ROOT], coded)]
  assert.deepEqual(withPlugin.answer, without.answer)
  return { without, withPlugin }
}

export const lastText = run => run.results.at(-1).text
export const withoutLineNumbers = text => text.replace(/^ *\d+\t/gm, '')
