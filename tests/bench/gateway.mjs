// What the gateway adds to one call.
import assert from 'node:assert/strict'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { configFlag } from '../gateway/harness.mjs'
import { SERVERS } from '../harness/session.mjs'
import { GATEWAY, environment, workspace } from '../harness/workspace.mjs'
import { figure, interleaved, table, timed } from './stats.mjs'

export async function gateway() {
  const space = workspace()
  const clients = []
  const side = async (server, request) => {
    const client = new Client({ name: 'bench', version: '1.0.0' })
    await client.connect(new StdioClientTransport({ ...server, env: environment(space), stderr: 'ignore' }))
    clients.push(client)
    return () => timed(async () => assert.equal((await client.callTool(request)).content[0].text, 'Echo: hi'))
  }
  const everything = SERVERS.everything()
  const { direct, through } = await interleaved(101, {
    direct: await side(everything, { name: 'echo', arguments: { message: 'hi' } }),
    through: await side(
      { command: GATEWAY, args: ['serve', configFlag(space, { everything })] },
      { name: 'execute', arguments: { code: 'await everything.echo({ message: "hi" })' } },
    ),
  })
  await Promise.all(clients.map(client => client.close()))
  return {
    text: table(
      ['The gateway', 'Direct', 'Through `execute`', 'Added'],
      [['one warm call', ...[direct, through, through - direct].map(value => `${figure(value)} ms`)]],
    ),
  }
}
