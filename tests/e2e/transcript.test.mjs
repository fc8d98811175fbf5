// What a person sees of a script, read from a real terminal.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import { RATES, price } from '../bench/price.mjs'
import { TASKS } from '../bench/tasks.mjs'
import { allow, call, script, session } from '../harness/session.mjs'
import { terminal } from '../harness/terminal.mjs'
import { ROOT, plugin, until, workspace } from '../harness/workspace.mjs'

const FILES = { 'a.txt': 'one\ntwo\nthree\n' }
const EDITS = `const text = await tools.Read({ file_path: 'a.txt' })
await tools.Edit({ file_path: 'a.txt', old_string: 'two', new_string: 'deux\\nzwei' })
await tools.Write({ file_path: 'new.txt', content: 'fresh\\n' })
await $\`echo hi\`
await $\`exit 3\`.nothrow()
// the sixth line
return text.toUpperCase()`
const editing = { files: FILES, settings: allow('Edit', 'Write', 'Bash'), turns: { go: [script(EDITS), 'Finished.'] } }

/** From the first script's row to the model's closing words. */
const rowsOf = screen => screen.slice(screen.indexOf('● Script'), screen.indexOf('● Finished.')).trimEnd()

async function finished(t, how) {
  const screen = await terminal(t, how)
  await screen.say('go')
  // The model's reply does not wait for the script's summary, and can be drawn first.
  await screen.sees(/⎿ +(Failed · )?(no|\d+) calls?/)
  return { ...screen, rows: rowsOf(await screen.sees('● Finished.')) }
}

function transcriptOf(space) {
  const projects = join(space.home, '.claude/projects')
  return join(
    projects,
    readdirSync(projects, { recursive: true }).find(name => name.endsWith('.jsonl')),
  )
}

for (const [layout, env] of Object.entries({
  fullscreen: { CLAUDE_CODE_NO_FLICKER: '1' },
  'the main screen': { CLAUDE_CODE_NO_FLICKER: '0' },
})) {
  test(`a script shows its calls, output and files, and ctrl+o shows the rest, in ${layout}`, async t => {
    const { rows, screen, press, sees } = await finished(t, { ...editing, env })
    assert.match(rows, /1 const text = await tools\.Read/)
    assert.match(rows, /… \+2 lines \(ctrl\+o to expand\)/)
    assert.match(
      rows,
      /✓ Read a\.txt \d.*s\n.*✓ Edit a\.txt .*\n.*✓ Write new\.txt .*\n.*✓ Bash echo hi .*\n.*✗ Bash exit 3 failed \d/,
    )
    assert.match(
      rows,
      /5 calls, 1 not done · [\d.]+ m?s · cost ≈\d+ tokens (less|more) than direct calls\n +ONE\n +TWO\n +THREE\n/,
    )
    assert.match(rows, /2 files changed \+3 -1\n +a\.txt \+2 -1\n +new\.txt \(created\) \+1$/)
    assert.ok(
      screen('-e')
        .split('\n')
        .find(line => line.includes('const') && !line.includes('const text')),
      'keywords have a colour of their own',
    )
    press('C-o')
    const expanded = await sees(/\+zwei/)
    assert.match(expanded, /6 \/\/ the sixth line/)
    assert.match(expanded, /2 -two *\n +2 \+deux/)
  })
}

test('a resumed conversation looks the same', async t => {
  const first = await finished(t, editing)
  await first.sees(/ for \d+s/)
  await first.close()
  const second = await terminal(t, { ...editing, space: first.space, args: ['--continue'] })
  assert.equal(rowsOf(await second.sees('files changed')), first.rows)
})

test('a call waits for you, then runs, and Esc interrupts it', async t => {
  const { say, sees, press, has } = await terminal(t, { turns: { go: [script('await $`touch made && sleep 600`')] } })
  await say('go')
  await sees(/\? Bash touch made && sleep 600 waiting for you[^]*Do you want/)
  // A dialog ignores keys for its first moment.
  await until(() => has('made') || void press('Enter'))
  await sees(/○ Bash touch made && sleep 600 running \d/)
  press('Escape')
  assert.match(await sees(/Interrupted · 1 call/), /! Bash touch made && sleep 600 may have run/)
})

test('a script that the person declines is shown as stopped', async t => {
  const { say, sees, press } = await terminal(t, {
    turns: { go: [script('await parallel(["a", "b"], name => $`touch ${name}`)')] },
    options: { approveOnce: false },
  })
  await say('go')
  await sees(/waiting for you[^]*Do you want/)
  press('Escape')
  const screen = await sees('Stopped · 2 calls, 2 not done')
  assert.match(screen, /✗ Bash touch . denied/)
  assert.match(screen, /- Bash touch . cancelled/)
})

test('a failure shows its cause, however much was printed first', async t => {
  const { rows } = await finished(t, {
    turns: { go: [script('for (let i = 0; i < 50; i++) text(i)\nthrow new Error("boom")'), 'Finished.'] },
  })
  assert.match(rows, /Failed · no calls · .*\n +Error: boom\n +at line 2/)
})

test('a thousand calls take a few rows, and the one that failed is among them', async t => {
  const code =
    'await Promise.allSettled(Array.from({ length: 1000 }, (_, i) => tools.Read({ file_path: i === 3 ? "absent" : "a.txt" }))); return 0'
  const { rows } = await finished(t, { files: FILES, turns: { go: [script(code), 'Finished.'] } })
  assert.match(rows, /… \+995 calls .*\n +✗ Read absent failed/)
  assert.match(rows, /1000 calls, 1 not done · .* · cost ≈1\d\dk tokens less than direct calls/)
  assert.ok(rows.split('\n').length <= 10, rows)
})

test('control characters are shown as symbols, wherever they come from', async t => {
  const code = `// \u001b[2J in the script
await tools.Write({ file_path: 'b\\x1b[2J.txt', content: 'in the \\x1b[2J diff' })
await $\`cat escapes.txt; exit 1\`.nothrow()
return tools.Read({ file_path: 'escapes.txt' })`
  const files = { 'escapes.txt': '\u001b[31mred\u001b[0m \u001b]0;title\u0007 \u009b2J\rover' }
  const { rows, press, sees } = await finished(t, {
    files,
    settings: allow('Write', 'Bash'),
    turns: { go: [script(code), 'Finished.'] },
  })
  for (const shown of ['␛[2J in the script', 'Write b␛[2J.txt', 'red ␛]0;title␇ \ufffd2J␍over'])
    assert.ok(rows.includes(shown), `${shown} in\n${rows}`)
  press('C-o')
  assert.match(await sees('+in the ␛[2J diff'), /exit 1: red ␛\]0;title␇/)
})

test('at 40 columns each call keeps its row, its state and its time', async t => {
  const path = 'a/rather/long/path/to/the/file/notes.txt'
  const code = `await tools.Read({ file_path: '${path}' })\nawait $\`exit 3 # ${'and more '.repeat(9)}\`.nothrow()`
  const { rows } = await finished(t, {
    columns: 40,
    files: { [path]: 'x' },
    settings: allow('Bash'),
    turns: { go: [script(code), 'Finished.'] },
  })
  assert.match(rows, /\n {2}✓ Read .*….*notes\.txt [\d.]+ m?s\n {2}✗ Bash exit 3.*… failed [\d.]+ m?s\n/)
})

test("a command's changes are listed where Claude Code tracks them", async t => {
  const space = workspace(FILES)
  space.git('init', '-q')
  space.git('add', '.')
  space.git('commit', '-qm', 'Start')
  const { rows } = await finished(t, {
    space,
    settings: { ...allow('Bash'), bashEditDiffEnabled: true },
    turns: { go: [script('await tools.Bash({ command: "echo four >> a.txt" })'), 'Finished.'] },
  })
  assert.match(rows, /1 file changed \+1\n +a\.txt \+1/)
})

test('a kept row that was tampered with gives way to the script and its output', async t => {
  const { space } = await session({
    files: FILES,
    steps: [script('return tools.Read({ file_path: "a.txt" })'), 'Finished.'],
  })
  const transcript = readFileSync(transcriptOf(space), 'utf8')
  assert.match(transcript, /callCount/)
  writeFileSync(transcriptOf(space), transcript.replaceAll('callCount', 'somethingElse'))
  const { sees } = await terminal(t, { space, args: [`--resume=${basename(transcriptOf(space), '.jsonl')}`] })
  assert.match(
    rowsOf(await sees(/● Script[^]*● Finished\./)),
    /^● Script\n +1 return tools\.Read.*\n +⎿ +one\n +two\n +three$/,
  )
})

test('a conversation in format 1 keeps its rows and its totals, and goes on', async t => {
  const steps = [script('return tools.Read({ file_path: "a.txt" })'), 'Finished.']
  const { space } = await session({ files: FILES, steps })
  const asFormat1 = (_, value) => {
    if (value?.savedPrice === undefined) return value
    const rest = Object.fromEntries(Object.entries(value).filter(([key]) => !/Price$|summary/.test(key)))
    return { ...rest, version: 1, savedChars: 8000, modelCalls: 2, modelTokens: 70, verdicts: 1, verdictTokens: 9 }
  }
  const lines = readFileSync(transcriptOf(space), 'utf8').trimEnd().split('\n')
  writeFileSync(transcriptOf(space), lines.map(line => `${JSON.stringify(JSON.parse(line, asFormat1))}\n`).join(''))
  const args = [`--resume=${basename(transcriptOf(space), '.jsonl')}`]
  const { say, sees } = await terminal(t, { space, args, columns: 140, turns: { again: [steps[0], 'Once more.'] } })
  await sees(
    /✓ Read a\.txt .*\n.*1 call · 2 model calls, 70 tokens · 1 auto mode check · .*s · ≈2k tokens kept out of context/,
  )
  await say('again')
  await sees(/than direct calls[^]*Once more/)
  await say('/codemode')
  await sees(/2 scripts in place of[^]*2 model calls[^]*earlier version: ≈2k tokens kept out of context/)
})

test('a run is unharmed when nothing of it can be kept', async () => {
  const space = workspace(FILES)
  const refuser = plugin(
    space,
    'refuser',
    `export const register = on => { on('state.set', { plugin: 'codemode' }, () => ({ deny: 'no state here' })) }`,
  )
  const { results } = await session({
    space,
    plugins: [refuser, ROOT],
    steps: [script('return (await tools.Read({ file_path: "a.txt" })).length')],
  })
  assert.deepEqual(
    results.map(({ isError, text }) => [isError, text]),
    [[false, '14']],
  )
  assert.match(space.read('../debug.log'), /could not be drawn in full: .*no state here/)
})

test('old rows give way, so a long conversation keeps its store and its totals', async () => {
  const large = at =>
    script(
      `for (const n of [1, 2, 3, 4]) await tools.Write({ file_path: '${at}-' + n, content: '${'x'.repeat(70)}\\n'.repeat(60) })`,
    )
  const steps = [
    ...Array.from({ length: 30 }, (_, at) => large(at)),
    Array.from({ length: 250 }, () => script('')),
    script('store("kept", 7)'),
  ]
  const { space, results } = await session({ settings: allow('Write'), steps })
  assert.deepEqual(
    results.filter(({ isError, text }) => isError || text.includes('Nothing was stored')),
    [],
  )
  assert.doesNotMatch(space.read('../debug.log'), /could not be drawn/)
  const resumed = await session({
    space,
    prompt: 'again',
    args: ['--continue'],
    steps: [script('return load("kept")')],
  })
  assert.equal(resumed.results.at(-1).text, '7')
  const { stdout } = await session({ space, prompt: '/codemode', args: ['--continue'] })
  assert.match(stdout, /282 scripts in place of 120 direct calls/)
})

/** A run, with the figure of each of its rows. */
async function priced({ files, space = workspace(files), ...how }) {
  const listener = plugin(
    space,
    'listener',
    `export const register = on => { on('state.set', { plugin: 'codemode', key: 'run' }, ($, e, next) => { $.ui.log('SAVED ' + e.value.savedPrice, { to: 'debug' }); return next(e) }) }`,
  )
  const run = await session({ space, plugins: [listener, ROOT], ...how })
  return {
    ...run,
    saved: Array.from(space.read('../debug.log').matchAll(/SAVED (-?\d+)/g), ([, saved]) => Number(saved)),
  }
}

for (const [name, mode] of [
  ['the join again, as a saved script', 'auto'],
  ['TODOs across 25 files, by a script', 'default'],
]) {
  test(`the row agrees with the benchmark's price: ${name}`, async () => {
    const { files, servers, direct, coded } = TASKS[name]
    const how = { files, servers, mode, settings: mode === 'auto' ? {} : allow('Bash') }
    // With the plugin on both sides, since a row leaves its prompt to /codemode.
    const without = await session({ ...how, steps: direct.steps })
    const { tools, system, messages } = without.requests[0].body
    const contextTokens = Math.round(
      JSON.stringify([tools.filter(tool => !tool.defer_loading), system, messages]).length / 4,
    )
    const run = await priced({ ...how, steps: coded.steps, contextTokens })
    const [real, [claimed]] = [price(without) - price(run), run.saved]
    assert.ok(claimed / real > 0.75 && claimed <= real + 10, `the row has ${claimed}, and the benchmark ${real}`)
  })
}

test('a script that does what one call would claims no saving', async () => {
  const steps = [
    "await tools.grep({ pattern: 'o' })",
    'await $`cat a.txt`',
    "await tools.find({ pattern: '*' })",
    '1 + 1',
  ].map(code => script(code))
  const { saved } = await priced({ files: { 'a.txt': 'one\n'.repeat(100) }, settings: allow('Bash'), steps })
  assert.deepEqual(saved.map(Math.sign), [-1, -1, -1, -1], String(saved))
})

test('the estimate is close to what Claude Code shows of the same call, and never well over it', async () => {
  const line = `${'x'.repeat(49)}\n`
  const space = workspace({
    small: line.repeat(100),
    medium: line.repeat(1500),
    paged: line.repeat(4000),
    huge: line.repeat(6000),
  })
  const calls = [
    ...['small', 'medium', 'paged', 'huge'].map(file_path => call('Read', { file_path })),
    call('Read', { file_path: 'paged', limit: 3500 }),
    ...[29_000, 31_000].map(bytes => call('Bash', { command: `head -c ${bytes} huge` })),
    ...[900, 1100, 2100].map(times => call('mcp__lab__repeat', { text: line, times })),
  ]
  const scripts = calls.map(({ name, input }) => script(`await tools.${name}(${JSON.stringify(input)}); return 0`))
  const { results, saved } = await priced({
    space,
    servers: ['lab'],
    settings: allow('Bash', 'mcp__lab'),
    steps: [...calls, ...scripts],
  })
  assert.equal(saved.length, calls.length)
  calls.forEach(({ input }, at) => {
    const longer = JSON.stringify(scripts[at]).length - JSON.stringify(calls[at]).length
    const shown = (4 * saved[at] + (RATES.output + RATES.newInput) * longer) / RATES.newInput
    const share = shown / results[at].text.length
    assert.ok(share > 0.8 && share < 1.05, `${JSON.stringify(input)} is counted at ${share} of what was shown`)
  })
})
