// Time in the real Claude Code, beside the floor and the peer.
import assert from 'node:assert/strict'
import { EventEmitter, once } from 'node:events'
import { allow, call, script, session } from '../harness/session.mjs'
import { ROOT, plugin, workspace } from '../harness/workspace.mjs'
import { floor, peer, stopwatch } from './mods.mjs'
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
  const settings = allow('mcp__floor__run', 'mcp__peer__run', 'mcp__lab', 'Bash')
  const ended = session({ space, settings, steps: Array(2000).fill(step), plugins: [stopwatch(space), pluginOf(space)], timeout: 0, ...how })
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
  serial: [15, paths => `let sum = 0; for (const file_path of ${paths}) sum += (await tools.Read({ file_path })).length; return sum`, TOTAL],
  together: [15, paths => `return (await Promise.all(${paths}.map(file_path => tools.Read({ file_path })))).join('').length`, TOTAL],
}

export async function host() {
  const sides = { ours: await open(() => ROOT), floor: await open(floor), peer: await open(peer) }
  const ms = {}
  for (const [name, [rounds, codeFor, expected]] of Object.entries(CASES)) {
    const code = side => codeFor(JSON.stringify(side.paths))
    ms[name] = await interleaved(rounds, {
      ours: () => sides.ours.time(script(code(sides.ours)), expected),
      peer: () => sides.peer.time(call('mcp__peer__run', { code: code(sides.peer) }), expected),
      floor: () => sides.floor.time(call('mcp__floor__run', { files: name === 'empty' ? [] : sides.floor.paths, together: name === 'together' }), expected),
    })
  }
  await Promise.all(Object.values(sides).map(side => side.close()))
  const times = ({ floor: bare, ours, peer: theirs }) => [bare, ours, theirs].map(value => `${figure(value)} ms`)
  const overFloor = ({ floor: bare, ours, peer: theirs }) => `${(ours / bare).toFixed(2)} times the floor (peer ${(theirs / bare).toFixed(2)})`
  const { empty, serial, together } = ms
  return {
    bars: [
      { title: 'Empty script in Claude Code', ...empty },
      { title: '100 Reads, one after another', ...serial },
      { title: '100 Reads at once', ...together },
    ],
    text: table(['In Claude Code', 'Floor', 'codemode', 'Peer', 'Ratio'], [
      ['empty script', ...times(empty), `${figure((empty.peer - empty.floor) / (empty.ours - empty.floor))} times less over the floor`],
      ['100 Reads, one after another', ...times(serial), overFloor(serial)],
      ['100 Reads at once', ...times(together), overFloor(together)],
    ]),
  }
}

export async function hostGrowth() {
  const ours = await open(() => ROOT, { servers: ['lab'] })
  const calls = count => () => ours.time(script(`(await Promise.all(Array.from({ length: ${count} }, () => mcp.lab.say({ text: "a" })))).length`), String(count))
  const output = bytes => () => ours.time(script(`(await $\`yes "a line of text" | head -c ${bytes}; echo end\`.text()).length`), String(bytes + 3))
  const ms = { ...(await interleaved(1, { few: calls(1000), many: calls(10_000) })), ...(await interleaved(3, { small: output(3e6), large: output(3e7) })) }
  await ours.close()
  const row = (name, small, large) => [name, `${figure(small)} to ${figure(large)} ms`, figure(large / small)]
  return { text: table(['In Claude Code, ten times the', 'Time', 'Ratio'], [row('calls, 1,000 to 10,000', ms.few, ms.many), row('result size, 3 to 30 MB', ms.small, ms.large)]) }
}

/** What a conversation pays if it never runs a script. */
export async function idle() {
  const nothing = space => plugin(space, 'nothing', `export function register(on) { on('session.start', ($, e, next) => next(e)) }`)
  const toFirstRequest = pluginsOf => {
    const space = workspace()
    return async () => {
      let startedAt
      const { requests } = await session({ space, plugins: pluginsOf(space), onStart: () => (startedAt = performance.now()) })
      return requests[0].at - startedAt
    }
  }
  const up = await interleaved(21, { none: toFirstRequest(() => []), nothing: toFirstRequest(space => [nothing(space)]), ours: toFirstRequest(() => [ROOT]) })
  const sides = { nothing: await open(nothing), ours: await open(() => ROOT) }
  const read = side => {
    let made = 0
    return () => side.time(call('Read', { file_path: side.paths[made++] }))
  }
  const direct = await interleaved(99, { nothing: read(sides.nothing), ours: read(sides.ours) })
  await Promise.all(Object.values(sides).map(side => side.close()))
  return {
    text: table(['With no script', 'No plugin', 'An empty plugin', 'codemode'], [
      ['start to first request', ...[up.none, up.nothing, up.ours].map(value => `${figure(value)} ms`)],
      ['one direct Read', '', ...[direct.nothing, direct.ours].map(value => `${figure(value)} ms`)],
    ]),
  }
}
