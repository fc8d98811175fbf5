// The smallest host of the real child, for tests that need no Claude Code.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { BINARY, ROOT } from './workspace.mjs'

export const LIMITS = { timeoutSeconds: 120, heapMib: 256, maxCalls: 10_000, maxOutputChars: 40_000 }
export const HOST = {
  limitNames: {
    timeoutSeconds: 'the timeoutSeconds setting',
    heapMib: 'the heapMib setting',
    maxCalls: 'the maxCalls setting',
  },
  resultChars: 49_000,
  tools: { Read: { effect: 'reads', file: 'file_path' }, Bash: { command: 'command' } },
}

export const post = (socketPath, token, body) =>
  new Promise((resolve, reject) => {
    request({ socketPath, method: 'POST', agent: false, headers: { authorization: token } }, response =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(body)
  })

/** The real host's turn-taking, which `cargo test` builds as an example. It ends with `child`. */
function startTurns(onReply, child) {
  const helper = spawn(`${ROOT}/target/debug/examples/turns`, [], { env: {}, stdio: ['pipe', 'pipe', 'inherit'] })
  createInterface({ input: helper.stdout }).on('line', onReply)
  child.on('close', () => helper.stdin.end())
  return helper.stdin
}

/**
 * `tools` maps a name to a function from input to text, or to a whole answer; `readers` names those that only read.
 * Resolves once the process has gone.
 */
export function runChild(
  code,
  {
    tools = {},
    readers = [],
    limits,
    catalog,
    request: more,
    env = {},
    argv = [BINARY, 'serve'],
    onListening,
    onNote,
  } = {},
) {
  const child = spawn(argv[0], argv.slice(1), { env, stdio: ['pipe', 'pipe', 'inherit'] })
  const token = randomUUID()
  const names = catalog?.map(({ name }) => name) ?? Object.keys(tools)
  const common = { host: HOST, unlisted: [], servers: [], spillPath: '/spill' }
  child.stdin
    .on('error', () => {})
    .end(JSON.stringify({ token, code, limits: { ...LIMITS, ...limits }, tools: names, ...common, ...more }))

  const run = { child, token, calls: [] }
  let turns
  let waiting = ''
  let posting = Promise.resolve()
  run.send = message => {
    if (waiting === '') {
      posting = posting.then(() => {
        const body = waiting
        waiting = ''
        return post(run.listening.socket, token, body).catch(() => {})
      })
    }
    waiting += `${JSON.stringify(message)}\n`
  }
  createInterface({ input: child.stdout }).on('line', async line => {
    const event = JSON.parse(line)
    if (event.listening) {
      run.listening = event.listening
      onListening?.(run)
    } else if (event.done) run.report = event.done
    else if (event.note) onNote?.(event.note)
    else if (event.query?.turns) {
      const moves = event.query.turns
      const natures = moves.joining.map(([{ tool, folder = '' }]) => ({
        reads: readers.includes(tool),
        folder: tool === 'Bash' ? folder : null,
      }))
      turns ??= startTurns(reply => run.send({ reply }), child)
      turns.write(`${JSON.stringify([moves, natures])}\n`)
    } else if (event.query?.reads) run.send({ reply: JSON.stringify(readers.includes(event.query.reads.tool)) })
    else if (event.query)
      run.send({ reply: JSON.stringify(event.query === 'store' ? {} : { tools: catalog ?? [], shapes: '' }) })
    else if (event.call) {
      run.calls.push(event.call)
      const answer = await tools[event.call.tool](event.call.input, run)
      run.send({
        answer: { id: event.call.id, answer: typeof answer === 'string' ? { state: 'done', text: answer } : answer },
      })
    }
  })
  return new Promise(resolve =>
    child.on('close', () => resolve({ ...run, text: run.report?.text, isError: !run.report?.ok })),
  )
}
