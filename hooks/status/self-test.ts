// Tries the binary for real: a script that makes a call, and the confinement probe.
import type { EngineInterface } from 'claude-code'
import { helper } from '../binary.ts'
import { dataFolder } from '../paths.ts'
import type { Probe, Request } from '../protocol.ts'
import { runChild } from '../run/child.ts'
import type { Settings } from '../settings.ts'

const TIMEOUT_SECONDS = 10

/** The call is answered here, over the child's socket, so no tool runs. Throws why it failed. */
export async function runTestScript($: EngineInterface, binary: string, { limits }: Settings): Promise<void> {
  const word = crypto.randomUUID()
  const request: Request = {
    token: crypto.randomUUID(),
    code: 'return await tools.Echo({})',
    limits: { ...limits, timeoutSeconds: TIMEOUT_SECONDS },
    knobs: 'settings',
    timeoutMs: null,
    tools: ['Echo'],
    unlisted: [],
    servers: [],
    spillPath: '',
    record: null,
  }
  const report = await runChild($, binary, request, (event, outbox) => {
    if ('call' in event) outbox.send({ answer: { id: event.call.id, answer: { state: 'done', text: word } } })
  })
  if (!report.ok || report.text.trim() !== word) throw new Error(report.text.split('\n', 1)[0] || 'it printed nothing')
}

export async function probeConfinement($: EngineInterface): Promise<Probe> {
  const bait = `${await dataFolder($)}/probe-${crypto.randomUUID()}`
  try {
    return JSON.parse(await helper($, ['probe', bait])) as Probe
  } finally {
    await $.fs.remove(bait).catch(() => {})
  }
}
