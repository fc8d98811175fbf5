// `store` follows the conversation.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { test } from 'node:test'
import { allow, script, session, subagent } from '../harness/session.mjs'
import { check, conversation, fails } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { workspace } from '../harness/workspace.mjs'

const STORE = '.claude/plugins/data/codemode-inline/store'
const show = script('[load("a") ?? null, load("b") ?? null]')

test('values follow a resumed conversation, are absent from a new one, and open from format 1', async () => {
  const { space, results } = await session({
    steps: [
      script('store("a", "é".repeat(2e5)); store("b", 1); store("__proto__", 2)'),
      script('store("b", 2); oops'),
      script('store("a", load("a").length + load("__proto__"))'),
      show,
    ],
  })
  check(results[3], '[200002,1]')
  const later = async (prompt, args) => (await session({ space, prompt, args, steps: [show] })).results.at(-1)
  check(await later('again', ['--continue']), '[200002,1]')

  const folder = join(space.home, STORE)
  const latest = readdirSync(folder)
    .map(name => join(folder, name))
    .find(path => readFileSync(path, 'utf8').includes('200002'))
  writeFileSync(latest, '{"version":1,"values":{"b":"{\\"kept\\":true}"}}')
  check(await later('released', ['--continue']), '[null,{"kept":true}]')
  writeFileSync(latest, '{"version":1,"val')
  check(await later('damaged', ['--continue']), fails('damaged'))
  check(await later('fresh', []), '[null,null]')
})

test('scripts that store at the same time both keep their keys', async () => {
  const together = (key, other) =>
    script(`await $\`touch ${key}; until [ -e ${other} ]; do sleep 0.02; done\`; store("${key}", 1)`)
  const agents = { one: [together('a', 'b')], two: [together('b', 'a')] }
  const run = await session({
    settings: allow('Bash', 'Agent'),
    agents,
    steps: [[subagent('one'), subagent('two')], show],
  })
  check(run.results.at(-1), '[1,1]')
})

test('of two scripts that update one key from the same old value, one fails and says so', async () => {
  const bump = (own, other) =>
    script(
      `const n = load("a") ?? 0; await $\`touch ${own}; until [ -e ${other} ]; do sleep 0.02; done\`; store("a", n + 1)`,
    )
  const agents = { one: [bump('one', 'two')], two: [bump('two', 'one')] }
  const run = await session({
    settings: allow('Bash', 'Agent'),
    agents,
    steps: [[subagent('one'), subagent('two')], show],
  })
  const refused = ['one', 'two'].map(name => run.resultsFor(name)[0]).filter(({ isError }) => isError)
  assert.equal(refused.length, 1)
  check(refused[0], fails('nothing was stored', 'another script changed "a"'))
  check(run.results.at(-1), '[1,null]')
})

conversation('a large store', {}, [
  ['takes a value of 8 MiB', 'store("a", "é".repeat(4 * 2 ** 20 - 1)); "kept"', 'kept'],
  ['a small change beside it', 'store("b", 1); load("a").length', String(4 * 2 ** 20 - 1)],
  [
    'writes only that',
    'load("b")',
    (_, { home }) => {
      const folder = join(home, STORE)
      assert.equal(readdirSync(folder).filter(name => statSync(join(folder, name)).size > 1000).length, 1)
    },
  ],
])

// A file in the folder's place, since root can write to any folder.
for (const blocked of [dirname(STORE), STORE]) {
  const options = () => {
    const space = workspace()
    space.write(join(space.home, blocked), '')
    return { space, servers: ['lab'], settings: allow('mcp__lab') }
  }
  conversation(`where ${basename(blocked)} cannot be written`, options, [
    [
      'a script runs',
      '[await mcp.lab.say({ text: "hi" }), load("a") ?? null, api("lab").length > 0]',
      '["hi",null,true]',
    ],
    ['one that stores fails', 'store("a", 1)', fails('nothing was stored')],
  ])
}

test('a rewind puts back what stood there, and /clear empties the store', async t => {
  const looks = name => [show, results => `${name} saw ${results.at(-1).text}`]
  const turns = {
    'keep a': [script('store("a", 1)'), 'kept a'],
    'keep b': [script('store("a", 2); store("b", 2)'), 'kept b'],
    'look once': looks('first'),
    'look twice': looks('second'),
  }
  const term = await terminal(t, { turns })
  for (const key of 'ab') {
    await term.say(`keep ${key}`)
    await term.sees(`kept ${key}`)
  }
  await term.say('/rewind')
  await term.sees('(current)')
  term.press('Up')
  await term.sees(/❯ keep b\n.*No code changes/)
  term.press('Enter')
  await term.sees('Restore conversation')
  term.press('Enter')
  await term.sees(/─\n❯.keep b/)
  term.press('C-u')
  await term.say('look once')
  assert.match(await term.sees('first saw'), /first saw \[1,null\]/)
  await term.clear('first saw')
  await term.say('look twice')
  assert.match(await term.sees('second saw'), /second saw \[null,null\]/)
})
