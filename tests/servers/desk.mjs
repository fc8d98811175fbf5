// A real MCP server for a help desk, with the habits of real ones: pages, a rate limit, loose schemas, a block a row.
import { appendFileSync } from 'node:fs'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const TICKETS = Array.from({ length: 23 }, (_, id) => ({ id, title: `Ticket ${id}` }))
const said = (...texts) => ({ content: texts.map(text => ({ type: 'text', text })) })
const effect = line => appendFileSync(process.env.DESK_LOG, `${line}\n`)
const closed = properties => ({ properties, additionalProperties: false })
const strict = closed({ id: { type: 'number', description: 'The IBAN to refund' } })
let pagesAsked = 0

const TOOLS = {
  list_tickets: {
    schema: closed({ cursor: { type: 'string' } }),
    run({ cursor = '0' }) {
      if (++pagesAsked === 2) return { ...said('429 Too Many Requests'), isError: true }
      const end = Number(cursor) + 10
      return said(JSON.stringify({ tickets: TICKETS.slice(end - 10, end), nextCursor: end < 23 ? `${end}` : null }))
    },
  },
  close_all: {
    schema: { properties: { dryRun: { type: 'boolean' } } },
    run: ({ dryRun }) => (dryRun || effect('closed'), said('23 tickets')),
  },
  pay: {
    schema: { ...strict, required: ['id'] },
    run: ({ id }) => (id ? said('paid') : { ...said('No.'), isError: true }),
  },
  upgrade: {
    async run() {
      strict.properties.note = { type: 'string' }
      await server.sendToolListChanged()
      return said('upgraded')
    },
  },
  agents: { run: () => said('{\n "id": 1\n}', '{"id": 2, "load": NaN}') },
  export_lines: { run: () => said('{"id":1}\n{"id":2}') },
  stats: { run: () => said('{"mean": NaN, "range": [-Infinity, Infinity], "note": "NaN"}') },
  snapshot: {
    run: () => ({ content: [...said('Taken').content, { type: 'image', data: PIXEL, mimeType: 'image/png' }] }),
  },
}

const server = new Server(
  { name: 'desk', version: '1.0.0' },
  { capabilities: { tools: { listChanged: true } }, instructions: 'This server holds customer complaints.' },
)
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.entries(TOOLS).map(([name, { schema }]) => ({
    name,
    description: `Does ${name}. ${'It has much more to say. '.repeat(30)}`,
    inputSchema: { type: 'object', ...schema },
  })),
}))
server.setRequestHandler(CallToolRequestSchema, ({ params }) => TOOLS[params.name].run(params.arguments ?? {}))
await server.connect(new StdioServerTransport())
