// Exposure, judged by the requests that the model really receives.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { SERVERS, TOOL, allow, call, script, session, subagent, untilJoined } from '../harness/session.mjs'
import { check, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { workspace } from '../harness/workspace.mjs'

const NO_SEARCH = { ENABLE_TOOL_SEARCH: 'false' }
const start = how =>
  session({ servers: ['lab', 'everything'], settings: allow('mcp__lab', 'mcp__everything', 'Agent', 'Bash'), ...how })
const sent = request => JSON.stringify(request.body)
const declared = request => request.body.tools.filter(tool => !tool.defer_loading).map(tool => tool.name)
const ofLab = request =>
  declared(request)
    .filter(name => name.startsWith('mcp__lab__'))
    .map(name => name.slice(10))
const say = script('await mcp.lab.say({ text: "hi" })')
const SIGNATURE = 'mcp.lab.say(args: { text: string })'

describe('exposure', { concurrency: 2 }, () => {
  test('with no lists, tools stay where the host puts them and no schema is fetched before a call needs it', async () => {
    const [run, bare] = [await start({ steps: [script('typeof mcp.lab.say')] }), await start({ plugins: [] })]
    assert.deepEqual(
      declared(run.requests[0]).filter(name => name !== TOOL),
      declared(bare.requests[0]),
    )
    check(run.results[0], 'function')
    assert.equal(run.counts.length, 0)
  })

  test('a tool beats a pattern, which beats a server, however the lists are typed', async () => {
    const options = {
      mcpDeferred: ' lab , ,',
      mcpDirect: '["mcp__lab__list_*", "lab__say"]',
      mcpHidden: ['lab__list_orders'],
    }
    const run = await start({ options, steps: [script('[await mcp.lab.a_b(), "list_orders" in mcp.lab]')] })
    assert.deepEqual(ofLab(run.requests[0]).sort(), ['list_customers', 'say'])
    lacks(sent(run.requests[0]), 'list_orders')
    check(run.results[0], '["underscore",false]')
  })

  test('codemode mode lists signatures in the first request, and a direct call still runs', async () => {
    const steps = [
      say,
      call('mcp__lab__say', { text: 'direct' }),
      call('ToolSearch', { query: 'select:mcp__lab__say' }),
    ]
    const run = await start({ options: { mcpCodemode: 'lab' }, steps })
    assert.deepEqual(ofLab(run.requests[0]), [])
    has(sent(run.requests[0]), SIGNATURE)
    assert.deepEqual(
      run.results.slice(0, 2).map(({ text }) => text),
      ['hi', 'direct'],
    )
    has(
      run.requests.at(-1).body.tools.find(tool => tool.name === 'mcp__lab__say').description,
      'from a mcp__codemode__codemode script',
    )
    for (const request of run.requests)
      assert.deepEqual(request.body.system.slice(1), run.requests[0].body.system.slice(1))
  })

  test('it keeps schemas out with tool search off, for subagents too', async () => {
    const run = await start({
      env: NO_SEARCH,
      options: { mcpCodemode: 'lab' },
      steps: [say, subagent('inner')],
      agents: { inner: [say] },
    })
    for (const request of run.requests) {
      assert.deepEqual(ofLab(request), [], request.prompt)
      has(sent(request), SIGNATURE)
    }
    assert.ok(declared(run.requests[0]).includes('mcp__everything__echo'))
    assert.deepEqual([run.results[0].text, run.resultsFor('inner')[0].text], ['hi', 'hi'])
  })

  test('a subagent that cannot run scripts keeps its tools', async () => {
    const args = [
      `--agents=${JSON.stringify({ plain: { description: 'plain', prompt: 'Work.', tools: ['Read', 'mcp__lab__say'] } })}`,
    ]
    const run = await start({
      args,
      env: NO_SEARCH,
      options: { mcpCodemode: 'lab', roster: 'only' },
      steps: [script('await tools.Agent({ description: "x", prompt: "inner", subagent_type: "plain" })')],
      agents: { inner: [] },
    })
    assert.deepEqual(declared(run.requests.find(request => request.prompt === 'inner')).sort(), [
      'Read',
      'mcp__lab__say',
    ])
  })

  test('without schemas, nothing is withheld and the model is pointed to ToolSearch', async () => {
    const options = { mcpCodemode: 'lab', learnSchemas: false }
    const [searching, plain] = [await start({ options }), await start({ options, env: NO_SEARCH })]
    has(sent(searching.requests[0]), /mcp\.lab\.say\(args: unknown[^)]*ToolSearch/)
    assert.ok(ofLab(plain.requests[0]).includes('say'))
    assert.equal(searching.counts.length + plain.counts.length, 0)
  })

  test('a provider that never answers a token count does not keep the prompt from going', async () => {
    const run = await start({ options: { mcpCodemode: 'lab' }, answersCounts: false, steps: [say] })
    assert.ok(run.counts.length > 0)
    check(run.results[0], 'hi')
  })

  test('a small budget is shared, and the rest is named', async () => {
    const text = sent((await start({ options: { mcpCodemode: '*', inlineBudget: 150 } })).requests[0])
    has(
      text,
      /mcp\.lab\.\w+\(args/,
      /mcp\.everything\.\w+\(args/,
      'Partial: mcp.lab also has',
      'Partial: mcp.everything also has',
    )
  })

  test("a hidden server's tools, resources and instructions reach neither the model, a subagent nor a script", async () => {
    const look = script(
      '[ALL_TOOLS, searchTools("echo a message"), api("echo"), Object.keys(mcp), await tools.ListMcpResourcesTool()]',
    )
    const shown = await start({ steps: [look] })
    has(sent(shown.requests.at(-1)), 'Everything Server', 'demo://')
    const steps = [
      look,
      call('ListMcpResourcesTool', {}),
      call('ListMcpResourcesTool', { server: 'nope' }),
      script('mcp.lab.eco'),
      subagent('inner'),
    ]
    const run = await start({ options: { mcpHidden: 'everything' }, steps, agents: { inner: [look] } })
    for (const request of run.requests)
      lacks(
        sent(request),
        'mcp__everything',
        'mcp.everything',
        'Everything Server',
        'demo://',
        '## everything',
        'servers: everything',
      )
    has(sent(run.requests[0]), 'LAB-INSTRUCTIONS')
  })

  test('a call to what is hidden is refused', async () => {
    const ticket = { title: 'x' }
    const resource = { server: 'everything', uri: 'demo://resource/dynamic/text/1' }
    const steps = [
      call('mcp__lab__create_ticket', ticket),
      script('await mcp.lab.create_ticket({ title: "x" })'),
      call('ReadMcpResourceTool', resource),
      script(`await tools.ReadMcpResourceTool(${JSON.stringify(resource)})`),
    ]
    const run = await start({ options: { mcpHidden: 'lab__create_*, everything' }, steps })
    assert.deepEqual(
      run.results.map(({ isError }) => isError),
      [true, true, true, true],
    )
    assert.ok(!run.has('tickets.txt'))
  })

  test("a subagent's own server is hidden too", async () => {
    const space = workspace()
    const agents = { own: { description: 'own', prompt: 'Work.', mcpServers: [{ lab: SERVERS.lab(space) }] } }
    const run = await start({
      space,
      servers: [],
      env: NO_SEARCH,
      args: [`--agents=${JSON.stringify(agents)}`],
      options: { mcpHidden: 'lab__create_ticket' },
      steps: [subagent('inner', { subagent_type: 'own' })],
      agents: { inner: [say] },
    })
    lacks(sent(run.requests.find(request => request.prompt === 'inner')), 'create_ticket')
    check(run.resultsFor('inner')[0], 'hi')
  })

  test('the rules hold for a server that joins late', async t => {
    const space = workspace()
    const options = { mcpHidden: 'lab__create_ticket', mcpCodemode: 'lab' }
    const run = await terminal(t, {
      space,
      options,
      servers: { lab: SERVERS.lateLab(space) },
      env: NO_SEARCH,
      turns: { 'start it': untilJoined(space, script('"lab" in mcp'), 'true') },
    })
    await run.say('start it')
    await run.sees('it joined')
    assert.equal(run.resultsFor('start it')[0].text, 'false')
    for (const request of run.requests) {
      lacks(sent(request), 'create_ticket')
      assert.deepEqual(ofLab(request), [])
    }
    has(sent(run.requests.at(-1)), SIGNATURE)
  })

  for (const [name, how, says] of [
    [
      'an entry listed twice',
      { options: { mcpHidden: 'lab__create_*', mcpDirect: 'everything', mcpCodemode: 'mcp__everything' } },
      /"everything" is listed twice: in mcpCodemode and in mcpDirect/,
    ],
    [
      'a bad pattern',
      { options: { mcpHidden: 'lab__create_[' } },
      /"lab__create_\[" in mcpHidden is not a valid pattern/,
    ],
    [
      'a missing binary',
      { options: { mcpHidden: '["lab__create_*"]' }, env: { CODEMODE_BIN: '/absent' } },
      /cargo build/,
    ],
  ]) {
    test(`${name} is an error, and what may be hidden stays hidden`, async () => {
      const run = await start({ ...how, steps: [say] })
      check(run.results[0], fails(says))
      lacks(sent(run.requests[0]), 'create_ticket')
      has(sent(run.requests[0]), 'mcp__lab__say')
    })
  }

  test('roster: only leaves codemode and the conversation tools, and scriptDenied tools stay direct', async () => {
    const steps = [
      script('[await $`echo hi`.text(), await mcp.lab.say({ text: "hi" })]'),
      script('await tools.Write({ file_path: "a", content: "" })'),
    ]
    const run = await start({
      env: NO_SEARCH,
      options: { roster: 'only', scriptDenied: 'Write, lab__create_*' },
      steps,
    })
    const tools = declared(run.requests[0])
    for (const kept of [TOOL, 'Skill', 'Write', 'mcp__lab__create_ticket']) assert.ok(tools.includes(kept), kept)
    for (const gone of ['Bash', 'Read', 'Agent', 'mcp__lab__say']) assert.ok(!tools.includes(gone), gone)
    check(run.results[0], '["hi","hi"]')
    check(run.results[1], fails('scriptDenied'))
  })

  test('tools that must be loaded first stay loadable', async () => {
    const space = workspace()
    const run = await start({
      space,
      servers: { 'my-browser': SERVERS.lab(space) },
      env: NO_SEARCH,
      options: { mcpCodemode: '*', roster: 'only' },
    })
    assert.ok(declared(run.requests[0]).includes('mcp__my-browser__say'))
  })

  test('the user sees errors, entries that match nothing, and options under the wrong key', async t => {
    const pluginConfigs = {
      codemode: { options: { mcpHidden: 'labb', heapMib: 1 } },
      'codemode@codemode': { options: { mcpHidden: 'lab' } },
    }
    const term = await terminal(t, {
      servers: ['lab'],
      columns: 200,
      turns: { hello: ['all done'] },
      settings: { pluginConfigs },
    })
    await term.say('hello')
    has(
      await term.sees('all done'),
      '"labb" in mcpHidden matches no connected tool',
      'heapMib is 1',
      'pluginConfigs["codemode@codemode"] are ignored',
    )
    const broken = await terminal(t, { turns: { hello: ['all done'] }, options: { mcpHidden: 'a, a' } })
    await broken.say('hello')
    await broken.sees('"a" is listed twice')
  })
})
