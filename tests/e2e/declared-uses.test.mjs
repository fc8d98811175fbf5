// What Claude Code reads off the hooks' source before it loads them, and shows to whoever vets the plugin.
import assert from 'node:assert/strict'
import { before, test } from 'node:test'
import { execute } from '../harness/session.mjs'
import { CLAUDE, ROOT, environment, workspace } from '../harness/workspace.mjs'

let report
before(async () => {
  const env = environment(workspace(), { ANTHROPIC_API_KEY: undefined })
  const { exitCode, stdout } = await execute(CLAUDE, ['plugin', 'validate', ROOT], { env })
  assert.equal(exitCode, 0, stdout)
  report = stdout
})

test('hooks hand `$` to two functions only, since each one more slows every start', () => {
  const handedTo = Array.from(report.matchAll(/\(via (.*?)\)/g), ([, names]) => names.split(', ')).flat()
  // They are `apiOf` and `declareStatus`, under the bundle's short names.
  assert.equal(new Set(handedTo).size, 2)
})

test('the plugin is not reported to do more than it does', () => {
  assert.match(report, /\$\.model\.complete\b/)
  assert.doesNotMatch(report, /\$\.model\.fork|\$\.mcp\.call|may use \w+ on \$/)
  assert.match(report, /env reads: ANTHROPIC_SMALL_FAST_MODEL, CODEMODE_BIN, HOME\n/)
})
