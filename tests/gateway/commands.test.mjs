import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { GATEWAY, ROOT, until, workspace } from '../harness/workspace.mjs'
import { SERVERS, execute } from '../harness/session.mjs'
import { command, configFlag } from './harness.mjs'

const DESKTOP = `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Claude/claude_desktop_config.json`
const headings = stdout => stdout.split('\n').filter(line => /^\S/.test(line))

/** A home in which each client has the lab server under its own name, and the gateway too. */
function everyClient() {
  const space = workspace()
  const lab = SERVERS.lab(space)
  const own = { command: GATEWAY, args: ['serve', '--from', 'all'] }
  const home = (name, content) =>
    space.write(join(space.home, name), typeof content === 'string' ? content : JSON.stringify(content))
  home('.claude.json', { mcpServers: { claude: { type: 'stdio', ...lab }, codemode: own } })
  home(DESKTOP, `\uFEFF${JSON.stringify({ mcpServers: { 'My Desktop': lab } }, null, 2).replaceAll('\n', '\r\n')}`)
  home(
    '.codex/config.toml',
    `model = "x"\n[mcp_servers.codex]\ncommand = "\${NODE}"\nargs = ${JSON.stringify(lab.args)}\ndisabled_tools = ["die"]\n`,
  )
  home('.cursor/mcp.json', { mcpServers: { cursor: { ...lab, command: '${env:NODE}' } } })
  home(
    '.config/opencode/opencode.jsonc',
    `// mine\n${JSON.stringify({ mcp: { opencode: { type: 'local', command: ['{env:NODE}', ...lab.args] } } })}`,
  )
  home('.pi/agent/mcp.json', {
    mcpServers: { pi: { ...lab, command: `\${UNSET:-${lab.command}}` }, resting: { ...lab, enabled: false } },
  })
  return { space, env: { NODE: lab.command } }
}

test('--from all reads each client, and list says where each server came from', async () => {
  const { space, env } = everyClient()
  const { stdout, exitCode } = await command(space, ['list', '--from', 'all'], { env })
  assert.deepEqual(
    headings(stdout).map(line => line.replace(space.home, '~').replace(/\d+ tools/, 'tools')),
    [
      `My_Desktop (~/${DESKTOP}): tools`,
      'claude (~/.claude.json): tools',
      'codemode (~/.claude.json): skipped, since it is this gateway',
      'codex (~/.codex/config.toml): tools',
      'cursor (~/.cursor/mcp.json): tools',
      'opencode (~/.config/opencode/opencode.jsonc): tools',
      'pi (~/.pi/agent/mcp.json): tools',
      'resting (~/.pi/agent/mcp.json): disabled',
    ],
  )
  assert.match(stdout, /^ {2}say \(read-only\)$[^]*^ {2}create_ticket$[^]*^ {2}die \(disabled\)$/m)
  assert.equal(exitCode, 0)
  assert.match(
    (await command(space, ['run', '-', '--from=codex'], { env, input: 'await codex.die()' })).stdout,
    /No tool named/,
  )
})

test('with neither flag, nothing starts and the message says what was found', async () => {
  const { space, env } = everyClient()
  const { stderr, exitCode } = await command(space, ['serve'], { env })
  assert.match(
    stderr,
    /--config FILE or --from CLIENT[^]*--from codex: codex in .*config\.toml[^]*--from pi: pi, resting/,
  )
  assert.equal(exitCode, 2)
})

test("a project's files are read only with --project", async () => {
  const starts = name => ({ command: 'touch', args: [name] })
  const space = workspace({
    '.mcp.json': JSON.stringify({ mcpServers: { a: starts('a') } }),
    '.cursor/mcp.json': JSON.stringify({ mcpServers: { b: starts('${workspaceFolder}/b') } }),
    '.vscode/mcp.json': JSON.stringify({
      servers: { c: { command: 'sh', args: ['-c', 'touch $NAME'], envFile: '${workspaceFolder}/.env' } },
    }),
    '.env': '\uFEFF# a comment\r\nNAME=c\r\n',
    '.codex/config.toml': '[mcp_servers.d]\ncommand = "touch"\nargs = ["d"]',
    'opencode.json': JSON.stringify({ mcp: { e: { type: 'local', command: ['touch', 'e'] } } }),
  })
  const started = () => [...'abcde'].filter(space.has).join('')
  const { stderr } = await command(space, ['list', configFlag(space, ['lab'])])
  assert.match(stderr, /passed over .*\.mcp\.json.*opencode\.json; add --project/)
  assert.equal(started(), '')
  await command(space, ['list', '--project'])
  assert.equal(started(), 'abcde')
})

test('a later name wins', async () => {
  const off = JSON.stringify({ mcpServers: { s: { disabled: true } } })
  const space = workspace({ 'a.json': off, 'b.json': off })
  assert.match(
    (await command(space, ['list', '--config=b.json', '--config=a.json'])).stdout,
    /^s \(.*a\.json\): disabled\n$/,
  )
})

test('a config that cannot be used is named, and nothing starts', async () => {
  const space = workspace({
    'a.json': '{\n"mcpServers": {\n"s": { "args": five }\n}}',
    'b.toml': '\n[mcp_servers.s\n',
    'c.json': '{ "s": { "command": "x" } }',
  })
  for (const [flag, said] of [
    ['--config=a.json', /a\.json:3: /],
    ['--config=b.toml', /b\.toml:2: /],
    ['--config=c.json', /c\.json has no servers/],
    ['--config=~/d.json', /cannot read .*home\/d\.json/],
    ['--from=cursor', /no config at .*\.cursor\/mcp\.json/],
    ['--allow=a.b', /--read-only/],
  ]) {
    const { stderr, exitCode } = await command(space, ['serve', flag])
    assert.match(stderr, said)
    assert.equal(exitCode, 2)
  }
})

test('run takes a file or standard input, and its exit code tells how the script ended', async () => {
  const space = workspace({ 'a.ts': '\uFEFFconst word: string = "hi"\r\nreturn await lab.say({ text: word })\r\n' })
  const flag = configFlag(space, ['lab'])
  assert.deepEqual(await command(space, ['run', 'a.ts', flag]), { exitCode: 0, stdout: 'hi\n', stderr: '' })
  const failed = await command(space, ['run', '-', flag], { input: 'text(1)\nthrow new Error("no")' })
  assert.match(failed.stdout, /^1\n[^]*Error: no\n {2}at line 2/)
  assert.equal(failed.exitCode, 1)
})

test('Ctrl-C ends run with the calls that were made', async () => {
  const space = workspace()
  const onStart = child => until(() => space.has('hang.txt')).then(() => child.kill('SIGINT'))
  const { stdout, exitCode } = await command(space, ['run', '-', configFlag(space, ['lab'])], {
    input: 'await lab.hang()',
    onStart,
  })
  assert.match(stdout, /cancelled[^]*hang \{\} — unknown/)
  assert.equal(exitCode, 1)
})

test('types declares the whole API, and the TypeScript compiler holds a script to it', async () => {
  const space = workspace({
    'script.ts': `export {}
      const { temperature }: { temperature: number } = await mcp.everything.get_structured_content({ location: 'Chicago' })
      const said: string = await tools.mcp__my_lab__say({ text: String(temperature) })
      text(await my_lab['a-b'](), await mcp.fetch.read_graph(), (await everything.resources.read(said)).contents, await mcp.store.prompts.list())
      // @ts-expect-error
      await everything.get_sum({ a: '1', b: 2 })
      // @ts-expect-error
      await tools.mcp__my_lab__say({})`,
  })
  const servers = {
    everything: SERVERS.everything(),
    'my-lab': SERVERS.lab(space),
    fetch: SERVERS.memory(space),
    store: SERVERS.filesystem(space),
  }
  space.write('api.d.ts', (await command(space, ['types', configFlag(space, servers)])).stdout)
  const tsc = [
    join(ROOT, 'tests/node_modules/.bin/tsc'),
    '--noEmit',
    '--strict',
    '--target',
    'es2023',
    '--module',
    'esnext',
    'api.d.ts',
    'script.ts',
  ]
  assert.deepEqual(await execute(process.execPath, tsc, { cwd: space.cwd }), { exitCode: 0, stdout: '', stderr: '' })
})
