// The official conformance suite, with the gateway as the client under test.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { execute } from '../harness/session.mjs'
import { ROOT, environment, workspace } from '../harness/workspace.mjs'

/** Scenarios that do not apply, and why. */
const LEFT_OUT = [
  [/^sep-2640-/, 'the gateway does not offer the skills extension'],
  [/^auth\/(client-credentials|enterprise|dpop|wif)/, 'the gateway does not offer this extension of sign-in'],
]
/** These time the client to a fraction of a second, which a busy machine can miss. */
const TIMED = ['sse-retry']

function suite(space, ...args) {
  const program = join(ROOT, 'tests/node_modules/@modelcontextprotocol/conformance/dist/index.js')
  const env = environment(space, { CODEMODE_TEST_PROFILE: process.env.CODEMODE_TEST_PROFILE })
  return execute(process.execPath, ['--import', join(ROOT, 'tests/conformance/preload.mjs'), program, ...args], {
    cwd: space.cwd,
    env,
  })
}

/** What went wrong in one run of a scenario. */
async function problems(scenario, revision) {
  const space = workspace()
  const client = `"${process.execPath}" "${join(ROOT, 'tests/conformance/client.mjs')}"`
  const flags = ['--scenario', scenario, '--timeout=120000', '--output-dir=results']
  if (revision !== 'extension') flags.push('--spec-version', revision)
  const { exitCode, stdout, stderr } = await suite(space, 'client', '--command', client, ...flags)
  const saved = readdirSync(space.path('results'), { recursive: true }).find(name => name.endsWith('checks.json'))
  const checks = JSON.parse(readFileSync(space.path(`results/${saved}`), 'utf8'))
  assert.ok(
    checks.some(check => check.status === 'SUCCESS'),
    stdout + stderr,
  )
  return exitCode === 0 ? '' : stdout + stderr
}

const listed = (await suite(workspace(), 'list', '--client')).stdout
const scenarios = [...listed.matchAll(/^ +- (\S+) \[(.*)\]$/gm)]
assert.ok(scenarios.length > 0, listed)

for (const [, scenario, revisions] of scenarios) {
  const skip = LEFT_OUT.find(([pattern]) => pattern.test(scenario))?.[1]
  // The last revision on each side of 2026-07-28, which changed the handshake.
  for (const revision of revisions
    .split(',')
    .slice(-2)
    .filter((_, at, last) => at === last.length - 1 || last[1] === '2026-07-28')) {
    test(`${scenario} (${revision})`, { skip }, async () => {
      let found = await problems(scenario, revision)
      for (let tries = 1; found && TIMED.includes(scenario) && tries < 5; tries++)
        found = await problems(scenario, revision)
      assert.equal(found, '')
    })
  }
}
