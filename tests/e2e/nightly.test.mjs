// A saved script that a person or a scheduler runs again and again, each time in a new session.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { test } from 'node:test'
import { allow, script, session } from '../harness/session.mjs'
import { has, lacks } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { processesOf, until, workspace } from '../harness/workspace.mjs'

const SYNC = `const since = load('since') ?? 0
for (const n of [since + 1, since + 2]) {
  await $\`echo \${n} >> rows\`
  await $\`cat gate\`
}
store('since', since + 2)
text('synced é')
return { since }`
const FILES = { '.codemode/sync.js': SYNC, gate: 'a secret result' }
const settings = allow('Bash')
const runner = space => (words, more) => session({ space, settings, prompt: `/codemode ${words}`, ...more })

test('it keeps its store, and a failed run is finished or given up only when asked', async () => {
  const space = workspace(FILES)
  const command = runner(space)
  await command('run sync')
  const { stdout } = await command('run sync --json')
  assert.deepEqual(
    { ...JSON.parse(stdout), run: 0 },
    { ok: true, run: 0, value: { since: 2 }, output: 'synced é', error: null, notes: [] },
  )

  rmSync(space.path('gate'))
  const failed = await command('run sync')
  has(failed.stdout, 'run it again with --resume')
  lacks(failed.stdout, 'resume: true')
  space.write('gate', '')
  const refused = await command('run sync')
  has(refused.stdout, 'Nothing ran', '--resume', '--fresh')
  assert.deepEqual([failed.exitCode, refused.exitCode, (await command('run sync --resume')).exitCode], [1, 1, 0])
  assert.equal(space.read('rows'), '1\n2\n3\n4\n5\n6\n')

  const history = (await command('history')).stdout
  has(history, /done after[^]*failed after[^]*Bash cat gate — failed[^]*done after/)
  lacks(history, 'a secret result', 'No such file')
})

test('two runs do not overlap, and one that was killed can be finished', async () => {
  const wait = 'await $`echo once >> rows`; await $`touch ready; until [ -e go ]; do sleep 0.1; done`'
  const space = workspace({ '.codemode/slow.js': wait })
  const command = runner(space)
  let claude
  const first = command('run slow a=1 b=2', { onStart: started => (claude = started) })
  await until(() => space.has('ready'))
  has((await command('run slow b=2 a=1')).stdout, 'slow is running already')
  await until(async () => (await command('history')).stdout.includes('touch ready'))
  for (const pid of [processesOf(claude.pid).host, claude.pid]) process.kill(pid, 'SIGKILL')
  space.write('go', '')
  await first
  has((await command('history')).stdout, 'or killed', 'echo once >> rows — done')
  has((await command('run slow a=1 b=2 --resume')).stdout, '#2', '--done 2')
  assert.deepEqual([(await command('run slow a=1 b=2 --done 2')).exitCode, space.read('rows')], [0, 'once\n'])
})

test('a run whose store cannot be written is not made again unasked', async () => {
  const code =
    "store('n', 1); await $`echo once >> rows; cd ~; for job in $(find . -path '*/jobs/*' -type d); do echo > $job/store.json; done`"
  const command = runner(workspace({ '.codemode/sync.js': code }))
  has(JSON.parse((await command('run sync --json')).stdout).error, 'nothing was stored')
  const again = await command('run sync')
  has(again.stdout, 'Nothing ran', '--resume')
  assert.equal(again.read('rows'), 'once\n')
  has(JSON.parse((await command('run sync word --json')).stdout).error, 'key=value')
})

test("--json holds a failing command's long output whole, and a repeatable script just runs again", async () => {
  const code =
    '// @options: {"repeatable": true}\ntext(await $`touch a; sleep 0.3; echo; echo b`.text()); await $`sleep 0.3; seq 20000; exit 3`'
  const command = runner(workspace({ '.codemode/loud.js': code }))
  for (let run = 0; run < 2; run++) {
    const { stdout, exitCode } = await command('run loud --json')
    const { ok, error, output } = JSON.parse(stdout)
    assert.deepEqual([ok, exitCode, output], [false, 1, '\nb'])
    assert.ok(error.includes(Array.from({ length: 20000 }, (_, n) => n + 1).join('\n')), error.slice(-300))
  }
})

test('a person is asked which is meant', async t => {
  const space = workspace({ '.codemode/sync.js': SYNC })
  await runner(space)('run sync')
  space.write('gate', '')
  const term = await terminal(t, { space, settings })
  await term.say('/codemode run sync')
  await term.sees('failed after it had changed something')
  await answer(term, 'Yes, resume it', 'synced')
  assert.equal(space.read('rows'), '1\n2\n')
})

test('the model does not call a job without its store', async () => {
  const space = workspace(FILES)
  await runner(space)('run sync')
  const steps = ['await scripts.sync()', "store('since', 2)", 'await scripts.sync()'].map(code => script(code))
  has((await session({ space, settings, steps })).results[0].text, 'sync did not run', '"since"')
  assert.equal(space.read('rows'), '1\n2\n3\n4\n')
})

test('history keeps no token', async () => {
  const code = "await $`true`.env({ API_TOKEN: 'a-S3' + 'CRET-1' })"
  const command = runner(workspace({ '.codemode/login.js': code }))
  await command('run login')
  has((await command('history')).stdout, 'API_TOKEN=[hidden]')
})
