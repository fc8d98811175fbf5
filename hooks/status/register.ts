// Serves /codemode, the status and doctor.
import type { EngineInterface, On } from 'claude-code'
import { apiOf } from '../api.ts'
import type { Plugin } from '../state.ts'
import { messageOf } from '../text.ts'
import { printable } from '../view/printable.ts'
import { drawStatus } from './draw.tsx'
import { broken, statusOf } from './facts.ts'

const HINT = '[all | undo | redo | jobs | stop ID | history | run NAME key=value | save NAME | scripts]'

export async function declareStatus($: EngineInterface): Promise<void> {
  await $.command.register({
    name: 'codemode',
    description: 'Check that scripts can run and what they cost, or undo, stop, run and save scripts',
    argumentHint: HINT,
  })
}

export function serveStatus(on: On, plugin: Plugin): void {
  on('command.run', { command: 'codemode' }, async ($, e) => {
    const argument = e.args.trim()
    if (argument !== '' && argument !== 'all')
      return { text: `Use /codemode ${HINT}`, isTextDisplayOnly: true, exitCode: 2 }
    const { text, isBroken } = await statusOf(apiOf($), plugin, argument === 'all').catch(error =>
      broken([`The status could not be read: ${messageOf(error)}`]),
    )
    // It names hidden tools, so the model must not read it.
    return { text: printable(text), isTextDisplayOnly: true, exitCode: Number(isBroken) }
  })

  on('ui.render', { component: 'CommandOutput', props: { command: 'codemode', isErrored: false } }, ($, e) =>
    drawStatus($.ui.resolve(e), e.props.text, e.viewport?.columns ?? 80),
  )

  // Only this roster withholds built-in tools, of which Claude Code defers some.
  if (plugin.settings.roster === 'only') {
    on('tool.describe', ($, e, next) => {
      plugin.deferredAnyway.set(e.tool, e.isDeferred === true)
      return next(e)
    })
  }
}
