// The values of `store()`. Each state of the store is a file of its own, and the transcript keeps only
// the file's name, so that resume, fork and rewind each find the values as they stood.
import type { EngineInterface } from 'claude-code'
import { helper } from '../binary.ts'
import { dataFolder, digest } from '../paths.ts'
import { STORE_TOTAL_CHARS } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import type { CodemodeStoreRef } from '../transcript.d.ts'

const FORMAT_VERSION = 1
const STORE = { plugin: 'codemode', key: 'store' } as const

/** Keys and their values as JSON text. */
type Values = Record<string, string>

async function open($: EngineInterface, ref: CodemodeStoreRef | undefined): Promise<Values> {
  if (ref === undefined) return {}
  // Whoever can edit the transcript can set the name.
  const path =
    ref.version === FORMAT_VERSION && /^[\da-f]+$/.test(ref.file)
      ? `${await dataFolder($)}/store/${ref.file}.json`
      : undefined
  try {
    const kept = JSON.parse(await $.fs.read(path ?? '')) as { version: number; values: Values }
    if (kept.version === FORMAT_VERSION) return kept.values
  } catch {
    // Reported below.
  }
  throw new Error("This conversation's store is missing, damaged or from a later codemode. /clear starts an empty one.")
}

export async function loadStore($: EngineInterface): Promise<Values> {
  return open($, (await $.state.get(STORE)).value)
}

export async function changeStore(
  $: EngineInterface,
  plugin: Plugin,
  changes: Record<string, string | null>,
): Promise<void> {
  // Another agent's script may write at the same time, and then this one starts over from its result.
  for (;;) {
    const { value, version } = await $.state.get(STORE)
    const entries = Object.entries({ ...(await open($, value)), ...changes }).filter(
      (entry): entry is [string, string] => entry[1] !== null,
    )
    if (entries.reduce((sum, [key, json]) => sum + key.length + json.length, 0) > STORE_TOTAL_CHARS) {
      throw new Error(`The store's limit is ${STORE_TOTAL_CHARS} characters in all.`)
    }
    const text = JSON.stringify({ version: FORMAT_VERSION, values: Object.fromEntries(entries) })
    const file = await digest(text)
    await helper($, plugin.binary, ['keep', `${await dataFolder($)}/store/${file}.json`], text)
    if (
      (await $.state.set(STORE, { version: FORMAT_VERSION, file }, { ifVersion: version, lasts: 'transcript' })).isSet
    )
      return
  }
}
