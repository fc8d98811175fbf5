// ask() and saved scripts through the gateway.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { execute } from '../harness/session.mjs'
import { fails, has, lacks } from '../harness/table.mjs'
import { ROOT, workspace } from '../harness/workspace.mjs'
import { command, configFlag, gateway, modernGateway } from './harness.mjs'

const described = async ({ client }) =>
  (await client.listTools()).tools.find(tool => tool.name === 'execute').description

function project() {
  const space = workspace({
    '.codemode/greet.js': '// Greets.\nreturn mcp.everything.echo({ message: args.name })',
    '.codemode/breaks.js': '\nthrow new Error("no")',
    'loose.js': 'return args',
  })
  space.write(join(space.home, '.codemode/greet.js'), '// Is the user\'s.\nreturn "the user\'s"')
  return space
}

for (const [era, start] of Object.entries({ classic: gateway, modern: modernGateway })) {
  test(`ask samples a ${era} client, within the limits, and is replayed`, async t => {
    const asked = []
    const onSample = ({ messages: [{ content }], systemPrompt }) => {
      asked.push([content.text, systemPrompt])
      if (content.text === 'busy' && asked.length === 1) throw new Error('429 Too Many Requests')
      const stopReason = content.text === 'long' ? 'maxTokens' : 'endTurn'
      return { role: 'assistant', model: 'small', stopReason, content: { type: 'text', text: 'Yes.' } }
    }
    const served = await start(t, ['everything'], { onSample, args: ['--max-model-calls=2'] })
    const { run, output } = served
    has(await described(served), 'await ask(')
    // A modern client has no way to answer with an error.
    if (era === 'classic') assert.equal(await output("await ask('busy')"), 'Yes.')
    assert.equal(await output("await ask('a', { choices: ['yes', 'no'], system: 'Judge.' })"), 'yes')
    assert.equal(asked.at(-1)[1], 'Judge.')
    fails('was cut')(await run("await ask('long')"))
    fails('limit of 200000')(await run("await ask('x'.repeat(200_001))"))
    asked.length = 0
    const three = 'for (const n of [1, 2, 3]) text(await ask(`item ${n}`))'
    fails('may make 2 model calls', 'resume: true')(await run(three))
    has(await output(three, { resume: true }), 'Yes.\nYes.\nYes.')
    assert.deepEqual(
      asked.map(([prompt]) => prompt),
      ['item 1', 'item 2', 'item 3'],
    )
  })
}

test("without sampling ask says so, and a project's scripts need --project", async t => {
  const plain = await gateway(t, ['everything'], { space: project() })
  fails('not available')(await plain.run("await ask('a')"))
  lacks(await described(plain), 'ask(', 'Greets', 'breaks')
  assert.equal(await plain.output('await scripts.greet()'), "the user's")

  const trusting = await gateway(t, ['everything'], { space: project(), args: ['--project'] })
  has(await described(trusting), 'scripts.greet({name}) // Greets.')
  assert.equal(await trusting.output("await scripts.greet({ name: 'a' })"), 'Echo: a')
  fails('.codemode/breaks.js:2')(await trusting.run('await scripts.breaks()'))
})

test('run takes a name or a file, and arguments', async () => {
  const space = project()
  const run = (...args) => command(space, ['run', configFlag(space, ['everything']), ...args])
  assert.equal((await run('--project', 'greet', 'name=a b')).stdout, 'Echo: a b\n')
  assert.equal((await run('loose.js', 'n=1', 'zip=007')).stdout, '{"n":1,"zip":"007"}\n')
  has((await run('breaks')).stderr, 'no saved script "breaks"', '--project')
  has((await run('greet', 'word')).stderr, 'key=value')
})

test('types lets an editor check a saved script', async () => {
  const space = workspace({
    'job.ts': `const mood: 'up' | 'down' = await ask(args.text, { choices: ['up', 'down'] })
const wrong: number = await ask('a')
text(mood, wrong, await ask('a', { schema: { n: 'number' } }), await scripts.other({ n: 1 }))
export {}`,
  })
  space.write('codemode.d.ts', (await command(space, ['types', configFlag(space, ['everything'])])).stdout)
  const tsc = [join(ROOT, 'tests/node_modules/.bin/tsc'), '--noEmit', '--strict', '--target', 'esnext']
  const { stdout } = await execute(process.execPath, [...tsc, 'job.ts', 'codemode.d.ts'], { cwd: space.cwd })
  assert.match(stdout, /^job.ts\(2,7\): error TS2322.*\n$/)
})

test('run NAME keeps its store, and finishes a failed run only when asked', async () => {
  const code = `const runs = (load('runs') ?? 0) + 1
await mcp.desk.close_all({})
await mcp.filesystem.read_text_file({ path: 'gate' })
store('runs', runs)
return runs`
  const space = workspace({ '.codemode/sync.js': code, 'loose.js': '// @options: {"atomic": true}\n1' })
  const run = (...words) => command(space, ['run', ...words, '--project', configFlag(space, ['desk', 'filesystem'])])
  has((await run('sync')).stdout, 'run it again with --resume')
  space.write('gate', '')
  has((await run('sync')).stdout, 'Nothing ran', '--fresh')
  assert.equal((await run('sync', '--resume')).exitCode, 0)
  assert.equal(space.read('desk.log'), 'closed\n')
  assert.equal(JSON.parse((await run('sync', '--json')).stdout).value, 2)
  has((await run('loose.js')).stdout, 'No MCP call can be undone')
})

test('run FILE is resumed as its error says, and by no other file', async () => {
  const code = "await mcp.desk.close_all({}); return 'all ' + clossed"
  const space = workspace({ 'close.js': code, 'other.js': code })
  const run = (...words) => command(space, ['run', ...words, configFlag(space, ['desk'])])
  const { stdout } = await run('close.js')
  has(stdout, 'run it again with --resume')
  lacks(stdout, 'resume: true')
  has((await run('other.js', '--resume')).stdout, 'no failed run')
  space.write('close.js', code.replace('clossed', "'closed'"))
  has((await run('./close.js', '--resume')).stdout, 'all closed')
  assert.equal(space.read('desk.log'), 'closed\n')
})

test('run FILE --resume takes the latest failure, not an older one that changed something', async () => {
  const space = workspace({ 'day.js': "await mcp.desk.close_all({}); throw 'Monday'" })
  const run = (...words) => command(space, ['run', 'day.js', ...words, configFlag(space, ['desk'])])
  await run()
  space.write('day.js', "throw 'Wednesday'")
  await run()
  space.write('day.js', "return 'mended'")
  const { stdout } = await run('--resume')
  has(stdout, 'mended')
  lacks(stdout, 'not reached')
})

test('a job is not called without its store, and a file hears that its store does not last', async () => {
  const code = "const seen = load('seen') ?? 0; store('seen', seen + 1); return seen"
  const space = workspace({
    '.codemode/count.js': code,
    'count.js': code,
    'caller.js': 'await scripts.count()',
    '.codemode/all.js': 'await scripts.count()',
  })
  const run = name => command(space, ['run', name, '--project', configFlag(space, ['desk'])])
  assert.equal((await run('caller.js')).exitCode, 0)
  assert.deepEqual(await run('count'), { exitCode: 0, stdout: '0\n', stderr: '' })
  has((await run('caller.js')).stdout, 'count did not run', '"seen"')
  has((await run('all')).stdout, 'count did not run')
  has((await run('count.js')).stderr, 'is not kept')
})

test('run prints a long output whole', async () => {
  const space = workspace({ 'long.js': "return 'row\\n'.repeat(30_000) + 'end'" })
  const { stdout } = await command(space, ['run', 'long.js', configFlag(space, ['desk'])])
  assert.equal(stdout, `${'row\n'.repeat(30_000)}end\n`)
})
