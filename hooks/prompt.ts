// All that the plugin adds to a request. It stays under 4,000 bytes, apart from the listing.

export const TOOL = 'mcp__codemode__codemode'

export const DESCRIPTION = `Run JavaScript that calls your tools. Only what it prints or returns enters your context. Each call meets the usual permission rules.

code is the body of an async function (TypeScript works). No fs, fetch, process or imports.
- await tools.Read({file_path}) → whole text with LF, no line numbers; for await (const line of lines(path)) for a huge file
- tools.Write({file_path, content}), tools.Edit({file_path, old_string, new_string, replace_all?}), tools.Agent and the rest → a string. await undo() reverts this script's file changes, commands' too unless git-ignored
- await $\`git log \${value}\` quotes each value → {stdout, exitCode}, stderr included, final newlines trimmed; chain .text() .lines() .json() .bytes() .stdin(data) .nothrow() .cwd(dir) .env({}) .timeout(ms) .start(). For a command in a string: tools.Bash({command}) → its output
- tools.grep({pattern, path?, glob?}) → "file:line: text" lines or "No matches found", files relative to path
- await mcp.server.tool(args) → parsed data if JSON, else text. parseData(result) opens {result} or {content} wrappers, reads Python literals, JSON lines or JSON in prose, and passes data through. Deferred tools need no loading
- await paginate(mcp.server.tool, args?) → all items; await retry(() => call) backs off
- searchTools(words), api(...tools, servers or globals) → signatures; peek(await tool(args)) prints a result's shape. Look before guessing
- CSV, YAML, TOML .parse/.stringify (CSV rows: objects of strings); await editData(path, doc => {…}) edits one of those or JSON, keeping comments; HTML and XML .parse(text).querySelectorAll; XLSX.parse, CSV.rows(path), readBytes, writeBytes, gunzip, sql, path, sleep, diff(a, b), crypto, Intl
- await ask(prompt, {choices?, schema?}) → a small model's answer, to judge text
- await scripts.NAME(args) runs a saved .codemode/NAME.js; store(key, json) and load(key) keep data between scripts
- text(v), console.log(v) or return v prints, pictures too
A failed or denied call, an error sent as a result or a non-zero exit throws ToolError {denied, exitCode, output, data}. In Promise.all, reads overlap; commands and MCP writes take turns, except in parallel(items, fn, {limit}).
A first line of // @options: {"atomic": true} undoes on any failure; "timeout_ms" sets a time limit.

Example:
const files = await $\`git ls-files '*.ts'\`.lines()
const texts = await Promise.all(files.map(f => tools.Read({file_path: f})))
return files.filter((f, i) => texts[i].includes('TODO'))`

export const INPUT_SCHEMA = {
  type: 'object',
  properties: {
    code: { type: 'string' },
    background: { type: 'boolean', description: 'For a long job: return at once, and be sent the result' },
    resume: {
      type: ['boolean', 'string'],
      description: "true, or a failed run's id: calls identical to its done ones are replayed, not repeated",
    },
    redo: { type: 'array', description: 'Recorded call numbers to make again' },
    done: { type: 'array', description: 'Recorded call numbers to take as done' },
  },
  required: ['code'],
}

export const GUIDELINE = `# Code mode
Use ${TOOL} when one script replaces several calls: a step over many files or items, a result that feeds the next call, or a part, count or join of a large result (JSON, paged API). Prefer it to inline Python or Node. If one call or shell pipeline does the job, or you must read a result to choose the next step, call the tool directly.`

export const BASH_NOTE = `Use Bash when one command or pipeline does the job. In place of many calls, or of inline Python or Node, use ${TOOL}.`

export const WAIT_FOR_USER = 'Wait for them to say how to proceed.'

export const ROSTER_NOTE =
  'Most tools, Read, Edit and Bash included, can only be called from a script here, even for a single call.'

export const listing = (signatures: string): string =>
  `Call these MCP tools from ${TOOL} scripts:\n${signatures.trimEnd()}`

export const scriptNote = (description: string): string => `Call this from a ${TOOL} script. ${description}`
