// Every call ends promptly, with what the server said or with the truth about its fate.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { test } from 'node:test'
import { SERVERS } from '../harness/session.mjs'
import { GATEWAY, environment, until, workspace } from '../harness/workspace.mjs'
import { configFlag, gateway } from './harness.mjs'
import { everythingOver, ownServer } from './servers.mjs'

const result = json => `{"jsonrpc":"2.0","id":$ID,"result":${json}}`
const saying = text => result(`{"content":[{"type":"text","text":"${text}"}]}`)
const data = json => result(`{"content":[],"structuredContent":${json}}`)
const error = (code, message, id = '$ID', more = '') =>
  `{"jsonrpc":"2.0",${id && `"id":${id},`}"error":{"code":${code},"message":"${message}"${more}}}`
const reply = how => `rough.reply(${JSON.stringify(how)})`
const count = (space, line) =>
  space
    .read('log')
    .split('\n')
    .filter(logged => logged === line).length

const VISIT = '{"mode":"url","elicitationId":"1","url":"http://localhost/connect","message":"Link an account"}'
const REPLIES = [
  ['half an emoji', { body: saying('cut \\ud83d') }, /^cut \ufffd\n\[.* U\+FFFD /],
  ['a Latin-1 byte', { body: saying('naïve'), latin1: true }, /^na\ufffdve\n\[.*rough__reply.* not UTF-8.*\]$/],
  ['NaN', { body: data('{"mean":NaN}') }, /^\{"mean":NaN\}$/],
  ['deep nesting', { body: data(`{"a":${'['.repeat(300)}1${']'.repeat(300)}}`) }, /^\{"a":\[{300}1\]{300}\}$/],
  ['an escape code in front', { body: `\x1b[2K${saying('fine')}` }, /^fine$/],
  [
    'a new type of block',
    { body: result('{"content":[{"type":"table","rows":[1]}]}') },
    /^\{"content":\[\{"type":"table","rows":\[1\]\}\]\}$/,
  ],
  [
    'a new value in a block',
    { body: result('{"content":[{"type":"text","text":"ok","annotations":{"audience":[1]}}]}') },
    /^ok$/,
  ],
  [
    'long numbers',
    { body: data('{"a":123456789012345678901234567890,"b":0.9999999999999999}') },
    /^\{"a":"123456789012345678901234567890","b":0\.9999999999999999\}$/,
  ],
  ['a reply cut short', { body: saying('cut').slice(0, -6) }, / — unknown: The server's answer cannot be read/],
  ['no result', { body: '{"jsonrpc":"2.0","id":$ID}' }, / — unknown/],
  ['an error with a null id', { body: error(-32700, 'Parse error', 'null') }, /Parse error[^]* — unknown/],
  [
    'a page that the user must visit',
    { body: error(-32042, 'More is needed', '$ID', `,"data":{"elicitations":[${VISIT}]}`) },
    /More is needed\s+The server asks the user to open http:\/\/localhost\/connect \(Link an account\)/,
  ],
  ['a timeout behind the server', { body: error(-32001, 'Request timed out') }, / — unknown: Request timed out/],
  ["the tool's own timeout", { body: error(-32603, 'the query timed out') }, / — unknown: the query timed out/],
]

for (const [transport, asEvent] of [['stdio'], ['http'], ['http', true]]) {
  test(`odd replies over ${transport}${asEvent ? ' as events' : ''}`, async t => {
    const { run, output } = await gateway(t, { rough: await ownServer(t, 'rough', transport) })
    for (const [name, how, expected] of REPLIES) {
      await t.test(name, async () => {
        const code = `const got = await ${reply({ ...how, asEvent })}; return got.a?.pop ? JSON.stringify(got) : got`
        assert.match((await run(code)).text, expected)
      })
    }
    await t.test('an error keeps its data', async () => {
      const bodies = [
        error(-32602, 'no', '$ID', ',"data":"why"'),
        result('{"isError":true,"content":[],"structuredContent":{"id":9007199254740993}}'),
        error(-32602, 'no'),
      ]
      const each = bodies.map(body => `await ${reply({ body, asEvent })}.catch(error => error.data)`)
      assert.equal(await output(`[${each}]`), '["why",{"id":"9007199254740993"},null]')
    })
    await t.test('numbers go out exactly', async () => {
      assert.match(
        await output('await tools.mcp__rough__quote({ a: 2n ** 63n + 1n, b: [-(10n ** 30n)], c: 0.1 + 0.2 })'),
        /"arguments":\{"a":9223372036854775809,"b":\[-10{30}\],"c":0\.30000000000000004\}/,
      )
    })
  })
}

test('an HTTP error answers the call, and only a lost session makes a new one', async t => {
  const space = workspace()
  const { run, output } = await gateway(
    t,
    { rough: await ownServer(t, 'rough', 'http', { ROUGH_LOG: space.path('log') }) },
    { space },
  )
  const cases = [
    [{ status: 400, body: error(-32600, 'Bad thing', 'null') }, /— failed: .*HTTP 400 Bad Request: Bad thing/],
    [{ status: 413, body: error(-32000, 'Too big', '') }, /— failed: .*HTTP 413.*Too big/],
    [{ status: 429, headers: { 'retry-after': '7' } }, /— failed: .*HTTP 429.*Retry-After: 7/],
    [{ status: 503, headers: { 'retry-after': '9' } }, /— failed: .*HTTP 503.*Retry-After: 9/],
    [{ status: 500, body: error(-32603, 'Oops', 'null') }, /— unknown: .*HTTP 500.*Oops/],
    [{ status: 504, body: '<html>' }, /— unknown: .*HTTP 504/],
    [{ body: '<html>', headers: { 'content-type': 'text/html' } }, /— unknown: .*text\/html/],
  ]
  for (const [how, expected] of cases) assert.match((await run(`await ${reply(how)}`)).text, expected)
  assert.equal(await output(`await ${reply(cases[2][0])}.catch(error => error.data)`), '{"status":429,"retryAfter":7}')
  assert.deepEqual([count(space, 'initialize'), count(space, 'tools/call')], [1, cases.length + 1])

  assert.equal(
    await output(`await ${reply({ body: saying('bye'), forget: true })}; await rough.unlock({ name: 'a' })`),
    'ran unlock',
  )
  assert.deepEqual([count(space, 'initialize'), count(space, 'tools/call')], [2, cases.length + 3])
  for (const line of space.read('log').match(/^agent .*/gm)) assert.match(line, /^agent codemode-mcp\/\d/)
})

for (const transport of ['streamableHttp', 'sse']) {
  test(`the reference server over ${transport} works after a restart, and its death in a call is unknown`, async t => {
    const first = await everythingOver(t, transport)
    const entry = { ...first.entry, type: transport === 'sse' ? 'sse' : 'http' }
    let asked = false
    const onElicit = () => ((asked = true), new Promise(() => {}))
    const { run, output } = await gateway(t, { remote: entry }, { onElicit })
    assert.equal(await output('await remote.echo({ message: "a" })'), 'Echo: a')
    await first.kill()
    const second = await everythingOver(t, transport, first.port)
    assert.equal(await output('await remote.echo({ message: "b" })'), 'Echo: b')

    const running = run('await remote.trigger_elicitation_request()')
    await until(() => asked)
    await second.kill()
    assert.match((await running).text, /trigger-elicitation-request \{\} — unknown: The server went away/)
  })
}

test('a bad cursor or a bad tool loses no more than itself', async t => {
  const space = workspace()
  const page = (name, nextCursor, ...more) => ({
    tools: [{ name, inputSchema: {} }, ...more],
    resources: [{ uri: name }],
    nextCursor,
  })
  const lists = {
    empty: { first: page('a', '') },
    emptyButValid: { first: page('a', ''), '': page('b') },
    repeats: { first: page('a', 'x'), x: page('b', 'x') },
    restarts: { first: page('a', 'first') },
    refused: { first: page('a', 'gone') },
    badTools: {
      first: page('a', null, { name: 'b' }, { description: 'nameless' }, 7, {
        name: 'c',
        inputSchema: [],
        annotations: 1,
      }),
    },
  }
  const servers = {}
  for (const [name, pages] of Object.entries(lists))
    servers[name] = await ownServer(t, 'rough', 'stdio', { ROUGH_PAGES: JSON.stringify(pages) })
  const { output, run } = await gateway(t, servers, { space })
  const listed = await output(
    `${JSON.stringify(Object.keys(lists))}.map(name => Object.keys(mcp[name]).join('')).join()`,
  )
  assert.equal(listed, 'a,ab,ab,a,a,abc')
  assert.equal(await output('await repeats.resources.list()'), '[{"uri":"a"},{"uri":"b"}]')
  assert.match((await run('await refused.resources.list()')).text, /Invalid cursor/)
})

test('a server that comes up late is tried again when it is named', async t => {
  const space = workspace()
  const { command: node, args, env } = SERVERS.lab(space)
  const late = { command: 'sh', args: ['-c', 'test -e go && exec "$@"', 'sh', node, ...args], env }
  const { run, output, call } = await gateway(t, { late, 'also-late': late }, { space })
  assert.match((await run('await late.say({ text: "up" })')).text, /Server late is not available/)
  space.write('go', '')
  assert.equal(await output('await late.say({ text: "up" })'), 'up')
  assert.match((await call('describe', { target: 'also_late' })).text, /create_ticket/)
})

test('a tool that the previous call enabled is found, with a notice or without', async t => {
  const space = workspace()
  const rough = { ...(await ownServer(t, 'rough', 'stdio')), disabled_tools: ['off'] }
  const { run, output } = await gateway(t, { lab: SERVERS.lab(space), rough }, { space })
  assert.equal(await output('await lab.grow(); await lab.grown()'), 'here')
  assert.equal(await output('await rough.unlock({ name: "a-b" }); await tools.mcp__rough__a_b()'), 'ran a-b')
  assert.match((await run('await rough.unlock({ name: "off" }); await rough.off()')).text, /No tool named/)
  assert.match((await run('await lab.sya()')).text, /Nearest: .*lab.*say/)
})

test('a storm of list-changed notices holds up no call, and is damped', async t => {
  const space = workspace()
  const rough = await ownServer(t, 'rough', 'stdio', { ROUGH_STORM: '1', ROUGH_LOG: space.path('log') })
  const { output } = await gateway(t, { rough }, { space })
  const seconds = Number(
    await output(
      'const from = Date.now(); for (let n = 0; n < 100; n++) await rough.quote(); (Date.now() - from) / 1000',
    ),
  )
  assert.ok(count(space, 'tools/list') <= 6 + seconds, space.read('log'))
})

test('progress is sent while a script runs', async t => {
  const space = workspace()
  const { output, run } = await gateway(t, ['lab'], { space })
  const seen = []
  const cancel = new AbortController()
  const running = run(
    'await lab.hang()',
    {},
    { signal: cancel.signal, onprogress: ({ progress }) => seen.push(progress) },
  )
  await until(() => seen.length >= 2)
  cancel.abort()
  await assert.rejects(running)
  assert.ok(seen[0] < seen[1])
  assert.equal(await output('1 + 1'), '2')
})

/** The gateway behind a client that sends lines as they are given. `before` is a shell command. */
async function rawGateway(t, space, before = ':') {
  const args = ['-c', `${before}; exec "$@"`, 'sh', GATEWAY, 'serve', configFlag(space, ['lab'])]
  const server = spawn('sh', args, { cwd: space.cwd, env: environment(space), stdio: ['pipe', 'pipe', 'ignore'] })
  t.after(() => server.stdin.end())
  const waiting = []
  createInterface({ input: server.stdout }).on('line', line => waiting[JSON.parse(line).id](line))
  const request = (method, params) =>
    new Promise(resolve =>
      server.stdin.write(
        `{"jsonrpc":"2.0","id":${waiting.push(resolve) - 1},"method":"${method}","params":${params}}\n`,
      ),
    )
  await request(
    'initialize',
    '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}',
  )
  return input => request('tools/call', `{"name":"execute","arguments":${input}}`)
}

test('an execute that cannot be parsed as it is still gets an answer', async t => {
  const execute = await rawGateway(t, workspace())
  assert.match(await execute(JSON.stringify({ code: 'return "cut \ud83d"' })), /"text":"cut \ufffd"/)
  assert.match(await execute('{"code":"1","timeout_ms":NaN}'), /"code":-32700.*cannot be read/)
})

test('with few file descriptors, scripts queue', async t => {
  const execute = await rawGateway(t, workspace(), 'ulimit -S -n 48')
  const scripts = Array.from({ length: 40 }, (_, n) =>
    execute(JSON.stringify({ code: `await lab.say({ text: "n${n}" })` })),
  )
  for (const [n, line] of (await Promise.all(scripts)).entries()) assert.match(line, new RegExp(`"text":"n${n}"`))
})
