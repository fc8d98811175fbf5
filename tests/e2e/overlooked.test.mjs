// What a direct call would have shown the model reaches it from a script too.
import assert from 'node:assert/strict'
import { allow, call, script } from '../harness/session.mjs'
import { conversation, fails } from '../harness/table.mjs'
import { workspace } from '../harness/workspace.mjs'

function project() {
  const space = workspace({
    dos: '\ufeffa\r\nb\r\n',
    conf: 'rate=2',
    total: '5',
    'next.sh': 'false',
    'all.json': '[]',
    'totals.sh': 'echo 100',
    'p.json': '{"n":1}',
    'q.json': '{"n":',
    'up.sh': 'false',
    'c.yml': '# why\na: 1\n',
    source: 'good',
    'test.sh': 'grep good source',
    'build.sh': 'grep bad source',
    'n.json': '{"n":1}',
    'sub/conf': 'rate=5',
    'old/gone': '',
    'ids.json': '{"id":12345678901234567890,"round":1000000000000000000}',
    'sub/CLAUDE.md': 'Never edit gen.txt.',
    'sub/gen.txt': 'x',
  })
  space.git('init', '-q')
  return { space, settings: allow('Bash', 'Edit', 'Write') }
}

const read = name => `await tools.Read({ file_path: '${name}' })`
const rewrite = change => `await tools.Write({ file_path: 'dos', content: (${read('dos')})${change} }); 1`
const COUNT = "await editData('n.json', doc => { doc.n++ })"
const ATOMIC = `// @options: {"atomic": true}\n${COUNT}`
const TOTAL = `const total = ${read('total')}; await tools.Write({ file_path: 'notes', content: 'from total' }); await $\`test -e open && echo \${total.trim()} >> sent\``
const RELEASE = 'await $`sh test.sh`; await $`sh build.sh`; await $`touch published`'
const UPLOAD = "for (const word of ['test', 'test-user']) await $`timeout 60 sh -c : ${word}`; await $`sh up.sh`; 1"
const BUMP =
  "for (const name of ['p.json', 'q.json']) { await editData(name, doc => { doc.n++ }); await $`echo ${name} >> bumped` }"
const ADD = "for (const name of NAMES) await editData('all.json', all => void all.push(name.toUpperCase()))"
const SEND = 'const total = await $`sh totals.sh`.text(); await $`test -e may && echo ${total} >> totals`'
const NEXT = 'await $`sh totals.sh`; await $`sh next.sh`; 1'
const RATES = `const all = [${read('conf')}, await $\`cat conf\`.text()]; await $\`cat conf\`.cwd('sub'); ${read('old/gone')}; await $\`touch ran\``

conversation('files', project, [
  [
    'a Write that would only convert line endings',
    rewrite(''),
    /^1\n\[Write gave dos its CRLF or BOM back.*writeBytes/,
  ],
  [
    'one that means to is refused',
    rewrite(String.raw`.replaceAll('\r', '') + 'c'`),
    fails('dos has CRLF', 'readBytes'),
  ],
  [
    'but not a Write to another file',
    String.raw`await tools.Write({ file_path: 'copy', content: (${read('dos')}).replaceAll('\r', '').slice(0, 1) }); 1`,
    '1',
  ],
  ['a test for CRLF is refused', String.raw`(${read('dos')}).includes('\r\n')`, fails('dos has CRLF')],
  ['or for a BOM', String.raw`(${read('dos')}).startsWith('\uFEFF')`, fails('dos has a BOM')],
  ['which the advice answers', String.raw`(await readBytes('dos')).toString().includes('\r\n')`, 'true'],
  ['and so does Read, for a file with LF', String.raw`(${read('conf')}).includes('\r\n')`, 'false'],
  ['but no other', rewrite(" + 'd'"), '1'],
  [
    'comments that a new layout drops',
    `await tools.Write({ file_path: 'c.yml', content: YAML.stringify({ b: YAML.parse(${read('c.yml')}).a }) }); 1`,
    /^1\n\[The new text of c\.yml has none of its comments/,
  ],
  [
    'an integer that JSON.parse rounds',
    `JSON.parse(${read('ids.json')}).round`,
    /\n\[JSON\.parse rounded 12345678901234567890\./,
  ],
  ['and not one that it keeps', `JSON.parse('[1000000000000000000]')`, '[1000000000000000000]'],
  [
    'instructions on a file that a command changed',
    'await $`echo y > sub/gen.txt`; 1',
    /apply to .*: sub\/CLAUDE\.md\./,
  ],
  ['an edit is rolled back', `${ATOMIC}; await $\`false\``, fails('Undo put back 1 file')],
  [
    'and a resume builds on its Read',
    script(`${ATOMIC}; ${read('n.json')}`, { resume: true }),
    /^\{"n":2\}\n\[Resumed: 1 call replayed\.\]$/,
  ],
  ['an edit is done', `${COUNT}; null.oops`, fails('TypeError')],
  ['the model takes it back', call('Edit', { file_path: 'n.json', old_string: '3', new_string: '2' }), /updated/],
  [
    'and a resume does not bring it in again',
    script(`${COUNT}; await tools.Write({ file_path: 'n.json', content: '{"n":3,"m":1}' })`, { resume: true }),
    fails('has changed since'),
  ],
  ['a script fails', `${RATES}; null.oops`, fails('TypeError')],
  ['the model looks', call('Read', { file_path: 'conf' }), /rate=2/],
  ['and changes a file', call('Edit', { file_path: 'conf', old_string: '2', new_string: '3' }), /updated/],
  ['and removes one', call('Bash', { command: 'rm old/gone' }), /no output/],
  [
    'so the resume names its old results',
    script(`${RATES}; return all`, { resume: true }),
    /^\["rate=2","rate=2"\]\n\[Resumed: .* results are old, .*: #1 \(conf\), #2 \(conf\), #4 \(old\/gone\)\.\]$/,
  ],
  ['a total is read, and its use fails', TOTAL, fails('exited with code 1')],
  ['the data changes', call('Bash', { command: 'echo 9 > total; touch open' }), /no output/],
  [
    'so a resume does not send the old total',
    script(TOTAL, { resume: true }),
    fails('#1 Read', 'older than total', '"redo":[1]'),
  ],
  ['but the new one', script(TOTAL, { resume: true, redo: [1] }), (_, run) => assert.equal(run.read('sent'), '9\n')],
  ['a loop adds to one file, and fails', ADD.replace('NAMES', "['a', 'b', 3]"), fails('TypeError')],
  [
    'a resume that starts at the last item does not drop the others',
    script(ADD.replace('NAMES', "['c']"), { resume: true, redo: ['reads', 'new'] }),
    fails('would drop that change', 'with no resume'),
  ],
  ['and the advice adds it', `${ADD.replace('NAMES', "['c']")}; JSON.parse(${read('all.json')})`, '["A","B","C"]'],
  ["a program's result is not sent", SEND, fails('exited with code 1')],
  ['the model corrects the program', call('Bash', { command: 'echo echo 200 > totals.sh; touch may' }), /no output/],
  ['so its old result stops a resume', script(SEND, { resume: true }), fails('sh totals.sh', 'is older than')],
  [
    'until it is made anew',
    script(SEND, { resume: true, redo: [1] }),
    (_, run) => assert.equal(run.read('totals'), '200\n'),
  ],
  ['a program is done, and the next fails', NEXT, fails('exited with code 1')],
  ['the model mends that one', call('Bash', { command: 'echo true > next.sh' }), /no output/],
  ['which needs no word on the first', script(NEXT, { resume: true }), '1\n[Resumed: 1 call replayed.]'],
  [
    'a hash is not made of text without its CRLF',
    `crypto.createHash('md5').update(${read('dos')}).digest('hex')`,
    fails('dos has CRLF'),
  ],
  ['a loop of edits meets a broken file', BUMP, fails('SyntaxError', 'redo: ["reads"]')],
  ['the model mends it', call('Bash', { command: `echo '{"n":5}' > q.json` }), /no output/],
  [
    'and the advised resume edits each file once',
    script(BUMP, { resume: true, redo: ['reads'] }),
    (_, run) =>
      assert.deepEqual(['p.json', 'q.json', 'bumped'].map(run.read), ['{"n":2}', '{"n":6}\n', 'p.json\nq.json\n']),
  ],
  ['tests pass, and a build fails', RELEASE, fails('exited with code 1')],
  ['the fix breaks a test', call('Bash', { command: 'echo bad > source' }), /no output/],
  ['so a resume does not publish', script(RELEASE, { resume: true }), fails('sh test.sh', 'is older than source')],
  ['nor does a second', script(RELEASE, { resume: true }), fails('is older than source')],
  [
    'until the model takes the old result',
    script(RELEASE, { resume: true, done: [1] }),
    (_, run) => assert.ok(run.has('published')),
  ],
  ['a test passes behind other words, and a program fails', UPLOAD, fails('exited with code 1')],
  ['the model mends the program', call('Bash', { command: 'echo true > up.sh' }), /no output/],
  [
    'so the test is old, and no other call',
    script(UPLOAD, { resume: true }),
    fails('is older than up.sh', 'those of [1] in'),
  ],
  ['and the resume goes on once it is named', script(UPLOAD, { resume: true, redo: [1], done: [2] }), /^1\n\[Resumed/],
])
