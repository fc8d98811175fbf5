// One scripted model on loopback, in the three dialects that the other clients speak. It calls `execute` once.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }

/** For each dialect: the tools that a request offers, the result that it carries, and the events of a reply. */
const DIALECTS = {
  '/responses': {
    tools: ({ tools = [], input }) =>
      [...tools, ...input.flatMap(item => item.tools ?? [])].flatMap(
        ({ name, tools: inner }) => inner?.map(tool => ({ name: tool.name, namespace: name })) ?? { name },
      ),
    result: ({ input }) => input.find(({ type }) => type === 'function_call_output')?.output,
    reply: (tool, input) => [
      { type: 'response.created', response: { id: 'r' } },
      {
        type: 'response.output_item.done',
        item: tool
          ? { type: 'function_call', call_id: 'c', ...tool, arguments: JSON.stringify(input) }
          : { type: 'message', role: 'assistant', id: 'm', content: [{ type: 'output_text', text: 'done' }] },
      },
      { type: 'response.completed', response: { id: 'r', usage } },
    ],
  },
  '/chat/completions': {
    tools: ({ tools = [] }) => tools.map(tool => ({ name: tool.function.name })),
    result: ({ messages }) => messages.find(({ role }) => role === 'tool')?.content,
    reply: (tool, input) => {
      const call = { index: 0, id: 'c', type: 'function', function: { ...tool, arguments: JSON.stringify(input) } }
      const delta = { role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: 'done' }) }
      return [
        { id: 'r', choices: [{ index: 0, delta }] },
        { id: 'r', choices: [{ index: 0, delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }] },
      ]
    },
  },
  ':streamGenerateContent': {
    tools: ({ tools = [] }) => tools.flatMap(tool => tool.functionDeclarations ?? []).map(({ name }) => ({ name })),
    result: ({ contents }) =>
      contents.flatMap(({ parts }) => parts).find(part => part.functionResponse)?.functionResponse.response,
    reply: (tool, args) => {
      const parts = [tool ? { functionCall: { ...tool, args } } : { text: 'done' }]
      return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }]
    },
  },
}

/** `seen` gets the tools last offered, and the result of `code`. As a client's proxy it refuses, so nothing leaves. */
export async function scriptedModel(code) {
  const seen = { tools: [] }
  const server = createServer(async (request, response) => {
    const [, dialect] = Object.entries(DIALECTS).find(([path]) => request.url.includes(path)) ?? []
    if (!dialect || request.method !== 'POST') return response.writeHead(404).end('{}')
    const body = JSON.parse(await text(request))
    const [tools, result] = [dialect.tools(body), dialect.result(body)]
    if (tools.length > 0) seen.tools = tools.map(({ name, namespace }) => [namespace, name].filter(Boolean).join('.'))
    if (result) seen.result = JSON.stringify(result)
    const tool = result ? undefined : tools.find(({ name, namespace }) => /gateway.*execute$/.test(namespace + name))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of dialect.reply(tool, { code })) response.write(`data: ${JSON.stringify(event)}\n\n`)
    response.end()
  })
  server.on('connect', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close }
}
