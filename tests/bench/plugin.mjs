// Time in the real Claude Code, beside the floor and the peer.
import assert from 'node:assert/strict'
import { EventEmitter, once } from 'node:events'
import { SERVERS, allow, call, script, session } from '../harness/session.mjs'
import { ROOT, plugin, workspace } from '../harness/workspace.mjs'
import { bareBridge, floor, hookedBridge, peer, stopwatch } from './mods.mjs'
import { figure, interleaved, table } from './stats.mjs'

const FILES = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`f${n}.txt`, `line ${n}\n`.repeat(40)]))
const TOTAL = String(Object.values(FILES).join('').length)

/** A session that stays open, and makes a call whenever `time` gives it one. */
async function open(pluginOf, how) {
  const space = workspace(FILES)
  const turns = new EventEmitter()
  const step = async (results, body) => {
    const next = once(turns, 'step')
    turns.emit('ready', results.at(-1), body)
    return (await next)[0]
  }
  const settings = allow('mcp__floor__run', 'mcp__peer__run', 'mcp__bare__run', 'mcp__hooked__run', 'mcp__lab', 'Bash')
  const ended = session({
    space,
    settings,
    steps: Array(2000).fill(step),
    plugins: [stopwatch(space), pluginOf(space)],
    timeout: 0,
    debug: false,
    ...how,
  })
  await once(turns, 'ready')
  return {
    paths: Object.keys(FILES).map(space.path),
    async time(made, expected) {
      turns.emit('step', made)
      const [result, body] = await once(turns, 'ready')
      assert.ok(!result.isError && (expected === undefined || result.text === expected), result.text)
      return Number([...JSON.stringify(body.messages.slice(-2)).matchAll(/took ([\d.]+) ms/g)].at(-1)[1])
    },
    close: () => (turns.emit('step', 'done'), ended),
  }
}

const CASES = {
  empty: [41, () => 'return 0', '0'],
  serial: [
    61,
    paths =>
      `let sum = 0; for (const file_path of ${paths}) sum += (await tools.Read({ file_path })).length; return sum`,
    TOTAL,
  ],
  together: [
    61,
    paths => `return (await Promise.all(${paths}.map(file_path => tools.Read({ file_path })))).join('').length`,
    TOTAL,
  ],
}

export async function relay() {
  const sides = {
    ours: await open(() => ROOT),
    floor: await open(floor),
    bare: await open(bareBridge),
    hooked: await open(hookedBridge),
    peer: await open(peer),
  }
  const ms = {}
  for (const [name, [rounds, codeFor, expected]] of Object.entries(CASES)) {
    const code = side => codeFor(JSON.stringify(side.paths))
    const relayed = side => () => sides[side].time(call(`mcp__${side}__run`, { code: code(sides[side]) }), expected)
    ms[name] = await interleaved(rounds, {
      ours: () => sides.ours.time(script(code(sides.ours)), expected),
      bare: relayed('bare'),
      hooked: relayed('hooked'),
      peer: relayed('peer'),
      floor: () =>
        sides.floor.time(
          call('mcp__floor__run', { files: name === 'empty' ? [] : sides.floor.paths, together: name === 'together' }),
          expected,
        ),
    })
  }
  await Promise.all(Object.values(sides).map(side => side.close()))
  const columns = row => [row.floor, row.bare, row.hooked, row.ours, row.peer]
  const times = row => columns(row).map(value => `${figure(value)} ms`)
  const overFloor = row => ['times the floor', ...columns(row).map(value => (value / row.floor).toFixed(2))]
  const { empty, serial, together } = ms
  return {
    bars: [
      { title: 'Empty script in Claude Code', ...empty },
      { title: '100 Reads, one after another', ...serial },
      { title: '100 Reads at once', ...together },
    ],
    text: table(
      ['In Claude Code', 'Floor', 'Bare bridge', 'With a hook', 'codemode', 'Peer'],
      [
        ['empty script', ...times(empty)],
        [
          'over the floor',
          '',
          ...columns(empty)
            .slice(1)
            .map(value => `${figure(value - empty.floor)} ms`),
        ],
        ['100 Reads, one after another', ...times(serial)],
        overFloor(serial),
        ['100 Reads at once', ...times(together)],
        overFloor(together),
      ],
    ),
  }
}

export async function relayGrowth() {
  const ours = await open(() => ROOT, { servers: ['lab'] })
  const calls = count => () =>
    ours.time(
      script(`(await Promise.all(Array.from({ length: ${count} }, () => mcp.lab.say({ text: "a" })))).length`),
      String(count),
    )
  const output = bytes => () =>
    ours.time(script(`(await $\`yes "a line of text" | head -c ${bytes}; echo end\`.text()).length`), String(bytes + 3))
  const ms = {
    ...(await interleaved(3, { few: calls(1000), many: calls(10_000) })),
    ...(await interleaved(3, { small: output(3e6), large: output(3e7) })),
  }
  await ours.close()
  const row = (name, small, large) => [name, `${figure(small)} to ${figure(large)} ms`, figure(large / small)]
  return {
    text: table(
      ['In Claude Code, ten times the', 'Time', 'Ratio'],
      [row('calls, 1,000 to 10,000', ms.few, ms.many), row('result size, 3 to 30 MB', ms.small, ms.large)],
    ),
  }
}

/** Read rules are in force, since each file with a match must be cleared against them. */
export async function wideSearch() {
  const files = Array.from({ length: 6000 }, (_, n) => [`src/d${n % 600}/f${n}.js`, 'const needle = 1\n'])
  const space = workspace({ ...Object.fromEntries(files), 'private/key': 'needle\n' })
  const timed = `const start = Date.now(), rows = await tools.grep({ pattern: 'needle' })
    return [rows.split('\\n').length, Date.now() - start]`
  const settings = { permissions: { deny: ['Read(./private/**)', 'Read(**/.env)'] } }
  const { results } = await session({ space, settings, debug: false, steps: Array(7).fill(script(timed)) })
  const runs = results.map(({ text }) => JSON.parse(text)).sort((a, b) => a[1] - b[1])
  for (const [count] of runs) assert.equal(count, files.length)
  return {
    text: table(['In Claude Code', 'Time'], [['tools.grep with matches in 6,000 files', `${figure(runs[3][1])} ms`]]),
  }
}

export async function undo() {
  const files = Array.from({ length: 10_000 }, (_, n) => [`src/d${n % 500}/f${n}.js`, `const part = ${n}\n`.repeat(50)])
  const space = workspace(Object.fromEntries(files))
  for (const words of ['init -q', 'add .', 'commit -qm first']) space.git(...words.split(' '))
  for (let n = 0; n < 50; n++) space.write(`drafts/${n}.md`, 'not committed\n'.repeat(500))
  const sides = { inside: await open(() => ROOT, { space }), outside: await open(() => ROOT) }
  const row = async (name, code) => {
    const time = side => () => side.time(script(code))
    const ms = await interleaved(21, { inside: time(sides.inside), outside: time(sides.outside) })
    return [name, ...[ms.outside, ms.inside, ms.inside - ms.outside].map(value => `${figure(value)} ms`)]
  }
  const rows = [
    await row('only reads', 'await $`ls -d src; true`'),
    await row('changes a file', 'await $`mkdir -p src/d0; echo x >> src/d0/f0.js`'),
  ]
  await Promise.all(Object.values(sides).map(side => side.close()))
  return { text: table(['A script whose command', 'Outside git', 'Among 10,000 files in git', 'Added'], rows) }
}

export async function manyTools() {
  const servers = { lab: { ...SERVERS.lab({}), env: { LAB_FILLER: '1000' } } }
  const sides = {
    none: await open(() => ROOT),
    many: await open(() => ROOT, { servers }),
    floorNone: await open(floor),
    floorMany: await open(floor, { servers }),
  }
  const nothing = call('mcp__floor__run', { files: [] })
  const ms = await interleaved(41, {
    none: () => sides.none.time(script('0'), '0'),
    many: () => sides.many.time(script('0'), '0'),
    floorNone: () => sides.floorNone.time(nothing, '0'),
    floorMany: () => sides.floorMany.time(nothing, '0'),
    search: () => sides.many.time(script('searchTools("sales report for a region").length'), '8'),
  })
  await Promise.all(Object.values(sides).map(side => side.close()))
  const shown = value => `${figure(value)} ms`
  return {
    text: table(
      ['In Claude Code', 'No MCP tools', '1,000 tools'],
      [
        ['the floor', shown(ms.floorNone), shown(ms.floorMany)],
        ['empty script', shown(ms.none), shown(ms.many)],
        ['a script that fetches the catalog and searches it', '', shown(ms.search)],
      ],
    ),
  }
}

/** What a conversation pays if it never runs a script. */
export async function idle() {
  const nothing = space =>
    plugin(space, 'nothing', `export function register(on) { on('session.start', ($, e, next) => next(e)) }`)
  const toFirstRequest = pluginsOf => {
    const space = workspace()
    return async () => {
      let startedAt
      const { requests } = await session({
        space,
        debug: false,
        plugins: pluginsOf(space),
        // Most users do not name a binary.
        env: { CODEMODE_BIN: undefined },
        onStart: () => (startedAt = performance.now()),
      })
      return requests[0].at - startedAt
    }
  }
  // A start varies by a tenth or more, so with 101 rounds the ratio still moves by 0.04 between runs.
  const up = await interleaved(401, {
    none: toFirstRequest(() => []),
    nothing: toFirstRequest(space => [nothing(space)]),
    tool: toFirstRequest(space => [floor(space)]),
    ours: toFirstRequest(() => [ROOT]),
  })
  const sides = { nothing: await open(nothing), ours: await open(() => ROOT) }
  const read = side => {
    let made = 0
    return () => side.time(call('Read', { file_path: side.paths[made++] }))
  }
  const direct = await interleaved(99, { nothing: read(sides.nothing), ours: read(sides.ours) })
  await Promise.all(Object.values(sides).map(side => side.close()))
  return {
    text: table(
      ['With no script', 'No plugin', 'An empty plugin', 'One that registers a tool', 'codemode'],
      [
        ['start to first request', ...[up.none, up.nothing, up.tool, up.ours].map(value => `${figure(value)} ms`)],
        ['times that of registering a tool', '', '', '', (up.ours / up.tool).toFixed(2)],
        ['one direct Read', '', `${figure(direct.nothing)} ms`, '', `${figure(direct.ours)} ms`],
      ],
    ),
  }
}
