// What servers ask of their client, and the newest revision of MCP.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { SERVERS } from '../harness/session.mjs'
import { until, workspace } from '../harness/workspace.mjs'
import { command, configFlag, gateway, modernGateway } from './harness.mjs'
import { everythingOver, ownServer } from './servers.mjs'

const rootsAt = (...folders) => ({ roots: folders.map(folder => ({ uri: pathToFileURL(folder).href })) })
const model = text => ({ role: 'assistant', model: 'scripted', content: { type: 'text', text } })

/** Handlers that note what they were asked. */
function answering(content) {
  const asked = []
  const onElicit = ({ message }) => (asked.push(message), { action: 'accept', content })
  const onSample = ({ systemPrompt }) => (asked.push(systemPrompt), model('Sky'))
  return { asked, handlers: { onElicit, onSample } }
}

for (const transport of ['stdio', 'http']) {
  test(`a server that speaks only 2026-07-28, over ${transport}`, async t => {
    const space = workspace()
    const modern = await ownServer(t, 'modern', transport, { MODERN_CANCELLED: space.path('cancelled') })
    const { asked, handlers } = answering({ colour: 'blue' })
    const { call, run, output } = await gateway(t, { modern }, { space, ...handlers })

    await t.test('is described with its instructions', async () => {
      assert.match((await call('describe', { target: 'modern' })).text, /Sizes are in metres[^]*paint\(/)
    })
    await t.test('gets the input that it asks for', async () => {
      assert.equal(await output('await modern.paint()'), `["blue","${pathToFileURL(space.cwd)}","Sky"]`)
      assert.deepEqual(asked.sort(), [
        'Server modern asks: Which colour?',
        'This request is from the MCP server modern.',
      ])
    })
    await t.test('has its list changes followed', async () => {
      await output('await modern.grow()')
      await until(async () => (await output('ALL_TOOLS.map(tool => tool.name)')).includes('grown'))
    })
    await t.test('runs tasks, and is told when one is given up', async () => {
      assert.equal(await output('await modern.paint_slowly()'), 'blue')
      assert.equal(await output('await modern.fail_slowly().catch(error => error.data)'), '{"left":0}')
      assert.match((await run('await modern.never_end()', { timeout_ms: 3000 })).text, /never_end \{\} — unknown/)
      await until(() => space.has('cancelled'))
    })
  })
}

for (const transport of ['stdio', 'streamableHttp', 'sse']) {
  test(`the reference server's elicitation, sampling and tasks reach the client over ${transport}`, async t => {
    const everything = transport === 'stdio' ? SERVERS.everything() : (await everythingOver(t, transport)).entry
    const { asked, handlers } = answering({ name: 'Ada', interpretation: 'snake' })
    const { output } = await gateway(t, { everything }, handlers)
    assert.match(await output('await everything.trigger_elicitation_request()'), /Name: Ada/)
    assert.match(await output('await everything.trigger_sampling_request({ prompt: "Colour?" })'), /Sky/)
    assert.match(
      await output('await everything.simulate_research_query({ topic: "python", ambiguous: true })'),
      /python \(snake\)/,
    )
    assert.match(
      asked.join('|'),
      /^Server everything asks: .*\|This request is from the MCP server everything\.\n\n.+\|Server everything asks/,
    )
  })
}

test('a server that has both revisions gets the older where it has a session, unless --newest-protocol is given', async t => {
  const env = { MODERN_LEGACY: 'serve' }
  const servers = {
    local: await ownServer(t, 'modern', 'stdio', env),
    sessionless: await ownServer(t, 'modern', 'http', env),
    sessions: await ownServer(t, 'modern', 'http', { MODERN_LEGACY: 'sessions' }),
  }
  const code = '[await local.era(), await sessions.era(), await sessionless.era()].join()'
  assert.equal(await (await gateway(t, servers)).output(code), 'legacy,legacy,modern')
  assert.equal(await (await gateway(t, servers, { args: ['--newest-protocol'] })).output(code), 'modern,modern,modern')
})

test('a server is offered only what the client offers', async t => {
  const { run, output } = await gateway(t, {
    everything: SERVERS.everything(),
    modern: await ownServer(t, 'modern', 'stdio'),
  })
  assert.doesNotMatch(await output('Object.keys(everything)'), /elicitation|sampling/)
  assert.match((await run('await modern.paint()')).text, /capabilit/i)
})

test('a client that speaks only 2026-07-28 is asked in the course of its own request', async t => {
  const space = workspace()
  const servers = {
    everything: SERVERS.everything(),
    modern: await ownServer(t, 'modern', 'stdio'),
    lab: SERVERS.lab(space),
  }
  const { handlers } = answering({ name: 'Ada', colour: 'red' })
  const { output, client } = await modernGateway(t, servers, { space, ...handlers, onRoots: () => rootsAt(space.home) })
  const code = `await lab.create_ticket({ title: 'once' })
    text(await everything.trigger_elicitation_request(), await modern.paint())`
  assert.match(await output(code), /Name: Ada[^]*\["red","file:.*\/home","Sky"\]/)
  const late = await client.callTool({ name: 'execute', arguments: { code }, requestState: 'gone' })
  assert.match(late.content[0].text, /no longer waiting/)
  assert.equal(space.read('tickets.txt'), 'once\n')
})

test('roots', async t => {
  const space = workspace({ 'a/file': '', 'b/file': '' })
  const { command: node, args } = SERVERS.filesystem(space)
  const servers = {
    bare: { command: node, args: [args[0]] },
    narrow: { command: node, args: [args[0], space.path('a')] },
  }
  /** A server takes in its roots when it sees fit. */
  const hasFolders = (output, server, ...folders) =>
    until(
      async () =>
        (await output(`(await ${server}.list_allowed_directories()).content`)) ===
        ['Allowed directories:', ...folders].join('\n'),
    )

  await t.test("are the client's, and follow its changes", async t => {
    let folder = space.home
    const { client, output } = await gateway(t, servers, { space, onRoots: () => rootsAt(folder) })
    await hasFolders(output, 'bare', space.home)
    await hasFolders(output, 'narrow', space.home, space.path('a'))
    folder = space.path('b')
    await client.sendRootsListChanged()
    await hasFolders(output, 'bare', space.path('b'))
  })

  await t.test('are those of a client of 2026-07-28, from its first script', async t => {
    const { output } = await modernGateway(t, servers, { space, onRoots: () => rootsAt(space.home) })
    await hasFolders(output, 'bare', space.home)
  })

  await t.test('are else the working folder, but not for a server that was given its folders', async t => {
    const { output } = await gateway(t, servers, { space })
    await hasFolders(output, 'bare', space.cwd)
    await hasFolders(output, 'narrow', space.path('a'))
  })

  await t.test('are there with no client at all', async () => {
    const script = space.write('roots.js', 'await everything.get_roots_list()')
    const { stdout } = await command(space, ['run', script, configFlag(space, ['everything'])])
    assert.ok(stdout.includes(pathToFileURL(space.cwd).href), stdout)
  })
})
