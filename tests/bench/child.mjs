// The child alone: start-up, the engine, and how both grow.
import assert from 'node:assert/strict'
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { runChild } from '../harness/child.mjs'
import { BINARY, workspace } from '../harness/workspace.mjs'
import { NODE_22, PEER_CHILD, PEER_WARM, REQUEST } from './mods.mjs'
import { figure, interleaved, table, timed } from './stats.mjs'

const statusMib = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
const toolList = count =>
  Array.from({ length: count }, (_, n) => ({
    name: `mcp__server${n % 20}__${['list', 'create', 'update', 'delete', 'search'][n % 5]}_report_${n}`,
    description: `Builds sales report number ${n} for one region, and ${['mails', 'renames', 'archives'][n % 3]} the file that holds it. Takes a year and a region.`,
    input: {
      type: 'object',
      properties: { region: { type: 'string', description: 'Where.' }, year: { type: 'number' } },
      required: ['region'],
    },
  }))

/** A shell loop starts the process, since a fork of Node would cost more than the child itself. */
function spawnToExit(argv, times, tools = []) {
  const file = workspace().write('request.json', JSON.stringify({ ...REQUEST, tools }))
  const loop = `for _ in ${'x '.repeat(times)}; do "$@" <"$0"; done`
  return async () => {
    let printed
    const ms = await timed(
      () => (printed = execFileSync('/bin/sh', ['-c', loop, file, ...argv], { encoding: 'utf8', env: {} })),
    )
    assert.equal(printed.match(/"ok":true/g).length, times)
    return ms / times
  }
}

async function withPeak(code, options) {
  let memory
  const Peak = (_, { child }) => {
    memory = { peak: statusMib(child.pid, 'VmHWM'), own: statusMib(child.pid, 'RssAnon') }
    return ''
  }
  const startedAt = performance.now()
  const run = await runChild(`${code}\nawait tools.Peak()`, {
    ...options,
    tools: { ...options?.tools, Peak },
    limits: { maxCalls: 20_000 },
  })
  assert.ok(!run.isError, run.text)
  return { ms: performance.now() - startedAt, ...memory }
}

export async function start() {
  const names = toolList(1000).map(({ name }) => name)
  const ms = await interleaved(15, {
    ours: spawnToExit([BINARY, 'serve'], 50),
    many: spawnToExit([BINARY, 'serve'], 50, names),
    peer: spawnToExit([NODE_22, PEER_CHILD], 2),
  })
  const memoryRow = async (name, kind) => {
    const side = argv => async () => (await withPeak('', { argv }))[kind]
    const { ours, peer } = await interleaved(3, { ours: side(), peer: side([NODE_22, PEER_CHILD]) })
    return [name, `${figure(ours)} MiB`, `${figure(peer)} MiB`, `${figure(peer / ours)} times less`]
  }
  const catalog = toolList(1000)
  const code =
    'describeTool(ALL_TOOLS[0]); const at = performance.now(); searchTools("rename a file"); performance.now() - at'
  const { first } = await interleaved(15, { first: async () => Number((await runChild(code, { catalog })).text) })
  return {
    bars: [{ title: 'Empty script, spawn to exit', ours: ms.ours, peer: ms.peer }],
    text: table(
      ['The child', 'codemode', 'Peer', 'Ratio'],
      [
        [
          'empty script, spawn to exit',
          `${figure(ms.ours)} ms`,
          `${figure(ms.peer)} ms`,
          `${figure(ms.peer / ms.ours)} times faster`,
        ],
        await memoryRow('peak memory', 'peak'),
        await memoryRow('of that, not shared with other scripts', 'own'),
        ['added by 1,000 tools', `${figure(ms.many - ms.ours)} ms`, '', ''],
        ['first search of 1,000 tools, its index included', `${figure(first)} ms`, '', ''],
      ],
    ),
  }
}

const WORKLOADS = {
  'group 5 MB of JSON': [
    'const input = JSON.stringify(Array.from({ length: 60000 }, (_, id) => ({ id, team: "team " + (id % 50), cost: id % 997, note: "x".repeat(35) })))',
    'const sums = {}; for (const row of JSON.parse(input)) sums[row.team] = (sums[row.team] ?? 0) + row.cost; const answer = sums["team 7"]',
  ],
  'regex over 100,000 lines': [
    'const input = Array.from({ length: 100000 }, (_, n) => `2026-01-05T10:00:01Z ${n % 9 ? "INFO" : "ERROR"} [part${n % 7}] request ${n} took ${n % 300} ms`).join("\\n")',
    'let answer = 0; for (const line of input.split("\\n")) answer += Number(/ERROR \\[(\\w+)\\].* took (\\d+) ms/.exec(line)?.[2] ?? 0)',
  ],
  'sort 200,000 objects': [
    'const input = Array.from({ length: 200000 }, (_, id) => ({ id, score: (id * 7919) % 100003 }))',
    'const answer = input.sort((a, b) => a.score - b.score || a.id - b.id)[1234].id',
  ],
}

export async function engine() {
  const warm = fork(PEER_WARM, { execPath: NODE_22 })
  const rows = []
  for (const [name, [setup, work]] of Object.entries(WORKLOADS)) {
    const code = `${setup}\nconst startedAt = Date.now()\n${work}\nreturn JSON.stringify([Date.now() - startedAt, answer])`
    const answers = new Set()
    const took = text => {
      const [ms, answer] = JSON.parse(text)
      assert.equal(answers.add(answer).size, 1)
      return ms
    }
    const { ours, peer } = await interleaved(11, {
      ours: async () => took((await runChild(code)).text),
      peer: async () => took((await once(warm, 'message', void warm.send(code)))[0].value),
    })
    rows.push([name, `${ours} ms`, `${peer} ms`, `${(peer / ours).toFixed(2)} times faster`])
  }
  warm.kill()
  return { text: table(['The engine', 'codemode', 'Warm Pi', 'Ratio'], rows) }
}

const GROWTH = {
  'calls, 1,000 to 10,000': n => [
    `for (let n = 0; n < ${n * 1000}; n++) await tools.Echo({ n })`,
    { tools: { Echo: () => 'ok' } },
  ],
  'result size, 3 to 30 MB': n => [
    '(await tools.Big()).length',
    { tools: { Big: () => 'a line, é\n'.repeat(n * 272_727) } },
  ],
  'output items, 10,000 to 100,000': n => [`for (let n = 0; n < ${n * 10_000}; n++) text("item " + n)`],
  'tools searched, 100 to 1,000': n => [
    'searchTools("rename a file")',
    { catalog: [...toolList(n * 100), { name: 'Peak', description: '' }] },
  ],
}

export async function growth() {
  const rows = []
  for (const [name, sized] of Object.entries(GROWTH)) {
    const peaks = {}
    const side = n => async () => {
      const { ms, peak } = await withPeak(...sized(n))
      peaks[n] = peak
      return ms
    }
    const { small, large } = await interleaved(5, { small: side(1), large: side(10) })
    rows.push([
      name,
      `${figure(small)} to ${figure(large)} ms`,
      figure(large / small),
      `${figure(peaks[1])} to ${figure(peaks[10])} MiB`,
    ])
  }
  return { text: table(['Ten times the', 'Time', 'Ratio', 'Peak memory'], rows) }
}
