// Draws scripts in the transcript. If a hook here throws, Claude Code draws its own row.
import type { On } from 'claude-code'
import { apiOf } from '../api.ts'
import type { Plugin } from '../state.ts'
import { drawScript } from './draw.tsx'
import { runToDraw } from './kept.ts'

export function drawScripts(on: On, plugin: Plugin): void {
  on('ui.render', { component: 'ToolUse', props: { tool: 'mcp__codemode__codemode' } }, async ($, e) => {
    if (e.viewport) plugin.screen = { rows: e.viewport.rows, columns: e.viewport.columns }
    const [run, folder] = await Promise.all([
      runToDraw(apiOf($), plugin, e.props.tool_use_id, !e.props.isErrored),
      $.session.root(),
    ])
    return drawScript({ elements: $.ui.resolve(e), props: e.props, run, folder })
  })

  // The row above holds the result, since within a group Claude Code draws no result row.
  on('ui.render', { component: 'ToolResult', props: { tool: 'mcp__codemode__codemode' } }, ($, e) => {
    const { Box } = $.ui.resolve(e)
    return <Box />
  })
}
