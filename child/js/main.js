// Sets up a script's globals, and gives the engine its ways in: start, finish, startUnstarted, close and explain.
import './errors/forgotten-await.js'
import './web/register.js'
import './timers/clock.js'
import './timers/races.js'
import './tools/promise-all.js'
import { lazyGlobal, lazyGlobals } from './engine/lazy.js'
import { native } from './engine/native.js'
import { show, text } from './output/output.js'
import { printed, tellWatchers } from './output/printed.js'

Object.assign(globalThis, { text, exit })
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
lazyGlobal('ALL_TOOLS', native.allTools)

for (const [name, server] of native.globalServers) {
  if (!(name in globalThis)) lazyGlobal(name, () => native.load('tools/tools.js').mcp[server])
}

// A server keeps its name from any of these, so that a new helper breaks no script.
for (const [name, module] of Object.entries({
  CSV: 'data/csv.js',
  YAML: 'data/yaml.js',
  TOML: 'data/toml.js',
  HTML: 'data/html.js',
  XML: 'data/xml.js',
  XLSX: 'data/xlsx.js',
  gunzip: 'data/gzip.js',
  editData: 'edit/edit-data.js',
  parseData: 'data/parse-data.js',
  diff: 'data/diff.js',
  lines: 'files/lines.js',
  readBytes: 'files/bytes.js',
  writeBytes: 'files/bytes.js',
  sql: 'sql/sql.js',
  path: 'path/path.js',
  sleep: 'timers/sleep.js',
  paginate: 'paginate/paginate.js',
  parallel: 'tools/parallel.js',
  retry: 'retry/retry.js',
  peek: 'output/peek.js',
  ask: 'ask/ask.js',
  undo: 'undo/undo.js',
  jobs: 'jobs/jobs.js',
})) {
  if (!(name in globalThis)) lazyGlobals(module, [name])
}
if (!('args' in globalThis)) lazyGlobal('args', () => JSON.parse(native.args ?? '{}'))
if (!('scripts' in globalThis))
  lazyGlobal('scripts', () => native.load('saved/scripts.js').scriptsOf({ thrown, noteReturn }, []))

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
  native.running = new Map([['', script]])
  result = await script(end, enter, thrown)
  return hasReturned
}

/** Runs once the calls are over, so the value holds what callbacks that nobody awaited added to it. */
export function finish() {
  if (result === undefined || !(hasReturned || result === savedReturn || !printed.anything)) return
  if (native.giveValue) native.giveValue(native.load('engine/json.js').toJson(result, true))
  else show(result)
  if (typeof result === 'object' && result !== null) printed.afterResult?.(result)
}

/** Starts calls that `tools/order.js` holds, once nothing else can happen. Gives whether there were any. @param {boolean} hasTimers */
export const startUnstarted = hasTimers => native.stopWaiting?.(hasTimers) ?? false

function exit() {
  for (const step of native.takeUnstarted?.() ?? []) step.begin()
  close(false)
  native.exit()
}

/** All that the script prints has been printed. @param {boolean} dropsTimers */
export function close(dropsTimers) {
  tellWatchers('end')
  const rounded = native.roundedInteger()
  if (rounded)
    native.print(`[JSON.parse rounded ${rounded}. parseData gives such an integer as a string, and editData keeps it.]`)
  if (dropsTimers) native.load('timers/timers.js').noteDropped()
}

/** @param {unknown} error */
export function explain(error) {
  return native.load('errors/explain.js').explain(error, lastThrow?.value === error ? lastThrow?.site : error)
}
