// What the conformance suite runs: the gateway in front of the scenario's server, driven by the official client.
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { gateway } from '../gateway/harness.mjs'
import { login } from '../gateway/login.mjs'

const url = process.argv.at(-1)
const scenario = process.env.MCP_CONFORMANCE_SCENARIO
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}')

const calling = calls =>
  calls.map(call => `await mcp.s[${JSON.stringify(call.name)}](${JSON.stringify(call.arguments)})`).join('\n')
const EACH_TOOL = 'for (const name of Object.keys(mcp.s)) await mcp.s[name]({})'

/** A script sees only types, so the schema as the gateway holds it is read from its cache. */
function heldSchema({ home }) {
  const folder = join(home, '.cache/codemode-mcp/tools')
  const { tools } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'))
  return tools.find(tool => tool.name === 'json_schema_2020_12_tool').input
}

const SCRIPTS = {
  tools_call: () => 'await s.add_numbers({ a: 2, b: 3 })',
  'http-custom-headers': () => calling(context.toolCalls),
  'http-standard-headers': () => `${EACH_TOOL}
    for (const { uri } of await s.resources.list()) await s.resources.read(uri)
    for (const { name } of await s.prompts.list()) await s.prompts.get(name)`,
  'json-schema-ref-no-deref': () => 'describeNamespace("s")',
  'json-schema-2020-12-preservation': space =>
    calling([{ name: 'json_schema_echo', arguments: { schema: heldSchema(space) } }]),
}

const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  issuer: context.issuer,
  ...(scenario === 'auth/basic-cimd' && { clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' }),
}
const { client, call, run, space } = await gateway(
  { after() {} },
  { s: { url, oauth } },
  { onElicit: () => ({ action: 'accept' }) },
)

async function attempt() {
  await call('search', { query: '' })
  const ran = await run(SCRIPTS[scenario]?.(space) ?? EACH_TOOL)
  return { ...ran, found: (await call('search', { query: '' })).text }
}

// The gateway never signs in unasked. This stands for a person who does as it says, twice at most.
let outcome = await attempt()
for (let logins = 0; logins < 2 && /codemode-mcp login s/.test(outcome.text + outcome.found); logins++) {
  const { exitCode, stderr } = await login(space, ['s'])
  console.log(stderr)
  if (exitCode !== 0 && !stderr.includes('signed in, but')) break
  outcome = await attempt()
}
const { isError, text, found } = outcome
console.log(text, found)
await client.close()
process.exitCode = isError || found.includes('is not available') ? 1 : 0
