// Scripts can find tools and see their types.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { allow, execute, script, session } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { ROOT, until, workspace } from '../harness/workspace.mjs'

const REFERENCE = ['everything', 'filesystem', 'memory']

async function typeChecks(source) {
  const space = workspace({ 'api.ts': source })
  const { stdout, exitCode } = await execute(
    join(ROOT, 'tests/node_modules/.bin/tsc'),
    ['--noEmit', '--strict', '--lib', 'es2023', 'api.ts'],
    { cwd: space.cwd },
  )
  assert.equal(exitCode, 0, stdout)
}

conversation('discovery', { servers: REFERENCE, settings: allow('Write', 'mcp__everything') }, [
  [
    'search ranks by meaning of the words',
    'searchTools("rename a file")[0]',
    /"name":"mcp__filesystem__move_file".*"signature":"mcp.filesystem.move_file\(args: \{ source: string; destination: string \}\)/,
  ],
  [
    'search within a server',
    'searchTools("deleting entity", { namespace: "memory", limit: 1 }).map(hit => hit.name)',
    '["mcp__memory__delete_entities"]',
  ],
  ['describeTool', 'describeTool("mcp__everything__get_sum")', /get_sum\(args: \{ \/\*\* First number \*\/ a: number/],
  ['describeNamespace', 'describeNamespace("memory")', /create_entities[^]*search_nodes/],
  ['api takes names and words', 'api("Agent", "directory tree")', /Agent\(args: \{[^]*directory_tree/],
  [
    'bad arguments come back with the signature',
    'await mcp.everything.get_sum({ x: 1 })',
    fails('Call it as: mcp.everything.get_sum(args: { a: number; b: number })'),
  ],
  [
    'tsc accepts every reference tool',
    'await tools.Write({ file_path: "all.ts", content: api() })',
    async (_, run) => {
      has(run.read('all.ts'), 'move_file', 'create_entities', 'get_sum')
      lacks(run.read('all.ts'), 'schema unknown')
      await typeChecks(
        `${run.read('all.ts')}\nmcp.everything.get_sum({ a: 1, b: 2 })\n// @ts-expect-error\nmcp.everything.get_sum({ a: '1' })`,
      )
    },
  ],
])

test('tsc accepts the types of generated schemas, malformed ones included', async () => {
  let seed = 1
  const pick = options => options[(seed = (seed * 48_271) % 2_147_483_647) % options.length]
  const KEYS = ['a', 'b', 'x-id', '1st', 'new', '', '"', '*/', 'é\u2028', '__proto__']
  const schema = depth => {
    const inner = () => schema(depth - 1)
    const properties = () => Object.fromEntries([0, 1, 2].map(() => [pick(KEYS), inner()]))
    const leaves = [
      () => ({
        type: pick(['string', 'integer', 'boolean', 'null', ['string', 'null'], 'odd', 7]),
        description: pick(['ends */ here', 'two\nlines', 3]),
      }),
      () => ({ enum: pick([['a', '"', 1, null], [], [{ a: [1] }], 'x']) }),
      () => ({ const: pick([-1.5, '\\', true]), nullable: true }),
      () => ({ $ref: pick(['#', '#/$defs/Node', '#/$defs/a-b', '#/$defs/string', '#/absent', 'other.json']) }),
      () => pick([true, false, null, [], 'x']),
    ]
    const branches = [
      () => ({ type: 'object', properties: properties(), required: [pick(KEYS)], additionalProperties: inner() }),
      () => ({ type: 'array', items: inner() }),
      () => ({ type: 'array', prefixItems: [inner(), inner()], items: inner(), minItems: pick([0, 1, 5]) }),
      () => ({ [pick(['oneOf', 'anyOf', 'allOf'])]: [inner(), inner()], ...pick([{}, { properties: properties() }]) }),
    ]
    return pick(depth === 0 ? leaves : [...leaves, ...branches, ...branches])()
  }
  const root = () => ({ ...schema(3), $defs: { Node: schema(2), 'a-b': schema(2), string: schema(1) } })
  const catalog = Array.from({ length: 300 }, (_, n) => ({
    name: `mcp__s-${n % 3}__${pick(['t', 'new', '1-t'])}${n}`,
    description: pick(KEYS),
    input: root(),
    output: root(),
  }))
  const { report } = await runChild('api()', { catalog })
  assert.ok(report.ok, report.text)
  await typeChecks(report.spill)
})

test('a result shape is learned without its values, shown in the next session, and dropped if damaged', async () => {
  const how = { servers: ['lab'], settings: allow('mcp__lab'), options: { mcpCodemode: 'lab' } }
  const byUser = script(
    'await mcp.lab.say({ text: JSON.stringify({ alice: { age: 1 }, bob: { age: 2 } }) }); await mcp.lab.list_customers({ page: 0 }); 1',
  )
  const { space } = await session({ ...how, steps: [byUser] })
  const folder = join(space.home, '.claude/plugins/data/codemode-inline/shapes')
  const [cache] = readdirSync(folder).map(name => join(folder, name))
  lacks(readFileSync(cache, 'utf8'), 'alice', 'Customer', 'north')

  const prompt = async () => JSON.stringify((await session({ ...how, space })).requests[0].body.system)
  has(
    await prompt(),
    'Promise<{ items: { id: number; name: string; region: string }[]; next: number } /* observed */>',
    'Record<string, { age: number }>',
  )
  writeFileSync(cache, '{"version":1,"sha')
  has(await prompt(), 'list_customers(args: { page: number }): Promise<unknown>')
})

test('the listing stays the same in a resumed thread, though shapes were learned since', async () => {
  const how = { servers: ['lab'], settings: allow('mcp__lab'), options: { mcpCodemode: 'lab' } }
  const first = await session({ ...how, steps: [script('(await mcp.lab.list_customers({ page: 0 })).next')] })
  const second = await session({
    ...how,
    space: first.space,
    prompt: 'again',
    args: ['--continue'],
    steps: [script('(await mcp.lab.list_customers({ page: 0 })).next')],
  })
  check(second.results.at(-1), '1')
  const listing = run => /# Code mode[^]*/.exec(run.requests[0].body.system.map(block => block.text).join('\n'))[0]
  assert.equal(listing(second), listing(first))
})

test("a server's instructions are searched after a /context that came before the first prompt", async t => {
  const term = await terminal(t, {
    servers: ['desk'],
    turns: { look: [script('searchTools("complaints").length'), 'it was seen'] },
  })
  await term.say('/mcp')
  await term.sees(/desk.*8 tools/)
  term.press('Escape')
  await until(() => !term.screen().includes('8 tools'))
  await term.say('/context')
  await term.sees('Free space')
  await term.say('look')
  await term.sees('it was seen')
  check(term.resultsFor('look')[0], '8')
})
