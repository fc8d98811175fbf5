// A resumed script comes to its recorded calls in another order than they were made in.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { runRecorded } from '../harness/record.mjs'
import { workspace } from '../harness/workspace.mjs'

test("a pool's call gets its recorded time, though it began and ended within another's", async () => {
  const records = `${workspace().root}/pool`
  const code = `const queue = [0, 1, 2, 3]
    let failed = 0
    await Promise.all([1, 2].map(async () => {
      for (let to; (to = queue.shift()) !== undefined; )
        try { await tools.Send({ to, at: Date.now() }); await tools.Thank({ to }) } catch { failed++ }
    }))
    if (failed) throw new Error('some failed')`
  const sent = []
  const [secondSent, lastThanked] = [0, 1].map(() => new EventTarget())
  let hasFailed = false
  const tools = {
    async Send({ to }) {
      if (to === 1 && !hasFailed) return ((hasFailed = true), { state: 'failed', text: 'no' })
      if (to === 0) await once(secondSent, 'done')
      if (to === 2) await (secondSent.dispatchEvent(new Event('done')), once(lastThanked, 'done'))
      return (sent.push(to), 'sent')
    },
    Thank: ({ to }) => (to === 3 && lastThanked.dispatchEvent(new Event('done')), 'thanked'),
  }
  assert.match((await runRecorded(records, code, tools)).text, /some failed/)
  const resumed = await runRecorded(records, code, tools, { resume: true, redo: ['new'] })
  assert.deepEqual([resumed.isError, sent], [false, [0, 3, 2, 1]], resumed.text)
})

for (const [word, written] of [
  ['redo', 'old new old'],
  ['done', 'old new'],
])
  test(`a Write that a new one came before can be named in ${word}`, async () => {
    const [records, contents] = [`${workspace().root}/writes`, []]
    const tools = { Write: ({ content }) => (contents.push(content), 'written') }
    const [old, inserted] = ['old', 'new'].map(
      content => `await tools.Write({ file_path: 'a', content: '${content}' })\n`,
    )
    await runRecorded(records, `${old}null.oops`, tools)
    assert.match((await runRecorded(records, inserted + old, tools, { resume: true })).text, /stopped before #1/)
    const named = await runRecorded(records, inserted + old, tools, { [word]: [1] })
    assert.deepEqual([named.isError, contents.join(' ')], [false, written], named.text)
  })

test("a pool's item that gets another's time is not sent again as new", async () => {
  const [records, sent] = [`${workspace().root}/times`, []]
  const tools = { Send: ({ to }) => (sent.push(to), 'sent') }
  const code = waits => `await Promise.all(${waits}.map(async (ms, to) => {
    await sleep(ms)
    await tools.Send({ to, at: Date.now() })
  }))`
  await runRecorded(records, `${code('[1, 30]')}; null.oops`, tools)
  const resumed = await runRecorded(records, code('[30, 1]'), tools, { resume: true, redo: ['new'] })
  assert.match(resumed.text, /may have been given the random values or the time/)
  assert.deepEqual(sent, [0, 1])
})
