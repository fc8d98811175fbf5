// Sets up a script's globals, and gives the engine its three ways in: start, finish and explain.
import './errors/forgotten-await.js'
import './web/register.js'
import './timers/clock.js'
import { lazyGlobal, lazyGlobals } from './engine/lazy.js'
import { native } from './engine/native.js'
import { show, text } from './output/output.js'
import { printed } from './output/printed.js'

Object.assign(globalThis, { text, exit: () => (native.beforeExit?.(), native.exit()) })
lazyGlobals('tools/tools.js', ['tools', 'mcp', 'ToolError'])
lazyGlobals('output/console.js', ['console'])
lazyGlobals('output/image.js', ['image'])
lazyGlobals('shell/shell.js', ['$'])
lazyGlobals('store/store.js', ['store', 'load'])
lazyGlobals('discovery/discovery.js', ['searchTools', 'describeTool', 'describeNamespace', 'api'])
lazyGlobals('timers/timers.js', [
  'setTimeout',
  'setInterval',
  'setImmediate',
  'clearTimeout',
  'clearInterval',
  'clearImmediate',
])
lazyGlobals('data/csv.js', ['CSV'])
lazyGlobals('data/yaml.js', ['YAML'])
lazyGlobals('data/toml.js', ['TOML'])
lazyGlobals('data/html.js', ['HTML'])
lazyGlobals('data/parse-data.js', ['parseData'])
lazyGlobals('data/diff.js', ['diff'])
lazyGlobals('paginate/paginate.js', ['paginate'])
lazyGlobals('retry/retry.js', ['retry'])
lazyGlobals('output/peek.js', ['peek'])
lazyGlobals('data/lines.js', ['lines'])
lazyGlobals('ask/ask.js', ['ask'])
lazyGlobals('undo/undo.js', ['undo'])
lazyGlobal('ALL_TOOLS', native.allTools)
lazyGlobal('args', () => JSON.parse(native.args ?? '{}'))
lazyGlobal('scripts', () => native.load('saved/scripts.js').scriptsOf({ thrown, noteReturn }, []))

/** Scripts could call a server by one of these names before it was a global, so the server keeps it. */
const YIELD_TO_SERVERS = ['CSV', 'YAML', 'TOML', 'HTML', 'parseData', 'diff', 'lines', 'paginate', 'retry', 'peek']
YIELD_TO_SERVERS.push('ask', 'args', 'scripts', 'undo')
for (const [name, server] of native.globalServers) {
  if (!(name in globalThis) || YIELD_TO_SERVERS.includes(name))
    lazyGlobal(name, () => native.load('tools/tools.js').mcp[server])
}

let hasReturned = true
/** @type {unknown} */
let result
/** @type {{ value: unknown, site: Error } | undefined} */
let lastThrow
/** What a saved script last gave with `return`. It is shown even as a last expression. @type {unknown} */
let savedReturn

/** @param {unknown} value */
function noteReturn(value) {
  savedReturn = value
}

/** @param {unknown} lastExpression */
function end(lastExpression) {
  hasReturned = false
  return lastExpression
}

/** A function that takes a parameter, as in `({ tools }) => …`, gets the globals. @param {unknown} entry */
async function enter(entry) {
  const run = typeof entry === 'function' ? entry : () => entry
  const value = await (native.args
    ? native.load('saved/scripts.js').enterWith(run, JSON.parse(native.args))
    : run(...(run.length > 0 ? [native.load('tools/tools.js').globalsOrTools] : [])))
  hasReturned = value !== undefined
  return value
}

/** @param {unknown} value */
function thrown(value) {
  if (!Error.isError(value)) lastThrow = { value, site: new Error() }
  return value
}

/** Resolves to whether the script ended in a `return`. @param {Function} script */
export async function start(script) {
  result = await script(end, enter, thrown)
  return hasReturned
}

/** Runs once the calls are over, so the value holds what callbacks that nobody awaited added to it. */
export function finish() {
  if (result !== undefined && (hasReturned || result === savedReturn || !printed.anything)) show(result)
}

/** @param {unknown} error */
export function explain(error) {
  return native.load('errors/explain.js').explain(error, lastThrow?.value === error ? lastThrow?.site : error)
}
