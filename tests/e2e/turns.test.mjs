// Changes take turns, as direct calls do.
import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { allow, script } from '../harness/session.mjs'
import { conversation, fails, has } from '../harness/table.mjs'
import { workspace } from '../harness/workspace.mjs'

const range = count => JSON.stringify([...Array(count).keys()])
/** Ends only once the command with `theirs` has started too. */
const meet = (mine, theirs) => `$\`touch ~/${mine}; until [ -e ~/${theirs} ]; do sleep 0.05; done\``

const OVERTAKEN =
  "await Promise.all([$`until [ -e ~/log ]; do sleep 0.05; done; false && echo 1 >> ~/log`.cwd('a'), $`echo 2 >> ~/log`.cwd('a'), $`echo 3 >> ~/log`.cwd('b')])"

function project() {
  const space = workspace({
    'a/n': '0',
    'b/keep': '',
    ...Object.fromEntries([0, 1, 2, 3, 4, 5].map(n => [`f${n}`, ''])),
  })
  symlinkSync('a', space.path('link'))
  space.git('init', '-q')
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap(who => [
      [`GIT_${who}_NAME`, 'test'],
      [`GIT_${who}_EMAIL`, '<>'],
    ]),
  )
  return { space, env, servers: ['memory'], settings: allow('Bash', 'Write', 'mcp__memory') }
}

conversation('turns', project, [
  [
    'a real server keeps all of 16 writes, and a read between them sees a whole graph',
    `const sizes = await Promise.all(${range(16)}.map(async n => {
      await mcp.memory.create_entities({ entities: [{ name: 'e' + n, entityType: 'x', observations: [] }] })
      return (await mcp.memory.read_graph()).entities.length > n
    }))
    return [sizes.every(Boolean), (await mcp.memory.read_graph()).entities.length]`,
    '[true,16]',
  ],
  [
    'each commit has its own file, in the order made',
    `await Promise.all(${range(6)}.map(n => $\`git add f\${n} && git commit -qm \${n}\`)); (await $\`git log --reverse --format=%s --name-only\`.text()).split(/\\s+/).join(' ')`,
    '0 f0 1 f1 2 f2 3 f3 4 f4 5 f5',
  ],
  [
    'a folder is one however it is spelled',
    `const add = 'v=$(cat n); sleep 0.2; echo $((v+1)) > n'
    await Promise.all([...['a', './a/', 'link', '~/../work/a'].map(folder => $\`sh -c \${add}\`.cwd(folder)), $\`cd b/../a && sh -c \${add}\`])
    await $\`cat a/n\`.text()`,
    '5',
  ],
  ['commands in two folders overlap', `await Promise.all([${meet(1, 2)}.cwd('a'), ${meet(2, 1)}.cwd('b')]); 1`, '1'],
  [
    'a later read, or a later Write, does not wait for a command',
    "await Promise.all([$`touch began; until [ -e read ]; do sleep 0.05; done`, sleep(1).then(() => $`ls`).then(() => tools.Write({ file_path: 'read', content: '' }))]); 1",
    '1',
  ],
  [
    'a failure ends the line, and the error says what never ran',
    'await Promise.all([$`touch one`, $`touch two; false`, $`touch three`, $`touch four`])',
    (result, run) => {
      fails('2 calls, from #3 (Bash) on, were still waiting for their turn, and never ran')(result)
      assert.deepEqual(['one', 'two', 'three', 'four'].filter(run.has), ['one', 'two'])
    },
  ],
  [
    'so does the time limit, with the way out',
    `// @options: {"timeout_ms": 3000}\nawait Promise.all([${meet(3, 4)}, ${meet(4, 3)}])`,
    fails('time limit', 'Call #2 (Bash) was still waiting for its turn', 'parallel(items'),
  ],
  ['a call that another has overtaken', OVERTAKEN, fails('#3 Bash', 'Call #2 (Bash) was still waiting')],
  [
    'has its turn in a resume',
    script(`${OVERTAKEN.replace('false', 'true')}; await $\`cat ~/log\`.lines()`, { resume: true }),
    /^\["3","1","2"\]/,
  ],
  [
    'parallel() lets them meet',
    `await parallel([[5, 6], [6, 5]], ([a, b]) => retry(() => ${meet('${a}', '${b}')})); 1`,
    '1',
  ],
])

/** Slow enough for a call that does not wait to come first. */
const slowly = command => `$\`sleep 0.3; ${command}\``
const read = name => `tools.Read({ file_path: '${name}' })`
const edit = (name, from, to) => `tools.Edit({ file_path: '${name}', old_string: '${from}', new_string: '${to}' })`
const count = `editData('p.json', doc => { doc.n++ })`
const TWICE = `await Promise.all([${count}, ${count}, $\`touch t; false\`])`

conversation(
  'the calls of a Promise.all keep their order',
  {
    files: {
      a: 'old',
      b: 'old',
      c: 'v0',
      d: 'old',
      r: '',
      'z.gz': 'old',
      'lib/out': 'old',
      'app/keep': '',
      'p.json': '{"n":1}',
      'q.json': '{"n":1}',
    },
    servers: ['memory'],
    settings: allow('Bash', 'Edit', 'Write', 'mcp__memory'),
  },
  [
    [
      'a backup, then an edit',
      `await ${read('a')}; await Promise.all([${slowly('cp a a.bak')}, ${edit('a', 'old', 'new')}]); await $\`cat a.bak a\`.text()`,
      'oldnew',
    ],
    [
      'a command, then reads of what it made',
      `(await Promise.all([${slowly('printf new > b')}, ${read('b')}, $\`cat b\`.text()])).slice(1)`,
      '["new","new"]',
    ],
    [
      'but a command that is put aside holds up nothing',
      `const waits = $\`touch t; until [ -e seen ]; do sleep 0.05; done\`
      await ${read('b')}; await tools.Write({ file_path: 'seen', content: '' }); await waits; 1`,
      '1',
    ],
    [
      'a command in a folder, then one above it',
      `await Promise.all([${slowly('printf new > out')}.cwd('lib'), $\`cp lib/out got\`]); await ${read('got')}`,
      'new',
    ],
    [
      'or one beside it that names a path there',
      `await Promise.all([${slowly('printf newer > out')}.cwd('lib'), $\`cp ../lib/out got\`.cwd('app')]); await ${read('app/got')}`,
      'newer',
    ],
    [
      'a retry, among commands and edits',
      `await ${read('r')}
      await Promise.all([${slowly('printf 1 >> r')}, retry(() => ${slowly('printf 2 >> r')}), $\`printf 3 >> r\`, retry(() => ${slowly('cp r s')}), retry(() => $\`cat s\`), retry(() => tools.Write({ file_path: 'r2', content: '4' })), $\`cat r2 >> s\`])
      await ${read('s')}`,
      '1234',
    ],
    [
      'a file that readBytes fetches by a command, and a search',
      "const [bytes, found] = await Promise.all([readBytes('z.gz'), tools.grep({ pattern: 'old', path: 'z.gz' }), $`printf new > z.gz`]); [`${bytes}`, found]",
      '["old","z.gz:1: old"]',
    ],
    [
      'all the items of parallel(), then a command',
      `await Promise.all([parallel([1, 2, 3], n => ${slowly('printf ${n} >> items')}, { limit: 1 }), $\`cp items copy\`]); await ${read('copy')}`,
      '123',
    ],
    [
      'reads around a chain of edits',
      `await ${read('c')}; const all = await Promise.all([${read('c')}, ${[...Array(20).keys()].map(n => edit('c', `v${n}`, `v${n + 1}`))}, ${read('c')}]); [all[0], all.at(-1)]`,
      '["v0","v20"]',
    ],
    [
      'an edit that reads first',
      `const [, json, , text] = await Promise.all([editData('p.json', doc => { doc.n++ }), $\`cat p.json\`.json(), tools.edit({ path: 'd', oldText: 'old', newText: 'new' }), ${read('d')}]); [json, text]`,
      '[{"n":2},"new"]',
    ],
    [
      'and that sleeps, and runs a command in the same folder',
      `await Promise.all([editData('p.json', async doc => { await sleep(50); doc.n = await $\`touch t; echo 7\`.json() }), $\`cp p.json u\`]); await ${read('u')}`,
      '{"n":7}',
    ],
    [
      'a copy between two edits',
      `await Promise.all([${count}, ${slowly('cp p.json u')}, ${count}]); await $\`cat u p.json\`.text()`,
      '{"n":8}{"n":9}',
    ],
    [
      'also in an item of parallel()',
      `await parallel([1], () => Promise.all([${slowly('cp p.json u')}, ${count}])); await $\`cat u p.json\`.text()`,
      '{"n":9}{"n":10}',
    ],
    [
      'what follows an edit waits for no earlier command',
      `const waits = $\`touch t; until [ -e flag ]; do sleep 0.05; done\`; await sleep(1)
      await Promise.all([waits, ${count}, tools.Write({ file_path: 'flag', content: '' })]); 1`,
      '1',
    ],
    [
      'nor does it run if the edit fails',
      "await Promise.all([editData('p.json', () => { throw new Error('no') }), $`touch never`.cwd('.')])",
      (result, run) => (fails('Error: no', 'never ran: 1')(result), assert.ok(!run.has('never'))),
    ],
    [
      'an edit may await a call that follows it',
      "const edited = editData('q.json', async doc => { doc.n = await later }), later = $`echo 3`.json(); await Promise.all([edited, later])",
      '[true,3]',
    ],
    [
      "the next item of parallel() does not wait for an item's edit",
      `const { promise, resolve } = Promise.withResolvers()
      // Keeps the script from stalling, which would start what waits.
      setInterval(() => {}, 50)
      await parallel([['q.json', () => promise], ['p.json', resolve]], ([file, meet]) => Promise.all([editData(file, async () => void (await meet())), $\`true\`]))
      return 1`,
      '1',
    ],
    [
      'retry counts what waits for an edit',
      "await retry(() => Promise.all([editData('q.json', () => { throw new Error('no') }), $`echo 1 >> tried`]), { delayMs: 1 })",
      (result, run) => (fails('retry stopped: Bash ran')(result), assert.equal(run.read('tried'), '1\n')),
    ],
    [
      'and undo() waits for it',
      `const edits = [editData('q.json', async () => void (await sleep(100))), editData('p.json', () => { throw new Error('no') })]
      await Promise.all([...edits, tools.Write({ file_path: 'late', content: '' })]).catch(() => undo()); 1`,
      (result, run) => (has(result.text, 'removed 1 new file'), assert.ok(!run.has('late'))),
    ],
    [
      'also where an edit awaits it',
      `const edits = [editData('p.json', () => { throw new Error('no') }), editData('q.json', async doc => { doc.n = await later })]
      const later = $\`echo 9\`.json()
      await Promise.all(edits).catch(() => undo()); return ${read('q.json')}`,
      /Undo put back 1 file[^]*\{"n":3\}$/,
    ],
    [
      'a failure that is caught lets it run',
      "await Promise.all([editData('q.json', () => { throw new Error('no') }), $`touch caught`]).catch(() => {}); return 1",
      (result, run) => assert.deepEqual([result.text, run.has('caught')], ['1', true]),
    ],
    [
      "nor does an item's command wait for the edit of another",
      `await parallel([[7, 8, 'p.json'], [8, 7, 'q.json']], ([a, b, file]) => Promise.all([${meet('${a}', '${b}')}, editData(file, () => {})])); 1`,
      '1',
    ],
    ['two edits and a command that fails', TWICE, fails('exited with code 1')],
    [
      'are resumed with no edit made again',
      script(`${TWICE.replace('false', 'true')}; await ${read('p.json')}`, { resume: true }),
      /^\{"n":13\}/,
    ],
    [
      'an MCP write does not run after a command that failed',
      `await Promise.all([${slowly('touch f; false')}, mcp.memory.create_entities({ entities: [] })])`,
      fails('Call #2 (mcp__memory__create_entities) was still waiting for its turn'),
    ],
    [
      'parallel() lets a command wait for a Write',
      `await parallel([() => $\`until [ -e go ]; do sleep 0.05; done\`, () => tools.Write({ file_path: 'go', content: '' })]); 1`,
      '1',
    ],
    [
      'exit() starts what is due',
      `$\`touch x\`; tools.Write({ file_path: 'y', content: '' }); exit()`,
      (_, run) => assert.deepEqual(['x', 'y'].map(run.has), [true, true]),
    ],
  ],
)
