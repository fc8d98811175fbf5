// The text that the model reads is product surface, so a change to it shows in review.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { TOOL, session } from '../harness/session.mjs'

const SNAPSHOT = new URL('prompt.snapshot.txt', import.meta.url)

test('what the plugin adds to a request matches the snapshot (UPDATE_SNAPSHOTS=1 rewrites it)', async () => {
  const { tools, system, messages } = (await session({})).requests[0].body
  assert.doesNotMatch(JSON.stringify(messages), /codemode|MCP Server Instructions/)
  const tool = name => tools.find(entry => entry.name === name)
  const guideline = /# Code mode\n.*/.exec(system.map(block => block.text).join('\n'))[0]
  const sent = `${[tool(TOOL).description, JSON.stringify(tool(TOOL).input_schema), guideline, tool('Bash').description.split('\n')[0]].join('\n---\n')}\n`
  if (process.env.UPDATE_SNAPSHOTS) writeFileSync(SNAPSHOT, sent)
  assert.equal(sent, readFileSync(SNAPSHOT, 'utf8'))
})
