import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { SERVERS } from '../harness/session.mjs'
import { ROOT, until, workspace } from '../harness/workspace.mjs'
import { command, configFlag, gateway, httpServer } from './harness.mjs'
import { browse, login } from './login.mjs'

const NEEDS_SIGN_IN = /it needs sign-in.*: codemode-mcp login s$/m

async function guarded(t, env = {}) {
  const server = fork(join(ROOT, 'tests/servers/oauth.mjs'), { env, execArgv: [], stdio: 'ignore' })
  t.after(() => server.kill())
  const [origin] = await once(server, 'message')
  const state = async (changes = {}) =>
    (await fetch(`${origin}/state`, { method: 'POST', body: JSON.stringify(changes) })).json()
  return { origin, servers: { s: { url: `${origin}/mcp` } }, state }
}

async function signedIn(t, env) {
  const [space, server] = [workspace(), await guarded(t, env)]
  const { stdout, stderr } = await login(space, ['s', configFlag(space, server.servers)])
  assert.match(stdout, /Signed in to s, which has 3 tools/, stderr)
  return { space, ...server }
}

const filesIn = folder =>
  readdirSync(folder, { recursive: true })
    .map(name => join(folder, name))
    .filter(path => statSync(path).isFile())

test('a running gateway names the command, opens no browser, and follows login and logout', async t => {
  const [space, { servers, state }] = [workspace(), await guarded(t)]
  const env = { BROWSER: space.write('browser', `#!/bin/sh\necho "$1" >>"${space.path('opened')}"\n`, 0o755) }
  const { call, run, output, log } = await gateway(t, servers, { space, env })
  assert.match((await call('search', { query: '' })).text, NEEDS_SIGN_IN)
  assert.match((await run('await s.read()')).text, NEEDS_SIGN_IN)
  assert.ok(!space.has('opened'))

  const person = async () => fetch(await browse(await until(() => space.has('opened') && space.read('opened').trim())))
  const { exitCode, stdout, stderr } = await login(space, ['s'], { env, person })
  assert.equal(exitCode, 0, stderr)
  assert.match(space.read('opened'), /code_challenge_method=S256/)
  assert.match((await call('search', { query: 'read' })).text, /mcp\.s\.read\(/)
  assert.equal(await output('await s.read()'), 'read with read')

  const marker = '[credential hidden by codemode-mcp: sign-in to s]'
  assert.equal(await output('await s.leak()'), `${marker} ${marker}`)
  const [cache, kept] = ['.cache', '.local/share/codemode-mcp'].map(name => join(space.home, name))
  const seen = [log(), stdout, stderr, ...filesIn(cache).map(path => readFileSync(path, 'utf8'))].join()
  for (const token of (await state()).tokens) assert.ok(!seen.includes(token))
  for (const path of [kept, ...filesIn(kept)]) assert.equal(statSync(path).mode & 0o77, 0, path)
  rmSync(cache, { recursive: true })
  assert.equal((await command(space, ['list', configFlag(space, servers)])).exitCode, 0)

  assert.equal((await command(space, ['logout', 's'])).stdout, 'Signed out of s.\n')
  assert.match((await run('await s.read()')).text, NEEDS_SIGN_IN)
  const left = filesIn(kept).map(path => readFileSync(path, 'utf8'))
  for (const token of (await state()).tokens) assert.ok(!left.join().includes(token))
})

test('gateways that share a sign-in renew it once between them, and make each call once', async t => {
  const { space, servers, state } = await signedIn(t, { BARE_RESOURCE: '1' })
  const gateways = []
  for (let count = 0; count < 3; count++) gateways.push(await gateway(t, servers, { space }))
  const everywhere = () =>
    Promise.all(gateways.map(({ output }) => output('(await Promise.all([1, 2, 3, 4].map(() => s.read()))).length')))
  await everywhere()
  for (const renewals of [1, 2]) {
    await state({ current: null })
    assert.deepEqual(await everywhere(), ['4', '4', '4'])
    const now = await state()
    assert.deepEqual([now.renewals, now.reuses], [renewals, 0])
  }
})

test("a file server gives no token of another gateway's sign-in, and logout takes a script's spelling", async t => {
  const [space, { servers, state }] = [workspace(), await guarded(t)]
  const { output } = await gateway(t, { files: SERVERS.filesystem({ cwd: space.home }) }, { space })
  await output('await files.list_allowed_directories()')
  await login(space, ['my-hub', configFlag(space, { 'my-hub': servers.s })])
  const path = filesIn(join(space.home, '.local')).find(name => name.endsWith('tokens.json'))
  const text = await output(`await files.read_text_file({ path: '${path}' })`)
  assert.match(text, /credential hidden by codemode-mcp: sign-in to my-hub/)
  for (const token of (await state()).tokens) assert.ok(!text.includes(token))
  assert.equal((await command(space, ['logout', 'my_hub'])).stdout, 'Signed out of my_hub.\n')
})

test('a token is renewed before it ends', async t => {
  const { space, servers, state } = await signedIn(t, { TOKEN_SECONDS: '6' })
  const { output } = await gateway(t, servers, { space })
  await until(async () => (await output('await s.read()')) && (await state()).renewals > 0)
})

test('a provider that is down costs no sign-in, and one that has forgotten it asks for a new one', async t => {
  const { space, servers, state } = await signedIn(t)
  const { run, output } = await gateway(t, servers, { space })
  await output('await s.read()')
  await state({ current: null, isDown: true })
  assert.match((await run('await s.read()')).text, /could not be renewed/)
  await state({ isDown: false })
  await output('await s.read()')
  await state({ current: null, forget: true })
  assert.match((await run('await s.read()')).text, NEEDS_SIGN_IN)
})

test('a call that needs more scope is not made, and the next login adds that scope', async t => {
  const { space, servers } = await signedIn(t)
  const { run, output } = await gateway(t, servers, { space })
  assert.match((await run('await s.write()')).text, /needs more access.*login s[^]*write .*failed/)
  assert.equal((await login(space, ['s'])).exitCode, 0)
  assert.equal(await output('[await s.read(), await s.write()].join()'), 'read with read,write,written 1')
})

test('a token goes to no other URL or name', async t => {
  const { space, origin, servers, state } = await signedIn(t)
  const others = { s: { url: `${origin}/other` }, second: servers.s }
  const { stdout } = await command(space, ['list', configFlag(space, others)])
  assert.match(stdout, /^s .*needs sign-in.*\nsecond .*needs sign-in/)
  assert.equal((await state()).strays, 0)
})

test('a configured client signs in by a pasted address, and a stray visit does not disturb it', async t => {
  const [space, { servers, state }] = [workspace(), await guarded(t, { NO_REGISTRATION: '1' })]
  assert.match((await login(space, ['s', configFlag(space, servers)])).stderr, /registers no clients.*oauth\.clientId/)
  const oauth = { clientId: 'registered', clientSecret: '${CLIENT}', scopes: 'read write' }
  const [flag, env] = [configFlag(space, { s: { ...servers.s, oauth } }), { CLIENT: 'registered-S3CRET' }]
  const person = async (page, child) => {
    const last = await browse(page)
    assert.equal((await fetch(last.replace('state=', 'state=x').replace('localhost', '127.0.0.1'))).status, 404)
    child.stdin.write(`nonsense\n ${last} \r\n`)
  }
  const { exitCode, stderr } = await login(space, ['s', flag, '--no-browser'], { env, person })
  assert.deepEqual([exitCode, /not this sign-in/.test(stderr)], [0, true], stderr)
  await state({ current: null })
  assert.equal((await command(space, ['run', '-', flag], { env, input: 'await s.write()' })).stdout, 'written 1\n')
})

test('login says why it cannot sign in', async t => {
  const [space, { servers, state }] = [workspace(), await guarded(t)]
  const flag = configFlag(space, {
    ...servers,
    open: { url: (await httpServer(t)).url },
    local: { command: 'true' },
    pinned: { ...servers.s, oauth: { issuer: 'http://127.0.0.1:1' } },
  })
  await state({ saysNo: true })
  for (const [name, said, code, person] of [
    ['s', /its provider refused: access_denied/, 1],
    ['s', /cancelled/, 1, async (_, child) => child.kill('SIGINT')],
    ['open', /does not ask for sign-in/, 1],
    ['pinned', /issuer mismatch/, 1],
    ['local', /local server/, 2],
    ['typo', /no server named typo.*local, open/, 2],
  ]) {
    const { stderr, exitCode } = await login(space, [name, flag], { person })
    assert.match(stderr, said)
    assert.equal(exitCode, code)
  }
  assert.equal((await command(space, ['logout', 's', flag])).stdout, 'Not signed in to s.\n')
})
