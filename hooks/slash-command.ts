// Serves the forms of /codemode that do something. None of them makes a model request.
import type { CommandRunResult, On } from 'claude-code'
import { type Api, apiOf } from './api.ts'
import { isCommandOutput, withoutLabelOnJson, withoutPluginLabel } from './claude-code/rows.ts'
import { request } from './host/channel.ts'
import { runScript } from './script.ts'
import type { Plugin } from './state.ts'
import { excerpt, messageOf } from './text.ts'
import { listTools } from './tools/pool-updates.ts'
import type { CodemodeRun } from './transcript.d.ts'
import { type Scene, drawScript } from './view/draw.tsx'
import { keepRun, readRun, runToDraw } from './view/kept.ts'
import { printable } from './view/printable.ts'

/** How long a finished run waits for Claude Code to give its row an id. */
const ROW_MS = 3000

export function serveSlashCommand(on: On, plugin: Plugin): void {
  on('command.run', { command: 'codemode', args: /^\s*(run|save|scripts)(\s|$)/ }, async ($, e, next) => {
    const [, verb = '', rest = ''] = /(\w+)\s*(.*)/s.exec(e.args.trim()) ?? []
    const api = apiOf($)
    try {
      const text = await request(api, plugin, 'saved', [verb, rest])
      if (verb === 'run') return await run(api, plugin, text, rest, next.signal)
      return verb === 'save' ? { text } : { text: printable(text), isTextDisplayOnly: true }
    } catch (error) {
      return { text: printable(messageOf(error)), isTextDisplayOnly: true, exitCode: 1 }
    }
  })

  on('command.run', { command: 'codemode', args: /^\s*(undo|redo|jobs|stop|history)/ }, async ($, e, next) => {
    const { result } = await runScript(apiOf($), plugin, { code: e.args, tool_use_id: '' }, next.signal, 'command')
    return { exitCode: 1, ...result, text: printable(result.deny ?? String(result.text)) }
  })

  on('session.append', { door: 'command' }, ($, e, next) => {
    const text = String(e.message.content[0]?.text)
    if (isCommandOutput(text)) plugin.onCommandRow?.(e.uuid)
    const json = withoutLabelOnJson(text)
    return next(json === text ? e : { ...e, message: { ...e.message, content: [{ type: 'text', text: json }] } })
  })

  on('ui.render', { component: 'CommandOutput', props: { command: 'codemode' } }, async ($, e, next) => {
    const output = withoutPluginLabel(e.props.text)
    const kept = await runToDraw(apiOf($), plugin, e.requestId, false)
    return kept ? draw(apiOf($), $.ui.resolve(e), kept, output) : next(e)
  })

  // A command has no row until it ends.
  on('ui.render', { component: 'AbovePrompt' }, async ($, e, next) => {
    const { command } = plugin
    if (e.viewport) plugin.screen = { rows: e.viewport.rows, columns: e.viewport.columns }
    const live = command && (await readRun(apiOf($), command.tool_use_id, true))
    return live ? draw(apiOf($), $.ui.resolve(e), { ...live, code: command.code }) : next(e)
  })
}

/** The output is for the person, so all of it shows. */
async function draw(api: Api, elements: Scene['elements'], run: CodemodeRun, output?: string) {
  const [isErrored, isInterrupted] = [run.state === 'failed', run.state === 'interrupted']
  const props = { input: { code: run.code }, output, isErrored, isInterrupted } as Scene['props']
  return drawScript({ elements, props, run, folder: await api.session.root(), isCommand: true })
}

async function run(
  api: Api,
  plugin: Plugin,
  code: string,
  words: string,
  signal: AbortSignal,
): Promise<CommandRunResult> {
  await listTools(api, plugin)
  const command = (plugin.command = { tool_use_id: crypto.randomUUID(), code, words })
  api.ui.invalidate('ui.render')
  const { result: ended, row } = await runScript(api, plugin, command, signal, 'person')
  const id = Promise.withResolvers<string>()
  plugin.onCommandRow = id.resolve
  keepRun(api, plugin, row && { ...row, code: excerpt(code.split('\n').at(-1) ?? '', 200) }, () =>
    Promise.race([id.promise, api.clock.sleep(ROW_MS).then(() => command.tool_use_id)]),
  )
  plugin.command = undefined
  api.ui.invalidate('ui.render')
  const text = printable([ended.deny ?? ended.result, ...(ended.context ?? [])].join('\n')) || '(no output)'
  const exitCode = Number(ended.deny !== undefined || ended.isEnd === true)
  // Claude Code keeps the command without its arguments.
  return { text, context: [`The user ran this script: ${code}`], exitCode }
}
