import { expect, test } from 'claude-code/testing'
import { asRead } from '../files.ts'
import { withLineEndingsOf } from './writes.ts'

test('what Read gives, written back, is the file again', () => {
  for (const file of ['', 'a', 'a\nb\n', 'a\r\nb', '\r\n\r\n', 'a\rb\r\n'])
    expect(withLineEndingsOf(file, asRead(file), 'f')).toBe(file)
})

test('mixed endings are refused, unless the script wrote its own', () => {
  expect(() => withLineEndingsOf('a\r\nb\n', 'a\nb\n', 'f')).toThrow('mixes CRLF and LF')
  expect(withLineEndingsOf('a\r\nb\n', 'x\r\ny\n', 'f')).toBe('x\r\ny\n')
})
