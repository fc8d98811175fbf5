// Claude Code only updates a plugin whose version changed, and the plugin names its binary by version.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../harness/workspace.mjs'
import { VERSION } from './harness.mjs'

const found = (file, pattern) => pattern.exec(readFileSync(join(ROOT, file), 'utf8'))?.[1]

test('the manifest, the crates and the hooks have one version', () => {
  assert.match(VERSION, /^\d+\.\d+\.\d+$/)
  assert.equal(found('Cargo.toml', /^version = "(.*)"/m), VERSION)
  assert.equal(found('hooks/protocol.ts', /^export const VERSION = '(.*)'/m), VERSION)
})
