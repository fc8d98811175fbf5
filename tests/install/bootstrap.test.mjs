// The plugin installed from its marketplace alone, getting the release for its version.
import assert from 'node:assert/strict'
import { appendFileSync, lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../harness/session.mjs'
import { terminal } from '../harness/terminal.mjs'
import { until } from '../harness/workspace.mjs'
import {
  AS_INSTALLED,
  OTHER_VERSION,
  READ_NOTE,
  VERSION,
  assertRunsScripts,
  checkout,
  codeHost,
  installFromMarketplace,
  newUser,
  release,
  succeeded,
} from './harness.mjs'

async function freshInstall(t) {
  const project = checkout()
  const host = await codeHost(t, project)
  const archive = await release(project)
  const user = newUser()
  await installFromMarketplace(user, host)
  return { project, host, archive, user }
}

const start = (t, space, how) =>
  terminal(t, { space, turns: { early: [READ_NOTE], later: [READ_NOTE] }, ...AS_INSTALLED, ...how })

async function answerTo(screen, prompt) {
  await screen.say(prompt)
  await until(() => screen.requests.filter(request => request.prompt === prompt).length === 2, screen.screen)
  return screen.resultsFor(prompt).at(-1).text
}

/** Rules that the fail-closed fallback gets wrong: it cannot match the pattern, so it hides the whole server. */
const HIDING = {
  servers: ['memory'],
  settings: { pluginConfigs: { 'codemode@codemode': { options: { mcpHidden: ['memory__*_relations'] } } } },
}
const mentions = (screen, tool) => JSON.stringify(screen.requests.at(-1).body).includes(`mcp__memory__${tool}`)

test('the first start downloads in the background, and then the rules take over', async t => {
  const { host, user } = await freshInstall(t)
  const letThrough = host.hold()
  const screen = await start(t, user, HIDING)
  await screen.sees(`downloading release ${VERSION}`)
  assert.match(await answerTo(screen, 'early'), /still getting its binary/)
  assert.deepEqual([mentions(screen, 'read_graph'), mentions(screen, 'delete_relations')], [false, false])

  letThrough()
  await screen.sees(`${VERSION} is ready`)
  assert.match(await answerTo(screen, 'later'), /FORTY-TWO/)
  assert.deepEqual([mentions(screen, 'read_graph'), mentions(screen, 'delete_relations')], [true, false])
  assert.doesNotMatch(screen.screen(), /downloading release/)
})

test('two sessions that start together download once', async t => {
  const { host, user } = await freshInstall(t)
  const letThrough = host.hold()
  const screens = await Promise.all([start(t, user), start(t, user)])
  await until(() => screens.some(({ screen }) => screen().includes('waiting for another session')))
  letThrough()
  await Promise.all(screens.map(({ sees }) => sees('is ready')))
  for (const screen of screens) assert.match(await answerTo(screen, 'later'), /FORTY-TWO/)
  assert.equal(host.downloads.length, 1)
})

test('a setup that was killed does not block the next', async t => {
  const { host, user } = await freshInstall(t)
  const letThrough = host.hold()
  const installer = join(user.config, 'plugins/cache/codemode/codemode', VERSION, 'install.sh')
  const onStart = shell => until(() => host.downloads.length > 0).then(() => process.kill(-shell.pid, 'SIGKILL'))
  await user.run('/bin/sh', [installer, '--binary-only', user.data], { detached: true, onStart })
  assert.ok(lstatSync(join(user.data, 'setup.lock')).isSymbolicLink())
  letThrough()
  await (await start(t, user)).sees('is ready')
  assert.deepEqual(readdirSync(user.data), ['bin'])
})

test('under -p the tool names a command that finishes the job', async t => {
  const { host, user } = await freshInstall(t)
  const letThrough = host.hold()
  const { results } = await session({ space: user, steps: [READ_NOTE], ...AS_INSTALLED })
  letThrough()
  succeeded(await user.run('/bin/sh', ['-c', /`(.*)`/.exec(results[0].text)[1]]))
  await assertRunsScripts(user)
})

test('after an update it gets the new release, and gives no script to a binary of another protocol', async t => {
  const { project, host, user } = await freshInstall(t)
  project.setVersion(OTHER_VERSION)
  await release(project)
  await user.claude('plugin', 'marketplace', 'update', 'codemode')
  await user.claude('plugin', 'update', 'codemode@codemode')
  const impostor = `#!/bin/sh\necho "$1" >>'${user.path('asked')}'\necho 'codemode ${OTHER_VERSION} (protocol 0)'\n`
  for (const version of [VERSION, OTHER_VERSION])
    user.write(join(user.data, `bin/codemode-${version}`), impostor, 0o755)

  const letThrough = host.hold()
  const screen = await start(t, user)
  assert.match(await answerTo(screen, 'early'), /still getting its binary/)
  letThrough()
  await screen.sees(`${OTHER_VERSION} is ready`)
  assert.match(await answerTo(screen, 'later'), /FORTY-TWO/)
  assert.deepEqual(new Set(user.read('asked').trim().split('\n')), new Set(['--version']))
})

test('a damaged release is refused with the reasons, and a binary installed by hand is taken up', async t => {
  const { project, archive, user } = await freshInstall(t)
  appendFileSync(archive, 'x')
  const screen = await start(t, user, HIDING)
  await screen.sees('no binary, so scripts cannot run')
  const refusal = await answerTo(screen, 'early')
  assert.match(refusal, /does not match its checksum.*cargo was not found/)
  assert.deepEqual(user.binaries(), [])

  await release(project)
  succeeded(await user.run('/bin/sh', ['-c', /`(.*)`/.exec(refusal)[1]]))
  assert.match(await answerTo(screen, 'later'), /FORTY-TWO/)
  assert.ok(mentions(screen, 'read_graph'))
})

test('nothing is fetched for someone who names their own binary', async t => {
  const { host, user } = await freshInstall(t)
  const screen = await start(t, user, { env: { CODEMODE_BIN: user.path('nowhere') } })
  assert.match(await answerTo(screen, 'early'), /CODEMODE_BIN: .*nowhere cannot be run/)
  assert.deepEqual(host.downloads, [])
})
