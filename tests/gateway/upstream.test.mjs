import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { SERVERS } from '../harness/session.mjs'
import { GATEWAY, until, workspace } from '../harness/workspace.mjs'
import { command, configFlag, descendants, gateway, httpServer, survivors } from './harness.mjs'

const SECRET = 'lab-S3CRET-0123456789'
const lab = (space, env) => ({ ...SERVERS.lab(space), env: { ...SERVERS.lab(space).env, ...env } })
/** The lab server, started once the shell `condition` holds. */
const labWhen = (space, condition) => {
  const { command: node, args, env } = lab(space)
  return { command: 'sh', args: ['-c', `until ${condition}; do sleep 0.05; done; exec "$@"`, 'sh', node, ...args], env }
}
const cacheFiles = space => {
  const folder = join(space.home, '.cache/codemode-mcp')
  return readdirSync(folder, { recursive: true })
    .filter(name => name.endsWith('.json'))
    .map(name => join(folder, name))
}

test('servers that fail or hang are reported while the rest work', async t => {
  const space = workspace()
  const servers = {
    lab: lab(space),
    absent: { command: 'npx -y no-such-server' },
    crashes: { command: 'sh', args: ['-c', 'echo "needs a licence" >&2; exit 3'] },
    hangs: { command: 'sleep', args: ['600'] },
    old: { type: 'ws', url: 'ws://127.0.0.1/' },
    unset: { command: 'sh', env: { KEY: '${NO_SUCH_VARIABLE}' } },
    off: { command: 'sh', disabled: true },
  }
  const { call, run, output, log } = await gateway(t, servers, { space, args: ['--connect-timeout-seconds=8'] })
  assert.equal(await output('await lab.say({ text: "up" })'), 'up')
  await until(() => log().includes('hangs'))
  for (const text of [
    (await call('search', { query: 'say' })).text,
    (await run('await mcp.crashes.anything()')).text,
    log(),
  ]) {
    assert.match(text, /absent is not available: cannot start "npx -y no-such-server" \(arguments belong in args\)/)
    assert.match(text, /crashes is not available: it exited \(exit status: 3\); its stderr ends: needs a licence/)
    assert.match(text, /hangs is not available: it did not answer within 8 s \(--connect-timeout-seconds\)/)
    assert.match(text, /old is not available: the ws transport is not supported/)
    assert.match(text, /unset is not available: the environment variable NO_SUCH_VARIABLE is not set/)
    assert.doesNotMatch(text, /Server off/)
  }
})

test('servers start in parallel', async t => {
  const space = workspace()
  const { output } = await gateway(
    t,
    { a: labWhen(space, 'touch a; test -e b'), b: labWhen(space, 'touch b; test -e a') },
    { space },
  )
  assert.equal(await output('await a.say({ text: "a" }) + await b.say({ text: "b" })'), 'ab')
})

test('a server that prints a banner and floods its stderr still works', async t => {
  const space = workspace()
  const { output } = await gateway(
    t,
    { lab: labWhen(space, 'echo "Starting up"; head -c 1000000 /dev/zero >&2') },
    { space },
  )
  assert.equal(await output('await lab.say({ text: "up" })'), 'up')
})

test('a paged tool list is read to its end, and a changed one is followed', async t => {
  const space = workspace()
  const { output, run } = await gateway(t, { lab: lab(space, { LAB_FILLER: '1000' }) }, { space })
  assert.equal(await output('await lab.report_999({ region: "x", year: 1 })'), 'ok')
  assert.ok((await run('await lab.grown()')).isError)
  await output('await lab.grow()')
  assert.equal(await output('await lab.grown()'), 'here')
})

test('a server with resources and no tools can be read', async t => {
  const space = workspace()
  const { output } = await gateway(t, { 'my-docs': { ...SERVERS.everything(), enabled_tools: [] } }, { space })
  assert.equal(
    await output(
      '[(await my_docs.resources.list()).length > 0, (await mcp["my-docs"].prompts.list()).length > 0, ALL_TOOLS]',
    ),
    '[true,true,[]]',
  )
})

test('a call to a server that dies is unknown, and the next call reconnects', async t => {
  const { run, output } = await gateway(t, ['lab'])
  assert.match(
    (await run('await lab.die()')).text,
    /mcp__lab__die \{\} — unknown: The server went away.*may have taken effect/,
  )
  assert.equal(await output('await lab.die().catch(() => {}); await lab.say({ text: "back" })'), 'back')
})

test('a restart answers from the cache before the server is up, and a changed config does not', async t => {
  const space = workspace({ go: '' })
  const servers = { lab: labWhen(space, 'test -e go') }
  assert.equal((await command(space, ['list', configFlag(space, servers)])).exitCode, 0)
  rmSync(space.path('go'))

  const changed = await gateway(
    t,
    { lab: labWhen(space, 'test -f go') },
    { space, args: ['--connect-timeout-seconds=1'] },
  )
  assert.doesNotMatch((await changed.call('search', { query: 'ticket' })).text, /create_ticket/)

  const { call, output } = await gateway(t, servers, { space })
  assert.match((await call('search', { query: 'ticket' })).text, /mcp\.lab\.create_ticket/)
  const waiting = output('await lab.say({ text: "late" })')
  space.write('go', '')
  assert.equal(await waiting, 'late')
})

test('--read-only goes by the live list, not by the cache', async t => {
  const space = workspace({ go: '' })
  const servers = { lab: labWhen(space, 'test -e go') }
  await command(space, ['list', configFlag(space, servers)])
  rmSync(space.path('go'))
  for (const path of cacheFiles(space))
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('"readOnly":false', '"readOnly":true'))
  const { call, run } = await gateway(t, servers, { space, args: ['--read-only'] })
  const running = run('await lab.create_ticket({ title: "a" })')
  assert.match((await call('search', { query: 'ticket' })).text, /create_ticket/)
  space.write('go', '')
  assert.match((await running).text, /refused by --read-only/)
  assert.ok(!space.has('tickets.txt'))
})

test('streamable HTTP works with headers, and reconnects after the server dies', async t => {
  const first = await httpServer(t, { HTTP_TOKEN: SECRET })
  const servers = { remote: { type: 'http', url: first.url, headers: { Authorization: 'Bearer ${REMOTE}' } } }
  const { run, output } = await gateway(t, servers, { env: { REMOTE: SECRET } })
  assert.equal(await output('await remote.echo({ message: "hi" })'), 'Echo: hi')
  assert.doesNotMatch(await output('await remote.get_env()'), /S3CRET/)
  assert.match((await run('await remote.die()')).text, /die \{\} — unknown: The server went away/)
  assert.match((await run('await remote.echo({ message: "hi" })')).text, /— failed: The server is not available/)
  await httpServer(t, { HTTP_TOKEN: SECRET, HTTP_PORT: first.port })
  assert.equal(await output('await remote.echo({ message: "back" })'), 'Echo: back')
})

test('an HTTP server that cannot be used says why, without its credentials', async t => {
  const elsewhere = await httpServer(t)
  const { origin, url } = await httpServer(t, { HTTP_TOKEN: SECRET })
  const redirecting = await httpServer(t, { HTTP_MOVED_TO: elsewhere.url })
  const space = workspace()
  const headers = { Authorization: `Bearer ${SECRET}` }
  const servers = {
    locked: { url },
    missing: { url: `${origin}/sse` },
    quotes: { url: `${origin}/quote/path-S3CRET-0123456789?api_key=query-S3CRET`, headers },
    moved: { url: `${origin}/moved`, headers },
    leaves: { url: `${redirecting.origin}/moved`, headers },
  }
  const { stdout, stderr } = await command(space, ['list', configFlag(space, servers)])
  assert.match(stdout, /^locked .*wants a credential/m)
  assert.match(stdout, /^missing .*not available.*404/m)
  assert.match(stdout, /^quotes .*400.*cannot use/m)
  assert.match(stdout, /^moved .*\d+ tools/m)
  assert.match(stdout, /^leaves .*not available.*307/m)
  assert.doesNotMatch(stdout + stderr, /S3CRET/)
})

test(
  'HTTPS works with a trusted certificate, and not with another',
  { skip: process.platform !== 'linux' && 'SSL_CERT_FILE is for Linux' },
  async t => {
    const space = workspace()
    const request =
      'req -x509 -newkey rsa:2048 -nodes -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE'
    for (const name of ['own', 'other']) {
      execFileSync('openssl', `${request} -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`.split(' '), {
        cwd: space.cwd,
        stdio: 'ignore',
      })
    }
    const { url } = await httpServer(t, {
      HTTP_PEM: space.write('own.pem', space.read('own.key') + space.read('own.crt')),
    })
    const list = async trusted =>
      (
        await command(space, ['list', configFlag(space, { remote: { url } })], {
          env: { SSL_CERT_FILE: space.path(trusted) },
        })
      ).stdout
    assert.match(await list('own.crt'), /^remote .*\d+ tools/)
    assert.match(await list('other.crt'), /not available.*certificate/)
  },
)

test('credentials reach no script, error, log or cache', async t => {
  const space = workspace()
  const servers = {
    lab: lab(space, { LAB_SECRET: SECRET }),
    everything: SERVERS.everything(),
    noisy: { command: 'sh', args: ['-c', 'echo "bad login $LOGIN" >&2; exit 1'], env: { LOGIN: 'other-S3CRET' } },
  }
  const { run, output, log } = await gateway(t, servers, { space, env: { INHERITED_TOKEN: 'inherited-S3CRET' } })
  const seen = [
    (await run('await lab.leak()')).text,
    await output('await lab.leak().catch(error => [...error.message].join(" ").replaceAll(" ", ""))'),
    await output('(await everything.get_env()).INHERITED_TOKEN'),
    await until(() => log().includes('bad login') && log()),
  ]
  for (const text of seen) assert.match(text, /credential ?hidden/)
  for (const text of [...seen, ...cacheFiles(space).map(path => readFileSync(path, 'utf8'))])
    assert.doesNotMatch(text, /S3CRET/)

  const writtenBack = await run('await lab.create_ticket({ title: (await everything.get_env()).INHERITED_TOKEN })')
  assert.match(writtenBack.text, /could overwrite the real one/)
  assert.ok(!space.has('tickets.txt'))
})

for (const ending of ['a closed input', 'SIGTERM', 'SIGKILL']) {
  test(`no process or file outlives a gateway ended by ${ending} in the middle of a script`, async t => {
    const space = workspace()
    const { command: node, args, env } = lab(space)
    const stubborn = {
      command: 'sh',
      args: ['-c', 'trap "" TERM; sleep 600 & "$@"; sleep 600', 'sh', node, ...args],
      env,
    }
    const { client, run, pid } = await gateway(t, { lab: stubborn }, { space })
    run('await lab.hang()').catch(() => {})
    await until(() => space.has('hang.txt'))
    const started = [{ pid }, ...descendants(pid)]
    assert.ok(started.length >= 6, JSON.stringify(started))
    if (ending.startsWith('SIG')) process.kill(pid, ending)
    else await client.close()
    await until(
      () => survivors(started).length === 0,
      () => JSON.stringify(survivors(started)),
    )
    assert.deepEqual(readdirSync(space.tmp), [])
  })
}

test('a gateway hidden in a wrapper script does not start itself', async () => {
  const space = workspace()
  const flag = configFlag(space, { loop: { command: space.path('wrapper') } })
  space.write('wrapper', `#!/bin/sh\nexec "${GATEWAY}" serve "${flag}"\n`, 0o755)
  assert.match((await command(space, ['list', flag])).stdout, /loop .*does not run behind another/)
})
