// Lists each MCP server's tools by mode, with the entry that decided it.
import { TOOL } from '../prompt.ts'
import type { Mode, Plan } from '../protocol.ts'
import { counted } from '../text.ts'
import { serverOf, spelled } from '../host/tools.ts'
import type { Facts } from './facts.ts'

const SETTING_OF: Record<Mode, string> = {
  hidden: 'mcpHidden',
  codemode: 'mcpCodemode',
  deferred: 'mcpDeferred',
  direct: 'mcpDirect',
}
const TOOLS_NAMED = 12

function decision({ placements }: Plan, tool: string): string {
  const placement = placements[tool]
  return placement
    ? `${placement.mode}, by ${SETTING_OF[placement.mode]} ${JSON.stringify(placement.entry)}`
    : 'as Claude Code places them'
}

export const named = (names: string[], showsAll: boolean): string =>
  showsAll || names.length <= TOOLS_NAMED + 1
    ? names.join(', ')
    : `${names.slice(0, TOOLS_NAMED).join(', ')} and ${names.length - TOOLS_NAMED} more (/codemode all)`

export function serverLines(
  { servers, tools, plan }: Pick<Facts, 'servers' | 'tools' | 'plan'>,
  showsAll: boolean,
): string[] {
  const served = tools.filter(tool => tool !== TOOL && serverOf(tool) !== undefined)
  // A server's own name may hold `__`, so the longest one that fits is taken.
  const longestFirst = servers.map(({ name }) => name).sort((a, b) => b.length - a.length)
  const ownerOf = (tool: string): string =>
    longestFirst.find(name => tool.startsWith(`mcp__${spelled(name)}__`)) ?? serverOf(tool) ?? ''
  const names = [...new Set([...longestFirst, ...served.map(ownerOf)])].sort()
  return names.flatMap(name => {
    const own = served.filter(tool => ownerOf(tool) === name)
    const state = servers.find(server => server.name === name)?.state ?? 'connected'
    const groups = [...new Set(own.map(tool => decision(plan, tool)))].sort().map(decided => {
      const members = own
        .filter(tool => decision(plan, tool) === decided)
        .map(tool => tool.slice(`mcp__${name}__`.length))
      return `  ${decided}: ${named(members, showsAll)}`
    })
    return [`${name}: ${counted(own.length, 'tool')}${state === 'connected' ? '' : ` (${state})`}`, ...groups]
  })
}
