// Sends what a run does to `codemode record`, which keeps it for resume. That process starts only once there is
// something to keep, and a call that may change anything waits until it has been told of the call.
import type { Api, Token } from '../api.ts'
import type { Outside } from '../host/outside.ts'
import {
  type Closed,
  type Ending,
  type Line,
  type Opened,
  type Opening,
  RECORD_BYTES,
  type Step,
  type UndoStep,
} from '../protocol.ts'
import { toJson } from '../text.ts'
import { BODY_UNITS, bodies } from './outbox.ts'

const NOT_KEPT = '[This run cannot be resumed, since its record could not be saved.]'

/** An answer goes with the next call, or after this long. One that a crash loses leaves its call as unknown. */
const ANSWER_DELAY_MS = 100

export type Recording = {
  id: string
  /** For the child, if the script is resumed. */
  record: unknown
  /** A line about a read can wait, since losing it costs nothing. */
  add(line: Line, canWait?: boolean): void
  /** Rejects if the record has begun and can no longer be kept whole. */
  sent: Promise<void>
  /** The same process keeps the copies for undo. */
  undo<T>(step: UndoStep): Promise<T>
  close(ending: Ending): Promise<Closed | undefined>
}

/** Throws why a script that is to be resumed cannot be. */
export async function openRecording(
  api: Api,
  outside: Outside,
  binary: string,
  open: Opening,
  undoFolder: string,
): Promise<Recording> {
  const unsent: Step[] = []
  let chars = 0
  let timer: { cancel(): void } | undefined
  let started: Promise<Token | undefined> | undefined
  /** Replies have no ids, so one question is open at a time. Absent once the record is closing. */
  let replied: Promise<unknown> | undefined = Promise.resolve()
  const begin = (): Promise<Token> => outside(() => start(api, binary, open, recording))
  function flush(): void {
    // Without a record a new script can still run.
    started ??= begin().catch(() => undefined)
    recording.sent = recording.sent.then(() => outside(async () => send(api, await started, unsent.splice(0))))
    recording.sent.catch(() => {})
  }
  function flushLate(): void {
    timer = undefined
    if (unsent.length > 0) flush()
  }
  const recording: Recording = {
    id: open.id,
    record: null,
    sent: Promise.resolve(),
    add(line, canWait) {
      const answered = typeof line === 'object' && 'answer' in line && line.answer
      if (answered) {
        const { text, content, structured, ...rest } = answered.answer
        chars += text.length + (structured?.length ?? 0) + (content ? JSON.stringify(content).length : 0)
        if (chars > RECORD_BYTES) {
          unsent.push({ write: 'tooLarge' })
          line = { answer: { ...answered, answer: { ...rest, text: '…' } } }
        }
      }
      unsent.push({ write: line })
      if (canWait) return
      if (answered) timer ??= api.clock.after(ANSWER_DELAY_MS, flushLate)
      else flush()
    },
    async undo<T>(step: UndoStep) {
      const reply = replied?.then(async () => {
        unsent.push({ undo: { folder: undoFolder, step } })
        flush()
        const [token] = await Promise.all([started, recording.sent])
        return token === undefined ? undefined : outside(() => receive<{ Ok: T; Err?: string }>(api, token))
      })
      replied = reply?.catch(() => {})
      const outcome = await reply
      if (!outcome || outcome.Err) throw new Error(outcome?.Err ?? 'The copies for undo cannot be reached.')
      return outcome.Ok
    },
    async close(ending) {
      const last = replied
      replied = undefined
      await last
      timer?.cancel()
      if (ending.ok && !started) return undefined
      const isDropped = ending.ok && !recording.record
      if (isDropped) unsent.length = 0
      unsent.push({ close: ending })
      flush()
      const closed = outside(async () => finish(api, await started, recording.sent))
      return isDropped ? undefined : closed
    },
  }
  if (Object.values(open.arguments).some(Boolean)) await (started = begin())
  return recording
}

async function start(api: Api, binary: string, open: Opening, recording: Recording): Promise<Token> {
  const { token } = await api.programs.open([binary, 'record'])
  try {
    await send(api, token, [{ open }])
    const opened = await receive<Opened>(api, token)
    if ('refused' in opened) throw new Error(opened.refused)
    Object.assign(recording, opened.ready)
    return token
  } catch (error) {
    await api.programs.close(token).catch(() => {})
    throw error
  }
}

async function finish(api: Api, token: Token | undefined, sent: Promise<void>): Promise<Closed | undefined> {
  if (token === undefined) return { report: null, warning: NOT_KEPT }
  const closed = await sent.then(() => receive<Closed>(api, token)).catch(() => undefined)
  await api.programs.close(token).catch(() => {})
  return closed
}

async function send(api: Api, token: Token | undefined, steps: Step[]): Promise<void> {
  if (token === undefined) return
  const stream = steps.map(step => `${toJson(step)}\n`).join('')
  for (const text of bodies(stream, BODY_UNITS)) await api.programs.send(token, text)
}

async function receive<T>(api: Api, token: Token): Promise<T> {
  for (let line = ''; ;) {
    const piece = await api.programs.read(token)
    if (!('text' in piece) || piece.stream !== 'stdout') break
    line += piece.text
    if (piece.text.endsWith('\n')) return JSON.parse(line)
  }
  throw new Error('Nothing ran, since the record could not be read. Calls of the script may already have run.')
}
