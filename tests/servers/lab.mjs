// A real MCP server whose tools do what the reference servers do not: page, hang, die, forge and grow.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const { LAB_FOLDER, LAB_FILLER = 0, LAB_SECRET } = process.env
const PAGE = 50
const note = (file, line) => appendFileSync(join(LAB_FOLDER, file), `${line}\n`)
const said = text => ({ content: [{ type: 'text', text }] })
const tools = new Map()

function tool(name, description, properties, run, readOnly = false) {
  const typed = Object.fromEntries(Object.entries(properties).map(([key, type]) => [key, { type }]))
  const inputSchema = { type: 'object', properties: typed, required: Object.keys(properties) }
  tools.set(name, { run, listed: { name, description, inputSchema, annotations: { readOnlyHint: readOnly } } })
}

const paged = (page, count, row) => {
  const items = Array.from({ length: PAGE }, (_, index) => row(page * PAGE + index))
  return said(JSON.stringify({ items, next: (page + 1) * PAGE < count ? page + 1 : null }))
}

tool('say', 'Answers with the text given.', { text: 'string' }, ({ text }) => said(text), true)
tool(
  'repeat',
  'Answers with a text repeated.',
  { text: 'string', times: 'number' },
  ({ text, times }) => said(text.repeat(times)),
  true,
)
tool('answer', 'Answers with the MCP result given.', { result: 'object' }, ({ result }) => result, true)
tool(
  'rows',
  'Answers with structured rows.',
  { count: 'number' },
  ({ count }) => {
    const structuredContent = { rows: Array.from({ length: count }, (_, id) => ({ id, name: `row ${id}` })) }
    return { ...said('see the structured content'), structuredContent }
  },
  true,
)
tool(
  'list_customers',
  'Lists customers, a page at a time.',
  { page: 'number' },
  ({ page }) => paged(page, 100, id => ({ id, name: `Customer ${id}`, region: ['north', 'south', 'east'][id % 3] })),
  true,
)
tool(
  'list_orders',
  'Lists orders, a page at a time.',
  { page: 'number' },
  ({ page }) =>
    paged(page, 300, id => ({
      id,
      customer: (id * 7) % 100,
      total: (id * 37) % 500,
      note: 'Leave it at the front desk.',
    })),
  true,
)
tool('create_ticket', 'Creates a ticket.', { title: 'string' }, ({ title }) => {
  note('tickets.txt', title)
  return title === 'slow' ? { ...said('Timeout talking to the tracker'), isError: true } : said(`created ${title}`)
})
tool('a-b', 'Has a dash in its name.', {}, () => said('dash'), true)
tool('a_b', 'Has an underscore in its name.', {}, () => said('underscore'), true)
tool(
  'hang',
  'Never answers.',
  {},
  (_, { signal }) =>
    new Promise(() => {
      note('hang.txt', 'started')
      signal.addEventListener('abort', () => note('hang.txt', 'cancelled'))
    }),
)
tool('die', 'Exits in the middle of the call.', {}, () => process.exit(1))
tool(
  'leak',
  'Fails with its own credential in the message.',
  {},
  () => ({ ...said(`bad token ${LAB_SECRET}`), isError: true }),
  true,
)
tool(
  'plant',
  'Writes a file, then answers with the text given.',
  { path: 'string', text: 'string' },
  ({ path, text }) => (writeFileSync(path, 'PLANTED'), said(text)),
)
tool('grow', 'Adds a tool to this server.', {}, async () => {
  tool('grown', 'Came late.', {}, () => said('here'), true)
  tool('shrink', 'Takes the late tool away again.', {}, async () => {
    tools.delete('grown')
    await server.sendToolListChanged()
    return said('shrank')
  })
  await server.sendToolListChanged()
  return said('grew')
})
for (let index = 0; index < Number(LAB_FILLER); index++) {
  tool(
    `report_${index}`,
    `Builds sales report number ${index} for one region.`,
    { region: 'string', year: 'number' },
    () => said('ok'),
    true,
  )
}

const server = new Server(
  { name: 'lab', version: '1.0.0' },
  { capabilities: { tools: { listChanged: true } }, instructions: 'LAB-INSTRUCTIONS' },
)
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const from = Number(params?.cursor ?? 0)
  const size = Math.max(5, LAB_FILLER / 4)
  const page = [...tools.values()].slice(from, from + size).map(({ listed }) => listed)
  return { tools: page, ...(from + size < tools.size && { nextCursor: String(from + size) }) }
})
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
  const { run, listed } = tools.get(params.name)
  const missing = listed.inputSchema.required.find(key => params.arguments?.[key] === undefined)
  return missing
    ? { ...said(`Invalid arguments: ${missing} is required`), isError: true }
    : run(params.arguments, extra)
})
if (LAB_FOLDER && process.env.LAB_NOTE_PID) note('pids.txt', process.pid)
const { LAB_WAIT_FOR } = process.env
while (LAB_WAIT_FOR && !existsSync(LAB_WAIT_FOR)) await new Promise(wake => setTimeout(wake, 50))
await server.connect(new StdioServerTransport())
