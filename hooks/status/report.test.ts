import { expect, test } from 'claude-code/testing'
import { readSettings } from '../settings.ts'
import { asHistory } from '../view/formats.ts'
import type { Facts } from './facts.ts'
import { statusOf } from './report.ts'

const HEALTHY: Facts = {
  hostVersion: '2.1.358',
  hostProblem: undefined,
  binary: { path: '/bin/codemode', version: '0.1.0' },
  testScript: { value: 9 },
  probe: { value: { landlock: true, seccomp: true, attempts: ['exec'], escapes: [] } },
  settings: readSettings({}),
  problems: { errors: [], warnings: [] },
  plan: { placements: {}, scriptDenied: [], hiddenServers: [], errors: [], warnings: [], listing: '' },
  servers: [],
  tools: [],
  hasTool: true,
  history: asHistory(undefined),
  definitionChars: 0,
  promptChars: 0,
}

test('missing confinement is reported, and is not broken', () => {
  const { text, isBroken } = statusOf(
    {
      ...HEALTHY,
      probe: { value: { landlock: false, seccomp: false, attempts: ['exec', 'read a file'], escapes: ['exec'] } },
    },
    false,
  )
  expect(text).toMatch(/none from the system, 1 of 2 probes blocked\. .*: exec\n/)
  expect(isBroken).toBe(false)
})

test('a host that is too old is broken', () => {
  expect(statusOf({ ...HEALTHY, hostProblem: 'Too old.' }, false)).toMatchObject({
    text: expect.stringMatching(/^not working\nBroken +Too old\./),
    isBroken: true,
  })
})

test('the net is results and definitions, less the prompt', () => {
  const { text } = statusOf(
    { ...HEALTHY, history: { ...HEALTHY.history, savedChars: 400 }, definitionChars: 80, promptChars: 2000 },
    false,
  )
  expect(text).toContain('This conversation: cost ≈380 tokens more than it saved')
})

test('a server is listed under its own name, made printable, and a long list is cut unless all is asked for', () => {
  const servers: Facts['servers'] = [{ name: 'my__lab\u001b', scope: 'user', state: 'connected' }]
  const facts = { ...HEALTHY, servers, tools: Array.from({ length: 20 }, (_, at) => `mcp__my__lab___t${at}`) }
  expect(statusOf(facts, false).text).toMatch(/my__lab␛: 20 tools\n.*: t0, .*t11 and 8 more/)
  expect(statusOf(facts, true).text).toContain('t18, t19')
})
