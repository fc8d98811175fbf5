// Claude Code loads hooks/bundle.js, because it starts sooner with one file of JavaScript than with many of TypeScript.
// The tests keep that file in step with its sources. So does `node tests/harness/bundle.mjs`; with --check it only compares.
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'

const HOOKS = fileURLToPath(new URL('../../hooks/', import.meta.url))
const BUNDLE = `${HOOKS}bundle.js`

const [{ text }] = buildSync({
  absWorkingDir: HOOKS,
  entryPoints: ['register.ts'],
  bundle: true,
  format: 'esm',
  // Claude Code reads less text sooner. Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  lineLimit: 120,
  tsconfigRaw: { compilerOptions: { jsxFactory: 'h', jsxFragmentFactory: 'Fragment' } },
  banner: { js: '// Generated from the TypeScript in this folder by `node tests/harness/bundle.mjs`. Do not edit.' },
  write: false,
}).outputFiles

if (readFileSync(BUNDLE, 'utf8') !== text) {
  if (process.argv.includes('--check'))
    throw new Error('hooks/bundle.js is out of date. Run node tests/harness/bundle.mjs.')
  // In one step, since another test may be starting Claude Code.
  writeFileSync(`${BUNDLE}.${process.pid}`, text)
  renameSync(`${BUNDLE}.${process.pid}`, BUNDLE)
}
