// The MCP server of the manual's recipes: a paged list, and an update that is rate limited once.
import { appendFileSync } from 'node:fs'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'

const said = text => ({ content: [{ type: 'text', text }] })
const orders = Array.from({ length: 300 }, (_, id) => ({ id, customer: id % 100, total: id % 100 }))
const server = new McpServer({ name: 'shop', version: '1.0.0' })
let attempts = 0

server.registerTool(
  'list_orders',
  { inputSchema: { cursor: z.string().optional() }, annotations: { readOnlyHint: true } },
  ({ cursor = '0' }) => {
    const end = Number(cursor) + 50
    return said(
      JSON.stringify({
        orders: orders.slice(Number(cursor), end),
        nextCursor: end < orders.length ? String(end) : null,
      }),
    )
  },
)
server.registerTool('close_ticket', { inputSchema: { id: z.number(), note: z.string() } }, ({ id }) => {
  if (++attempts === 2) return { ...said('429 Too Many Requests'), isError: true }
  appendFileSync(process.env.CLOSED, `${id}\n`)
  return said('closed')
})
await server.connect(new StdioServerTransport())
