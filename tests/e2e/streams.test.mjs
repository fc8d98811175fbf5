// What goes into a command and what comes out of it, also after a hook has changed it.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { allow, call, script, session } from '../harness/session.mjs'
import { check, commandHook, conversation, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { BINARY, workspace } from '../harness/workspace.mjs'

const files = { a: '1\n', b: '2\n', gaps: '\n\nthird\t\n\n', 'sub/inner': '' }

conversation('exit codes', { files, settings: allow('Bash') }, [
  ['a gate on diff throws', 'await $`diff -q a b`', fails('exited with code 1', '— failed')],
  ['so does a cd that Claude Code takes back', 'await $`cd /`', fails('its cd did not last')],
  ['and a gate on grep', 'await $`grep 2 a`', fails('exited with code 1')],
  ['a test throws, whatever follows', 'await $`test -f missing`.text()', fails('exited with code 1')],
  ['as does an answer that prints nothing', 'tools.Bash({ command: "grep -q 2 a" })', fails('exited with code 1')],
  [
    'output that is asked for is an answer',
    '[await $`grep 2 a`.lines(), await $`diff -q a b`.text()]',
    '[[],"Files a and b differ"]',
  ],
])

const WARNS = '$`sh warns`'
const told = start => new RegExp(`\\n\\[A command printed "${start}.*2>/dev/null\\.\\]$`)

conversation(
  'a warning among the output',
  {
    files: { ...files, warns: 'echo \'warning: "x" is old\' >&2; echo 7', log: 'error: a\nerror: b\n' },
    settings: allow('Bash', 'Write'),
  },
  [
    ['is told if the script counts it', `(await ${WARNS}.lines()).length`, told('warning: ')],
    ['by any way', `text((await ${WARNS}).stdout.length); exit()`, told('warning: ')],
    ['also from tools.Bash', `(await tools.Bash({ command: 'sh warns' })).length`, told('warning: ')],
    ['as is a failure that a pipe hides', '(await $`cat a missing b | sort`.lines()).length', told('cat: missing')],
    ['or that of a search', '(await $`grep -r x missing | sort`.lines()).length', told('u?grep: ')],
    ['though the script reads nothing', `await ${WARNS}; 1`, told('warning: ')],
    ['but not if it is printed', `await ${WARNS}.lines()`, '["warning: \\"x\\" is old","7"]'],
    ['or left out', '(await $`sh warns 2>/dev/null`.lines()).length', '1'],
    ['or was searched for', "(await $`sh -c 'grep error log'`.lines()).length", '2'],
    ['or stands in a file', '(await $`cat log`.lines()).length', '2'],
    ['or only starts with such a word', '(await $`sh -c "echo Error handling"`.lines()).length', '1'],
    ['or with one that is quoted', `(await $\`echo 'b: 1' | grep -E 'a|b'\`.lines()).length`, '1'],
    ['a program may follow a variable', '(await $`true\nLC_ALL=C ls missing | cat`.lines()).length', told('ls: ')],
    [
      'nor is a report a message',
      '(await $`for n in 1; do true; done; echo "done: 1"; echo "sh: hi"`.lines()).length',
      '2',
    ],
    ['a program that is missing is', '(await $`missing-program | sort`.lines()).length', told('.*not found')],
    [
      'a pattern with doubled backslashes is refused',
      "await $`touch ran; sed -e 's/x/y/' -e 's/\\\\ba/b/' a`.text()",
      (result, run) => (fails('\\\\b would match a backslash. Write \\b,')(result), assert.ok(!run.has('ran'))),
    ],
    ['and its advice finds a backslash', "await $`printf '%s\\n' '\\b' b | grep -c ${String.raw`\\\\b`}`.text()", '1'],
    ['not where it is literal', "await $`printf '%s\\n' '\\\\d' | grep -cF '\\\\d'`.text()", '1'],
    ['or part of a name', "await $`printf '%s\\n' 'App\\Services' | grep -c 'App\\\\Services'`.text()", '1'],
    ['or of a replacement with an address', "await $`echo v1.2 | sed '/^v/s/\\./\\\\./g'`.text()", 'v1\\.2'],
    [
      'data that looks like a message is written',
      "await tools.Write({ file_path: 'y', content: await $`git init -q; sh -c 'echo sh: 20; echo To install:'`.text() }); 1",
      /^1/,
    ],
    [
      'a warning does not go into a file',
      `await tools.Write({ file_path: 'n', content: await ${WARNS}.text() })`,
      (result, run) => (fails('Write was not called', '2>&1')(result), assert.ok(!run.has('n'))),
    ],
    [
      'unless the script asks for it',
      "await tools.Write({ file_path: 'm', content: await $`sh warns 2>&1`.text() }); await $`wc -l < m`.json()",
      '2',
    ],
    ['or it is a log', `await tools.Write({ file_path: 'n.log', content: await ${WARNS}.text() }); 1`, told('warning')],
    [
      "nor does a logger's line",
      "await tools.Write({ file_path: 'rows.csv', content: await $`sh -c 'echo INFO:root:connected >&2; echo a; echo 1'`.text() })",
      fails('Write was not called', 'INFO:root'),
    ],
    ['but a log is data', "(await $`sh -c 'echo INFO a; echo ERROR b; echo FATAL c'`.lines()).length", '3'],
    ["git's progress is no warning", 'await $`git init -q; git checkout -b one`; 1', '1'],
    ['but is told in a list', '(await $`git checkout -b two && ls a`.lines()).length', told('Switched to')],
    [
      'and goes to no command',
      'for (const name of await $`git checkout -b three && ls a`.lines()) await $`touch ${name}`',
      fails('Bash was not called', 'Switched to', 'filter the line out'),
    ],
    [
      "a failure behind a pipeline's exit code",
      "await $`sh -c 'echo 1 failed; exit 1' | tee out`; 1",
      /^1\n\[A command printed "1 failed"\. A pipeline's exit code/,
    ],
    [
      'an exit code that is not read',
      "await tools.bash({ command: 'exit 2' }); 1",
      /^1\n\[tools.bash gave exit_code 2/,
    ],
    [
      'words beside JSON that tell of more',
      "(await $`echo '[1,2]'; echo Showing 2 of 900`.json()).length",
      /^2\n\[.* says "Showing 2 of 900"\.\]$/,
    ],
    [
      'an output that is passed on whole has its final newlines, and a value has none',
      `const [text, value] = [await $\`printf 'a\\r\\nb\\r\\n\\n'\`.text(), await $\`echo 1\`.text()]
      await tools.Write({ file_path: 'whole', content: text })
      return [text, await $\`wc -c < whole\`.json(), await $\`wc -c\`.stdin(text).json(), await $\`wc -c\`.stdin(value).json()]`,
      '["a\\r\\nb",7,7,1]',
    ],
    [
      'a token is not shown among the calls',
      "const token = 'a-S3' + 'CRET-1'; await $`touch -- --token ${token}`; await $`sh -c false --token ${token}`",
      result => (fails('--token [hidden]')(result), lacks(result.text, 'S3CRET')),
    ],
    [
      'a failed command of several steps may be half done',
      'await $`echo 1 >> half && false`',
      fails('[1] failed, but may have done its first steps'),
    ],
    [
      'but not one of a single step',
      "await $`sh -c 'touch x; false'`.cwd('.')",
      result => (fails('code 1')(result), lacks(result.text, 'first steps')),
    ],
    [
      'a search goes on past a NUL byte',
      `await $\`mkdir nul; (echo hit; seq 100000; printf '\\0\\n'; echo hit) > nul/log\`; await tools.grep({ pattern: 'hit', path: 'nul' })`,
      /^log:1: hit\nlog:10000\d: hit$/,
    ],
    ['but not where the shell halves them', 'await $`sed "s/\\\\b1/b/" a`.text()', 'b'],
    ['nor in a replacement', "await $`sed 's/1/\\\\./' a`.text()", '\\.'],
    ['bytes are no file to read from', "await $`cat < ${Buffer.from('a b')}`", fails('.stdin(data)')],
  ],
)

conversation('output', { files, settings: allow('Bash') }, [
  ['loses only its final newlines', 'await $`cat gaps`.lines()', '["","","third\\t"]'],
  ['keeps a long integer', 'await $`echo \'{"id":12345678901234567890}\'`.json()', '{"id":"12345678901234567890"}'],
  ['says that it is not UTF-8', "await $`printf 'caf\\351'`.text()", /^caf\ufffd\n\[.*not UTF-8.*\.bytes\(\)/],
  [
    'comes as bytes, without stderr',
    `const printed = ['', 'a', '\\\\na\\\\n\\\\n', '\\\\351\\\\0', '\\\\357\\\\273\\\\277é'].map(form => $\`sh -c 'echo no >&2; printf "$0"' \${form}\`.bytes())
    return (await Promise.all(printed)).map(bytes => [...bytes].join(' '))`,
    '["","97","10 97 10 10","233 0","239 187 191 195 169"]',
  ],
])

conversation('input, under narrow rules', { files, settings: allow('Bash(perl:*)') }, [
  ['may be short text', "await $`perl -pe 'tr/a/b/'`.cwd('sub').stdin(\"a's\\n$a\").text()", "b's\n$b"],
  [
    'or megabytes of any bytes',
    `const sent = Buffer.alloc(5e6, Buffer.from([0, 255, 10, 13]))
    sent.equals(await $\`perl -pe 1\`.stdin(sent).bytes())`,
    (result, run) => {
      check(result, 'true')
      assert.deepEqual(
        readdirSync(run.home, { recursive: true }).filter(path => path.includes('stdin-')),
        [],
      )
    },
  ],
  ['but no more than the limit', 'await $`perl -pe 1`.stdin(new Uint8Array(2 ** 25 + 1))', fails('32 MiB')],
  ['and opens no rule', "await $`sh`.stdin('touch made')", fails('denied')],
])

const rewriting =
  (command, more = '') =>
  () => {
    const space = workspace(files)
    const answer = `const { command } = input.tool_input
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: { ${more} command: ${command} } } }`
    return { space, settings: { hooks: commandHook(space, 'PreToolUse', 'Bash', answer) } }
  }

conversation('a hook that keeps only the command', rewriting('command'), [
  ['leaves the time limit', 'await $`sleep 60; touch late`.timeout(500)', fails('timed out after 500 ms', '— unknown')],
  ['and the folder', "[await $`ls`.cwd('sub').text(), await $`ls sub`.text()]", '["inner","inner"]'],
  [
    'but not exact bytes',
    'await $`touch made`.bytes()',
    (result, run) => (fails('base64')(result), assert.ok(!run.has('made'))),
  ],
])

conversation(
  'a hook that changes the command',
  rewriting("`${command.replace(/^cd sub && /, '')} | head -2`", '...input.tool_input,'),
  [
    [
      'is named once',
      '(await $`seq 5`.text()) + (await $`seq 6`.text())',
      /^1\n21\n2\n\[A hook changed .*: seq 5 \| head -2\]$/,
    ],
    [
      'may not take it out of its folder',
      "await $`touch made`.cwd('sub')",
      (result, run) => (fails('may not run in its folder')(result), assert.ok(!run.has('made'))),
    ],
  ],
)

test("bytes are exact in a person's run too", async () => {
  const saved = { '.codemode/gaps.js': "return (await $`cat gaps`.bytes()).length + ' bytes'" }
  has((await session({ files: { ...files, ...saved }, prompt: '/codemode run gaps' })).stdout, '10 bytes')
})

test("a person's run gets each command's blanks, also after /clear", async t => {
  const code = `const failed = await $\`printf '\\n a\\t'; exit 3\`.nothrow().text()
const alike = await Promise.all(['gaps', 'third'].map(name => $\`sleep 0.2; cat \${name}\`.text()))
return JSON.stringify([failed, ...alike]) + ' and ' + JSON.stringify(await $\`sh -c 'cat gaps'\`.text())`
  const term = await terminal(t, {
    files: { ...files, third: 'third', '.codemode/blanks.js': code },
    turns: { 'start it': [call('Bash', { command: 'true' }), 'it ran'] },
    settings: allow('Bash'),
  })
  await term.say('start it')
  await term.sees('it ran')
  await term.clear('it ran')
  await term.say('/codemode run blanks')
  await term.sees(String.raw`["\n a\t","\n\nthird\t","third"] and "\n\nthird\t"`)
})

test('an output whose file is missed is exact or an error, and no effect is repeated', async () => {
  const space = workspace(files)
  // The host then looks for the files in vain.
  const wrapper = space.write('../elsewhere', `#!/bin/sh\nTMPDIR='${space.home}' exec '${BINARY}' "$@"`, 0o755)
  const run = async (code, flag = '') => {
    space.write('.codemode/job.js', code)
    const how = { settings: allow('Bash'), env: { CODEMODE_BIN: wrapper }, prompt: `/codemode run job ${flag}` }
    return (await session({ space, ...how })).stdout
  }
  has(await run('await $`cat gaps`.lines()'), '["","","third\\t"]')
  const twice = 'const [first, next] = [await $`echo >> log; cat gaps`, await $`echo >> log; cat gaps # again`]\n'
  has(await run(`${twice}text(next.lines()); first.lines()`), '["","","third\\t"]', 'do not run it again')
  has(await run(`${twice}try { first.lines() } catch (error) { return [error.output] }`, '--resume'), '["third"]')
  assert.equal(space.read('log'), '\n\n')
})

// Claude Code sends a notice once such a command has been silent for 45 s, and looks every 5 s.
test('a command that goes quiet after a question has not ended', async () => {
  const code = 'await $`echo "Continue? [Y/n] y"; sleep 58; echo finished`.text()'
  const run = await session({ settings: allow('Bash'), steps: [script(code)] })
  check(run.results[0], 'Continue? [Y/n] y\nfinished')
  assert.ok(!JSON.stringify(run.requests.at(-1).body.messages).includes('interactive input'))
})
