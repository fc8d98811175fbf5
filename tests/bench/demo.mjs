// One task on this repository's own source, with and without the plugin.
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { call, script } from '../harness/session.mjs'
import { ROOT } from '../harness/workspace.mjs'
import { compare, lastText, withoutLineNumbers } from './compare.mjs'

const paths = readdirSync(join(ROOT, 'hooks'), { recursive: true })
  .filter(name => /(?<!\.test|\.d)\.ts$/.test(name))
  .map(name => `hooks/${name}`)
const files = Object.fromEntries(paths.map(path => [path, readFileSync(join(ROOT, path), 'utf8')]))

const RANK = `const counts = {}
for (const source of sources) {
  for (const [, name] of source.matchAll(/from '\\.[./]*(?:\\w+\\/)?([\\w-]+)\\.ts'/g)) counts[name] = (counts[name] ?? 0) + 1
}
return Object.entries(counts).sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, 5).map(([name, count]) => \`\${name}.ts: \${count}\`).join('\\n')`
const CODE = `const files = await $\`find hooks -name '*.ts'\`.lines()
const sources = await Promise.all(files.map(file_path => tools.Read({ file_path })))
${RANK}`

const { without, withPlugin } = await compare({
  files,
  direct: {
    steps: [
      call('Bash', { command: "find hooks -name '*.ts'" }),
      ([found]) => found.text.split('\n').map(file_path => call('Read', { file_path })),
    ],
    // This stands in for the model counting by itself, from what it was shown.
    answer: run => new Function('sources', RANK)(run.results.slice(1).map(({ text }) => withoutLineNumbers(text))),
  },
  coded: { steps: [script(CODE)], answer: lastText },
})

const cost = ({ requests, bytes }) => `${requests} requests, ${bytes.toLocaleString('en-US')} bytes sent`
console.log(`The real Claude Code runs this with a scripted model: no account, and no live model chose the steps.

Task: which of the ${paths.length} modules in hooks/ are imported most?

The script:
${CODE.replace(/^/gm, '    ')}

Its output, which is all that the model sees:
${withPlugin.answer.replace(/^/gm, '    ')}

Without codemode (list the files, then Read them in parallel): ${cost(without)}
With codemode:                                                 ${cost(withPlugin)}`)
