// ask() in the real Claude Code. The small model is scripted: a prompt says what it replies.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { allow, script, session, subagent } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { until } from '../harness/workspace.mjs'

/** `say <<a>> <<b>>` gets a, and then b once a has been refused. */
function obey(prompt) {
  const replies = [...prompt.matchAll(/<<(.*?)>>/gs)].map(found => found[1])
  return (prompt.includes('was refused') ? replies.at(-1) : replies[0]) ?? 'fine'
}
const sent = (run, word) => run.asks.filter(({ prompt }) => prompt.startsWith(word))
const schemaIn = ({ body }) => (body.output_config?.format ?? body.output_format)?.schema

const load = { now: 0, most: 0, refusals: 0, overloads: 0 }
async function onAsk(prompt, body) {
  if (prompt.startsWith('busy') && load.refusals++ < 1) return { status: 429 }
  if (prompt.startsWith('overloaded') && load.overloads++ < 1) return { status: 529 }
  if (prompt.startsWith('big')) return { text: 'read', inputTokens: 99_990 }
  if (prompt.startsWith('picky') && schemaIn({ body })) return { status: 400 }
  if (prompt.startsWith('long')) return { text: 'The start of', stop: 'max_tokens', tokens: body.max_tokens }
  if (prompt.startsWith('many')) {
    load.most = Math.max(load.most, ++load.now)
    await until(() => load.most >= 6)
    load.now -= 1
  }
  return obey(prompt)
}

const fits = (schema, wrong, right) =>
  `JSON.stringify(await ask(${JSON.stringify(`<<${wrong}>> <<${right}>>`)}, { schema: ${schema} }))`

conversation('ask', { onAsk, options: { maxModelCalls: 30, askModels: 'Sonnet, other' } }, [
  [
    'is one request to the small model, with no tools and none of the conversation',
    "await ask('plain <<Hello>>', { system: 'Be brief.' })",
    ({ text }, run) => {
      const [{ body }] = sent(run, 'plain')
      assert.deepEqual([text, body.messages.length, body.tools], ['Hello', 1, undefined])
      has(body.model, 'haiku')
      has(JSON.stringify(body.system), 'Be brief.')
    },
  ],
  [
    'takes another model that a setting names',
    "await ask('other', { model: 'sonnet' })",
    (_, run) => has(sent(run, 'other')[0].body.model, 'sonnet'),
  ],
  ['gives a choice as the script wrote it', "await ask('<<**Urgent.**>>', { choices: ['urgent', 'calm'] })", 'urgent'],
  [
    'finds no choice within a sentence',
    "await ask('<<not urgent>> <<calm>>', { choices: ['urgent', 'calm'] })",
    'calm',
  ],
  ['keeps the type of a choice', "typeof await ask('<<4>>', { choices: [3, 4] })", 'number'],
  [
    'throws after the second reply that is off',
    "await ask('twice <<maybe>>', { choices: ['yes', 'no'] })",
    (result, run) => {
      fails('off twice', '"maybe"', 'at line 1')(result)
      assert.equal(sent(run, 'twice').length, 2)
    },
  ],
  ...[
    ["{ type: 'object', properties: { n: { type: 'integer', maximum: 5 } } }", '{"n":9}', '{"n":5}'],
    ["{ sad: 'boolean', tags: ['string'], 'why?': String }", '{"sad":"yes","tags":[]}', '{"sad":true,"tags":["a"]}'],
    ["{ mood: ['up', 'down'], size: 'S | L' }", '{"mood":"up","size":"M"}', '{"mood":"up","size":"L"}'],
    ["{ type: 'string', title: 'string' }", '"bug"', '{"type":"bug","title":"A"}'],
    ["{ n: { type: 'number', nullable: true } }", '{}', '{"n":null}'],
    ["{ type: 'array', items: { type: 'number' } }", '["1"]', '[1]'],
    ["{ name: 'row', schema: { properties: { n: { type: 'number' } } } }", '{"n":"1"}', '{"n":1}'],
    ["'boolean'", 'It depends', 'false'],
  ].map(([schema, wrong, right]) => [`holds a reply to ${schema}`, fits(schema, wrong, right), right]),
  [
    'reads JSON in a fence',
    "(await ask('<<Here:\\n```json\\n{\"n\": 1}\\n```>>', { schema: { n: 'number' } })).n",
    '1',
  ],
  [
    'gives the provider a schema that it takes, and does without if it is refused',
    `(await ask('picky <<{"n":1}>>', { schema: { n: { type: 'number', minimum: 0 } } })).n`,
    ({ text }, run) => {
      const schema = {
        type: 'object',
        required: ['n'],
        properties: { n: { type: 'number' } },
        additionalProperties: false,
      }
      assert.deepEqual([text, ...sent(run, 'picky').map(schemaIn)], ['1', schema, undefined])
    },
  ],
  [
    'pays nothing for a schema that is not valid',
    "await ask('invalid', { schema: { type: 'string', minLength: 'two' } })",
    (result, run) => {
      fails("ask's schema is not valid", 'minLength')(result)
      assert.deepEqual(sent(run, 'invalid'), [])
    },
  ],
  ['waits out a rate limit', "await ask('busy <<through>>')", 'through'],
  ['and an overload', "await ask('overloaded <<through>>')", 'through'],
  [
    'takes no other model where nobody can be asked',
    "await ask('dear', { model: 'opus' })",
    (result, run) => (fails('askModels')(result), assert.deepEqual(sent(run, 'dear'), [])),
  ],
  ['throws for a cut reply', "await ask('long')", fails('was cut')],
  ['refuses a prompt past the size limit', "await ask('x'.repeat(200_001))", fails('limit of 200000 characters')],
  ['names an option that it lacks', "await ask('a', { tools: [] })", fails('no option tools')],
  [
    'runs six at a time, up to the limit',
    'await Promise.all(Array.from({ length: 40 }, (_, n) => ask(`many ${n} <<${n}>>`))).then(all => all.join())',
    (result, run) => {
      fails('may make 30 model calls', 'resume: true')(result)
      assert.equal(load.most, 6)
      assert.equal(new Set(sent(run, 'many').map(({ prompt }) => prompt)).size, 40)
    },
  ],
  [
    'is replayed by resume',
    script(
      'await Promise.all(Array.from({ length: 40 }, (_, n) => ask(`many ${n} <<${n}>>`))).then(all => all.join())',
      { resume: true },
    ),
    ({ text }, run) => {
      has(text, [...Array(40).keys()].join())
      assert.equal(sent(run, 'many').length, 40)
    },
  ],
  ['leaves its names free', 'const ask = 1, args = 2, scripts = 3; return ask + args + scripts', '6'],
])

test('maxModelCalls 0 turns it off', async () => {
  const run = await session({ onAsk, options: { maxModelCalls: 0 }, steps: [script("await ask('a')")] })
  fails('turned it off')(run.results[0])
  assert.deepEqual(run.asks, [])
})

test("an organization's list of models holds", async () => {
  const settings = { availableModels: ['sonnet', 'haiku'] }
  const run = await session({
    onAsk,
    settings,
    options: { askModels: 'opus' },
    steps: [script("await ask('a', { model: 'opus' })")],
  })
  fails('ask was denied')(run.results[0])
  assert.deepEqual(run.asks, [])
})

/** Asks that cost 100,000 tokens each. */
const spend = count =>
  script(
    `(await Promise.all(Array.from({ length: ${count} }, (_, n) => ask('big ' + n + 'x'.repeat(100_000))))).length`,
  )

test('a conversation may spend a million tokens, with its subagents and after a restart', async () => {
  const agents = { 'help out': [spend(3)] }
  const first = await session({ onAsk, settings: allow('Agent'), steps: [spend(4), subagent('help out')], agents })
  const steps = [spend(20), script("await ask('a little')")]
  const second = await session({ onAsk, space: first.space, args: ['--continue'], prompt: 'more', steps })
  fails('1,000,000 tokens', 'maxModelTokens')(second.results.at(-2))
  check(second.results.at(-1), 'fine')
  assert.deepEqual([sent(first, 'big').length, sent(second, 'big').length], [7, 2])
})

test("it stops at the session's budget", async () => {
  const steps = [script("for (let n = 0; n < 200; n++) await ask('big ' + n).catch(() => {})")]
  const run = await session({ onAsk, steps, options: { maxModelTokens: 1e9 }, args: ['--max-budget-usd=0.05'] })
  // By Claude Code's count each costs a cent.
  assert.equal(run.asks.length, 5)
})

test('a person can allow another model, or more tokens, by an amount', async t => {
  const dear = script("for (const n of [1, 2]) await ask('big ' + n, { model: 'opus' }).catch(() => {})")
  const term = await terminal(t, { turns: { first: [spend(11), dear] }, onAsk })
  await term.say('first')
  await term.sees('spent 900,000 tokens')
  await answer(term, 'Yes, up to 1,000,000 tokens', 'wants to ask opus')
  assert.equal(term.asks.length, 11)
  await answer(term, 'Yes, up to 100,000 tokens', 'spent 100,000 tokens')
  await answer(term, '2. No', 'Stopped')
  assert.equal(term.asks.length, 12)
})

test('the row and /codemode show what it cost, and Esc stops it', async t => {
  const held = { open: 0, all: 0 }
  const hold = (prompt, _, response) => {
    if (!prompt.startsWith('held')) return obey(prompt)
    Object.assign(held, { open: held.open + 1, all: held.all + 1 })
    return new Promise(() => response.on('close', () => (held.open -= 1)))
  }
  const turns = {
    first: [script("await Promise.all(['a', 'b', 'c'].map(ask))"), 'Judged.'],
    second: [script('await Promise.all(Array.from({ length: 20 }, (_, n) => ask(`held ${n}`)))')],
  }
  const { say, sees, press, screen } = await terminal(t, { turns, onAsk: hold, columns: 140 })
  await say('first')
  await sees(/3 model calls, 300 tokens.* cost ≈2\d\d tokens more than direct calls/)
  await sees('Judged.')
  await say('/codemode')
  await sees(/≈84 tokens more: 3 model calls/)
  await say('second')
  await until(() => held.open === 6)
  press('Escape')
  await until(() => held.open === 0)
  await sees('Interrupted')
  assert.equal(held.all, 6)
  lacks(screen(), 'may have run')
})
