// Random scripts fail, are corrected and are resumed, in a small world of messages and files.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { runRecorded } from '../harness/record.mjs'
import { workspace } from '../harness/workspace.mjs'

const SEEDS = Number(process.env.CODEMODE_TEST_SEEDS ?? 60)
const FILES = ['one.txt', 'two.txt', 'three.txt']

function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  const below = limit => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit
  return { below, pick: choices => choices[below(choices.length)] }
}

/** What stands after a `~` differs from run to run, and is left out when worlds are compared. */
const STAMPS = [
  "''",
  'Date.now()',
  'new Date().toISOString()',
  'Math.random()',
  'crypto.randomUUID()',
  'performance.now()',
]

/** A person has a name and an id, which are nothing alike. A correction may use either. */
const idOf = name => `U${Buffer.from(name).toString('hex')}`
const personOf = to => to.replace(/U(\w+)/, (_, hex) => Buffer.from(hex, 'hex').toString())

/** A statement is a function from a word and a way to name people, which a correction may change, to a line of code. */
function statement({ below, pick }, name) {
  const [file, other, stamp] = [pick(FILES), pick(FILES), pick(STAMPS)]
  const names = Array.from({ length: 2 + below(4) }, (_, n) => `${name}p${n}`)
  const send = (to, word) => `tools.Send({ to: ${to}, body: '${word} ' + seen + '~' + ${stamp} })`
  const thank = `await tools.Thank({ to: 'thanks' + to, body: '~' + ++count })`
  const line = pick([
    (word, people) => `await ${send(`${people}[0]`, word)}`,
    (word, people) => `for (const to of ${people}) await ${send('to', word)}`,
    (word, people) => `await Promise.all(${people}.map(async to => { await ${send('to', word)}; ${thank} }))`,
    (word, people) =>
      `for (const to of ${people}) try { const id = await ${send('to', word)}; ` +
      `await tools.Thank({ to: 'thanks' + to, body: '~' + id }) } catch { failed++ }\nif (failed) throw new Error('some failed')`,
    (word, people) =>
      `{ const queue = ${people}; await Promise.all([1, 2].map(async () => { for (let to; to = queue.shift(); ) try { ` +
      `const id = await ${send('to', word)}; await tools.Thank({ to: 'thanks' + to, body: '~' + id }) } catch { failed++ } })) }` +
      "\nif (failed) throw new Error('some failed')",
    word => `await tools.Write({ file_path: '${file}', content: '${word}' })`,
    word =>
      `await tools.Write({ file_path: '${file}', content: await tools.Read({ file_path: '${other}' }) + '+${word}' })`,
    word => `await tools.Write({ file_path: '${file}', content: await $\`cat ${other}\`.text() + '+${word}' })`,
    () => `await $\`cp ${other} ${file}\``,
    () => `seen = await $\`cat ${file}\`.text()`,
  ])
  return (word, call = name => name) => line(word, JSON.stringify(names.map(call)))
}

const codeOf = lines => ["let seen = '', count = 0, failed = 0", ...lines].join('\n')

function world(random) {
  const files = Object.fromEntries(FILES.map(name => [name, name[1]]))
  const sent = []
  const state = { files, sent, faults: new Map(), happened: new Set(), targets: new Map() }
  const send = async ({ to: spelt, body }, { id, crash }) => {
    const to = personOf(spelt)
    const fault = state.faults.get(to)
    state.faults.delete(to)
    state.targets.set(id, to)
    if (fault !== 'fails' && fault !== 'lost before') {
      sent.push({ to, body })
      state.happened.add(id)
    }
    const text = `id${sent.length}`
    if (fault === 'crashes') crash()
    // Waits for nothing: it shuffles the order of the answers.
    await sleep(random.below(4))
    return fault ? { state: fault === 'fails' ? 'failed' : 'unknown', text: fault } : text
  }
  state.tools = {
    Send: send,
    Thank: send,
    Read: ({ file_path }) => files[file_path],
    Write: ({ file_path, content }) => ((files[file_path] = content), 'written'),
    Bash({ command }) {
      const [program, from, to] = command.split(' ')
      if (program === 'cp') files[to] = files[from]
      return { state: 'done', text: program === 'cat' ? files[from] : '', exitCode: 0, readOnly: program === 'cat' }
    },
  }
  state.summary = () => ({ files, sent: Object.fromEntries(sent.map(({ to, body }) => [to, body.split('~')[0]])) })
  return state
}

/**
 * What a model sends that knows what has happened in `real`. It skips a call that only spells its person anew, and has
 * any other that is in the way made again. It gives up where it would have to take a call out of the script.
 */
function wayOn(text, real) {
  const stop = /^The resume stopped before [^]*/m.exec(text)?.[0]
  if (!stop) return { resume: true }
  if (stop.includes('with no resume')) return undefined
  const id = Number(/#(\d+)/.exec(stop)[1])
  if (stop.includes('Check whether it did')) return real.happened.has(id) ? { done: [id] } : { redo: [id] }
  if (!stop.includes('"new"')) return { redo: [id] }
  const isChanged = stop.includes('may be a changed')
  const spelt = (isChanged ? /to was .* and is now "(\w+)"/ : /a new call, (?:(?!It could).)*"to":"(\w+)"/).exec(
    stop,
  )?.[1]
  const person = spelt && personOf(spelt)
  if (person && !real.sent.some(({ to }) => to === person)) return { redo: ['new'] }
  if (!isChanged) return /a new call, (Bash|Write)/.test(stop) ? { redo: ['new'] } : undefined
  if (person) return person === real.targets.get(id) ? { done: [id] } : undefined
  return { redo: [id] }
}

async function trial(seed, records) {
  const random = dice(seed)
  const statements = Array.from({ length: 2 + random.below(5) }, (_, n) => statement(random, `s${n}`))
  const lines = statements.map((make, n) => make(`w${n}`))
  const rehearsal = world(random)
  await runRecorded(records, codeOf(lines), rehearsal.tools)

  const real = world(random)
  const faults = random.pick([['fails'], ['fails', 'lost before', 'lost after', 'crashes']])
  for (let left = random.below(3); left > 0 && rehearsal.sent.length > 0; left--)
    real.faults.set(random.pick(rehearsal.sent).to, random.pick(faults))
  const isInDoubt = [...real.faults.values()].some(fault => fault !== 'fails')
  const story = []
  const run = async (code, named) => {
    const result = await runRecorded(records, code, real.tools, named)
    story.push(`${JSON.stringify(named)}\n${code}\n=> ${result.text}`)
    return result
  }
  let result = await run(codeOf(lines.toSpliced(1 + random.below(lines.length), 0, 'null.oops')))

  const at = random.below(lines.length)
  const correction = random.pick(['none', 'change', 'insert', 'ids', 'people'])
  if (correction === 'change') lines[at] = statements[at]('fixed')
  if (correction === 'ids') lines[at] = statements[at](`w${at}`, idOf)
  if (correction === 'people') lines[at] = statements[at](`w${at}`, (name, n) => (n === 0 ? `${name}x` : name))
  if (correction === 'insert') lines.splice(at, 0, statement(random, 'added')('new'))
  const tell = problem => `seed ${seed}: ${problem}\n\n${story.join('\n\n')}`

  const named = []
  while (result.isError) {
    assert.ok(story.length < 60, tell('it never ends'))
    assert.doesNotMatch(result.text, /"redo"/, tell('a redo is ready to send'))
    const next = wayOn(result.text, real)
    // Only the rest of a retried item, which the record does not have, needs a word.
    if (correction === 'none' && !isInDoubt)
      assert.doesNotMatch(
        result.text,
        /^The resume stopped before [^{]*(Send|Bash|Write) \{/m,
        tell('a plain retry was stopped'),
      )
    if (!next) break
    named.push(...(next.redo ?? []).filter(Number.isInteger).map(id => real.targets.get(id)))
    result = await run(codeOf(lines), next)
  }

  for (const { to } of real.sent) {
    const times = real.sent.filter(message => message.to === to).length
    assert.ok(times <= 1 + named.filter(target => target === to).length, tell(`${to} got ${times} messages`))
  }
  // What a call does when it is made a second time is the model's to answer for.
  if (named.length > 0 || result.isError) return 'named'
  const clean = world(random)
  await runRecorded(records, codeOf(lines), clean.tools)
  const [got, wanted] = [real.summary(), clean.summary()]
  // The person who was taken off the list may have had a message already.
  if (correction === 'people') for (const to in got.sent) wanted.sent[to] ??= got.sent[to]
  assert.deepEqual(got, wanted, tell('it differs from a clean run'))
  return correction
}

test('no effect happens twice unnamed, and no success differs from a clean run', async () => {
  const { root } = workspace()
  const outcomes = new Set()
  for (let seed = 0; seed < SEEDS; seed++) outcomes.add(await trial(seed, `${root}/${seed}`))
  assert.deepEqual([...outcomes].sort(), ['change', 'ids', 'insert', 'named', 'none', 'people'])
})
