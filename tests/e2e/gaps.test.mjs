// Results with a gap that Claude Code or a server tells only the model about.
import { crc32, deflateSync } from 'node:zlib'
import { allow } from '../harness/session.mjs'
import { conversation, fails } from '../harness/table.mjs'

function blackPng(width, height) {
  const number = value => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data])
    return Buffer.concat([number(data.length), body, number(crc32(body))])
  }
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([number(width), number(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * height))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

const picture = blackPng(4000, 20)
const files = {
  ...Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`many/${'n'.repeat(200)}${at}`, 'needle\n'])),
  'wide.txt': `${'x'.repeat(900)}\n`,
  'long.txt': 'again\n'.repeat(10_001),
  'wide.png': picture,
  uri: `data:image/png;base64,${picture.toString('base64')}`,
}
const how = { files, servers: ['lab'], settings: allow('Bash', 'mcp__lab'), args: ['--allowedTools=Glob,Grep'] }
const hits = more => `(await tools.Grep({ pattern: 'needle', ${more} })).match(/^many/gm).length`

conversation('a gap in a result', how, [
  ['Grep gives every file', hits(''), '400'],
  ['every line', hits(`output_mode: 'content'`), '400'],
  ['every count', hits(`output_mode: 'count'`), '400'],
  [
    'but not so many that some may be lost',
    `tools.Grep({ pattern: 'again', output_mode: 'content' })`,
    fails('tools.grep('),
  ],
  ['or the page that was asked for', hits('head_limit: 300'), '300'],
  [
    'a long line that it left out is told of',
    `tools.Grep({ pattern: 'xxx', output_mode: 'content' })`,
    /\n\[Grep gave a mark in place of a long line/,
  ],
  ['a Glob that was cut says what to write', `tools.Glob({ pattern: 'many/*' })`, fails('only 100 ', 'tools.find(')],
  ['which gives all', `(await tools.find({ pattern: 'many/*' })).split('\\n').length`, '400'],
  ['a shrunk picture is told of', `(await tools.Read({ file_path: 'wide.png' })).type`, /4000×20 at 2000×10/],
  ["and does not pass for a command's output", `tools.Bash({ command: 'cat uri' })`, fails('for a picture')],
  [
    'data that a server marks as cut is told of',
    `(await mcp.lab.say({ text: '{"markdown":"a","truncated":true}' })).markdown`,
    /^a\n\[A result of mcp__lab__say has truncated: true/,
  ],
  [
    'an error is one at any size',
    `mcp.lab.say({ text: JSON.stringify({ object: 'error', message: 'no '.repeat(1e5) }) })`,
    fails('gave an error as its result'),
  ],
])
