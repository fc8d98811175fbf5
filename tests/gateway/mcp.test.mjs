// Working with MCP tools through the gateway, and what a later client is told of them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DESK_CASES, PAY_WITH_NOTE } from '../harness/desk-cases.mjs'
import { check, has, lacks } from '../harness/table.mjs'
import { gateway } from './harness.mjs'

test('MCP tools', async t => {
  const { client, call, run, space } = await gateway(t, ['desk'])
  assert.equal(client.getInstructions(), undefined)
  for (const [name, code, expected] of [...DESK_CASES, ['a schema that has changed', PAY_WITH_NOTE, 'paid']]) {
    await t.test(name, async () => {
      const result = await run(code)
      check({ ...result, parts: result.content }, expected, space)
    })
  }

  await t.test('search gives a line a hit, and describe one block for several', async () => {
    assert.equal((await call('search', { query: 'desk', limit: 3 })).text.split('\n').length, 3)
    const { text } = await call('describe', { target: 'desk.pay, desk.stats, retry' })
    has(text, /^\/\*\*[^]*declare function retry[^]*pay\([^]*stats\(/)
    assert.equal(text.split('declare const mcp').length, 2)
  })

  await t.test('the next start has the used tools in its instructions, but for those that are withheld', async t => {
    has(
      (await gateway(t, ['desk'], { space })).client.getInstructions(),
      /mcp\.desk\.list_tickets\(.*tickets: /,
      'desk.pay',
    )
    const limited = await gateway(t, ['desk'], { space, args: ['--read-only', '--allow', 'desk.stats'] })
    has(limited.client.getInstructions(), 'desk.stats')
    lacks(limited.client.getInstructions(), 'desk.pay')
  })
})
