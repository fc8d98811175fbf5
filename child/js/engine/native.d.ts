// What Rust gives the modules in this folder. Internal: no script can reach it.

export interface Answer {
  ok: boolean
  denied: boolean
  /** It was cut or never answered, so it may have taken effect. */
  unknown?: boolean
  /** Its arguments were surely wrong, so it was not made. */
  unsent?: boolean
  readOnly?: boolean
  /** The call's input as JSON, with long values cut. */
  input?: string
  truncated: boolean
  rounded?: boolean
  /** The text of a result whose `data` is its structured content. */
  textBeside?: string
  /** The tool sent this failure as a success. */
  isDisguised?: boolean
  /** Each character of `text` stands for a byte. */
  isLatin1?: boolean
  /** Blanks at the ends of a command's output may be missing. */
  isTrimmed?: boolean
  /** Those that were taken off the end of a command's output. */
  lineEnds?: string
  /** It was made within `retry`. */
  isTried?: boolean
  /** It is a read that has waited out a rate limit by itself, as far as it could. */
  hasWaited?: boolean
  /** Absent when there is `data`. */
  text: string
  data?: object
  content?: object[]
  /** What a failure had beside its text. */
  details?: [unknown]
  exitCode?: number
  /** Absent if it was never sent. */
  id?: number
}

export interface ToolEntry {
  name: string
  description: string
  signature?: string
  /** Of a search's hit: its signature and summary, on one short line. */
  line?: string
}

export const native: {
  /** The exports of a module in this folder, which is loaded on first use. */
  load(name: string): any
  web(): any
  /** It serves `new Date()` with no arguments, given the class, and `Date()`. */
  setDateSource(source: (type?: Function) => unknown): void
  /** Tells `localeCompare` where to get the `compare` function for its last two arguments. */
  setCompareSource(source: (locales: unknown, options: unknown) => Function): void
  data(): any
  locale(): any

  /** `stack` says where the script makes the call, by which resume knows the calls of one loop. */
  call(
    tool: string,
    input: string,
    wantsData: boolean,
    stack: string,
    callback: (answer: Answer) => void,
    more: { command?: string; group?: number; item: number; acceptsExit?: boolean },
  ): void
  /** The script goes on from this failed command, so a resume takes it as done. */
  acceptExit(id: number | undefined): void
  /** Counts an error that the script was given as a result. */
  noteUnheeded(error: string): void
  exit(): never
  hasOpenCalls(): boolean
  /** For the calls that are made between the script's last wait and its next. */
  keepOrder(): void
  keepsOrder(): boolean
  /** Asks the host whether this call is known to change nothing. */
  onlyReads(tool: string, input: string): boolean
  roundedInteger(): string | undefined
  /** Waits for the host to put the files back, and gives what that came to, as JSON. */
  undo(run: string | undefined, partial: boolean): string
  /** Describes the scripts in the background, or stops this one. */
  jobs(id: string | undefined): string
  /** How a command that runs beside the script stands, as JSON. */
  beside(file: string, stops: boolean): string
  progress(done: number, total: number | undefined): void
  /** Present if a program reads the result. */
  giveValue?(json: string): void
  /** The script, and by their names the saved ones that it has called. Set by `start` in main.js. */
  running: Map<string, Function>
  /** The calls that the script has made, and that have not reached the engine. */
  takeUnstarted?: () => { begin(): void }[]
  /** Lets the first of them go on, and gives whether there were any. */
  stopWaiting?: (hasTimers: boolean) => boolean

  print(text: string): void
  /** Keeps a place in the output for `fill`. */
  reserve(): number
  fill(place: number, text: string): void
  image(base64: string): void

  /** Milliseconds since 1970. This and the random values are recorded for resume. */
  now(isPrecise: boolean): number
  random(): number
  randomBytes(length: number): Uint8Array
  randomUuid(): string

  setTimer(id: number, ms: number, callback: () => void): void
  clearTimer(id: number): void

  stored(key: string): string | undefined
  store(key: string, json: string | undefined): void

  globalServers: [identifier: string, server: string][]
  toolName(spelt: string): string | undefined
  unlistedName(spelt: string): string | undefined
  /** A tool that its server has got since the script began. It waits for the host to ask the server. */
  lateName(spelt: string): string | undefined
  isPiTool(spelt: string): boolean
  toolKeys(): string[]
  unknownTool(spelt: string): string
  serverName(spelt: string): string | undefined
  serverKeys(): string[]
  keysOfServer(server: string): string[]
  unknownServer(spelt: string): string

  allTools(): ToolEntry[]
  search(query: string, server: string | undefined, limit: number): ToolEntry[]
  signature(tool: string): string | undefined
  /** An MCP tool's input schema, where the host knows it. */
  inputSchema(tool: string): any
  /** Why an MCP tool must not be called with this JSON. */
  wrongArguments(tool: string, input: string): string | undefined
  /** Whether this JSON departs from an MCP tool's schema in any plain way. */
  misfits(tool: string, input: string): boolean
  describeTools(tools: string[]): string
  describeServer(server: string): string
  api(targets: string[]): string

  /** Why a value does not fit a schema, both as JSON. It throws if the schema is not valid. */
  schemaProblem(schema: string, value: string): string | undefined
  /** As JSON, where the host gave any. */
  args?: string
  savedNames(): string[]
  /** A function of `args` and `scripts`, which gives a script as `start` in main.js takes it. */
  savedScript(spelt: string): Function
  /** Ends the run with an error that no script can catch. */
  fail(message: string): never

  shellCommand(parts: string[], values: string[][]): string
  /** For `call`. */
  describeCommand(text: string): string
  /** What kind of HTTP request a command is, if it is one and changes nothing else. */
  requestIn(command: string): 'get' | 'send' | undefined
  /** `settings` is the JSON of a `Settings` in streams.rs. */
  commandWith(bare: string, settings: string): [text: string, command: string]
  matchGlob(pattern: string, paths: string[]): string[]
  /** Those of the absolute paths that no rule keeps from being read. */
  readable(paths: string[]): string[]
}
