// The routes that run cargo. They share one unoptimised build, so each compiles this project's own crate at most.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { terminal } from '../harness/terminal.mjs'
import { BINARY, ROOT, environment, until } from '../harness/workspace.mjs'
import {
  AS_INSTALLED,
  READ_NOTE,
  VERSION,
  assertRunsScripts,
  checkout,
  codeHost,
  edit,
  failed,
  installFromMarketplace,
  newUser,
  rustFolder,
  succeeded,
} from './harness.mjs'

const BUILD_PATIENCE_MS = 1_800_000
const SHARED = join(ROOT, 'target/install-tests')
const CARGO_HOME = join(SHARED, 'cargo-home')

// The builds below run offline, with the developer's cached crates and nothing else of their cargo setup.
execFileSync('cargo', ['fetch', '--locked', '--quiet', '--target', 'host-tuple'], { cwd: ROOT })
mkdirSync(CARGO_HOME, { recursive: true })
rmSync(join(CARGO_HOME, 'registry'), { force: true })
symlinkSync(join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry'), join(CARGO_HOME, 'registry'))
after(() => rmSync(join(CARGO_HOME, 'git'), { recursive: true, force: true }))

const RUST = {
  PATH: `${environment({}).PATH}:${rustFolder()}`,
  CARGO_HOME,
  CARGO_NET_OFFLINE: 'true',
  CARGO_TARGET_DIR: SHARED,
  CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
  CARGO_PROFILE_RELEASE_LTO: 'off',
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: '16',
}

test('sh install.sh in a clone builds codemode alone, and copies no build folder', async () => {
  const { space, folder } = checkout()
  space.write(join(folder, 'target/huge'), '')
  const user = newUser(RUST)
  const { stdout, stderr } = succeeded(await user.run('/bin/sh', ['install.sh'], { cwd: folder }))
  assert.match(stdout, /Building codemode[^]*cargo install --locked --path gateway[^]*Self-check passed/)
  assert.doesNotMatch(stderr, /codemode-mcp|rmcp/)
  assert.deepEqual(
    readdirSync(user.config, { recursive: true }).filter(path => path.endsWith('huge')),
    [],
  )
  rmSync(folder, { recursive: true })
  await assertRunsScripts(user)
})

test('a local git URL installs, and an update that does not compile changes nothing', async () => {
  const project = checkout()
  const user = newUser(RUST)
  succeeded(await user.install(`file://${project.folder}`))
  edit(join(project.folder, 'child/src/main.rs'), /$/, '\nnot rust')
  project.commit()
  failed(await user.install(`file://${project.folder}`), /not rust[^]*The build failed/)
  await assertRunsScripts(user)
})

test('with no release to download, the plugin builds its binary in the background', async t => {
  const user = newUser()
  await installFromMarketplace(user, await codeHost(t, checkout()))
  user.write('.cargo/config.toml', '[build]\nrustc = "/the/project/must/not/choose"\n')
  const screen = await terminal(t, {
    space: user,
    turns: { go: [READ_NOTE] },
    plugins: [],
    env: { ...AS_INSTALLED.env, ...RUST },
  })
  await screen.sees(/building its binary.*crates? so far/)
  await until(() => /is ready|no binary/.test(screen.screen()), screen.screen, BUILD_PATIENCE_MS)
  await screen.say('go')
  assert.match((await until(() => screen.resultsFor('go')[0])).text, /FORTY-TWO/)
  assert.deepEqual(user.binaries(), [`codemode-${VERSION}`])
})

test('claude --plugin-dir . uses the binary that cargo built in the clone', async () => {
  const { folder } = checkout()
  mkdirSync(join(folder, 'target/release'), { recursive: true })
  symlinkSync(BINARY, join(folder, 'target/release/codemode'))
  const user = newUser()
  await assertRunsScripts(user, { plugins: [folder] })
  assert.equal(existsSync(join(user.config, 'plugins/data/codemode-inline/bin')), false)
})

test('cargo install --git gives a binary that the plugin can use', async () => {
  const { folder } = checkout()
  const user = newUser(RUST)
  const root = join(user.home, 'cargo')
  const install = ['install', '--locked', '--git', new URL(`file://${folder}`).href, '--root', root]
  // Offline, cargo will not clone even a local URL. This run clones, and stops before it needs a registry.
  failed(
    await user.run('cargo', install, { env: { CARGO_NET_OFFLINE: 'false' } }),
    /multiple packages with binaries found/,
  )
  succeeded(await user.run('cargo', [...install, 'codemode']))
  await assertRunsScripts(user, { plugins: [folder], env: { CODEMODE_BIN: join(root, 'bin/codemode') } })
})
