// Which function a script's source makes run, and how often.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check, fails } from '../harness/table.mjs'

const ACT = 'await tools.Act()'
const unclear = names => fails(`Nothing ran: the script never calls ${names},`, 'return await main()')

/** Each has a name, a script, its result, and how many calls it makes. */
const CASES = [
  [
    'main, awaited in an export',
    `async function main() { ${ACT}; return 1 }\nexport const result = await main()`,
    '',
    1,
  ],
  ['a default export of its value', `async function main() { ${ACT}; return 7 }\nexport default await main()`, '7', 1],
  ['or of its promise', `async function main() { ${ACT}; return 7 }\nexport default main()`, '7', 1],
  ['or of its name', `async function job() { ${ACT}; return 7 }\nexport default job`, '7', 1],
  ['exported by name and also called', `async function job() { ${ACT} }\nexport default job\nawait job()`, '', 1],
  [
    'exported and also called',
    `export default async function job() { ${ACT} }\nexport const done = await job()`,
    '',
    1,
  ],
  ['exported in a list', `async function main() { ${ACT}; return 2 }\nexport { main }`, '2', 1],
  ['a main that calls itself', `async function main(n = 2) { ${ACT}; return n ? main(n - 1) : 'end' }`, 'end', 3],
  [
    'through another',
    `const again = n => main(n)\nasync function main(n = 1) { ${ACT}; return n ? again(0) : 3 }`,
    '3',
    2,
  ],
  ['a local of the same name', `const of = main => main\nasync function main() { ${ACT}; return of(4) }`, '4', 1],
  [
    'the function that calls main',
    `async function start() { return [await main()] }\nconst main = () => tools.Act()`,
    '["ok"]',
    1,
  ],
  ['main after work at the top', `const said = ${ACT}\nasync function main() { return said }`, 'ok', 1],
  ['main beside an unused run', `async function run() { ${ACT} }\nconst main = () => 5`, '5', 0],
  ['a run that takes the tools', `const N = Math.max(6)\nconst run = async ({ tools }) => (${ACT}, N)`, '6', 1],
  ['an unused run, and a return', `async function run(name) { ${ACT} }\nreturn 'planned'`, 'planned', 0],
  ['an unused run, and work at the top', `async function run(name) { ${ACT} }\nconst said = ${ACT}`, '', 1],
  ['a run that needs an argument', `async function run(name) { ${ACT} }`, unclear('run'), 0],
  ['a run that may be either', `const said = ${ACT}\nasync function run() { ${ACT} }`, unclear('run'), 0],
  [
    'two that could be meant',
    `async function plan() { ${ACT} }\nasync function apply() { ${ACT} }`,
    unclear('plan or apply'),
    0,
  ],
  ['in TypeScript too', `type A = 1\n\nfunction a(): A { return 1 }\n\nfunction b() {}`, fails('a or b', 'line 5'), 0],
]

for (const [name, code, expected, calls] of CASES) {
  test(name, async () => {
    const run = await runChild(code, { tools: { Act: () => 'ok' } })
    check(run, expected)
    assert.equal(run.calls.length, calls)
  })
}
