// `tools` and `mcp`: objects that find each tool when it is named, so that a thousand cost no more than one.
import { ToolError, call, dataOf, onBehalf, textOf, usage } from './calls.js'
import { toolBehind } from './functions.js'
import { watchResult } from './mcp-remarks.js'
import { native } from '../engine/native.js'

export { ToolError }

/**
 * @param {{ has(key: string): boolean, keys(): string[], find(key: string): unknown, unknown(key: string): string }} source
 * @returns {Record<string, any>}
 */
function directory({ has, keys, find, unknown }) {
  /** @type {Record<string, unknown>} */
  const found = Object.create(null)
  /** @param {object} target @param {string | symbol} key */
  const get = (target, key) => {
    const member = typeof key === 'string' && (found[key] ??= find(key))
    if (member) return member
    // The language itself asks for these, when it awaits or prints a value.
    if (typeof key === 'symbol' || key === 'then' || key === 'toJSON' || key in target) return Reflect.get(target, key)
    throw new ReferenceError(unknown(key))
  }
  return new Proxy(
    {},
    {
      get,
      has: (_, key) => typeof key === 'string' && has(key),
      ownKeys: keys,
      getOwnPropertyDescriptor: (target, key) =>
        typeof key === 'string' && has(key)
          ? { value: get(target, key), enumerable: true, configurable: true, writable: true }
          : undefined,
    },
  )
}

/** @param {string} label @param {string} tool @param {(input: any) => Promise<unknown>} run */
function callable(label, tool, run) {
  const wrapper = (/** @type {unknown} */ input = {}) =>
    onBehalf(label, () => {
      if (typeof input === 'object' && input !== null && !Array.isArray(input)) return run(input)
      throw new TypeError(`${label} takes one object.${usage(tool)}`)
    })
  toolBehind.set(wrapper, tool)
  return wrapper
}

/** @param {string} label @param {string} tool */
const dataTool = (label, tool) =>
  callable(label, tool, async input => {
    const answer = await call(tool, input, true)
    const data = dataOf(answer)
    watchResult(label, data, input, answer)
    return data
  })

/** Members that are read from a server all the time, and are not worth a question to it. */
const NO_TOOL = /__(then|toJSON|toString|valueOf|constructor|resources|prompts)$/

/** An unlisted tool goes to the host, which says why it is refused. @param {string} spelt */
const resolve = spelt =>
  native.toolName(spelt) ?? native.unlistedName(spelt) ?? (NO_TOOL.test(spelt) ? undefined : native.lateName(spelt))

export const tools = directory({
  has: key => native.toolName(key) !== undefined || native.isPiTool(key),
  keys: native.toolKeys,
  unknown: native.unknownTool,
  find(key) {
    const tool = resolve(key)
    if (tool) return callable(`tools.${key}`, tool, async input => textOf(await call(tool, input)))
    return native.isPiTool(key) && callable(`tools.${key}`, key, native.load('tools/pi.js')[key])
  },
})

/** The `resources` or `prompts` of a server, as members of its tool of that name if it has one. @param {string} server @param {string} key */
function features(server, key) {
  /** @param {string} method @param {object} input */
  const request = (method, input) =>
    onBehalf(`${server}.${key}.${method}`, async () =>
      dataOf(await call(`mcp__${server}__${key}/${method}`, input, true)),
    )
  const list = () => request('list', {})
  if (key === 'resources') {
    return {
      list,
      templates: () => request('templates', {}),
      read: (/** @type {any} */ uri) => request('read', typeof uri === 'string' ? { uri } : uri),
    }
  }
  return {
    list,
    get: (/** @type {any} */ name, /** @type {unknown} */ values) =>
      request('get', typeof name === 'string' ? { name, arguments: values } : name),
  }
}

/** @param {string} server */
const toolsOf = server =>
  directory({
    has: key => native.toolName(`mcp__${server}__${key}`) !== undefined,
    keys: () => native.keysOfServer(server),
    unknown: key => native.unknownTool(`mcp__${server}__${key}`),
    find(key) {
      const tool = resolve(`mcp__${server}__${key}`)
      const run = tool && dataTool(`mcp.${server}.${key}`, tool)
      const isFeature =
        (key === 'resources' || key === 'prompts') && native.globalServers.some(([, name]) => name === server)
      return isFeature ? Object.assign(run || {}, features(server, key)) : run
    },
  })

export const mcp = directory({
  has: key => native.serverName(key) !== undefined,
  keys: native.serverKeys,
  unknown: native.unknownServer,
  find(key) {
    const server = native.serverName(key)
    if (!server) return undefined
    const found = toolsOf(server)
    toolBehind.set(found, server)
    return found
  },
})

/** Serves both `({ tools }) => …` and `tools => …`. */
export const globalsOrTools = new Proxy(
  {},
  { get: (_, key) => Reflect.get(key in globalThis ? globalThis : tools, key) },
)
