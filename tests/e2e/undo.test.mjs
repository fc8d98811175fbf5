// undo() and /codemode undo, and what a row shows while its script runs.
import assert from 'node:assert/strict'
import { readFileSync, statSync } from 'node:fs'
import { test } from 'node:test'
import { allow, script, session } from '../harness/session.mjs'
import { check, fails, has } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { workspace } from '../harness/workspace.mjs'

const HELPERS = `const put = async (file_path, content = 'new') => (await tools.Read({ file_path }).catch(() => {}), tools.Write({ file_path, content }))
const edit = async file_path => (await tools.Read({ file_path }).catch(() => {}), tools.Edit({ file_path, old_string: 'old', new_string: 'new' }))\n`
const run = (code, more) => script(HELPERS + code, more)
const ALLOWED = allow('Edit', 'Write', 'NotebookEdit', 'Bash')
const hook = command => [{ matcher: 'Write|Edit', hooks: [{ type: 'command', command }] }]
const cell = { id: 'a', cell_type: 'code', source: ['old'], metadata: {}, outputs: [], execution_count: null }
const ODD = {
  'crlf.txt': 'old\r\nline\r\n',
  'mixed.txt': 'old\r\nline\nend',
  'bom.txt': '\ufeffold  \n',
  'utf16.txt': Buffer.from('\ufeffold\r\n', 'utf16le'),
}

test('undo() puts back each byte, and names what it leaves alone', async () => {
  const many = Array.from({ length: 40 }, (_, at) => `many/${at}.txt`)
  const files = {
    ...ODD,
    ...Object.fromEntries(
      [...many, 'since.txt', 'resumed.txt', 'guarded.txt', 'formatted.txt'].map(name => [name, 'old']),
    ),
    'empty.txt': '',
    'book.ipynb': JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }),
  }
  const space = workspace(files)
  space.write('run.sh', 'old', 0o755)
  const hooks = {
    PreToolUse: hook(`case $(cat) in *guarded.txt*'"content":"old"'*) echo not back >&2; exit 2;; esac`),
    PostToolUse: hook(`case $(cat) in *formatted.txt*new_string*) echo >> formatted.txt;; esac`),
  }
  const { results } = await session({
    space,
    settings: { ...ALLOWED, hooks },
    steps: [
      run(`for (const name of ${JSON.stringify([...Object.keys(ODD), 'run.sh', 'formatted.txt'])}) await edit(name)
await put('empty.txt'); await put('made/deep/a.txt'); await put('made/deep/a.txt', 'twice')
await tools.Read({ file_path: 'book.ipynb' })
await tools.NotebookEdit({ notebook_path: ${JSON.stringify(space.path('book.ipynb'))}, cell_id: 'a', new_source: 'new' })
text((await undo()).skipped)`),
      run(`try { await Promise.all(['absent', ...${JSON.stringify(many)}].map(edit)) } catch { await undo() }`),
      run(
        "await edit('since.txt'); await edit('guarded.txt'); await $`echo more >> since.txt`; await $`echo x > loose`; await undo().catch(error => text(error.message)); await undo({ partial: true })",
      ),
      run('await undo()'),
      run(
        "await edit('resumed.txt'); await $`echo once >> log`; await $`ls go-on`.catch(async error => { await undo(); throw error })",
      ),
      () => (
        assert.equal(space.read('resumed.txt'), 'old'),
        space.write('go-on', ''),
        run("await edit('resumed.txt'); await $`echo once >> log`; await $`ls go-on`", { resume: true })
      ),
    ],
  })
  has(results[0].text, 'Undo put back 8 files and removed 1 new file.', '[]')
  has(results[1].text, 'Undo put back 40 files.')
  has(results[2].text, /undo\(\) cannot put back \S+guarded\.txt/, 'loose: changed while commands ran', 'not back')
  has(results[3].text, 'There is no change')
  assert.match(results[4].text, /Edit .* — undone/)
  const wanted = { ...files, 'guarded.txt': 'new', 'resumed.txt': 'new', log: 'once\n' }
  for (const [name, content] of Object.entries(wanted))
    assert.deepEqual([name, readFileSync(space.path(name))], [name, Buffer.from(content)])
  assert.deepEqual([space.has('made'), statSync(space.path('run.sh')).mode & 0o777], [false, 0o755])
})

test('/codemode undo needs no model, meets the rules, and tells a resume', async () => {
  const space = workspace({ 'a.txt': 'old', 'b.txt': 'old' })
  const code = "await edit('a.txt'); await edit('b.txt'); await put('c.txt'); await $`ls go-on`"
  await session({ space, settings: ALLOWED, steps: [run(code), run('await tools.Read({ file_path: "a.txt" })')] })
  const undo = (settings, flag = '') =>
    session({ space, settings, prompt: `/codemode undo${flag}`, args: ['--continue'] })

  const denied = { permissions: { ...ALLOWED.permissions, deny: ['Edit(b.txt)'] } }
  const refused = await undo(denied)
  has(refused.stdout, 'Nothing was undone', `Not undone: ${space.path('b.txt')}`, '--partial')
  assert.deepEqual([refused.exitCode, refused.requests.length, space.read('a.txt')], [1, 0, 'new'])
  assert.deepEqual([(await undo({})).exitCode, space.read('b.txt')], [1, 'new'])
  const whole = await undo(ALLOWED)
  has(whole.stdout, /Script r\w{8} \(const put/, 'Put back: a.txt, b.txt\nRemoved: c.txt')
  assert.deepEqual([whole.exitCode, space.read('b.txt')], [0, 'old'])

  space.write('go-on', '')
  const resumed = await session({
    space,
    settings: ALLOWED,
    prompt: 'resume it',
    args: ['--continue'],
    steps: [run(code, { resume: true })],
  })
  has(JSON.stringify(resumed.requests[0].body.messages), 'Undo put back 2 files')
  assert.deepEqual(['a.txt', 'b.txt', 'c.txt'].map(space.read), ['new', 'new', 'new'], resumed.results.at(-1).text)
})

test('output shows live and stays after Esc, and one Yes undoes the stopped script', async t => {
  const code =
    "await edit('a.txt'); await put('b.txt'); text('step ' + 'one'); await new Promise(done => setTimeout(done, 100000))"
  const term = await terminal(t, {
    files: { 'a.txt': 'old' },
    turns: { 'start it': [run(code)], 'what now': ['that is all'] },
  })
  await term.say('start it')
  await answer(term, 'Yes to all edits', 'step one')
  term.press('Escape')
  await term.sees(/Interrupted.*\n\s*step one/)
  await term.say('/codemode undo')
  assert.match(await term.sees('Remove b.txt'), /Undo script r\w{8}[^]*Put back a\.txt/)
  await answer(term, '1. Yes', 'Undo put back 1 file and removed 1 new file')
  assert.deepEqual([term.read('a.txt'), term.has('b.txt')], ['old', false])
  await term.say('what now')
  await term.sees('that is all')
  has(JSON.stringify(term.requests.at(-1).body.messages), 'Undo put back 1 file')
})

test('Esc rolls an atomic script back, and its row lists no changed file', async t => {
  const code = `// @options: {"atomic": true}\n${HELPERS}await edit('a.txt'); text('step ' + 'one'); await $\`sleep 100\``
  const turns = { 'start it': [script(code)] }
  const term = await terminal(t, { files: { 'a.txt': 'old' }, settings: ALLOWED, turns })
  await term.say('start it')
  await term.sees('step one')
  term.press('Escape')
  assert.doesNotMatch(await term.sees(/Interrupted · \d+ calls/), /file changed/)
  assert.equal(term.read('a.txt'), 'old')
})

test("a No to undo's write stops the script", async t => {
  const code = "await edit('a.txt'); await undo().catch(() => {}); await put('after')"
  const term = await terminal(t, { files: { 'a.txt': 'old' }, turns: { 'start it': [run(code), 'all done'] } })
  await term.say('start it')
  await answer(term, '1. Yes', 'Undo wants to overwrite a.txt')
  await answer(term, 'Type something else', 'all done', 'keep it')
  check(term.resultsFor('start it')[0], fails('The user declined undo()', 'keep it', 'Not undone'))
  assert.deepEqual([term.read('a.txt'), term.has('after')], ['new', false])
})

test('a resumed script that undoes a replayed edit reads the file anew', async () => {
  const edit = "await tools.Edit({ file_path: 'a.txt', old_string: 'old', new_string: 'new' })"
  const read = "await tools.Read({ file_path: 'a.txt' })"
  const steps = [script(`${edit}; ${read}; oops`), script(`${edit}; await undo(); return ${read}`, { resume: true })]
  const { results } = await session({ files: { 'a.txt': 'old' }, settings: allow('Edit', 'Write'), steps })
  has(results[1].text, /^old$/m)
})

/** Stops at the dialog for the ranged Read that Claude Code wants before a large Write. */
async function atReadForLargeWrite(t) {
  const code =
    "const file_path = 'big.txt', old = await tools.Read({ file_path }); await tools.Write({ file_path, content: old + '!' }).catch(() => {}); await put('after')"
  const term = await terminal(t, {
    files: { 'big.txt': 'some words\n'.repeat(13_000) },
    settings: { permissions: { allow: ['Edit', 'Write'], ask: ['Read(big.txt)'] } },
    turns: { 'start it': [run(code), 'all done'] },
  })
  await term.say('start it')
  await answer(term, '1. Yes', /lines 1-1/)
  return term
}

test('a Yes to the Read that a large Write needs leaves no row running', async t => {
  const term = await atReadForLargeWrite(t)
  await answer(term, '1. Yes', /all done/)
  assert.doesNotMatch(await term.sees(/4 calls/), /running/)
  assert.ok(term.read('big.txt').endsWith('!'))
})

test('a No to the Read that a large Write needs stops the script', async t => {
  const term = await atReadForLargeWrite(t)
  term.press('Escape')
  await term.sees(/declined|Interrupted/)
  assert.deepEqual([term.read('big.txt').endsWith('!'), term.has('after')], [false, false])
})
