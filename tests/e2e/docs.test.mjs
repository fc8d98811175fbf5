// The examples in the manual give the results that it shows.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { allow } from '../harness/session.mjs'
import { conversation } from '../harness/table.mjs'

const read = name => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), 'utf8')
// The examples in scripts.md change the files, so it goes last.
const page = read('data') + read('scripts')
const examples = [...page.matchAll(/```js\n([^]*?)\n```\n```text\n([^]*?)\n```/g)]

test('every example shows its result', () => assert.equal(examples.length, page.split('```js').length - 1))

conversation(
  'the manual',
  {
    files: { 'notes/plan.md': 'TODO: ship it\n', 'notes/log.md': 'nothing\n' },
    servers: ['everything'],
    settings: allow('Bash', 'Edit', 'mcp__everything'),
  },
  examples.map(([, code, shown]) => [
    code.split('\n')[0],
    code,
    result => assert.equal(result.text.replace(/"r[\da-f]{8}"/g, '"r5d41402a"'), shown),
  ]),
)
