// An MCP server with no SDK, so that it can answer as no SDK would. With the argument `http` it listens on loopback.
// Each call to `reply` says what to send back, in which $ID stands for the request's id.
import { appendFileSync } from 'node:fs'
import http from 'node:http'
import { createInterface } from 'node:readline'

const { ROUGH_LOG, ROUGH_PAGES, ROUGH_STORM } = process.env
const note = line => ROUGH_LOG && appendFileSync(ROUGH_LOG, `${line}\n`)
const said = text => ({ result: { content: [{ type: 'text', text }] } })
const tool = (name, readOnlyHint = false) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint } })
const tools = [tool('reply'), tool('quote', true), tool('unlock')]
const sessions = new Set()

function answer({ method, params }, line) {
  if (method === 'initialize') {
    const serverInfo = { name: 'rough', version: '1' }
    return {
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {}, resources: {} }, serverInfo },
    }
  }
  if (method.endsWith('/list')) {
    const page = ROUGH_PAGES ? JSON.parse(ROUGH_PAGES)[params?.cursor ?? 'first'] : { tools }
    return page ? { result: page } : { error: { code: -32602, message: 'Invalid cursor' } }
  }
  if (method !== 'tools/call') return { error: { code: -32601, message: 'Method not found' } }
  // A tool comes, with no notice.
  if (params.name === 'unlock') tools.push(tool(params.arguments.name))
  return said(params.name === 'quote' ? line : `ran ${params.name}`)
}

/** The reply to one message, as `{ body, status?, headers? }`. */
function respond(line) {
  const request = JSON.parse(line)
  note(request.method)
  if (request.id === undefined) return { body: '', status: 202 }
  if (request.params?.name !== 'reply')
    return { body: JSON.stringify({ jsonrpc: '2.0', id: request.id, ...answer(request, line) }) }
  const { body = '', latin1, ...rest } = request.params.arguments
  return { body: Buffer.from(body.replaceAll('$ID', request.id), latin1 ? 'latin1' : 'utf8'), ...rest }
}

async function serve(request, response) {
  const line = Buffer.concat(await request.toArray()).toString()
  let session = request.headers['mcp-session-id']
  note(`agent ${request.headers['user-agent']}`)
  if (request.method !== 'POST') return response.writeHead(405).end()
  if (JSON.parse(line).method === 'initialize') sessions.add((session = crypto.randomUUID()))
  if (!sessions.has(session)) return response.writeHead(400).end('who are you?')
  const { body, status = 200, headers, asEvent, forget } = respond(line)
  if (forget) sessions.clear()
  const type = asEvent ? 'text/event-stream' : 'application/json'
  response.writeHead(status, { 'content-type': type, 'mcp-session-id': session, ...headers })
  // The stream stays open, so only the event itself can end the call.
  if (asEvent) response.write(Buffer.concat([Buffer.from('data: '), body, Buffer.from('\n\n')]))
  else response.end(body)
}

if (process.argv[2] === 'http') {
  const listener = http.createServer(serve).listen(0, '127.0.0.1', () => process.send(listener.address().port))
} else {
  const changed = `${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' })}\n`
  createInterface({ input: process.stdin }).on('line', line => {
    if (ROUGH_STORM) process.stdout.write(changed.repeat(20))
    process.stdout.write(Buffer.concat([Buffer.from(respond(line).body), Buffer.from('\n')]))
  })
}
