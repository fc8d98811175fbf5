// What each agent's last failed run did, for `resume`. It is kept in memory, and goes with the conversation.
import { RECORD_BYTES, type Recorded } from '../protocol.ts'

export type Entry = Recorded & { path: string | undefined; at: number }

/** `entries` is absent once the record has passed its limit. */
type Kept = { entries: Entry[] | undefined; hasSideEffects: boolean; hasLaterFailure?: true }

/** An agent's. */
export type Records = { last?: Kept }

const sizeOf = ({ input, answer }: Recorded): number =>
  JSON.stringify(input).length + answer.text.length + (answer.content ? JSON.stringify(answer.content).length : 0)
/** A Read that was cut changed nothing, so it is simply made again. */
const counts = ({ tool, answer }: Recorded): boolean =>
  answer.state === 'done' || (answer.state === 'unknown' && tool !== 'Read')

export class Recording {
  /** The record that this run replays. */
  readonly earlier: Entry[] | undefined
  /** Whether that record is of a run before the last one that failed. */
  readonly isOlder: boolean
  readonly #records: Records
  readonly #fresh = new Map<number, Entry>()
  /** Unknown calls that this run refused. The next resume runs them. */
  readonly #warnedOf = new Set<Entry>()
  #size: number
  #hasSideEffects: boolean

  /** Throws if there is nothing to resume. */
  constructor(records: Records, resumes: boolean) {
    const kept: Kept | undefined = resumes ? records.last : { entries: undefined, hasSideEffects: false }
    if (kept === undefined)
      throw new Error('There is no failed run to resume, so nothing ran. Send the script without resume.')
    if (resumes && kept.entries === undefined) {
      throw new Error(
        `The failed run passed the record limit of ${RECORD_BYTES / 1024 / 1024} MiB, so it cannot be resumed and nothing ran. Send a script for the remaining work, without resume.`,
      )
    }
    this.#records = records
    this.earlier = kept.entries
    this.isOlder = kept.hasLaterFailure === true
    this.#hasSideEffects = kept.hasSideEffects
    this.#size = kept.entries?.reduce((sum, entry) => sum + sizeOf(entry), 0) ?? 0
  }

  add(id: number, entry: Entry): void {
    if (!counts(entry)) return
    this.#hasSideEffects ||= !entry.answer.readOnly
    this.#size += sizeOf(entry)
    if (this.#size <= RECORD_BYTES) this.#fresh.set(id, entry)
    else this.#fresh.clear()
  }

  recall(index: number): Entry | undefined {
    const entry = this.earlier?.[index]
    if (entry?.answer.state === 'unknown') this.#warnedOf.add(entry)
    return entry
  }

  close(succeeded: boolean): void {
    if (succeeded && this.#warnedOf.size === 0) {
      if (this.earlier) this.#records.last = undefined
      return
    }
    // A look round that fails, between a failure and its resume, must not cost the record of what was done.
    const kept = this.#records.last
    if (!this.earlier && !this.#hasSideEffects && kept?.hasSideEffects) return void (kept.hasLaterFailure = true)
    const fresh = [...this.#fresh].sort(([a], [b]) => a - b).map(([, entry]) => entry)
    const entries = [...(this.earlier ?? []).filter(entry => !this.#warnedOf.has(entry)), ...fresh]
    this.#records.last = {
      entries: this.#size <= RECORD_BYTES ? entries : undefined,
      hasSideEffects: this.#hasSideEffects,
    }
  }
}
