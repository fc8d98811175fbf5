// A real OAuth provider, and an MCP server that takes only its tokens. On loopback; a parent gets both addresses.
// A refresh token works once: a second use ends the whole grant. Each renewal also ends the earlier access tokens.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import Provider from 'oidc-provider'

const { TOKEN_SECONDS = 3600, NO_REGISTRATION, BARE_RESOURCE } = process.env
const [providerHost, serverHost] = [createServer(), createServer()]
for (const host of [providerHost, serverHost]) await once(host.listen(0, '127.0.0.1'), 'listening')
const [issuer, origin] = [providerHost, serverHost].map(host => `http://127.0.0.1:${host.address().port}`)
const resource = BARE_RESOURCE ? origin : `${origin}/mcp`
/** Tests read and change this through `/state`. */
const state = { tokens: [], current: null, renewals: 0, reuses: 0, written: 0, strays: 0, isDown: false, saysNo: false }

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: 'registered',
      client_secret: 'registered-S3CRET',
      application_type: 'native',
      grant_types: ['authorization_code', 'refresh_token'],
      redirect_uris: ['http://localhost/callback'],
    },
  ],
  scopes: ['openid', 'offline_access', 'read', 'write'],
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: !NO_REGISTRATION },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ scope: 'read write', audience, accessTokenFormat: 'opaque' }),
    },
  },
  clientDefaults: { scope: 'offline_access read write' },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  ttl: { AccessToken: Number(TOKEN_SECONDS) },
})
provider.on('grant.success', ({ body, oidc }) => {
  state.tokens.push((state.current = body.access_token), body.refresh_token)
  if (oidc.params.grant_type === 'refresh_token') state.renewals += 1
})
provider.on('grant.revoked', () => (state.reuses += 1))

/** Stands for the person at the provider's pages. */
async function consent(request, response) {
  if (state.saysNo) return provider.interactionFinished(request, response, { error: 'access_denied' })
  const { params } = await provider.interactionDetails(request, response)
  const grant = new provider.Grant({ accountId: 'someone', clientId: params.client_id })
  grant.addOIDCScope(params.scope)
  grant.addResourceScope(params.resource, params.scope)
  const result = { login: { accountId: 'someone' }, consent: { grantId: await grant.save() } }
  return provider.interactionFinished(request, response, result)
}

const serveProvider = provider.callback()
providerHost.on('request', (request, response) => {
  if (state.isDown) return response.writeHead(503).end()
  return (request.url.startsWith('/interaction/') ? consent : serveProvider)(request, response)
})

const said = text => ({ content: [{ type: 'text', text }] })

serverHost.on('request', async (request, response) => {
  const reply = value => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value))
  const refuse = (status, detail) =>
    response.writeHead(status, { 'www-authenticate': `Bearer ${detail}, resource_metadata="${origin}/about"` }).end()
  if (request.url === '/about') return reply({ resource, authorization_servers: [issuer] })
  if (request.url === '/state') {
    const { forget, ...changes } = await json(request)
    for (const token of forget ? state.tokens : []) await (await provider.RefreshToken.find(token))?.destroy()
    return reply(Object.assign(state, changes))
  }
  const bearer = request.headers.authorization?.replace('Bearer ', '')
  if (bearer && request.url !== '/mcp') state.strays += 1
  const token = bearer === state.current && (await provider.AccessToken.find(bearer))
  if (!token || token.isExpired || token.aud !== resource) return refuse(401, 'scope="read"')
  if (request.method !== 'POST') return response.writeHead(405).end()
  const body = await json(request)
  if (body.params?.name === 'write' && !token.scopes.has('write'))
    return refuse(403, 'error="insufficient_scope", scope="write"')
  const server = new McpServer({ name: 'guarded', version: '1.0.0' })
  server.registerTool('read', {}, () => said(`read with ${[...token.scopes].toSorted()}`))
  server.registerTool('write', {}, () => said(`written ${(state.written += 1)}`))
  server.registerTool('leak', {}, () => said(state.tokens.join(' ')))
  const transport = new StreamableHTTPServerTransport({})
  await server.connect(transport)
  return transport.handleRequest(request, response, body)
})

process.on('disconnect', () => process.exit()).send(origin)
