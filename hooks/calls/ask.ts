// Answers a script's `ask` from a model. The limits on what it spends hold here, since the child is not trusted.
import type { Api } from '../api.ts'
import { denied, done, failed } from '../host/states.ts'
import { ASK_CHARS, ASK_REPLY_TOKENS, type Answer } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { messageOf } from '../text.ts'
import type { Outcome } from './outcome.ts'

const PAUSES_MS = [1000, 2000, 4000, 8000, 16_000]

export async function askModel(api: Api, call: NestedCall): Promise<Outcome> {
  // Claude Code rejects a model that the organization does not allow.
  const answer = await answerTo(api, call).catch(error => denied(messageOf(error)))
  return { answer: answer && { ...answer, readOnly: true }, feedback: [] }
}

async function answerTo(api: Api, call: NestedCall): Promise<Answer | undefined> {
  const { input, run } = call
  const { signal } = run.cancel
  const most = run.plugin.settings.maxModelCalls
  const prompt = String(input.prompt)
  const system = input.system ? String(input.system) : undefined
  let schema = input.schema as Record<string, unknown> | undefined
  if (most === 0) return denied('the user has turned it off with the maxModelCalls setting.')
  if (prompt.length + (system?.length ?? 0) > ASK_CHARS)
    return denied(`it passes the limit of ${ASK_CHARS} characters. Ask about one part at a time.`)
  if (++run.modelCalls > most)
    return denied(
      `a script may make ${most} model calls. Put several items in each, or raise the maxModelCalls setting.`,
    )
  const model = String(input.model ?? ((await api.env.smallModel()) || 'haiku'))
  for (const pauses = [...PAUSES_MS]; !signal.aborted;) {
    const reply = await api.complete({ model, prompt, system, schema, maxTokens: ASK_REPLY_TOKENS }, signal)
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = reply.usage
    call.tokens = input_tokens + output_tokens + cache_read_input_tokens + cache_creation_input_tokens
    // Claude Code gives no stop reason.
    if (output_tokens >= ASK_REPLY_TOKENS)
      return failed(`the reply was cut at ${ASK_REPLY_TOKENS} tokens. Ask for less.`)
    if (reply.isAnswered) return done(reply.text)
    if (reply.reason === 'aborted') break
    if (reply.reason === 'empty-reply') return failed('the model gave no text.')
    // The prompt has the schema too, for a provider that refuses this one.
    if (reply.status === 400 && schema) schema = undefined
    else if (/rate_limit|overloaded/.test(reply.error) && pauses.length > 0)
      await api.clock.sleep(Number(pauses.shift()) * (1 + Math.random() / 4))
    else return failed(`${reply.model ?? model} gave ${reply.error} (status ${reply.status}).`)
  }
  return signal.aborted ? undefined : failed('the request was cut short.')
}
