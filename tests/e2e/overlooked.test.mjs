// What a direct call would have shown the model reaches it from a script too.
import { allow, call, script } from '../harness/session.mjs'
import { conversation, fails } from '../harness/table.mjs'
import { workspace } from '../harness/workspace.mjs'

function project() {
  const space = workspace({
    dos: '\ufeffa\r\nb\r\n',
    conf: 'rate=2',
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
const RATES = `const all = [${read('conf')}, await $\`cat conf\`.text()]; await $\`cat conf\`.cwd('sub'); ${read('old/gone')}; await $\`touch ran\``

conversation('files', project, [
  [
    'a Write that would only convert line endings',
    rewrite(''),
    /^1\n\[Write gave dos its CRLF or BOM back.*writeBytes/,
  ],
  ['or says that it means to', rewrite(String.raw`.replaceAll('\r', '') + 'c'`), /^1\n\[Write gave dos/],
  ['but no other', rewrite(" + 'd'"), '1'],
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
])
