// The peer: Pi's runtime in a Node child, with calls on stdout and answers over a Unix socket.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { CodemodeSandbox } from '@earendil-works/pi-codemode'

const request = JSON.parse(readFileSync(0, 'utf8'))
const say = event => process.stdout.write(`${JSON.stringify(event)}\n`)
const waiting = []
const folder = mkdtempSync(join(tmpdir(), 'peer-'))
const socket = join(folder, 's')
const server = createServer(async (posted, response) => {
  const { answer } = await json(posted)
  waiting[answer.id](answer.answer.text)
  response.end()
})
await new Promise(resolve => server.listen(socket, resolve))
say({ listening: { socket } })

const tools = request.tools.map(name => ({
  name,
  execute: input => new Promise(resolve => say({ call: { id: waiting.push(resolve) - 1, tool: name, input } })),
}))
const ran = await new CodemodeSandbox({ timeoutMs: 120_000, tools }).execute(request.code)
rmSync(folder, { recursive: true })
say({ done: { ok: ran.ok, text: String(ran.value ?? '') } })
process.exit(0)
