// All that the plugin adds to a request. It stays under 2,000 bytes, apart from the listing: `api()` and errors tell the rest.

export const TOOL = 'mcp__codemode__codemode'

export const DESCRIPTION = `Run async JavaScript that calls your tools. You see only what it prints or returns. No fs, fetch or imports.
tools.Read({file_path}) → whole text, LF, no line numbers. tools.Edit and the rest → a string
$\`git log \${value}\` quotes values → {stdout, exitCode}, stderr included, final newlines trimmed; chain .text() .lines() .json() .nothrow() .cwd(dir) .stdin(text) .start()
mcp.server.tool(args) → parsed JSON, else text; deferred tools need no loading. Use parseData(result) for data in {content}, {result} or Python literals; paginate(mcp.server.tool, args) → all items
CSV (rows: objects of strings), YAML, TOML .parse/.stringify; editData(path, doc => {…}) edits those or JSON, keeping comments
ask(prompt, {choices}) → a small model's verdict; store(key, json), load(key)
api(...names) explains tools, servers and globals like HTML, XML, XLSX, lines, readBytes, gunzip, sql (quoting), diff, retry, undo, scripts (saved). searchTools(words); peek(value) prints a shape. Look before guessing
Await calls; a failure or non-zero exit throws. Changes take turns in each folder and server, except in parallel(items, fn).
Line 1 // @options: {"atomic": true} undoes on failure, git-ignored files aside`

// A failure says how to use the last three.
export const INPUT_SCHEMA = {
  type: 'object',
  properties: {
    code: { type: 'string' },
    background: { type: 'boolean' },
    resume: { type: ['boolean', 'string'], description: "Replays a failed run's identical calls" },
    redo: { type: 'array' },
    done: { type: 'array' },
  },
  required: ['code'],
}

export const GUIDELINE = `# Code mode
Use ${TOOL} when one script replaces several calls: many items, a result that feeds the next call, a count or join of large or paged data. If you must read a result to go on, call directly.`

export const BASH_NOTE = `Use Bash for one command or pipeline, and ${TOOL} in place of inline Python or Node.`

export const WAIT_FOR_USER = 'Wait for them to say how to proceed.'

export const ROSTER_NOTE =
  'Most tools, Read, Edit and Bash included, can only be called from a script here, even for a single call.'

export const listing = (signatures: string): string =>
  `Call these MCP tools from ${TOOL} scripts:\n${signatures.trimEnd()}`

export const scriptNote = (description: string): string => `Call this from a ${TOOL} script. ${description}`
