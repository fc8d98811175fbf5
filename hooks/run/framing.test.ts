import { expect, test } from 'claude-code/testing'
import { EventReader } from './events.ts'
import { Outbox, bodies } from './outbox.ts'

let seed = 1
const below = (bound: number) => (seed = (seed * 48_271) % 2_147_483_647) % bound
const someText = () => Array.from({ length: below(30) }, () => ['a', '\n', '"', 'é', '😀', '\u2028'][below(6)]).join('')

test('any text survives any chunking, and no body splits a character', () => {
  for (let round = 0; round < 300; round++) {
    const events = Array.from({ length: below(5) }, () => ({ output: someText() }))
    const pieces = [...bodies(events.map(event => `${JSON.stringify(event)}\n`).join(''), 1 + below(12))]
    expect(pieces.map(piece => piece.toWellFormed())).toEqual(pieces)
    const reader = new EventReader()
    expect(pieces.flatMap(piece => [...reader.read(piece)])).toEqual(events)
  }
})

test('a line that is not in the protocol is refused', () => {
  const listening = { version: 1, socket: 's', folder: null, timeout: 1 }
  const lines: unknown[] = [
    {},
    [],
    { toString: 1 },
    { output: 'a', call: {} },
    { call: { id: 1, tool: 'T', input: [] } },
    { done: { text: '' } },
    { listening: { ...listening, pid: -1 } },
  ]
  for (const line of ['oops', ...lines.map(value => JSON.stringify(value))])
    expect(() => [...new EventReader().read(`${line}\n`)]).toThrow('not in the protocol')
})

test('messages that are ready together share a POST', async () => {
  const posted: string[] = []
  const outbox = new Outbox(() => {})
  outbox.send({ paused: true })
  outbox.send({ reply: '😀'.charAt(0) })
  outbox.open(async body => void posted.push(body))
  expect(posted).toEqual(['{"paused":true}\n{"reply":"\ufffd"}\n'])
})
