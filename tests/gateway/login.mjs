// Runs `codemode-mcp login` with a person at a browser.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { GATEWAY, environment } from '../harness/workspace.mjs'

const isCallback = url => new URL(url).pathname.endsWith('/callback')

/** Follows redirects with cookies, on loopback only, and gives the address that leads back to the command. */
export async function browse(url) {
  const cookies = new Map()
  while (!isCallback(url)) {
    assert.match(new URL(url).hostname, /^(127\.0\.0\.1|localhost)$/)
    const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } })
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0])
    assert.ok(response.headers.has('location'), await response.text())
    url = new URL(response.headers.get('location'), url).href
  }
  return url
}

/** `person` gets the printed address and the running command. */
export async function login(space, args, { person = async page => fetch(await browse(page)), env } = {}) {
  const child = spawn(GATEWAY, ['login', ...args], { cwd: space.home, env: environment(space, env) })
  const written = { stdout: '', stderr: '' }
  let visit
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', text => (written[name] += text))
  child.stdout.on('data', () => {
    const page = written.stdout.match(/^(http\S+)\n/m)?.[1]
    if (page && !visit) (visit = person(page, child)).catch(() => child.kill())
  })
  const [exitCode] = await once(child, 'close')
  await visit
  return { exitCode, ...written }
}
