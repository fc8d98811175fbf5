// `ask`: one question to a model. It travels as a tool's call does, so it is counted, cancelled and replayed like one.
import { TEXT, fitting, oneOf } from './forms.js'
import { kindOf, optionsOf, textOf } from '../data/arguments.js'
import { setTimeout } from '../timers/timers.js'
import { ToolError, attempt, errorFrom, lastSite, onBehalf } from '../tools/calls.js'
import { shortened } from '../tools/failed-calls.js'

/** Few enough for a provider's rate limit, and to leave room for the script's other calls. */
const AT_ONCE = 6
const QUOTED_CHARS = 300
const OPTIONS = { schema: 'jsonschema', choices: 'enum', system: 'systemprompt', model: '' }
/** Options of model APIs that a script has no say in. */
const IGNORED = 'temperature maxtokens'

let running = 0
/** @type {((value: void) => void)[]} */
const waiting = []

/** @template T @param {() => Promise<T>} work */
async function inTurn(work) {
  if (running < AT_ONCE) running += 1
  else await new Promise(resolve => waiting.push(resolve))
  try {
    return await work()
  } finally {
    const next = waiting.shift()
    // A failure that ends the script must get there before the next question is paid for.
    if (next) setTimeout(next, 0)
    else running -= 1
  }
}

/** @param {any} prompt @param {any} given */
function read(prompt, given) {
  if (typeof given === 'string' || Array.isArray(given))
    throw new TypeError(`ask takes one prompt and then options, not ${kindOf(given)}: ask(prompt, { choices }).`)
  const { schema, choices, system, model } = optionsOf('ask', given, OPTIONS, IGNORED)
  const text = textOf('ask', prompt)
  if (text.trim() === '') throw new TypeError("ask's prompt is empty.")
  if (schema != null && choices != null) throw new TypeError('ask takes schema or choices, not both.')
  const optional = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    value == null || value === '' ? undefined : textOf(`ask's ${name}`, value)
  const form = schema != null ? fitting(schema) : choices != null ? oneOf(choices) : TEXT
  return { text, form, system: optional('system', system), model: optional('model', model) }
}

/** @param {any} prompt @param {any} [options] */
export function ask(prompt, options) {
  if (Object.getPrototypeOf(prompt ?? '') === Object.prototype && 'prompt' in prompt) {
    const { prompt: text, ...rest } = prompt
    return ask(text, rest)
  }
  return onBehalf('ask', () => {
    const site = lastSite()
    const { text, form, system, model } = read(prompt, options)
    /** @param {string} [correction] */
    const send = async correction => {
      const whole = [text, form.instruction, correction].filter(Boolean).join('\n\n')
      const answer = await attempt('ask', { prompt: whole, system, model, schema: form.schema }, false, undefined, site)
      if (!answer.ok) throw errorFrom('ask', answer)
      return { ...form.read(answer.text), quoted: JSON.stringify(shortened(answer.text, QUOTED_CHARS)) }
    }
    return inTurn(async () => {
      const first = await send()
      if (first.problem === undefined) return first.value
      const { value, problem, quoted } = await send(`Your last reply, ${first.quoted}, was refused: ${first.problem}.`)
      if (problem === undefined) return value
      throw new ToolError(`ask: the model's reply was off twice. The second was ${quoted}: ${problem}.`, {
        tool: 'ask',
      })
    })
  })
}
