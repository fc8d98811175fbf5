// The body of the codemode tool: one script, from its request to the result that the model reads.
import type { EngineInterface, ToolCallResult } from 'claude-code'
import { findBinary, helper, hostProblem } from '../binary.ts'
import { resultsFolder, shapesFile } from '../paths.ts'
import { OUTPUT_BYTES, type Report, type Request } from '../protocol.ts'
import type { Settings } from '../settings.ts'
import { messageOf } from '../text.ts'
import { accessOf } from '../tools/access.ts'
import { exposure } from '../tools/exposure.ts'
import { runChild } from './child.ts'
import { fallbackReport } from './fallback.ts'
import { Recording } from './record.ts'
import { type Relay, type Watcher, abandonCalls, onEvent } from './relay.ts'
import { changeStore } from './store.ts'

const OLDER_RECORD =
  '[The last script that failed changed nothing, so the record is that of the failure before it. Replayed results date from then.]'

export type ScriptCall = { code?: unknown; resume?: unknown; agentId?: string }

/** Throws, with nothing run, if the script cannot be started. */
export async function runScript(
  $: EngineInterface,
  call: ScriptCall,
  settings: Settings,
  signal: AbortSignal,
  watcher: Watcher,
): Promise<ToolCallResult> {
  const { code, agentId } = call
  if (typeof code !== 'string') throw new Error('Send the script as a string in "code".')
  const [tooOld, binary, plan, folder] = await Promise.all([
    hostProblem($),
    findBinary($),
    exposure($, settings),
    resultsFolder($),
  ])
  if (tooOld) throw new Error(tooOld)
  if (binary.path === undefined) throw new Error(binary.problem)
  if (plan.errors.length > 0)
    throw new Error(
      `No script runs until the user corrects codemode's settings with /plugin configure codemode.\n${plan.errors.join('\n')}`,
    )

  const recording = new Recording(agentId, String(call.resume) === 'true')
  const access = accessOf(agentId, plan)
  const relay: Relay = {
    agentId,
    settings,
    access,
    recording,
    watcher,
    cancel: new AbortController(),
    replayed: new Map(),
    calls: new Map(),
    inFlight: new Set(),
    feedback: new Set(),
    output: '',
    lastAnswers: [],
  }
  const request: Request = {
    token: crypto.randomUUID(),
    code,
    limits: settings.limits,
    knobs: 'settings',
    timeoutMs: null,
    tools: access.callable,
    unlisted: [...access.refused.keys()],
    servers: [],
    spillPath: `${folder}/codemode-${crypto.randomUUID().slice(0, 13)}.txt`,
    record: recording.earlier?.map(({ tool, input, answer }) => ({ tool, input, answer })) ?? null,
  }

  signal.addEventListener('abort', () => relay.cancel.abort())
  const ended = await runChild($, binary.path, request, (event, outbox) => onEvent($, relay, event, outbox)).catch(
    messageOf,
  )
  abandonCalls(relay)
  const report =
    typeof ended === 'string'
      ? fallbackReport(ended, relay.output, [...relay.calls.values()], request.spillPath)
      : ended
  const succeeded = report.ok === true && !relay.halt
  recording.close(succeeded)
  const text = [
    report.text,
    ...(recording.isOlder ? [OLDER_RECORD] : []),
    ...(await keep($, report, succeeded, request.spillPath)),
  ]
    .join('\n')
    .toWellFormed()
  return result(relay, report, succeeded, text)
}

/** Makes the writes that outlast the run, and gives a note for each that failed. */
async function keep(
  $: EngineInterface,
  { spill, stored, shapes }: Report,
  succeeded: boolean,
  spillPath: string,
): Promise<string[]> {
  const notes: string[] = []
  if (spill !== null) {
    await helper($, ['keep', spillPath], spill.slice(0, 2 * OUTPUT_BYTES)).catch(error =>
      notes.push(`[That file could not be saved: ${messageOf(error)}]`),
    )
  }
  if (succeeded && Object.keys(stored).length > 0) {
    await changeStore($, stored).catch(error => notes.push(`[Nothing was stored: ${messageOf(error)}]`))
  }
  if (Object.keys(shapes).length > 0) await learnShapes($, shapes)
  return notes
}

/** The last shape saved for each tool, so that a result like the one before costs no write. */
const savedShapes = new Map<string, string>()

async function learnShapes($: EngineInterface, shapes: Report['shapes']): Promise<void> {
  const news = Object.entries(shapes).filter(([tool, shape]) => savedShapes.get(tool) !== JSON.stringify(shape))
  if (news.length === 0) return
  for (const [tool, shape] of news) savedShapes.set(tool, JSON.stringify(shape))
  // It is only a cache, so a failure costs the run nothing.
  await helper($, ['learn', await shapesFile($)], JSON.stringify(Object.fromEntries(news))).catch(() => {})
}

function result({ feedback, halt }: Relay, { images }: Report, succeeded: boolean, text: string): ToolCallResult {
  const context = [...feedback]
  if (halt?.endsTurn) return { result: text, context, isEnd: true }
  // An error result is text only.
  if (!succeeded) return { deny: [text, ...context].join('\n\n') }
  if (images.length === 0) return { result: text, context }
  const pictures = images.map(({ data, mimeType }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mimeType, data },
  }))
  return { result: text, context, content: [...(text.trim() ? [{ type: 'text', text }] : []), ...pictures] }
}
