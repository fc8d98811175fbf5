// /codemode, headless and in a terminal.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TOOL, script, session } from '../harness/session.mjs'
import { terminal } from '../harness/terminal.mjs'
import { BINARY, until, workspace } from '../harness/workspace.mjs'

const status = how => session({ prompt: '/codemode', ...how })

/** The tokens that `what` takes off each request. */
function tokensFor(text, what) {
  const [, count = 0, thousands, way] = text.match(new RegExp(`${what}, ≈([\\d.]+)(k?) tokens? (less|more)`)) ?? []
  return count * (thousands ? 1000 : 1) * (way === 'more' ? -1 : 1)
}

test('a working install is ready, asks no model and leaves nothing behind', async () => {
  const { exitCode, stdout, requests, home } = await status({ options: { timeoutSeconds: 7 } })
  assert.equal(exitCode, 0)
  assert.match(stdout, /^codemode: ready\nVersions +plugin [\d.]+, binary [\d.]+, protocol \d+, Claude Code [\d.]+\n/)
  assert.ok(stdout.includes(BINARY))
  assert.match(stdout, /Test script +ran in .*\nConfinement +.*\d of \d+ probes blocked.*\nLimits +7 s, 256 MiB/)
  assert.match(stdout, /MCP servers +none/)
  assert.deepEqual(requests, [])
  assert.deepEqual(
    readdirSync(join(home, '.claude/plugins/data/codemode-inline')).filter(name => name.startsWith('probe')),
    [],
  )
})

test("each server's tools are listed by mode, with the entry that decided it", async () => {
  const options = { mcpHidden: 'lab__list_*', mcpCodemode: 'lab', mcpDirect: 'lab__say', scriptDenied: 'lab__die' }
  const { exitCode, stdout } = await status({ prompt: '/codemode all', servers: ['lab', 'everything'], options })
  assert.equal(exitCode, 0)
  assert.match(
    stdout,
    /lab: 14 tools\n +codemode, by mcpCodemode "lab": a_b, .*\n +direct, by mcpDirect "lab__say": say\n +hidden, by mcpHidden "lab__list_\*": list_customers, list_orders\n/,
  )
  assert.match(stdout, /everything: \d+ tools\n +as Claude Code places them: echo, .*trigger-long-running-operation/)
  assert.match(stdout, /denied to scripts: lab\.die/)
})

test('an ignored setting and a server that failed are reported, and break nothing', async () => {
  const { exitCode, stdout } = await status({ options: { heapMib: 1 }, servers: { dead: { command: 'false' } } })
  assert.equal(exitCode, 0)
  assert.match(stdout, /ready, with 1 warning\nWarnings +heapMib is 1/)
  assert.match(stdout, /dead: 0 tools \(failed\)/)
})

const wrapped = (space, command, instead) => ({
  CODEMODE_BIN: space.write(
    '../wrapper',
    `#!/bin/sh\n[ "$1" = ${command} ] && { ${instead}; }\nexec '${BINARY}' "$@"\n`,
    0o755,
  ),
})

const BROKEN = {
  'a missing binary': [space => ({ env: { CODEMODE_BIN: space.path('absent') } }), /absent cannot be run/],
  'a child that dies': [
    space => ({ env: wrapped(space, 'serve', 'exit 9') }),
    /A test script failed: .*it ended with code 9/,
  ],
  'a host that dies': [space => ({ env: wrapped(space, 'host', 'exit 9') }), /host process has ended/],
  'a pattern that does not parse': [
    () => ({ options: { mcpHidden: 'a[' } }),
    /"a\[" in mcpHidden is not a valid pattern/,
  ],
  'a rule that removes the tool': [() => ({ args: [`--disallowedTools=${TOOL}`] }), /The model does not have/],
}

for (const [what, [how, reason]] of Object.entries(BROKEN)) {
  test(`${what} is broken, and the exit code says so`, async () => {
    const space = workspace()
    const { exitCode, stdout } = await status({ space, ...how(space) })
    assert.match(stdout, /^codemode: not working\nBroken/)
    assert.match(stdout, reason)
    assert.equal(exitCode, 1)
  })
}

test('an unknown argument gets the usage', async () => {
  const { exitCode, stdout } = await status({ prompt: '/codemode everything' })
  assert.match(stdout, /Use \/codemode \[all \| undo/)
  assert.equal(exitCode, 2)
})

const SEARCH = { on: { ENABLE_TOOL_SEARCH: 'true' }, off: { ENABLE_TOOL_SEARCH: 'false' } }
const PLACINGS = {
  'no settings': { env: SEARCH.on },
  'a server for scripts, with tool search': { env: SEARCH.on, options: { mcpCodemode: 'everything' } },
  'a server for scripts, without tool search': { env: SEARCH.off, options: { mcpCodemode: 'everything' } },
  'a direct server': { env: SEARCH.on, options: { mcpDirect: 'everything' } },
}

/** The tokens that the plugin takes off a request: as /codemode estimates them, and as the model's end finds them. */
async function keptOut(how) {
  const sent = async more => {
    const { tools, system } = (await session({ servers: ['everything'], ...how, ...more })).requests[0].body
    return JSON.stringify([tools.filter(tool => !tool.defer_loading), system]).length / 4
  }
  const { stdout } = await status({ servers: ['everything'], ...how })
  return {
    estimate: tokensFor(stdout, 'tool definitions') + tokensFor(stdout, "codemode's own prompt"),
    real: (await sent({ plugins: [] })) - (await sent()),
  }
}

for (const [what, how] of Object.entries(PLACINGS)) {
  test(`definitions less the prompt come close to the real change in a request: ${what}`, async () => {
    const { estimate, real } = await keptOut(how)
    assert.ok(Math.abs(estimate - real) < 150 + 0.1 * Math.abs(real), `${estimate} tokens estimated, ${real} real`)
  })
}

test('where schemas are never seen, as under the roster "only", the estimate errs low', async () => {
  const { estimate, real } = await keptOut({ env: SEARCH.on, options: { roster: 'only' } })
  assert.ok(estimate > 0 && estimate < real, `${estimate} tokens estimated, ${real} real`)
})

test("in a terminal it adds up this conversation's scripts, and the model never reads it", async t => {
  const turns = {
    go: [script('return (await tools.Read({ file_path: "log" })).length'), 'Finished.'],
    next: ['Answered.'],
  }
  const { say, sees, clear, read, requests } = await terminal(t, {
    turns,
    files: { log: 'x'.repeat(40_000) },
    servers: ['lab'],
    options: { mcpHidden: 'lab__*_ticket*' },
  })
  await until(() => read('../debug.log').includes('MCP server "lab": Successfully connected'))
  await say('go')
  await sees('Finished.')
  await say('/codemode')
  const screen = await sees('own prompt')
  assert.match(screen, /hidden, by mcpHidden "lab__\*_ticket\*": create_ticket/)
  assert.match(
    screen,
    /This conversation cost ≈12k tokens less .*\n +≈12k tokens less: 1 script in place of 1 direct call\n[^]*≈6\d\d tokens more: codemode's own/,
  )
  await say('next')
  await sees('Answered.')
  assert.doesNotMatch(JSON.stringify(requests.at(-1).body), /create_ticket|probes blocked/)
  await clear('Answered.')
  await say('/codemode')
  await sees('0 scripts in place of 0 direct calls')
})

test('before the first prompt it already knows the tools, and hidden ones stay hidden', async t => {
  const { say, sees, read, requests } = await terminal(t, {
    turns: { go: ['Finished.'] },
    servers: ['lab'],
    options: { mcpHidden: 'lab__create_ticket' },
  })
  await until(() => read('../debug.log').includes('MCP server "lab": Successfully connected'))
  await say('/codemode')
  assert.match(
    await sees('own prompt'),
    /codemode: ready\n[^]*hidden, by mcpHidden "lab__create_ticket": create_ticket/,
  )
  await say('go')
  await sees('Finished.')
  const sent = JSON.stringify(requests[0].body)
  assert.match(sent, /# Code mode/)
  assert.match(sent, /list_orders/)
  assert.doesNotMatch(sent, /create_ticket/)
})
