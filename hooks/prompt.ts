// All that the plugin adds to a request. It stays under 3,200 bytes, apart from the listing.

export const TOOL = 'mcp__codemode__codemode'

export const DESCRIPTION = `Run JavaScript that calls your tools. Only what it prints or returns enters your context. Each call meets the usual permission rules.

code is the body of an async function (TypeScript works). No fs, fetch, process or imports.
- await tools.Read({file_path}) → the whole text, no line numbers
- await tools.Bash({command}) → stdout and stderr as one string, end trimmed
- tools.Write({file_path, content}), tools.Edit({file_path, old_string, new_string, replace_all?}), tools.Agent and your other tools: their usual arguments → a string
- await mcp.server.tool(args) → parsed data if the result is JSON, else its text
- await $\`git log \${value}\` quotes each value → {stdout, exitCode}; chain .text(), .lines(), .json() or .nothrow()
- tools.grep({pattern, path?, glob?}) → "file:line: text" lines or "No matches found", with files relative to path
- A failed or denied call, or a non-zero exit, throws a ToolError {denied, exitCode, output}. Promise.all runs calls in parallel.
- text(v), console.log(v) or return v to print; image(await tools.Read(…)) to see a picture
- store(key, json) and load(key) keep data between scripts
- searchTools(words) → [{name, signature}]; api(toolOrServer) → its types. Print these before guessing arguments.
Time limit: 120 s by default; raise it with a first line of // @options: {"timeout_ms": 600000}

Example:
const files = await $\`git ls-files '*.ts'\`.lines()
const texts = await Promise.all(files.map(f => tools.Read({file_path: f})))
return files.filter((f, i) => texts[i].includes('TODO'))`

export const INPUT_SCHEMA = {
  type: 'object',
  properties: {
    code: { type: 'string' },
    resume: {
      type: ['boolean', 'string'],
      description:
        "true, or a failed run's id: calls with the same tool and arguments as its done ones are replayed, not repeated",
    },
    redo: { type: 'array', description: 'Recorded call numbers to make again' },
    done: { type: 'array', description: 'Recorded call numbers to take as done' },
  },
  required: ['code'],
}

export const GUIDELINE = `# Code mode
Use ${TOOL} when one script can replace several tool calls: the same step over many files or items, a chain where one result feeds the next call, or a large result (log, JSON, paged API) of which you need only a part, a count or a join. Prefer it to inline Python or Node. For a single call, or when you must read a result to choose the next step, call the tool directly.`

export const BASH_NOTE = `To batch, chain or filter several calls, or in place of inline Python or Node, use ${TOOL}. Use Bash for one command.`

export const ROSTER_NOTE =
  'Most tools, Read, Edit and Bash included, can only be called from a script here, even for a single call.'

export const listing = (signatures: string): string =>
  `Call these MCP tools from ${TOOL} scripts:\n${signatures.trimEnd()}`

export const scriptNote = (description: string): string => `Call this from a ${TOOL} script. ${description}`
