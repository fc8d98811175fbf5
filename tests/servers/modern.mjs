// A server that speaks only MCP 2026-07-28, from the official SDK. With the argument `http` it listens on loopback.
// MODERN_LEGACY=serve adds the older revisions, and MODERN_LEGACY=sessions also gives those a session id over HTTP.
import { writeFileSync } from 'node:fs'
import http from 'node:http'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { McpServer, createMcpHandler, inputRequired } from '@modelcontextprotocol/server'
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { serveStdio } from '@modelcontextprotocol/server/stdio'

const { MODERN_LEGACY } = process.env
const said = text => ({ content: [{ type: 'text', text }] })
const store = new InMemoryTaskStore()
const tasks = new TasksExtension(store, { defaultPollIntervalMs: 50 })
const colour = inputRequired.elicit({
  message: 'Which colour?',
  requestedSchema: { type: 'object', properties: { colour: { type: 'string' } } },
})
let hasGrown = false
let handler

function create({ era }) {
  const server = new McpServer(
    { name: 'modern', version: '1' },
    { instructions: 'Sizes are in metres.', extensions: [tasks] },
  )
  const addGrown = () => server.registerTool('grown', { description: 'Came late.' }, () => said('here'))
  const asTask = (name, work) =>
    server.registerTool(name, {}, async context => {
      const task = await tasks.create(context)
      work(store.handle(task.taskId))
      return task
    })
  if (hasGrown) addGrown()
  server.registerTool('era', {}, () => said(era))
  server.registerTool('grow', {}, () => {
    hasGrown = true
    if (handler) handler.notify.toolsChanged()
    else addGrown()
    return said('grew')
  })
  server.registerTool('paint', {}, ({ mcpReq }) => {
    const { colour: person, roots, model } = mcpReq.inputResponses ?? {}
    if (person) return said(JSON.stringify([person.content.colour, roots.roots[0].uri, model.content.text]))
    const messages = [{ role: 'user', content: { type: 'text', text: 'Name it.' } }]
    const inputRequests = {
      colour,
      roots: inputRequired.listRoots(),
      model: inputRequired.createMessage({ messages, maxTokens: 9 }),
    }
    return inputRequired({ inputRequests })
  })
  asTask('paint_slowly', async task => task.complete(said((await task.requireInput({ colour })).colour.content.colour)))
  asTask('fail_slowly', task => task.fail({ code: -32603, message: 'No paint', data: { left: 0 } }))
  asTask('never_end', task =>
    task.signal.addEventListener('abort', () => writeFileSync(process.env.MODERN_CANCELLED, '')),
  )
  return server
}

async function serve(request, response) {
  const { method, headers } = request
  const body = method === 'POST' ? Buffer.concat(await request.toArray()) : undefined
  const reply = await handler.fetch(new Request(`http://${headers.host}${request.url}`, { method, headers, body }))
  if (MODERN_LEGACY === 'sessions' && body?.includes('"initialize"')) response.setHeader('mcp-session-id', 'one')
  response.writeHead(reply.status, Object.fromEntries(reply.headers))
  await pipeline(Readable.from(reply.body ?? []), response).catch(() => {})
}

if (process.argv[2] === 'http') {
  handler = createMcpHandler(create, { legacy: MODERN_LEGACY ? 'stateless' : 'reject' })
  const listener = http.createServer(serve).listen(0, '127.0.0.1', () => process.send(listener.address().port))
} else serveStdio(create, { legacy: MODERN_LEGACY ? 'serve' : 'reject' })
