// The forms that a reply can have: how the model is told of each, and how its reply is read.
import { enforceable, toSchema } from './schema.js'
import { parseData } from '../data/parse-data.js'
import { native } from '../engine/native.js'

/** @typedef {{ value: unknown, problem?: undefined } | { problem: string, value?: undefined }} Reading */
/** @typedef {{ instruction?: string, schema?: object, read(reply: string): Reading }} Form */

/** Without the quotes, emphasis and full stop that a model puts round one word. @param {unknown} text */
const bare = text =>
  String(text)
    .replace(/^[\s"'`*]+|[\s"'`*.]+$/g, '')
    .toLowerCase()

/** @type {Form} */
export const TEXT = { read: reply => ({ value: reply.trim() }) }

/** @param {unknown} given @returns {Form} */
export function oneOf(given) {
  const choices = Array.isArray(given) || given instanceof Set ? [...new Set(given)] : []
  if (choices.length === 0 || choices.some(choice => Object(choice) === choice || choice === undefined))
    throw new TypeError("ask's choices are a list of strings, such as ['yes', 'no'].")
  return {
    instruction: `Reply with exactly one of these, and nothing else: ${choices.map(choice => JSON.stringify(choice)).join(', ')}`,
    read(reply) {
      // A choice within a sentence does not count, since "not urgent" holds "urgent".
      const exact = choices.filter(choice => [String(choice), JSON.stringify(choice)].includes(reply.trim()))
      const meant = exact.length > 0 ? exact : choices.filter(choice => bare(choice) === bare(reply))
      return meant.length === 1 ? { value: meant[0] } : { problem: 'it is not one of the choices' }
    },
  }
}

/** What a reply may mean, likeliest first. @param {string} reply @param {boolean} mayBeText */
function* meanings(reply, mayBeText) {
  const unfenced = reply.trim().replace(/^```\w*\n([^]*)\n```$/, '$1')
  for (const read of [() => JSON.parse(unfenced), () => parseData(reply)]) {
    try {
      yield read()
      break
    } catch {
      // The next way may read it.
    }
  }
  if (mayBeText) yield unfenced
}

/** @param {unknown} written @returns {Form} */
export function fitting(written) {
  const schema = toSchema(written)
  const json = JSON.stringify(schema)
  // A schema that is not valid throws here, before anything is paid for.
  native.schemaProblem(json, 'null')
  return {
    instruction: `Reply with only a JSON value that fits this JSON Schema: ${json}`,
    schema: schema.type === 'object' ? enforceable(schema) : undefined,
    read(reply) {
      let first
      for (const value of meanings(reply, schema.type === 'string' || 'enum' in schema)) {
        const problem = native.schemaProblem(json, JSON.stringify(value))
        if (problem === undefined) return { value }
        first ??= problem
      }
      return { problem: first ?? 'it is not JSON' }
    },
  }
}
