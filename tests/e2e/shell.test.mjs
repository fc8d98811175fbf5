// What differs between bash and zsh. scripts/test.sh runs this, and the other tests of commands, under both.
import { basename } from 'node:path'
import { allow } from '../harness/session.mjs'
import { conversation } from '../harness/table.mjs'
import { SHELL } from '../harness/workspace.mjs'

const WORDS = [
  '=ls',
  'a=~',
  '~',
  '^a',
  'a#',
  '#a',
  '<1-9>',
  '*(.)',
  '{a,b}',
  '!!',
  '%1',
  'x:h',
  '$=x',
  "it's",
  'a\\nb',
  '',
]

conversation(`commands in ${basename(SHELL)}`, { settings: allow('Bash') }, [
  [
    'it is that shell',
    'await $`printenv SHELL; ps -o comm= -p $$`.lines().then(([, name]) => name.split("/").at(-1))',
    basename(SHELL),
  ],
  [
    'a value stays text',
    `const words = ${JSON.stringify(WORDS)}\nreturn await $\`printf '[%s]' \${words}\`.text()`,
    WORDS.map(word => `[${word}]`).join(''),
  ],
  [
    'a value stays text inside quotes and after a variable',
    'const word = ":h[1]\'$x!"\nreturn await $`x=a/b; printf "[%s]" "$x""${word}" \'${word}\' "<${word}>"`.text()',
    "[a/b:h[1]'$x!][:h[1]'$x!][<:h[1]'$x!>]",
  ],
  ['a missing program is a failure', '(await $`no-such-program`.nothrow()).exitCode', '127'],
  ['no match is an answer', '(await $`echo a | grep b`.nothrow()).exitCode', '1'],
])
