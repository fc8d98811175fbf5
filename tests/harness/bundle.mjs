// Claude Code loads hooks/bundle.js, because it starts sooner with one file of JavaScript than with many of TypeScript.
// `node tests/harness/bundle.mjs` writes that file. With --check, or when a test imports this, it only compares.
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'

const HOOKS = fileURLToPath(new URL('../../hooks/', import.meta.url))
const BUNDLE = `${HOOKS}bundle.js`
/** Every user compiles all of it at every start. */
const MAX_BYTES = 54_000

const [{ text }] = buildSync({
  absWorkingDir: HOOKS,
  entryPoints: ['register.ts'],
  bundle: true,
  format: 'esm',
  // Claude Code reads less text sooner.
  minify: true,
  lineLimit: 2000,
  tsconfigRaw: { compilerOptions: { jsxFactory: 'h', jsxFragmentFactory: 'Fragment' } },
  banner: { js: '// Generated from the TypeScript in this folder by `node tests/harness/bundle.mjs`. Do not edit.' },
  write: false,
}).outputFiles

if (Buffer.byteLength(text) > MAX_BYTES)
  throw new Error(`The bundle would be ${Buffer.byteLength(text)} bytes, over ${MAX_BYTES}. Move work to child/host/.`)

const isCommand = existsSync(process.argv[1]) && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)

if (readFileSync(BUNDLE, 'utf8') !== text) {
  if (!isCommand || process.argv.includes('--check'))
    throw new Error('hooks/bundle.js is out of date. Run node tests/harness/bundle.mjs.')
  // In one step, since a test may be starting Claude Code.
  writeFileSync(`${BUNDLE}.${process.pid}`, text)
  renameSync(`${BUNDLE}.${process.pid}`, BUNDLE)
}
