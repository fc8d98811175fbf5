import { expect, test } from 'claude-code/testing'
import { toAnswer } from './answers.ts'
import { changesIn } from './changes.ts'
import { splitOutput } from './tasks.ts'
import { tooOld, untested } from './version.ts'

const stateOf = (tool: string, result: unknown, input = {}) => toAnswer({ tool, input }, { result, text: 'text' }).state
const errorOf = (tool: string, text: string) => toAnswer({ tool, input: {} }, { isError: true, result: text, text })

test('a result that only reports trouble in a field is no success', () => {
  const failures: [string, object][] = [
    ['NotebookEdit', { error: 'no such cell' }],
    ['TaskUpdate', { success: false }],
    ['ReadMcpResourceTool', { contents: [], error: 'gone' }],
    ['RemoteTrigger', { status: 404 }],
    ['memory_write', { outcome: 'conflict' }],
    ['PushNotification', { disabledReason: 'no_transport' }],
    ['LSP', { result: 'No server' }],
    ['WebSearch', { results: ['Web search error: too_many_requests'] }],
    ['WebFetch', { code: 301, result: 'REDIRECT' }],
    ['WebFetch', { code: 0, siteStatus: 403, result: '' }],
  ]
  const doubts: [string, object][] = [
    ['Edit', { staged: true }],
    ['RemoteTrigger', { status: 502 }],
    ['SendFile', { success: true, delivery: 'unconfirmed' }],
    ['Projects', { truncated: true }],
    ['Agent', { status: 'async_launched' }],
    ['Agent', { status: 'completed', content: [], noReportNote: 'none came' }],
    ['Agent', { status: 'completed', content: [], handback: 'withheld' }],
    ['Agent', { status: 'completed', content: [{ text: 'WARNING' }, { text: 'report' }], harnessNoteCount: 1 }],
  ]
  expect(failures.map(row => stateOf(...row))).toEqual(failures.map(() => 'failed'))
  expect(doubts.map(row => stateOf(...row))).toEqual(doubts.map(() => 'unknown'))
  expect([stateOf('RemoteTrigger', { status: 200 }), stateOf('TaskUpdate', { success: true })]).toEqual([
    'done',
    'done',
  ])
  expect(stateOf('Agent', { status: 'async_launched' }, { run_in_background: true })).toBe('done')
})

test("an agent's answer is its report, without Claude Code's advice", () => {
  const content = ['advice', 'report', 'tail'].map(text => ({ text }))
  const result = { status: 'completed', content, harnessNoteCount: 1, harnessTailCount: 1, adviceNotes: ['advice'] }
  expect(toAnswer({ tool: 'Agent', input: {} }, { result })).toMatchObject({ state: 'done', text: 'report' })
})

test("an MCP error is a failure only in the tool's own words", () => {
  const states = (...texts: string[]) => new Set(texts.map(text => errorOf('mcp__a__b', text).state))
  expect(states('Request timed out', 'Connection closed', 'Error POSTing to endpoint (HTTP 502): x')).toEqual(
    new Set(['unknown']),
  )
  expect(states('Request timed out while locking the row', 'Not connected to a database')).toEqual(new Set(['failed']))
})

test('only integers that a number cannot hold count as rounded', () => {
  const answer = (json: string) => toAnswer({ tool: 'mcp__a__b', input: {} }, { result: json })
  const exact = '[9007199254740991,0.12345678901234567,"\\"19170436599127053001"]'
  expect(answer(exact)).toEqual({ state: 'done', text: exact })
  expect(answer('[-9007199254740992]')).toEqual({ state: 'done', text: '[-9.007199254740992e+15]', rounded: true })
})

test("a command's exit code is that of the last line which Claude Code wrote", () => {
  expect(splitOutput('\n\n a\n[exited with code 0]\nb\n\n[exited with code 2]\nlater')).toEqual({
    output: ' a\n[exited with code 0]\nb',
    exitCode: 2,
  })
  expect([splitOutput('a\n[killed]\n'), splitOutput('a')]).toEqual([{ output: 'a' }, undefined])
  expect(errorOf('Bash', 'Exit code 3\nno')).toMatchObject({ state: 'failed', text: 'no', exitCode: 3 })
})

test('a call that changed nothing lists nothing', () => {
  const same = { type: 'update', filePath: '/a', content: 'x', originalFile: 'x', structuredPatch: [] }
  const results: [string, unknown][] = [
    ['Write', same],
    ['Edit', { staged: true }],
    ['Edit', 'an error'],
    ['Bash', { stdout: '' }],
  ]
  expect(results.flatMap(row => changesIn(...row))).toEqual([])
})

test('versions compare by their numbers', () => {
  expect(['2.1.99', '2.1.358', '2.10.0-beta'].map(version => [!!tooOld(version), !!untested(version)])).toEqual([
    [true, false],
    [false, false],
    [false, true],
  ])
})
