// Scripts that outlast their tool call, and commands that run beside a script.
import assert from 'node:assert/strict'
import { appendFileSync, cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { allow, call, script, session, subagent } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { ROOT, isRunning, plugin, processesOf, until, workspace } from '../harness/workspace.mjs'

/** Stands for the 120 s. */
const SHORT = { CODEMODE_PATIENCE_MS: '1500' }
const waitFor = file => `await $\`until [ -e ${file} ]; do sleep 0.1; done\``
const lastRequest = term => JSON.stringify(term.requests.at(-1)?.body.messages ?? [])
const woken = term => until(() => lastRequest(term).includes('Its result follows') && lastRequest(term), term.screen)

test('with no flags, a script goes on in the background, shows its progress and wakes the model', async t => {
  const code = `text('begun'); await parallel([1, 2, 3], async n => { if (n === 3) ${waitFor('go')} }); await tools.Write({ file_path: 'out', content: 'x' }); return 'the ' + 'answer'`
  const turns = { 'start it': [script(code, { background: true }), 'it runs'], 'and now': ['still here'] }
  const term = await terminal(t, {
    turns,
    mode: null,
    settings: allow('Bash(until:*)', 'Bash(sleep:*)', 'Bash([ -e go ])'),
  })
  await term.say('start it')
  await term.sees('it runs')
  has(term.resultsFor('start it')[0].text, /^Script r\w{8} goes on in the background/)
  await term.sees('2 of 3 done')
  await term.say('and now')
  await term.sees('still here')
  await term.say('/codemode jobs')
  await term.sees(/r\w{8}, 0 min \d+ s, 0 calls: text\('begun'\)[^]*begun\s+2 of 3 done/)
  term.write('go', '')
  has(await woken(term), 'has finished', 'the answer')
  assert.equal(term.read('out'), 'x')
  await term.sees(/⎿.*calls.*\s+begun\s+the answer/)
})

test('it stays in its folder, and after a No or Esc its result waits for the next turn', async t => {
  const code = `${waitFor('go')}
await $\`touch a\`; await tools.Bash({ command: 'touch b' }); await tools.Read({ file_path: 'top' }); await $\`touch c\`.cwd('sub')
await tools.Write({ file_path: 'out', content: 'x' })`
  const turns = {
    'start it': [script(code, { background: true }), 'it runs'],
    'move on': [call('Bash', { command: 'cd sub' }), 'moved'],
    'one more': [script(`${waitFor('on')}; return 'late ' + 'news'`, { background: true }), 'another runs'],
    'hold on': [call('Bash', { command: 'touch held; tail -f /dev/null' })],
    'and now': ['caught up'],
  }
  const term = await terminal(t, { turns, files: { top: '', 'sub/x': '' }, settings: allow('Bash') })
  await term.say('start it')
  await term.sees(/Bash until.*running/)
  await term.say('move on')
  await term.sees('moved')
  const requests = term.received()
  term.write('go', '')
  await term.sees(/Background script r\w{8} wants to/)
  await answer(term, '2. No', /Stopped[^]*You declined/)
  assert.deepEqual(['a', 'b', 'sub/c', 'sub/a', 'sub/b'].filter(term.has), ['a', 'b', 'sub/c'])
  await term.say('one more')
  await term.sees('another runs')
  has(lastRequest(term), 'The user declined')
  assert.equal(term.received(), requests + 2)
  await term.say('hold on')
  await until(() => term.has('sub/held'))
  term.press('Escape')
  await term.sees('Interrupted')
  term.write('sub/on', '')
  await term.sees('late news')
  await term.say('and now')
  await term.sees('caught up')
  has(lastRequest(term), 'late news')
})

test('a script that still waits moves by itself, with its call in flight, and its dialog names it', async t => {
  const code = `${waitFor('go')}; await tools.Write({ file_path: 'out', content: 'x' }); await $\`rm out\``
  const settings = { permissions: { allow: ['Bash'], deny: ['Bash(rm:*)'] } }
  const term = await terminal(t, { turns: { 'start it': [script(code), 'it runs'] }, settings, env: SHORT })
  await term.say('start it')
  await term.sees('it runs')
  term.write('go', '')
  await term.sees(/Background script r\w{8} wants to/)
  await answer(term, '1. Yes', /has failed/)
  has(await woken(term), '#1 Bash', 'done', 'was denied', 'undo({ run:')
  assert.equal(term.read('out'), 'x')
})

test('the model, the person and /clear each stop one in order, and nobody is woken', async t => {
  const loop = name =>
    script(`for (let n = 0; ; n++) await $\`sleep 0.3; echo \${n} >> ${name}\``, { background: true })
  const stop = results => script(`return jobs.stop('${/Script (\w+)/.exec(results.at(-1).text)[1]}')`)
  const begun = name => until(() => term.has(name))
  const turns = {
    'by the model': [loop('a'), async results => (await begun('a'), stop(results)), 'one down'],
    'by the person': [loop('b'), 'two runs'],
    'by clear': [loop('c'), 'three runs'],
  }
  const term = await terminal(t, { turns, settings: allow('Bash') })
  await term.say('by the model')
  await term.sees('one down')
  const stopped = term.resultsFor('by the model')[1].text
  has(stopped, 'Another script stopped it', '#1 Bash', 'resume:')
  lacks(stopped, 'unknown')
  await term.say('by the person')
  await term.sees('two runs')
  await term.say('/codemode stop')
  await term.sees('The user stopped the script')
  await term.say('by clear')
  await term.sees('three runs')
  await begun('c')
  const [requests, { scripts }] = [term.received(), processesOf(term.pid)]
  await term.clear('three runs')
  await until(() => scripts.filter(isRunning).length < scripts.length)
  await term.say('/codemode history')
  await term.sees(/failed after \d+ s, \d+ calls?: for [^]*await \$`sleep[^]*>> c/)
  assert.equal(term.received(), requests)
})

test('exit leaves a record that can be resumed', async t => {
  const code = 'await $`echo once >> log`; await $`touch begun`; await sleep(100_000)'
  const settings = allow('Bash')
  const term = await terminal(t, { turns: { 'start it': [script(code, { background: true }), 'it runs'] }, settings })
  await term.say('start it')
  await term.sees('it runs')
  await term.sees('✓ Bash touch begun')
  await term.say('/exit')
  await until(() => !isRunning(term.pid))
  const steps = [
    script(
      code.replace('sleep(100_000)', () => '$`echo next >> log`'),
      { resume: true },
    ),
  ]
  const { results, read } = await session({ space: term.space, settings, steps, args: ['--continue'] })
  assert.equal(read('log'), 'once\nnext\n', results.at(-1).text)
})

test('the model is told if the host is killed, and what a command had printed at a limit', async t => {
  const limited = '// @options: {"timeout_ms": 1000}\nawait $`echo $$ > pid; echo so far; sleep 100`'
  const turns = {
    'start it': [script(limited, { background: true }), 'it runs'],
    'and another': [script('await sleep(100_000)', { background: true }), 'two runs'],
  }
  const term = await terminal(t, { turns, settings: allow('Bash') })
  await term.say('start it')
  has(await woken(term), 'time limit', 'Its output ended:\\nso far')
  await until(() => !isRunning(Number(term.read('pid'))))
  await term.say('and another')
  await term.sees('two runs')
  process.kill(processesOf(term.pid).host, 'SIGKILL')
  await until(() => lastRequest(term).includes('Each background script was killed'), term.screen)
})

test('the model is told if a reload of the plugin ends one, which that of another does not', async t => {
  const space = workspace()
  const copy = join(space.root, 'plugin')
  for (const part of ['.claude-plugin', 'hooks']) cpSync(join(ROOT, part), join(copy, part), { recursive: true })
  const turns = { 'start it': [script('await sleep(100_000)', { background: true }), 'it runs'] }
  const other = plugin(space, 'other', 'export function register() {}')
  const term = await terminal(t, { space, turns, plugins: [copy, other] })
  await term.say('start it')
  await term.sees('it runs')
  // A plugin that has not changed is left running.
  appendFileSync(join(other, 'hooks/register.js'), '// updated\n')
  await term.say('/reload-plugins')
  await term.sees('Reloaded')
  await term.say('/codemode jobs')
  await term.sees(/r\w{8}, 0 min \d+ s, 0 calls/)
  lacks(lastRequest(term), 'was killed')
  appendFileSync(join(copy, 'hooks/bundle.js'), '// updated\n')
  await term.say('/reload-plugins')
  await until(() => lastRequest(term).includes('Each background script was killed'), term.screen)
})

test("a subagent's script stays in the foreground", async t => {
  const turns = {
    'start it': [subagent('help me'), 'all done'],
    'help me': [script("await new Promise(done => setTimeout(done, 2500)); return 'mine'", { background: true })],
  }
  const term = await terminal(t, { turns, env: SHORT })
  await term.say('start it')
  await term.sees('all done')
  check(await until(() => term.resultsFor('help me')[0]), 'mine')
})

conversation('where nobody can be woken', { env: SHORT, settings: allow('Bash') }, [
  ['waiting does not count', script("await $`sleep 2`; return 'waited'", { background: true }), 'waited'],
  ['computing does', 'for (;;) {}', fails('time limit of 1.5 s for computing', 'timeout_ms')],
  [
    'at a limit a call in flight may finish, and no other starts',
    '// @options: {"timeout_ms": 1000}\nawait $`sleep 1.5; echo first`; await $`touch second`',
    (result, run) => (fails('time limit', 'echo first"} — done')(result), assert.ok(!run.has('second'))),
  ],
  [
    'a command runs beside the script, takes no turn, and ends with it',
    `const server = await $\`echo $$ > pid; echo starting; ${'until [ -e go ]; do sleep 0.1; done'}; echo on port 80; sleep 100\`.start()
await $\`touch go\`
return [await server.waitFor(/port \\d+/), await server.output()]`,
    (result, run) => (
      check(
        result,
        '["on port 80","starting\\non port 80\\n"]\n[A command from .start() was still running, and has ended with the script.]',
      ),
      assert.ok(!isRunning(Number(run.read('pid'))))
    ),
  ],
  [
    'one that ends early says how',
    "await (await $`echo no port; exit 3`.start()).waitFor('ready')",
    fails('ended with code 3', 'no port'),
  ],
  [
    'also where the script does not look',
    "const job = await $`exit 3`.start(); await job.waitFor('x').catch(() => {}); const other = await $`exit 4`.start(); while (!/4/.test(JSON.stringify(other))) await sleep(20); await other.stop(); 1",
    '1\n[A command from .start() ended with code 4.]',
  ],
  [
    'one that is silent',
    "await (await $`touch up; sleep 100`.start()).waitFor('ready', { timeoutMs: 100 })",
    fails('ran for 100 ms', 'resume with redo: [1]'),
  ],
  [
    'a resume does not take it for running',
    script('await (await $`touch up; sleep 100`.start()).stop()', { resume: true }),
    fails('#1'),
  ],
  [
    'and starts it again as the first error said',
    script('await (await $`touch up; sleep 100`.start()).stop(); "on"', { resume: true, redo: [1] }),
    /^on\n/,
  ],
  [
    'it can be stopped',
    "const job = await $`echo a; sleep 100`.start(); await job.waitFor('a'); await job.stop(); return job.output()",
    /^a\s*$/,
  ],
])

test('a limit that is set holds for waiting too', async () => {
  const steps = [script('await new Promise(done => setTimeout(done, 100_000))')]
  check((await session({ steps, options: { timeoutSeconds: 1 } })).results[0], fails('time limit of 1 s.'))
})
