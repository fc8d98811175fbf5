// Each client runs a script through the gateway, set up with the very lines that docs/gateway.md gives.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { serverConfigs } from '../harness/session.mjs'
import { workspace } from '../harness/workspace.mjs'
import { turn, writeHome } from './harness.mjs'

const page = readFileSync(new URL('../../docs/gateway.md', import.meta.url), 'utf8')

const code = `
  const { items } = await lab.list_orders({ page: 0 })
  return await lab.create_ticket({ title: items.length + ' orders' })`

for (const [name, title] of Object.entries({ codex: 'Codex', opencode: 'OpenCode', gemini: 'Gemini CLI', pi: 'Pi' })) {
  test(`${title} is offered the three tools, and runs a script`, async () => {
    const [, file, lines] = page.match(new RegExp(`^${title}, in \`~/(.+?)\`[^]*?\`\`\`\\w+\\n([^]*?)\`\`\``, 'm'))
    const space = workspace()
    writeHome(space, file, lines)
    writeHome(space, 'mcp-servers.json', { mcpServers: serverConfigs(['lab'], space) })
    const { tools, result, stderr } = await turn(name, space, { code })
    const offered = tools.flatMap(tool => tool.match(/gateway\W*_*(\w+)$/)?.[1] ?? [])
    assert.deepEqual(offered.toSorted(), ['describe', 'execute', 'search'], `${tools}\n${stderr}`)
    assert.match(result, /created 50 orders/)
    assert.equal(space.read('tickets.txt'), '50 orders\n')
  })
}
