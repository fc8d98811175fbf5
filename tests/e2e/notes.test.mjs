// Claude Code's notes, roundings and blind spots do not pass for results.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { test } from 'node:test'
import { TOOL, allow, call, script, session, untilJoined } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { ROOT, plugin, until, workspace } from '../harness/workspace.mjs'

const settings = allow('Bash', 'Edit', 'Write', 'Agent', 'WebFetch', 'mcp__lab')
const structured = json => `await mcp.lab.answer({ result: { content: [], structuredContent: ${json} } })`
const said = text => `await mcp.lab.answer({ result: { isError: true, content: [{ type: 'text', text: '${text}' }] } })`
const SLOW_WRITE = "await retry(() => mcp.lab.create_ticket({ title: 'slow' }))"

conversation('MCP', { settings, servers: ['lab'] }, [
  [
    'a rounded integer cannot be read',
    `(${structured('{ rows: [{ id: 2 ** 60 }] }')}).rows[0].id`,
    fails('"id" was rounded'),
  ],
  [
    'the rest of its data can',
    `(${structured('{ id: 2 ** 60, name: "1234567890123456789" }')}).name`,
    '1234567890123456789',
  ],
  ['it prints as a note', structured('{ id: 2 ** 60, n: 1 }'), /^{"id":"rounded .* 1\.15\d+e\+18","n":1}$/],
  ['in a large result too', `(${structured('{ id: 2 ** 60, text: "ab ".repeat(1e5) }')}).id`, fails('rounded')],
  [
    'an integer in text is exact',
    `(await mcp.lab.say({ text: '{"id":1152921504606846977}' })).id`,
    '1152921504606846977',
  ],
  [
    "a read's own error is a failure, whatever its words",
    said('The query timed out: Connection closed'),
    fails('— failed'),
  ],
  ['a time-out on the way is not', said('MCP error -32001: Request timed out'), fails('— unknown')],
  ['nor is a garbled result', 'await mcp.lab.answer({ result: { content: 5 } })', fails('— unknown')],
  ["a write's own time-out is unknown, so retry stops", SLOW_WRITE, fails('may have taken effect', '— unknown')],
  [
    'and so does a resume',
    script(SLOW_WRITE, { resume: true }),
    (result, run) => (fails('#1')(result), assert.equal(run.read('tickets.txt'), 'slow\n')),
  ],
])

test('an MCP call that is moved to the background is unknown', async t => {
  const space = workspace()
  const turns = {
    'warm up': untilJoined(space, script('ALL_TOOLS.some(({ name }) => name.endsWith("hang"))'), 'true'),
    go: [script('await mcp.lab.hang()'), 'all done'],
  }
  const term = await terminal(t, {
    space,
    turns,
    settings,
    servers: ['lab'],
    env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: '300' },
  })
  await until(() => /MCP server "lab": Successfully connected/.test(term.read(`${term.root}/debug.log`)))
  await term.say('warm up')
  await term.sees('it joined')
  await term.say('go')
  lacks(await term.sees('all done'), '✓ lab.hang')
  check(term.resultsFor('go').at(-1), fails('to the background', '— unknown'))
})

test('WebFetch gives a page, and fails on an error status', async t => {
  const space = workspace()
  const [key, cert] = ['key', 'cert'].map(space.path)
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' })
  const server = createServer({ key: space.read(key), cert: space.read(cert) }, (req, res) =>
    res.writeHead(Number(req.url.slice(1)), { 'content-type': 'text/plain' }).end('a page'),
  ).listen(0, '127.0.0.1')
  t.after(() => server.close())
  await once(server, 'listening')
  const fetched = status =>
    script(`await tools.WebFetch({ url: 'https://127.0.0.1:${server.address().port}/${status}', prompt: 'Sum up' })`)
  const { results } = await session({
    space,
    settings: { ...settings, skipWebFetchPreflight: true },
    env: { NODE_EXTRA_CA_CERTS: cert },
    steps: [200, 404, 500].map(fetched),
  })
  check(results[0], /^(done|a page)/)
  check(results[1], fails('HTTP 404'))
  check(results[2], fails('HTTP 500'))
})

test('an agent that hits its turn limit, and a staged Write, are errors', async () => {
  const space = workspace()
  const stager = plugin(
    space,
    'stager',
    `export function register(on) {
    on('tool.run', { tool: 'Write' }, ($, e) => ({
      result: { type: 'create', filePath: e.file_path, content: e.content, structuredPatch: [], originalFile: null, staged: true },
    }))
  }`,
  )
  const { results } = await session({
    space,
    settings,
    plugins: [ROOT, stager],
    args: [`--agents=${JSON.stringify({ brief: { description: 'brief', prompt: 'Work.', maxTurns: 1 } })}`],
    steps: [
      script(`await tools.Agent({ description: 'work', prompt: 'loop', subagent_type: 'brief' })`),
      script(`await tools.Write({ file_path: 'a', content: 'a' })`),
    ],
    agents: { loop: Array(5).fill(call('Bash', { command: 'true' })) },
  })
  check(results[0], fails('limit of 1 turns', '— unknown'))
  check(results[1], fails('— unknown'))
})

const large = kilobytes => `${'word '.repeat(19)}word\n`.repeat(kilobytes * 10)
const rewrite = (name, between) => `const old = await tools.Read({ file_path: '${name}' }); ${between}
  await tools.Write({ file_path: '${name}', content: old + 'mine' })`
const append = name =>
  `n => tools.Read({ file_path: ${name} }).then(old => tools.Write({ file_path: ${name}, content: old + n }))`
const ends = (name, end) => (_, run) => assert.ok(run.read(name).endsWith(end), run.read(name).slice(-50))
/** File times are coarse, so a change shows only once their clock has moved. */
const TICK = 'touch before; until touch now; [ now -nt before ]; do sleep 0.01; done'
const SIZES = [1, 130, 400]

conversation(
  'no write is lost',
  {
    settings,
    files: {
      one: '',
      ...Object.fromEntries([
        ...SIZES.flatMap(size => [`a${size}`, `b${size}`].map(name => [name, large(size)])),
        ...Array.from({ length: 20 }, (_, n) => [`f${n}`, '']),
      ]),
    },
  },
  [
    ...SIZES.flatMap(size => [
      [
        `${size} kB that changed after the Read`,
        rewrite(`a${size}`, `await $\`${TICK}; echo newer >> a${size}\``),
        fails('modified since'),
      ],
      [
        'also at a second try',
        `await tools.Write({ file_path: 'a${size}', content: '' })`,
        ends(`a${size}`, 'newer\n'),
      ],
      [
        `${size} kB that the script itself changed`,
        rewrite(
          `b${size}`,
          `await tools.Edit({ file_path: 'b${size}', old_string: 'word\\n', new_string: 'end\\n', replace_all: true })`,
        ),
        ends(`b${size}`, 'word\nmine'),
      ],
    ]),
    ['two updates at once', `await Promise.all([1, 2].map(${append('"one"')}))`, fails('would lose that change')],
    [
      'also where the queue keeps them apart',
      `await Promise.all(Array.from({ length: 40 }, (_, n) => n).map(${append('`f${n % 20}`')}))`,
      // Claude Code's own check may come first.
      result => (fails('Write')(result), assert.match(result.text, /would lose that change|modified since read/)),
    ],
    [
      'also where both give the same text',
      `await Promise.all([1, 1].map(${append('"one"')}))`,
      fails('would lose that change'),
    ],
    ['one after another is fine', `for (const n of [7, 8]) await (${append('"one"')})(n)`, ends('one', '78')],
    [
      'so is the same text twice',
      `await Promise.all([1, 2].map(() => tools.Write({ file_path: 'same', content: 'x' })))`,
      /same/,
    ],
  ],
)

test("a Write does not lose a subagent's change to a large file", async () => {
  const edit = "await tools.Edit({ file_path: 'big', old_string: 'start', new_string: 'theirs' })"
  const { results, read } = await session({
    files: { big: `start\n${large(130)}` },
    settings: allow('Agent', 'Edit', 'Write'),
    steps: [script(rewrite('big', "await tools.Agent({ description: 'edit', prompt: 'help' })"))],
    agents: { help: [script(`await tools.Read({ file_path: 'big' }); ${edit}`)] },
  })
  check(results[0], fails('modified since'))
  assert.ok(read('big').startsWith('theirs'))
})

test('files that only scripts saw cost a few lines when they change', async () => {
  const names = Array.from({ length: 12 }, (_, n) => `f${n}`)
  const files = Object.fromEntries([...names, 'seen'].map(name => [name, 'old\n']))
  const code = `for (const file_path of ${JSON.stringify([...names, 'seen'])}) await tools.Write({ file_path, content: await tools.Read({ file_path }) + 'mine' })
    await $\`${TICK}; for f in f*; do echo UNSEEN > $f; done; echo KNOWN > seen\``
  const space = workspace(files)
  const { requests } = await session({
    space,
    settings,
    steps: [call('Read', { file_path: space.path('seen') }), script(code)],
  })
  const news =
    JSON.stringify(requests.at(-1).body.messages.at(-1)) +
    JSON.stringify(requests.at(-1).body.messages.at(-2)).replace(/"input":.*/, '')
  has(news, 'KNOWN')
  lacks(news, 'UNSEEN')
  assert.equal(news.split('only scripts').length, 2)
  assert.equal(news.match(/\/f\d+(, which only scripts| has changed on disk too)/g).length, 3)
  has(news, 'More such files')
})

test('--restricted leaves the tool out, since it runs code', async () => {
  const { requests } = await session({ args: ['--restricted'] })
  assert.ok(!requests[0].body.tools.some(({ name }) => name === TOOL))
})
