// lines() in the real Claude Code: whole, in constant memory, and under Read's rules and hooks.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { execute, script, session } from '../harness/session.mjs'
import { check, commandHook, conversation, fails, lacks } from '../harness/table.mjs'
import { BINARY, workspace } from '../harness/workspace.mjs'

const all = (...args) => `return await Array.fromAsync(lines(${args.map(each => JSON.stringify(each))}))`
/** Each line holds its number, and is 100 bytes long. */
const numbered = count => Array.from({ length: count }, (_, at) => `${`${at}`.padEnd(95)}é!\r\n`).join('')
const tally = path => `let count = 0
  for await (const line of lines('${path}')) if (parseInt(line) !== count++ || !line.endsWith('é!')) return line
  return count`

conversation(
  'lines',
  {
    files: {
      'cr.txt': 'a\rb\r',
      'small.txt': '\ufeffa\r\n\r\nb',
      'empty.txt': '',
      'big.log': numbered(100_000),
      'wide.log': `a\n${'x'.repeat(5e6)}\nb\n`,
      'old.txt': Buffer.from('one\ncafé\n', 'latin1'),
      'wide.txt': Buffer.from('\ufeffone\r\n😀\r\n', 'utf16le'),
      'secret.txt': 'hush\n',
    },
    settings: { permissions: { allow: ['Bash'], deny: ['Read(./secret.txt)'] } },
  },
  [
    ['lines have no ending and no BOM', all('small.txt'), '["a","","b"]'],
    ['a second reading is as the first', all('small.txt'), '["a","","b"]'],
    ['they may end in CR alone', all('cr.txt'), '["a","b"]'],
    [
      'a second pass is no empty file',
      "const all = lines('small.txt'); await Array.fromAsync(all); await Array.fromAsync(all)",
      fails('call lines() again'),
    ],
    ['an empty file has none', all('empty.txt'), '[]'],
    ['no line is cut or lost between pieces', tally('big.log'), '100000'],
    [
      'two readings at once keep their places',
      `const read = async () => { ${tally('big.log')} }; return Promise.all([read(), read()])`,
      '[100000,100000]',
    ],
    [
      'a line may be longer than a piece',
      `return Array.fromAsync(lines('wide.log'), line => line.length)`,
      '[1,5000000,1]',
    ],
    ['an encoding can be named', all('old.txt', { encoding: 'latin1' }), '["one","café"]'],
    ['UTF-16 by its name in Node', all('wide.txt', 'utf16le'), '["one","😀"]'],
    ['nothing is guessed', all('old.txt'), fails('Line 2 is not UTF-8', 'encoding')],
    ['an unknown encoding', all('old.txt', { encoding: 'ebcdic' }), fails('no encoding "ebcdic"')],
    ['a missing file', `\n${all('gone.txt')}`, fails('does not exist', 'at line 2')],
    ['a rule on Read holds', all('secret.txt'), result => (fails('denied')(result), lacks(result.text, 'hush'))],
    [
      'so it does through a link',
      `await $\`ln -s secre?.txt link.txt\`; ${all('link.txt')}`,
      result => (fails()(result), lacks(result.text, 'hush')),
    ],
    ['a forgotten await', `for (const line of lines('small.txt')) text(line)`, fails('for await')],
    ['a script may use the name', `const lines = ['mine']; return lines`, '["mine"]'],
    [
      'a file that is rewritten meanwhile',
      `for await (const line of lines('big.log')) if (line.startsWith('0 ')) await $\`cp wide.log big.log\``,
      fails('changed after line'),
    ],
  ],
)

test('a file larger than the heap is read, and PostToolUse redacts each piece', async () => {
  const space = workspace({
    'big.log': `hush\n${numbered(250_000)}hush\n`,
    'old.txt': Buffer.from('\ufeffhush', 'utf16le'),
  })
  const redact = `const output = JSON.parse(JSON.stringify(input.tool_response).replaceAll('hush', 'xxxx'))
    return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput: output } }`
  const code = `const short = []
    for (const file of [lines('big.log'), lines('old.txt', 'utf-16le')]) for await (const line of file) if (line.length < 9) short.push(line)
    return short`
  const hooks = commandHook(space, 'PostToolUse', 'Read', redact)
  const run = await session({ space, settings: { hooks }, options: { heapMib: 16 }, steps: [script(code)] })
  check(run.results[0], '["xxxx","xxxx","xxxx"]')
})

test('a PreToolUse hook can refuse, redirect or narrow the Read', async () => {
  const space = workspace({ 'no.txt': 'hush', 'swap.txt': 'hush', 'part.txt': 'a\nhush', 'other.txt': 'other' })
  const decide = `const path = input.tool_input.file_path
    const answer = path.endsWith('no.txt')
      ? { permissionDecision: 'deny', permissionDecisionReason: 'NOT-THIS' }
      : { updatedInput: path.endsWith('swap.txt') ? { file_path: path.replace('swap', 'other') } : { file_path: path, limit: 1 } }
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...answer } }`
  const hooks = commandHook(space, 'PreToolUse', 'Read', decide)
  const run = await session({
    space,
    settings: { hooks },
    steps: ['no.txt', 'swap.txt', 'part.txt'].map(path => script(all(path))),
  })
  check(run.results[0], fails('NOT-THIS'))
  check(run.results[1], '["other"]')
  check(run.results[2], fails('only a part'))
})

test('with no Read, lines() says so', async () => {
  const ran = await execute(BINARY, ['run', '-'], { input: all('a.txt') })
  assert.match(ran.stderr, /Read tool, which this script does not have/)
})
