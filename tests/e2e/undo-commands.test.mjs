// Undo in a git repository: what commands changed, atomic scripts, earlier runs and redo.
import assert from 'node:assert/strict'
import { lstatSync, readFileSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { test } from 'node:test'
import { allow, call, script, session } from '../harness/session.mjs'
import { check, conversation, fails, has, lacks } from '../harness/table.mjs'
import { answer, terminal } from '../harness/terminal.mjs'
import { ROOT, processesOf, until, workspace } from '../harness/workspace.mjs'

const ALLOWED = allow('Edit', 'Write', 'Bash')
const EDIT = "await tools.Edit({ file_path: 'a.txt', old_string: 'old', new_string: 'new' })"
const atomic = (code, more = '') => `// @options: {"atomic": true${more}}\n${code}`

/** With committed, staged, changed, untracked and ignored files. */
function repository() {
  const space = workspace({
    'a.txt': 'old  =  1\n',
    'src/b.txt': 'b\n',
    'logo.png': Buffer.from([0x89, 0, 0xff]),
    '.gitignore': '*.log\n',
    '.codemode/careful.js': `// Fails.\n// @options: {"atomic": true}\nawait $\`rm a.txt\`; oops`,
  })
  space.write('run.sh', 'echo', 0o755)
  symlinkSync('a.txt', space.path('link'))
  for (const words of ['init -q', 'add .', 'commit -qm first']) space.git(...words.split(' '))
  space.write('src/b.txt', 'staged\n')
  space.git('add', 'src')
  space.write('src/b.txt', 'staged, and more\n')
  space.write('notes', Buffer.from([0xe9, 0x0d, 0x0a]), 0o600)
  return space
}

function treeOf(space) {
  const names = readdirSync(space.cwd, { recursive: true }).filter(name => !/^\.git(\/|$)|\.log$/.test(name))
  const describe = (name, path = space.path(name), file = lstatSync(path)) => [
    name,
    file.mode,
    file.isFile() ? readFileSync(path, 'hex') : file.isSymbolicLink() && readlinkSync(path),
  ]
  return [...names.toSorted().map(name => describe(name)), space.git('ls-files', '--stage')]
}

{
  let space, before
  const trees = []
  // Each step first notes how the one before it left the tree.
  const step = (code, more) => results => (
    (trees[results.length - 1] = treeOf(space)),
    script(typeof code === 'function' ? code(results) : code, more)
  )
  const asBefore = expected => (result, run) => {
    check(result, expected)
    assert.deepEqual(trees[run.results.indexOf(result)], before, result.text)
  }
  const idIn = results => /run: "(\w+)"/.exec(results.at(-1).text)[1]
  const many = "Array.from({ length: 300 }, (_, n) => tools.Write({ file_path: `many/${n}`, content: 'x' }))"
  const formatter = [
    {
      matcher: 'Write|Edit',
      hooks: [{ type: 'command', command: "case $(cat) in *a.txt*) perl -pi -e 's/ +/ /g' a.txt;; esac" }],
    },
  ]
  conversation(
    'undo in a repository',
    () => (
      (space = repository()),
      (before = treeOf(space)),
      { space, settings: { ...ALLOWED, hooks: { PostToolUse: formatter } } }
    ),
    [
      [
        'changes, moves, removals, modes, links and bytes, under a formatter hook',
        step(
          `${EDIT}; await $\`mv src lib; rm run.sh notes link; echo x >> logo.png; mkdir -p x/y; printf '\\\\377' > x/y/z; ln -s src l2; ln -s logo.png run.sh; echo x > kept.log\`; await undo()`,
        ),
        asBefore(/Undo put back 6 files and removed 3 new files/),
      ],
      ['an ignored file stays', step('return tools.Read({ file_path: "kept.log" })'), /x/],
      [
        'atomic, at an error',
        step(atomic(`${EDIT}; await $\`rm -r src\`; null.x`)),
        asBefore(fails('TypeError', 'Rolled back')),
      ],
      [
        'atomic, at the time limit, with the end of what a command printed',
        step(atomic('await $`rm a.txt; echo so far; sleep 100`', ', "timeout_ms": 1500')),
        asBefore(fails('time limit', 'Its output ended:\nso far', 'Rolled back')),
      ],
      [
        'atomic, with edits in flight',
        step(atomic(`await Promise.all(${many})`, ', "timeout_ms": 300')),
        asBefore(fails('Rolled back')),
      ],
      ['atomic holds for a saved script', step('await scripts.careful()'), asBefore(fails('oops', 'Rolled back'))],
      [
        'a failure names its run',
        step('await $`chmod 600 run.sh; mv a.txt c.txt`; oops'),
        fails('changes to 3 files', 'undo({ run: "r'),
      ],
      [
        'a later script takes it back',
        step(results => `await undo({ run: '${idIn(results)}' })`),
        asBefore(/Undo put back 2 files/),
      ],
      [
        'a resume does not take the undone command for done',
        step('await $`chmod 600 run.sh; mv a.txt c.txt`', { resume: true }),
        asBefore(fails('#1')),
      ],
      ['an unknown run', step("await undo({ run: '../r1' })"), fails('no run "../r1"')],
      [
        'writeBytes is exact, and is undone',
        step(`for (const file_path of ['logo.png', 'new.bin', 'a.txt']) await tools.Write({ file_path, content: '', $bytes: '/wAK' })
text(await $\`cat logo.png new.bin | base64\`.text()); await undo()`),
        asBefore(/^\/wAK\/wAK\n/),
      ],
      [
        'atomic keeps a success',
        step(atomic("await $`touch kept`; return tools.Read({ file_path: 'kept' })")),
        () => assert.ok(space.has('kept')),
      ],
      ['a script fails, and its change stays', step('await $`touch stays`; oops'), fails('changes to 1 file')],
      [
        'an atomic resume that changes nothing leaves it',
        step(atomic('oops'), { resume: true }),
        result => (fails('was not rolled back')(result), assert.ok(space.has('stays'))),
      ],
      [
        'a commit is refused',
        step('await $`echo x > a.txt; git -c user.name=t -c user.email= commit -qam x`; await undo()'),
        fails('HEAD moved'),
      ],
    ],
  )
}

test('in a folder that holds repositories, undo covers those and names what else commands changed', async () => {
  const space = workspace({ 'one/a.txt': 'old', 'two/a.txt': 'old', 'data.csv': 'old' })
  for (const name of ['one', 'two'])
    for (const words of ['init -q', 'add .', 'commit -qm first']) space.git('-C', name, ...words.split(' '))
  const skipped = 'return (await undo()).skipped.map(each => path.basename(each.path))'
  const write = "await tools.Write({ file_path: 'one/b.txt', content: 'new' })"
  const { results } = await session({
    space,
    settings: ALLOWED,
    steps: [
      script(`await $\`echo new > a.txt\`.cwd('one'); await $\`sh -c 'rm t*/a.txt'\`; ${skipped}`),
      script(atomic(`${write}; await $\`sh -c true\`.cwd('one'); oops`)),
      script(`await $\`sh -c 'echo new | tee d*.csv'\`; ${skipped}`),
      script(atomic(`${write}; await $\`git mv a.txt c.txt\`.cwd('one'); oops`)),
    ],
  })
  has(results[0].text, 'Undo put back 2 files', /^\[\]$/m)
  check(results[1], fails('[Rolled back, since', /#1 Write .* — undone/, 'from its start'))
  lacks(results[1].text, 'resume')
  has(results[2].text, 'Nothing was undone', '["data.csv"]')
  check(results[3], fails('Rolled back, except', 'one/.git: what the script staged'))
  assert.deepEqual(
    [space.read('one/a.txt'), space.read('two/a.txt'), space.has('one/b.txt'), space.has('one/c.txt')],
    ['old', 'old', false, false],
  )
})

test('a file that Read does not take is removed and written anew, and a refused move keeps its file', async () => {
  const space = repository()
  for (const name of ['a.gz', 'kept.gz']) space.write(name, Buffer.from([0x1f, 0x8b, 0]))
  const { results } = await session({
    space,
    // For this model, Write wants a Read first.
    args: ['--model=claude-haiku-4-5'],
    settings: { permissions: { ...ALLOWED.permissions, ask: ['Edit(run.sh)'] } },
    steps: [
      script('await $`echo x >> a.gz`; await undo()'),
      script("await writeBytes('kept.gz', new Uint8Array([255]))"),
      script('await $`mv run.sh moved.sh`; await undo()'),
    ],
  })
  check(results[0], /put back 1 file/)
  check(results[1], fails('Remove it with a command'))
  check(results[2], fails('Nothing was undone', 'run.sh'))
  assert.deepEqual(
    [...['a.gz', 'kept.gz'].map(name => readFileSync(space.path(name), 'hex')), space.read('moved.sh')],
    ['1f8b00', '1f8b00', 'echo'],
  )
})

test("the placeholders of Claude Code's sandbox are not taken for the script's", async () => {
  const space = repository()
  const { results } = await session({
    space,
    settings: { ...ALLOWED, sandbox: { enabled: true } },
    env: { PATH: `/usr/bin:/bin:${ROOT}/target/tools/bin` },
    steps: [script('await $`sleep 100`.start(); await $`mv a.txt c.txt`; await undo()')],
  })
  check(results[0], /Undo put back 1 file and removed 1 new file/)
  lacks(results[0].text, '.claude')
})

test("a person's edit during a command is named when a roll-back takes it, and redo brings it back", async () => {
  const space = repository()
  const onStart = () =>
    until(() => space.has('ready.log')).then(() => (space.write('a.txt', 'mine'), space.write('go.log', '')))
  const steps = [script(atomic('await $`touch ready.log; until [ -e go.log ]; do sleep 0.1; done; exit 1`'))]
  const { results } = await session({ space, settings: ALLOWED, steps, onStart })
  check(results[0], fails('any edit that the user saved then is undone too: a.txt. /codemode redo'))
  await session({ space, settings: ALLOWED, prompt: '/codemode redo', args: ['--continue'] })
  assert.equal(space.read('a.txt'), 'mine')
})

test('after a kill -9, /codemode undo takes back a command, and redo brings it back', async () => {
  const space = repository()
  const before = treeOf(space)
  const onStart = claude =>
    until(() => space.has('ready.log')).then(() => process.kill(processesOf(claude.pid).host, 'SIGKILL'))
  const steps = [script(`${EDIT}; await $\`rm -r src; echo x > made; touch ready.log; sleep 100\``)]
  check((await session({ space, settings: ALLOWED, steps, onStart })).results[0], fails('host process has ended'))
  const after = treeOf(space)
  const command = prompt => session({ space, settings: ALLOWED, prompt, args: ['--continue'] })
  has((await command('/codemode undo')).stdout, 'Put back: a.txt, src/b.txt\nRemoved: made')
  assert.deepEqual(treeOf(space), before)
  has((await command('/codemode redo')).stdout, 'Redo put back')
  assert.deepEqual(treeOf(space), after)
})

test('with no flags, the row lists what commands changed, and /codemode undo names each script as it steps back', async t => {
  const space = repository()
  const before = treeOf(space)
  const direct = call('Write', { file_path: space.path('mine'), content: 'direct' })
  const turns = {
    'start it': [script('await $`mv a.txt c.txt`'), script('await $`echo more >> run.sh`'), direct, 'all done'],
  }
  const term = await terminal(t, { space, turns, mode: null })
  await term.say('start it')
  has(await term.sees('all done'), 'a.txt (deleted)', 'c.txt (created)', /run\.sh \+1 -1/)
  await term.say('/codemode undo')
  has(await term.sees('Put back run.sh'), /Undo script r\w{8} \(await \$`echo more/)
  await answer(term, '1. Yes', 'Put back: run.sh')
  await term.say('/codemode undo')
  await term.sees('Remove c.txt')
  await answer(term, '1. Yes', 'Removed: c.txt')
  assert.deepEqual(
    [treeOf(space).filter(([name]) => name !== 'mine'), space.read('mine'), term.judged],
    [before, 'direct', []],
  )
})

test("with no flags, undo's question names the ignored file that a later script changed", async t => {
  const space = repository()
  space.write('.git/info/exclude', '.env\n')
  space.write('.env', 'KEY=old\n')
  space.write('setup.sh', 'echo KEY=new > .env\n')
  const turns = { 'start it': [script(EDIT), script('await $`sh setup.sh`'), 'all done'] }
  const term = await terminal(t, { space, mode: null, turns })
  await term.say('start it')
  await term.sees('all done')
  await term.say('/codemode undo')
  assert.match(await term.sees('Put back a.txt'), /Not undone: \.env: [^]*later script[\s│]+r\w{8}[^]*setup\.sh/)
  await answer(term, '1. Yes', 'Undo put back 1 file')
  assert.deepEqual([space.read('a.txt'), space.read('.env')], ['old  =  1\n', 'KEY=new\n'])
})
