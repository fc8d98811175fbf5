// Prices a run's requests as the API does. The unit is the price of one token of the main model's plain input.
import { readFileSync } from 'node:fs'

const BYTES_PER_TOKEN = 4
/** A script's row and /codemode count with the same file. */
export const RATES = JSON.parse(readFileSync(new URL('../../child/host/src/plugin/rates.json', import.meta.url)))

const tokens = value => JSON.stringify(value).length / BYTES_PER_TOKEN
const sum = values => values.reduce((all, value) => all + value, 0)
const withoutMarks = value => JSON.stringify(value, (key, field) => (key === 'cache_control' ? undefined : field))
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)

/** A deferred tool costs nothing until a tool search brings it into the conversation. */
function partsOf({ tools, system, messages }) {
  const loaded = block =>
    [block.content ?? []].flat().flatMap(part => tools.filter(({ name }) => part.tool_name === name))
  const blocks = messages.flatMap(blocksOf).flatMap(block => [block, ...loaded(block)])
  return {
    fixed: [...tools.filter(tool => !tool.defer_loading), ...system].map(withoutMarks),
    blocks: blocks.map(withoutMarks),
  }
}

/** The conversation is under way, so the tools and the system prompt are in the cache, as is all that an earlier request had. */
export function price({ requests, judged, asks }) {
  const cached = new Set(partsOf(requests[0].body).fixed)
  const input = ({ body }) => {
    const parts = Object.values(partsOf(body)).flat()
    const cost = sum(
      parts.map(part => (part.length / BYTES_PER_TOKEN) * (cached.has(part) ? RATES.cachedInput : RATES.newInput)),
    )
    for (const part of parts) cached.add(part)
    return cost
  }
  const written = requests
    .at(-1)
    .body.messages.filter(({ role }) => role === 'assistant')
    .flatMap(blocksOf)
  const output = [...written, ...judged].map(({ name, input: given, text }) => tokens(text ?? { name, input: given }))
  const asked = asks.map(({ body: { system, messages } }) => tokens({ system, messages }) + RATES.output)
  const inOrder = [...requests, ...judged].toSorted((a, b) => a.at - b.at)
  return sum(inOrder.map(input)) + RATES.output * sum(output) + RATES.smallModel * sum(asked)
}
