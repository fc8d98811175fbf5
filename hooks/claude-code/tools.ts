// What is known of Claude Code's tools by their names.

/** These steer the conversation or run scripts of their own, so a script cannot call them. */
export const CONVERSATION_TOOLS = new Set(
  `mcp__codemode__codemode AskUserQuestion EndConversation EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree
  NoReplyNeeded REPL ReportFindings ScheduleWakeup SendUserMessage Skill StructuredOutput SwitchModel ToolSearch
  Workflow WrapUp Yield`.split(/\s+/),
)

/** Claude Code refuses these, even from a script, until the model has loaded them. */
export const LOADED_FIRST = /^mcp__[^]*?(chrome|browser|computer[-_]use|desktop|remote[-_]devices)[^]*?__/i

/** Each takes a `file_path`, or a `notebook_path`. */
export const FILE_TOOLS = new Set(['Read', 'Write', 'Edit', 'NotebookEdit'])

export const filePathOf = (tool: string, input: Record<string, unknown>): string | undefined =>
  [input.file_path, input.notebook_path].find(
    (path): path is string => FILE_TOOLS.has(tool) && typeof path === 'string',
  )

/** The parts of `mcp__server__tool`, or nothing for a built-in tool. */
export function splitName(name: string): { server: string; tool: string } | undefined {
  const [, server, tool = ''] = /^mcp__(.+?)__(.*)/s.exec(name) ?? []
  return server === undefined ? undefined : { server, tool }
}

export const serverOf = (name: string): string | undefined => splitName(name)?.server

/** A server's name as Claude Code spells it within a tool's name. */
export const spelled = (server: string): string => server.replace(/[^\w-]/g, '_')

export type Definition = { name: string; description?: string; input_schema?: unknown }

/** The mods API gives no schemas, but the requests with which Claude Code counts tokens carry them. */
export const definitionsIn = (body: unknown): Definition[] =>
  typeof body === 'string' && body.includes('"input_schema":') ? (JSON.parse(body).tools ?? []) : []

/** One such request has each server's instructions under `## name`, this plugin's among them. They may hold headings too. */
export const hasInstructions = (body: unknown): body is string =>
  typeof body === 'string' && body.includes('## codemode\\nTools registered')

export function instructionsIn(body: string, tools: string[]): Record<string, string> {
  const servers = new Set(tools.map(serverOf))
  const found: Record<string, string> = {}
  let server = ''
  for (const line of String(JSON.parse(body).messages[0].content).split('\n')) {
    if (line.startsWith('## ') && servers.has(spelled(line.slice(3)))) server = spelled(line.slice(3))
    else found[server] = `${found[server] ?? ''}${line}\n`
  }
  return found
}
