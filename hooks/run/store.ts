// The values of `store()`. The binary keeps each state of the store, and the transcript keeps only the state's name,
// so that resume, fork and rewind each find the values as they stood.
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { dataFolder } from '../paths.ts'
import type { Changes } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import type { CodemodeStoreRef } from '../transcript.d.ts'

/** A reference of another version gets a name that no state has. */
const nameIn = (ref: CodemodeStoreRef | undefined): string[] =>
  ref ? [ref.version === 1 ? String(ref.file) : 'none'] : []

export async function loadStore(api: Api, { binary }: Plugin): Promise<unknown> {
  const name = nameIn((await api.state.store()).value)
  return name[0]
    ? JSON.parse(await helper(api, binary, ['open-store', '--', `${await dataFolder(api)}/store`, ...name]))
    : {}
}

export async function changeStore(api: Api, { binary }: Plugin, changes: Changes): Promise<void> {
  // Another agent's script may write at the same time, and then this one starts over from its result.
  for (;;) {
    const { value, version } = await api.state.store()
    const args = ['change-store', '--', `${await dataFolder(api)}/store`, ...nameIn(value)]
    const file = JSON.parse(await helper(api, binary, args, JSON.stringify(changes)))
    if ((await api.state.setStore({ version: 1, file }, version)).isSet) return
  }
}
