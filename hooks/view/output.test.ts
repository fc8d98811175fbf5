import { expect, test } from 'claude-code/testing'
import { causeIn, outputText } from './output.ts'

test("only the host's own prefix is taken off an error", () => {
  expect([outputText('Error: Error: boom', true), outputText('Error: printed', false)]).toEqual([
    'Error: boom',
    'Error: printed',
  ])
})

test('the cause is found between the output and the calls', () => {
  expect(causeIn('Error: printed\n\nToolError: failed\n\nits output\n\nCalls that ran:\n#1 Bash')).toBe(
    'ToolError: failed\n\nits output',
  )
  expect(causeIn('printed\n\nsomething else')).toBe('something else')
})
