// install.sh and package.sh, from release archives. The routes that compile are in source.test.mjs.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { before, test } from 'node:test'
import { terminal } from '../harness/terminal.mjs'
import { BINARY, CLAUDE, ROOT, until } from '../harness/workspace.mjs'
import {
  AS_INSTALLED,
  OTHER_VERSION,
  VERSION,
  assertRunsScripts,
  checkout,
  codeHost,
  edit,
  failed,
  installFromMarketplace,
  newUser,
  release,
  runPackage,
  succeeded,
} from './harness.mjs'

const INSTALLER = join(ROOT, 'install.sh')
const BASIC_TOOLS =
  'awk cat chmod cp dirname getconf grep gzip head ln ls mkdir mv readlink rm rmdir sed sh sleep sort tar uname'.split(
    ' ',
  )

let project, archive, nextArchive
before(async () => {
  project = checkout()
  archive = await release(project)
  nextArchive = await release(checkout(OTHER_VERSION))
})

/** A PATH with Claude Code, the basic tools, `more`, and nothing else. */
function pathWith(user, ...more) {
  const folder = join(user.root, 'tools')
  mkdirSync(folder)
  symlinkSync(CLAUDE, join(folder, 'claude'))
  for (const name of [...BASIC_TOOLS, ...more])
    symlinkSync(
      execFileSync('/bin/sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim(),
      join(folder, name),
    )
  return folder
}

/** The next release, spoilt by `change`. */
async function spoiltRelease(change) {
  const spoilt = checkout(OTHER_VERSION)
  change(spoilt.folder)
  return release(spoilt)
}

const breakLoading = folder =>
  edit(
    join(folder, 'hooks/bundle.js'),
    /export\{[\w$]+ as register\}/,
    "export function register(on) { throw new Error('broken') }",
  )

async function assertUntouched(user) {
  assert.deepEqual([await user.installs(), await user.marketplaces()], [[], []])
  assert.deepEqual([user.data, join(user.config, 'codemode')].filter(existsSync), [])
}

test('a release holds the plugin and both binaries, beside its checksum', () => {
  assert.match(archive, new RegExp(`/dist/codemode-${VERSION}-(x86_64|aarch64)-[\\w-]+\\.tar\\.gz$`))
  const entries = execFileSync('tar', ['-tzf', archive], { encoding: 'utf8' })
    .split('\n')
    .map(entry => entry.replace(/^[^/]*\//, ''))
  for (const entry of [
    '.claude-plugin/plugin.json',
    'hooks/bundle.js',
    'install.sh',
    'LICENSE',
    'THIRD-PARTY-NOTICES.txt',
    'prebuilt/codemode',
    'prebuilt/codemode-mcp',
  ])
    assert.ok(entries.includes(entry), entry)
  assert.deepEqual(
    entries.filter(entry => /^(target|tests|child|\.claude-plugin\/types)\//.test(entry)),
    [],
  )
  assert.match(
    execFileSync('shasum', ['-a', '256', '-c', `${basename(archive)}.sha256`], {
      cwd: dirname(archive),
      encoding: 'utf8',
    }),
    /OK/,
  )
})

test('curl | sh installs the release that stamped the installer, with neither Rust nor Node', async t => {
  const published = checkout()
  const host = await codeHost(t, published)
  await release(published, host.repository)
  const user = newUser()
  const env = { PATH: pathWith(user, 'curl', 'shasum') }
  const { stdout } = succeeded(
    await user.run(
      '/bin/sh',
      ['-c', 'curl -fsSL "$0" | sh', `${host.repository}/releases/latest/download/install.sh`],
      { env },
    ),
  )
  assert.match(stdout, /Self-check passed/)
  assert.deepEqual(await user.installs(), [`${VERSION} user`])
  assert.ok(existsSync(join(user.config, 'codemode/plugin/THIRD-PARTY-NOTICES.txt')))
  const gateway = /The gateway for other MCP clients is (.*)/.exec(stdout)[1]
  assert.match(succeeded(await user.run(gateway, ['--version'])).stdout, /^codemode-mcp /)
  await assertRunsScripts(user)
})

test(
  'a release is refused if it needs a newer glibc than it is meant for',
  { skip: process.platform !== 'linux' },
  async () => {
    const packaged = env => runPackage(project, { CODEMODE_BINARIES: dirname(BINARY), ...env })
    failed(await packaged({ CODEMODE_GLIBC: '2.17' }), /codemode needs glibc 2\.\d+, so it will not run on 2\.17/)
    failed(await packaged({ CODEMODE_LIBC: 'musl' }), /codemode needs glibc, so it is no musl build/)
  },
)

test('the notices cover the crates of both binaries and their C code, and say where MPL source is', () => {
  const notices = execFileSync('tar', ['-xzOf', archive, `${basename(archive, '.tar.gz')}/THIRD-PARTY-NOTICES.txt`], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  for (const expected of [
    /^rquickjs-sys \S+ \(quickjs\/LICENSE\)\n[^=]*Fabrice Bellard/m,
    /^ring \S+ \(third_party\/fiat\/LICENSE\)$/m,
    /^selectors (\S+): https:\/\/crates\.io\/crates\/selectors\/\1$/m,
    /^Mozilla Public License Version 2\.0$/m,
    /^oxc_parser \S+\n[^=]*Oxc contributors[^=]*Permission is hereby granted/m,
    /^The Rust standard library$/m,
  ])
    assert.ok(expected.test(notices), String(expected))
  assert.ok(!/^(proptest|codemode-host) /m.test(notices))
})

/** Puts a shell script on a PATH from `pathWith`, in place of the program of that name. */
function standIn(user, PATH, name, code) {
  rmSync(join(PATH, name), { force: true })
  user.write(join(PATH, name), `#!/bin/sh\n${code}\n`, 0o755)
}

test('the musl build is chosen unless there is a recent glibc', { skip: process.platform !== 'linux' }, async t => {
  const { repository } = await codeHost(t, { ...project, folder: newUser().cwd })
  const installer = readFileSync(join(project.folder, 'dist/install.sh'), 'utf8')
  const input = installer.replace("REPOSITORY=''", `REPOSITORY='${repository}'`)
  for (const [getconf, libc] of [
    ['echo glibc 2.28', 'gnu'],
    ['echo glibc 2.40.9000', 'gnu'],
    ['echo glibc 2.27', 'musl'],
    ['echo glibc 2.5', 'musl'],
    ['echo unknown variable >&2; exit 1', 'musl'],
  ]) {
    const user = newUser()
    const PATH = pathWith(user, 'curl')
    standIn(user, PATH, 'getconf', getconf)
    const { stdout } = await user.run('/bin/sh', [], { input, env: { PATH } })
    assert.match(stdout, new RegExp(`^Downloading .*-unknown-linux-${libc}\\.tar\\.gz$`, 'm'), getconf)
  }
})

test('a build says how long it takes, and shows progress while cargo is silent', async () => {
  const user = newUser()
  const PATH = pathWith(user)
  // Each second of the installer's passes at once, and the build ends after 61 of them.
  standIn(user, PATH, 'sleep', 'echo >>"$HOME/seconds"')
  standIn(user, PATH, 'cargo', 'until [ "$(grep -sc ^ "$HOME/seconds")" -gt 60 ] 2>/dev/null; do :; done; exit 1')
  standIn(user, PATH, 'cc', '')
  const ran = await user.run('/bin/sh', [join(project.folder, 'install.sh'), '--binary-only', user.data], {
    env: { PATH },
  })
  assert.match(ran.stdout, /^Building .* about \d+ minutes.*\nStill building after 0:30.*\nStill building after 1:00/)
  failed(ran, /The build failed/)
})

test('zsh runs the installer of an unpacked release, and its roll-back', async () => {
  const zsh = execFileSync('/bin/sh', ['-c', 'command -v zsh'], { encoding: 'utf8' }).trim()
  const user = newUser()
  const unpacked = from => {
    execFileSync('tar', ['-xzf', from, '-C', user.root])
    return join(user.root, basename(from, '.tar.gz'), 'install.sh')
  }
  failed(await user.run(zsh, [unpacked(await spoiltRelease(breakLoading))]), /did not load/)
  await assertUntouched(user)
  succeeded(await user.run(zsh, [unpacked(archive)]))
  assert.deepEqual(await user.installs(), [`${VERSION} user`])
})

test('wget serves where there is no curl', async t => {
  const user = newUser()
  succeeded(await user.install((await codeHost(t, project)).urlOf(archive), { PATH: pathWith(user, 'wget', 'shasum') }))
  assert.deepEqual(user.binaries(), [`codemode-${VERSION}`])
})

test('an installer that is cut short runs nothing', async () => {
  const user = newUser({ CODEMODE_SOURCE: archive })
  const whole = readFileSync(INSTALLER, 'utf8').trimEnd()
  const lengths = [...whole.matchAll(/\n/g)]
    .map(({ index }) => index)
    .concat(Array.from({ length: 30 }, (_, less) => whole.length - 1 - less))
  for (const length of lengths)
    assert.equal((await user.run('/bin/sh', [], { input: whole.slice(0, length) })).stdout, '')
  assert.deepEqual(readdirSync(user.home), ['.claude.json'])
})

test('a second run updates, and keeps the settings and the binary of open sessions', async () => {
  const user = newUser()
  succeeded(await user.install(archive))
  await user.claude(
    'plugin',
    'install',
    'codemode@codemode',
    '--config',
    'maxCalls=7',
    '--config',
    'mcpHidden=unconnected',
  )
  assert.match(succeeded(await user.install(nextArchive)).stdout, /Reusing the marketplace/)
  assert.deepEqual(await user.installs(), [`${OTHER_VERSION} user`])
  assert.deepEqual(user.binaries(), [`codemode-${VERSION}`, `codemode-${OTHER_VERSION}`].toSorted())
  assert.match(user.read(join(user.config, 'settings.json')), /"maxCalls": 7/)
  rmSync(join(user.data, `bin/codemode-${VERSION}`))
  await assertRunsScripts(user)
})

test('--uninstall removes what was added, and can be run again', async () => {
  const user = newUser()
  succeeded(await user.install(archive))
  await user.claude('plugin', 'install', 'codemode@codemode', '--config', 'maxCalls=7')
  succeeded(await user.run('/bin/sh', [join(user.config, 'codemode/plugin/install.sh'), '--uninstall']))
  await assertUntouched(user)
  assert.doesNotMatch(user.read(join(user.config, 'settings.json')), /codemode/)
  assert.equal(existsSync(join(user.config, 'plugins/cache/codemode')), false)
  succeeded(await user.uninstall())
})

for (const [scope, file] of [
  ['project', '.claude/settings.json'],
  ['local', '.claude/settings.local.json'],
]) {
  test(`SCOPE=${scope} installs for one project, and leaving it spares the user's install`, async () => {
    const user = newUser()
    succeeded(await user.install(archive, { SCOPE: scope }))
    assert.deepEqual(JSON.parse(user.read(file)), { enabledPlugins: { 'codemode@codemode': true } })
    await assertRunsScripts(user)
    failed(await user.uninstall(), /Set SCOPE as for the install/)
    succeeded(await user.install(archive))
    assert.match(succeeded(await user.uninstall({ SCOPE: scope })).stdout, /Its files stay/)
    assert.deepEqual(await user.installs(), [`${VERSION} user`])
    await assertRunsScripts(user)
  })
}

test('after /plugin uninstall and install, the copy that it left supplies the binary', async t => {
  const user = newUser()
  succeeded(await user.install(archive))
  await user.claude('plugin', 'uninstall', 'codemode@codemode')
  await user.claude('plugin', 'install', 'codemode@codemode')
  await (await terminal(t, { space: user, ...AS_INSTALLED })).sees('is ready')
  await assertRunsScripts(user)
})

test('it follows CLAUDE_CONFIG_DIR', async () => {
  const user = newUser()
  const env = { CLAUDE_CONFIG_DIR: join(user.root, 'other config'), CODEMODE_BIN: undefined }
  succeeded(await user.install(archive, env))
  assert.equal(existsSync(user.config), false)
  await assertRunsScripts(user, { env })
})

test('a marketplace named codemode is reused, followed and left in place', async t => {
  const published = checkout()
  const host = await codeHost(t, published)
  const user = newUser()
  await installFromMarketplace(user, host)
  const marketplaces = await user.marketplaces()
  assert.match(succeeded(await user.install(archive)).stdout, /Reusing your marketplace named codemode/)
  await assertRunsScripts(user)

  published.setVersion(OTHER_VERSION)
  await release(published)
  succeeded(await user.install(archive))
  assert.deepEqual(await user.installs(), [`${OTHER_VERSION} user`])
  await assertRunsScripts(user)

  breakLoading(published.folder)
  published.setVersion(VERSION)
  failed(await user.install(archive), /did not load/)
  await assertRunsScripts(user)

  succeeded(await user.uninstall())
  assert.deepEqual([await user.installs(), await user.marketplaces()], [[], marketplaces])
})

test('a failed update leaves the previous install working', async t => {
  const user = newUser()
  succeeded(await user.install(archive))
  const damaged = checkout(OTHER_VERSION)
  const host = await codeHost(t, damaged)
  const served = await release(damaged)
  const PATH = pathWith(user, 'curl', 'git', 'shasum')

  const failures = {
    'a download that differs from its checksum': [
      /does not match its checksum/,
      () => (appendFileSync(served, 'x'), host.urlOf(served)),
    ],
    'a local archive that differs from its checksum': [/does not match its checksum/, () => served],
    'a download with no checksum': [
      /Could not download .*sha256/,
      () => (rmSync(`${served}.sha256`), host.urlOf(served)),
    ],
    'an address with no release': [/Could not download/, () => host.urlOf(archive)],
    'half an archive': [/Could not unpack/, () => user.write('half.tar.gz', readFileSync(served).subarray(0, 100_000))],
    'a folder of something else': [/does not hold the codemode plugin/, () => user.cwd],
    'a git URL with no repository': [/Could not clone/, () => `file://${user.tmp}`],
    'source with no cargo to build it': [/needs Rust [\d.]+ or later, and cargo was not found/, () => damaged.folder],
    'a Claude Code that is too old': [
      /needs Claude Code 2\.10\.0 or later.*claude update/,
      () =>
        spoiltRelease(folder =>
          edit(join(folder, 'hooks/claude-code/version.ts'), /(OLDEST_CLAUDE_CODE = )'.*'/, "$1'2.10.0'"),
        ),
    ],
    'a plugin that does not load': [/did not load[^]*Nothing was changed/, () => spoiltRelease(breakLoading)],
  }
  for (const [name, [reason, source]] of Object.entries(failures)) {
    await t.test(name, async () => {
      failed(await user.install(await source(), { PATH }), reason)
      assert.deepEqual(
        [user.binaries(), readdirSync(user.data).filter(entry => /^(work|setup)\./.test(entry))],
        [[`codemode-${VERSION}`], []],
      )
    })
  }
  assert.deepEqual(await user.installs(), [`${VERSION} user`])
  await assertRunsScripts(user)
})

test('a first install that fails at the last step is taken back', async () => {
  const user = newUser()
  failed(await user.install(await spoiltRelease(breakLoading)), /did not load/)
  await assertUntouched(user)
})

test('an install that is interrupted leaves nothing', async t => {
  const host = await codeHost(t, project)
  host.hold()
  const user = newUser({ CODEMODE_SOURCE: host.urlOf(archive) })
  const onStart = shell => until(() => host.downloads.length > 0).then(() => shell.kill())
  assert.equal((await user.run('/bin/sh', [INSTALLER], { onStart })).exitCode, 1)
  await assertUntouched(user)
})

test('the self-check reports a problem in the settings, and the install stays', async () => {
  const user = newUser()
  failed(
    await user.install(archive, { CODEMODE_BIN: user.path('nowhere') }),
    /CODEMODE_BIN[^]*codemode is installed, but/,
  )
  await assertRunsScripts(user)
})

test('a mistake in how it is run is explained', async () => {
  const user = newUser()
  failed(await user.install(undefined), /Set CODEMODE_SOURCE/)
  failed(await user.install('nowhere'), /not a folder, a git URL or a \.tar\.gz archive: nowhere/)
  failed(await user.install('nowhere.tar.gz'), /no archive at nowhere/)
  failed(await user.install(archive, { SCOPE: 'global' }), /SCOPE must be user, project or local/)
  failed(await user.run('/bin/sh', [INSTALLER, '--remove']), /^Usage/)
  const PATH = pathWith(user)
  rmSync(join(PATH, 'claude'))
  failed(await user.install(archive, { PATH }), /Claude Code was not found/)
  await assertUntouched(user)
})
