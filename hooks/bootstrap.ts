// Gets the binary in the background when the plugin starts without one: Claude Code has no build hook.
import type { Api } from './api.ts'
import { findBinary, lookForBinary, namedBinary, setupCommand } from './binary.ts'
import { VERSION } from './protocol.ts'
import { movesTools } from './settings.ts'
import type { Plugin } from './state.ts'
import { counted, excerpt, messageOf } from './text.ts'
import { retriedExposure } from './tools/exposure.ts'

/** The last errors are the cause and the installer's advice; a failed build can print hundreds. */
const ERRORS_SHOWN = 3

/** Looking for the binary starts a process, which would hold up the first request. Whatever needs it sooner looks then. */
const LOOK_DELAY_MS = 500

export async function scheduleBootstrap(api: Api, plugin: Plugin): Promise<void> {
  let looked: Promise<void> | undefined
  // From outside, since the setup must outlast the hook that first needs the binary.
  plugin.binary.firstLook = () => (looked ??= plugin.outside(() => startBootstrap(api, plugin)).catch(() => {}))
  // Placing tools needs the binary, and a request waits only so long for that.
  if (movesTools(plugin.settings)) await plugin.binary.firstLook()
  else api.clock.after(LOOK_DELAY_MS, plugin.binary.firstLook)
}

/** Returns as soon as the work has started. */
async function startBootstrap(api: Api, plugin: Plugin): Promise<void> {
  if (plugin.binary.setup || (await namedBinary(api)) || (await lookForBinary(api, plugin.binary)).path) return
  plugin.binary.setup = { state: 'running' }
  // It rejects only once the plugin is unloaded, when there is nobody to tell.
  bootstrap(api, plugin).catch(() => {})
}

/** Says so once there is a binary, whoever put it there. */
export async function adoptBinary(api: Api, plugin: Plugin): Promise<void> {
  if (!plugin.binary.setup || (await findBinary(api, plugin.binary)).path === undefined) return
  plugin.binary.setup = undefined
  api.ui.status(undefined)
  api.ui.log(`version ${VERSION} is ready to run scripts`)
}

async function bootstrap(api: Api, plugin: Plugin): Promise<void> {
  api.ui.status('getting its binary')
  const reason = await runSetup(api, plugin).catch(messageOf)
  await adoptBinary(api, plugin)
  await retriedExposure(api, plugin)
  if (!plugin.binary.setup) return
  plugin.binary.setup = { state: 'failed', reason }
  api.ui.status('no binary, so scripts cannot run: see /codemode')
  api.ui.log((await findBinary(api, plugin.binary)).problem ?? reason)
}

/** Shows the installer's progress, and gives the errors that it printed. */
async function runSetup(api: Api, plugin: Plugin): Promise<string> {
  const printed = { stdout: '', stderr: '' }
  for await (const { stream, text } of api.programs.spawn(await setupCommand(api))) {
    printed[stream] += text
    api.ui.log(text, { to: 'debug' })
    if (plugin.binary.setup) api.ui.status(progress(printed.stdout, printed.stderr))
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
