// Data work beside what a model would otherwise run: inline Node, and for the parsers, Python.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { BINARY } from '../harness/workspace.mjs'
import { CORE, EVERYDAY, MORE, PARSERS } from './jobs.mjs'
import { NODE_22 } from './mods.mjs'
import { figure, interleaved, table } from './stats.mjs'

const PYTHON = fileURLToPath(new URL('.venv/bin/python', import.meta.url))
const ROUNDS = 21

const timedScript = (setup, work) => `${setup}
const startedAt = performance.now()
const answer = (() => { ${work} })()
console.log(JSON.stringify([performance.now() - startedAt, answer]))`

const timedPython = work => `import ast, bs4, csv, difflib, hashlib, io, json, sys, time, tomllib, yaml
text = sys.stdin.buffer.read().decode()
started_at = time.perf_counter()
answer = ${work}
print(json.dumps([(time.perf_counter() - started_at) * 1000, answer]))`

/** Each round is a new process, as each script is. The peer is a program, its arguments and its input. */
async function race(script, peer) {
  let expected
  const side = (program, args, input) => () => {
    const [ms, answer] = JSON.parse(execFileSync(program, args, { input, encoding: 'utf8', env: {} }))
    assert.deepEqual(answer, (expected ??= answer))
    return ms
  }
  const ms = await interleaved(ROUNDS, { ours: side(BINARY, ['run', '-'], script), peer: side(...peer) })
  const ratio = ms.ours / ms.peer
  return { ratio, cells: [`${figure(ms.ours)} ms`, `${figure(ms.peer)} ms`, ratio.toFixed(2)] }
}

const geometricMean = values => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)

export const node = () => besideNode(CORE, MORE)
export const everyday = () => besideNode(EVERYDAY)

async function besideNode(...groups) {
  const [rows, ratios] = [[], []]
  for (const jobs of groups) {
    for (const [name, job] of Object.entries(jobs)) {
      const script = timedScript(...job)
      const { ratio, cells } = await race(script, [NODE_22, ['-'], script])
      ratios.push(ratio)
      rows.push([name, ...cells])
    }
    rows.push([`**geometric mean of these ${ratios.length}**`, '', '', `**${geometricMean(ratios).toFixed(2)}**`])
  }
  return { text: table(['Job', 'codemode', 'Node 22', "Times Node's"], rows) }
}

export async function python() {
  const rows = []
  for (const [name, [setup, work, [library, peerWork]]] of Object.entries(PARSERS)) {
    const text = new Function(`${setup}\nreturn text`)()
    const { cells } = await race(timedScript(setup, work), [PYTHON, ['-c', timedPython(peerWork)], text])
    rows.push([name, library, ...cells])
  }
  const version = execFileSync(PYTHON, ['--version'], { encoding: 'utf8' }).trim()
  return { text: table(['Job', "Python's library", 'codemode', version, "Times Python's"], rows) }
}
