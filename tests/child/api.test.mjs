// api() explains every global that codemode adds.
import { test } from 'node:test'
import { runChild } from '../harness/child.mjs'
import { check } from '../harness/table.mjs'

test('no global that loads on first use is without an explanation', async () => {
  const code = `const lazy = Object.entries(Object.getOwnPropertyDescriptors(globalThis)).filter(([, { get }]) => get)
    return [lazy.length > 20, lazy.map(([name]) => name).filter(name => api(name).includes('Nothing matches'))]`
  check(await runChild(code), '[true,[]]')
})

test('a member leads to its global, and an unknown tool to the nearest', async () => {
  const catalog = [{ name: 'mcp__hub__get_rows', description: '' }]
  check(
    await runChild(`api('CSV.parse', 'hub.get_row')`, { catalog }),
    /Nearest: mcp\.hub\.get_rows[^]*declare const CSV/,
  )
})

test('a server can be given as it is called', async () => {
  const catalog = [{ name: 'mcp__hub__get_rows', description: '' }]
  const code = `return [api(mcp.hub).includes('get_rows'), api(mcp.hub) === api('hub'),
    JSON.stringify(describeNamespace(mcp.hub)) === JSON.stringify(describeNamespace('hub'))]`
  check(await runChild(code, { catalog, tools: { mcp__hub__get_rows: () => '' } }), '[true,true,true]')
})
