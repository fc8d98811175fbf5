// `scripts`: the saved scripts, each as a function that runs within this script's run.
import { native } from '../engine/native.js'

/** Each script gets a `scripts` that knows its callers, since an `await` hides them from the stack. */
const DEEPEST = 32
/** Scripts that call each other twice over would fill the heap before they came that deep. */
const MOST_NESTED = 10_000

/** @typedef {{ thrown(value: unknown): unknown, noteReturn(value: unknown): void }} Engine */

/** @type {Record<string, Function>} */
const compiled = Object.create(null)
let nested = 0

/** Runs a function that stands for a whole script. Its parameter is `args`, unless it asks for tools. @param {unknown} entry @param {unknown} args */
export function enterWith(entry, args) {
  if (typeof entry !== 'function') return entry
  const head = String(entry).split(/\)|=>/, 1)[0] ?? ''
  if (!/\b(tools|mcp)\b|\b(ctx|context|codemode)\s*$/.test(head)) return entry(args)
  const { globalsOrTools } = native.load('tools/tools.js')
  return entry(new Proxy({}, { get: (_, key) => (key === 'args' ? args : globalsOrTools[key]) }))
}

/** @param {Engine} engine @param {string[]} chain The script's name comes last. @param {unknown} args */
async function run(engine, chain, args) {
  const name = chain.at(-1) ?? ''
  const isNested = chain.indexOf(name) < chain.length - 1
  if (chain.length > DEEPEST || (isNested && nested === MOST_NESTED)) {
    const limit = chain.length > DEEPEST ? `${DEEPEST} levels` : `${MOST_NESTED} open calls`
    native.fail(`Error: Saved scripts call each other past the limit of ${limit}: … → ${chain.slice(-5).join(' → ')}.`)
  }
  let hasReturned = true
  const end = (/** @type {unknown} */ lastExpression) =>
    ((hasReturned = false), lastExpression)
  const script = (compiled[name] ??= native.savedScript(name))(args, scriptsOf(engine, chain))
  native.running.set(name, script)
  nested += Number(isNested)
  try {
    const value = await script(end, (/** @type {unknown} */ entry) => enterWith(entry, args), engine.thrown)
    if (hasReturned) engine.noteReturn(value)
    return value
  } finally {
    nested -= Number(isNested)
  }
}

/** @param {Engine} engine @param {string[]} callers */
export function scriptsOf(engine, callers) {
  /** @type {string[] | undefined} */
  let names
  const has = (/** @type {string | symbol} */ key) =>
    typeof key === 'string' && (names ??= native.savedNames()).includes(key)
  /** @param {object} target @param {string | symbol} key */
  const get = (target, key) =>
    // The language itself asks for these, when it awaits or prints a value.
    typeof key === 'symbol' || key === 'then' || key === 'toJSON' || key in target
      ? Reflect.get(target, key)
      : (/** @type {unknown} */ args = {}) => run(engine, [...callers, key], args)
  return new Proxy(
    {},
    {
      get,
      has: (_, key) => has(key),
      ownKeys: () => (names = native.savedNames()),
      getOwnPropertyDescriptor: (target, key) =>
        has(key) ? { value: get(target, key), enumerable: true, configurable: true, writable: true } : undefined,
    },
  )
}
