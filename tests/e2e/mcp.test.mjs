// Working with MCP tools from Claude Code, and what a later conversation is told of them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DESK_CASES, PAY_WITH_NOTE } from '../harness/desk-cases.mjs'
import { allow, script, session } from '../harness/session.mjs'
import { check, conversation, has, lacks } from '../harness/table.mjs'
import { workspace } from '../harness/workspace.mjs'

const desk = { servers: ['desk'], settings: allow('mcp__desk') }

conversation('MCP tools', desk, [...DESK_CASES, ['a schema that has changed refuses nothing', PAY_WITH_NOTE, 'paid']])

const sectionOf = ({ body }) => /# Code mode[^]*?(?=\n# |$)/.exec(body.system.map(({ text }) => text).join('\n'))[0]

test('a new conversation starts with the types of the tools that scripts have used', async () => {
  const space = workspace()
  const start = async how => {
    const run = await session({ space, ...desk, ...how })
    return { ...run, sections: run.requests.filter(({ prompt }) => prompt).map(sectionOf) }
  }
  const first = await start({
    steps: [script('await mcp.desk.list_tickets(); await mcp.desk.pay({ id: 1 }); await mcp.desk.stats(); 1')],
  })
  check(first.results[0], /^1\n\[mcp\.desk\.list_tickets gave one page[^\n]*\]$/)
  lacks(first.sections.join(), 'mcp.desk')

  const resumed = await start({ prompt: 'again', args: ['--continue'] })
  assert.equal(resumed.sections.at(-1), first.sections[0])

  const second = await start({ steps: [script('await mcp.desk.agents(); 2')] })
  has(
    second.sections[0],
    'mcp.desk.list_tickets(args?: { cursor?: string }): Promise<{ nextCursor: string; tickets: { id: number; title: string }[] }',
  )
  lacks(second.sections[0], 'agents', 'Ticket 1')
  assert.equal(new Set(second.sections).size, 1)

  const denied = { permissions: { deny: ['mcp__desk__pay'] } }
  const [kept] = (
    await start({ settings: denied, options: { mcpHidden: 'desk__stats', scriptDenied: 'desk__agents' } })
  ).sections
  has(kept, 'mcp.desk.list_tickets')
  lacks(kept, 'desk.pay', 'desk.stats', 'desk.agents')

  const small = await start({ options: { inlineBudget: 35 } })
  assert.deepEqual(small.sections[0].match(/^mcp\.desk\.\w+/gm), ['mcp.desk.agents'])
  assert.equal(small.counts.length, 0)
})
