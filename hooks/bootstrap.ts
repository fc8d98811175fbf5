// Gets the binary in the background when the plugin starts without one: Claude Code has no build hook.
import type { EngineInterface } from 'claude-code'
import { findBinary, namedBinary, noteSetup, setupCommand } from './binary.ts'
import { VERSION } from './protocol.ts'
import { counted, excerpt, messageOf } from './text.ts'
import { forgetPlan } from './tools/exposure.ts'

/** The last errors are the cause and the installer's advice; a failed build can print hundreds. */
const ERRORS_SHOWN = 3

let isAwaitingBinary = false

/** Returns as soon as the work has started. */
export async function startBootstrap($: EngineInterface): Promise<void> {
  if (isAwaitingBinary || (await namedBinary($)) || (await findBinary($)).path !== undefined) return
  isAwaitingBinary = true
  noteSetup({ state: 'running' })
  // It rejects only once the plugin is unloaded, when there is nobody to tell.
  bootstrap($).catch(() => {})
}

/** Lets the exposure rules take over from their fallback once there is a binary, whoever put it there. */
export async function adoptBinary($: EngineInterface): Promise<void> {
  if (!isAwaitingBinary || (await findBinary($)).path === undefined) return
  isAwaitingBinary = false
  noteSetup(undefined)
  forgetPlan()
  $.ui.invalidate('tool.list')
  $.ui.invalidate('tool.offer')
  $.ui.invalidate('tool.describe')
  $.ui.status(undefined)
  $.ui.log(`version ${VERSION} is ready to run scripts`)
}

async function bootstrap($: EngineInterface): Promise<void> {
  $.ui.status('getting its binary')
  const reason = await runSetup($).catch(messageOf)
  await adoptBinary($)
  if (!isAwaitingBinary) return
  noteSetup({ state: 'failed', reason })
  forgetPlan()
  $.ui.status('no binary, so scripts cannot run: see /codemode')
  $.ui.log((await findBinary($)).problem ?? reason)
}

/** Shows the installer's progress, and gives the errors that it printed. */
async function runSetup($: EngineInterface): Promise<string> {
  const printed = { stdout: '', stderr: '' }
  for await (const { stream, text } of $.process.spawn({ argv: await setupCommand($) })) {
    printed[stream] += text
    $.ui.log(text, { to: 'debug' })
    if (isAwaitingBinary) $.ui.status(progress(printed.stdout, printed.stderr))
  }
  const errors = printed.stderr.match(/(?<=^(codemode|error(\[\w+\])?): ).*/gm) ?? printed.stderr.match(/.+/g) ?? []
  return errors
    .slice(-ERRORS_SHOWN)
    .map(error => excerpt(error, 300).replace(/[.:]?$/, '.'))
    .join(' ')
}

function progress(steps: string, cargoOutput: string): string {
  const step = steps.match(/^(Waiting|Downloading|Building)\b/gm)?.at(-1)
  if (step === 'Waiting') return 'waiting for another session to get the binary'
  if (step === 'Downloading') return `downloading release ${VERSION}`
  if (step !== 'Building') return 'getting its binary'
  const crates = cargoOutput.match(/^ *Compiling /gm)?.length
  return `building its binary, which takes a few minutes${crates ? ` (${counted(crates, 'crate')} so far)` : ''}`
}
