// The values of `store()`. The binary keeps each state of the store, and the transcript keeps only the state's name,
// so that resume, fork and rewind each find the values as they stood.
import type { EngineInterface } from 'claude-code'
import { helper } from '../binary.ts'
import { dataFolder } from '../paths.ts'
import type { Changes } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import type { CodemodeStoreRef } from '../transcript.d.ts'

const STORE = { plugin: 'codemode', key: 'store' } as const

/** A reference of another version gets a name that no state has. */
const nameIn = (ref: CodemodeStoreRef | undefined): string[] =>
  ref ? [ref.version === 1 ? String(ref.file) : 'none'] : []

export async function loadStore($: EngineInterface, { binary }: Plugin): Promise<unknown> {
  const name = nameIn((await $.state.get(STORE)).value)
  return name[0]
    ? JSON.parse(await helper($, binary, ['open-store', '--', `${await dataFolder($)}/store`, ...name]))
    : {}
}

export async function changeStore($: EngineInterface, { binary }: Plugin, changes: Changes): Promise<void> {
  // Another agent's script may write at the same time, and then this one starts over from its result.
  for (;;) {
    const { value, version } = await $.state.get(STORE)
    const args = ['change-store', '--', `${await dataFolder($)}/store`, ...nameIn(value)]
    const file = JSON.parse(await helper($, binary, args, JSON.stringify(changes)))
    if ((await $.state.set(STORE, { version: 1, file }, { ifVersion: version, lasts: 'transcript' })).isSet) return
  }
}
