// Tries the binary for real: a script that makes a call, and the confinement probe.
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { HOST } from '../host/description.ts'
import { dataFolder } from '../paths.ts'
import type { Probe, Request } from '../protocol.ts'
import { runChild } from '../run/child.ts'
import type { Plugin } from '../state.ts'

const TIMEOUT_SECONDS = 10

/** The call is answered here, over the child's socket, so no tool runs. Throws why it failed. */
export async function runTestScript(api: Api, plugin: Plugin, binary: string): Promise<void> {
  const word = crypto.randomUUID()
  const request: Request = {
    token: crypto.randomUUID(),
    code: 'return await tools.Echo({})',
    limits: { ...plugin.settings.limits, timeoutSeconds: TIMEOUT_SECONDS },
    host: HOST,
    timeoutMs: null,
    tools: ['Echo'],
    unlisted: [],
    servers: [],
    spillPath: '',
    recordId: '',
    record: null,
  }
  const report = await runChild(api, plugin, binary, request, (event, outbox) => {
    if ('call' in event) outbox.send({ answer: { id: event.call.id, answer: { state: 'done', text: word } } })
  })
  if (!report.ok || report.text.trim() !== word) throw new Error(report.text.split('\n', 1)[0] || 'it printed nothing')
}

export async function probeConfinement(api: Api, plugin: Plugin): Promise<Probe> {
  const bait = `${await dataFolder(api)}/probe-${crypto.randomUUID()}`
  try {
    return JSON.parse(await helper(api, plugin.binary, ['probe', bait])) as Probe
  } finally {
    await api.fs.remove(bait).catch(() => {})
  }
}
