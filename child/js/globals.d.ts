// The globals of a codemode script, apart from `tools` and `mcp`, whose types depend on what is
// connected, and the standard ones such as `console` and `URL`, which TypeScript's own libraries declare.

interface ImageBlock {
  type: 'image'
  data: string
  mimeType: string
}

/** What a refused or failed call rejects with. */
declare class ToolError extends Error {
  tool: string
  denied: boolean
  /** The result, if a tool sent its error as one. Through the gateway, also an error's structured content or JSON-RPC data. */
  data?: any
  exitCode?: number
  output?: string
  truncated?: true
}

/** Adds to the output. Strings go as they are, and the rest as compact JSON. */
declare function text(...values: unknown[]): void
/** Shows the model a picture, from an image block or a data URL. */
declare function image(picture: ImageBlock | string): void
/** Ends the script with success. It cannot be caught. */
declare function exit(): never
/** Keeps JSON for later scripts, if this one succeeds. `load(key)` gives it back, and `undefined` removes the key. */
declare function store(key: string, value: unknown): void
/** What `store` has kept, or `undefined`. */
declare function load(key: string): any

/**
 * Puts back all the files that this script, or the failed `run`, changed with the file tools or, in a git repository, with
 * commands. If it cannot put back all of those, it throws and names them; `partial` takes what it can. What commands changed
 * elsewhere, in ignored files such as .env or in git's index stays, and `skipped` has what undo saw of that. MCP calls are not undone.
 * A first line of // @options: {"atomic": true} does this on any failure.
 */
declare function undo(options?: {
  run?: string
  partial?: boolean
}): Promise<{ restored: string[]; removed: string[]; skipped: { path: string; reason: string }[] }>

/**
 * All the items of a list that is paged by cursor, token, page number or offset, from the page that `args` names.
 * It waits out a tool's rate limits, and throws rather than give a part. `how` is needed only when its error asks for it.
 * `tool` may be your own function of `{ cursor }`, `{ page }` or `{ offset }` that gives the whole response.
 */
declare function paginate<Args, Item = any>(
  tool: (args: Args) => unknown,
  args?: Partial<Args>,
  how?: {
    /** Where a result has its items, and what leads to the next page: a path with dots, or a function. */
    items?: string | ((result: any) => Item[])
    next?: string | ((result: any) => unknown)
    /** The name of the argument that pages. Give one of these. */
    cursor?: string
    page?: string
    offset?: string
  },
): Promise<Item[]>
/**
 * Runs `work` until it succeeds: 5 attempts, with pauses that double from 500 ms or last as long as the server asks,
 * up to `maxWaitMs` (60000). It throws at once if a call in `work` was denied, or may have had an effect, as any
 * command may but a lone `curl` or `gh api` that was turned away. `idempotent` says that all are safe to make twice.
 */
declare function retry<T>(
  work: (attempt: number) => T,
  options?: number | { attempts?: number; delayMs?: number; maxWaitMs?: number; idempotent?: boolean },
): Promise<Awaited<T>>
/**
 * Runs `work` on each item, `limit` at a time (8), and gives the results in order. Its calls may overlap, where other
 * changes take turns in the order made. After a failure it starts no more, and throws.
 */
declare function parallel<Item, T>(
  items: Iterable<Item>,
  work: (item: Item, index: number) => T,
  options?: number | { limit?: number },
): Promise<Awaited<T>[]>
/** Prints each value's shape, with sizes, and a small sample. A long list's inner shape is from a part of it. Of a tool's function, it prints the signature. */
declare function peek(...values: unknown[]): void

/**
 * One paid call to a small model, with no tools and none of the conversation. It gives text, one of `choices`, or a
 * value that fits `schema`: a JSON Schema, or fields as in `{ urgent: 'boolean', tags: ['string'] }`. A reply that is
 * off is asked for once more, and then throws. Use Promise.all for many; a script may make 200 by default.
 */
declare function ask(
  prompt: string,
  options?: AskOptions & { choices?: undefined; schema?: undefined },
): Promise<string>
declare function ask<const T>(prompt: string, options: AskOptions & { choices: readonly T[] }): Promise<T>
declare function ask<T = any>(prompt: string, options: AskOptions & { schema: object | string }): Promise<T>
interface AskOptions {
  system?: string
  model?: string
}
/**
 * The saved scripts: `.codemode/NAME.js` or `.ts`, in the project or the home folder. Each runs within this run, gets
 * its argument as `args`, and gives what it returns. Its first comment describes it. `Object.keys(scripts)` lists them.
 */
declare const scripts: Record<string, (args?: any) => Promise<any>>
/** What a saved script was called with. In any other script it is `{}`. */
declare const args: any

/** Every tool that a script can call. */
declare const ALL_TOOLS: { name: string; description: string }[]
/** The best matches, 8 by default. Printed, each takes one line, in which `…` stands for types that `api` shows. */
declare function searchTools(
  query: string,
  options?: { limit?: number; namespace?: string },
): { name: string; description: string; signature: string }[]
/** The TypeScript declaration of a tool, or one block for several. */
declare function describeTool(name: string | string[]): string
/** The TypeScript declarations of a server's tools. */
declare function describeNamespace(server: string): string
/** TypeScript declarations for tools, servers and globals, or for the best matches of other words. */
declare function api(...namesOrQueries: string[]): string

/** Tables as text. A bad row throws with its line. */
declare const CSV: {
  /** Rows as objects of strings. Finds the delimiter, and skips a BOM, empty rows and a title above the header. */
  parse(text: string, options?: CsvOptions): any[] & { columns?: string[] }
  /** `for await (const row of CSV.rows(path))` reads a file of any size through Read, in constant memory. */
  rows(path: string, options?: CsvOptions & { encoding?: string }): AsyncIterable<any>
  /** Rows are objects or arrays. Text that a spreadsheet would run gets a leading `'`, unless `formulas` is set. */
  stringify(
    rows: object[],
    options?: {
      delimiter?: string
      columns?: string[]
      header?: boolean
      newline?: string
      bom?: boolean
      formulas?: boolean
    },
  ): string
}
interface CsvOptions {
  delimiter?: string
  /** `false` gives each row as an array. */
  header?: boolean
  /** Names for a file that has no header. */
  columns?: string[]
  /** How many lines stand above the header. */
  skipLines?: number
  comment?: string
  trim?: boolean
  /** Allows rows with too few or too many cells. */
  ragged?: boolean
  /** Gives numbers, booleans and null where nothing is lost. */
  dynamicTyping?: boolean
}
/**
 * Changes a JSON, JSONC, YAML, TOML or CSV file, and keeps its comments and every byte of what did not change. `change`
 * alters the document, or returns a new one. A CSV file's is its rows. It gives whether the file was written.
 */
declare function editData(
  path: string,
  change: (doc: any) => unknown,
  /** `format` is for a name that does not show it. `all` gives a YAML file's documents as an array. */
  options?: { format?: 'json' | 'yaml' | 'toml' | 'csv'; all?: boolean; formulas?: boolean } & CsvOptions,
): Promise<boolean>
/** YAML 1.2 with merge keys. `!Ref x` reads as `{ '!Ref': 'x' }`, and `0755` as text. A parsed value keeps its text and comments. */
declare const YAML: {
  parse(text: string): any
  /** Each document of a text that has several. */
  parseAll(text: string): any[]
  stringify(value: unknown, options?: { indent?: number; sortKeys?: boolean }): string
}
/** Dates are `Date`s. A parsed value keeps its text and comments. */
declare const TOML: { parse(text: string): any; stringify(value: object): string }
/** Parses a page as a browser does, to be read as the DOM is. */
declare const HTML: { parse(text: string): HtmlNode }
/** Read as `HTML.parse` is. Names keep their case, and a selector finds `<dc:title>` as `title` or `dc\\:title`. */
declare const XML: { parse(text: string): HtmlNode }
/** Also has the DOM's other ways to read, such as `closest`, `children`, `dataset` and `outerHTML`. */
interface HtmlNode {
  querySelector(selector: string): HtmlNode | null
  querySelectorAll(selector: string): HtmlNode[]
  getAttribute(name: string): string | null
  remove(): void
  readonly tagName: string
  readonly textContent: string
  /** A line for each block, without scripts and styles. */
  readonly innerText: string
}
/**
 * Reads JSON, also with NaN or comments, or a Python literal, alone or inside Markdown. JSON lines give an array; with
 * `lines`, so does a single line. It opens `{ result }`, `{ content }` and text blocks, and passes other data through.
 * Plain text in `{ content }` comes back as a string.
 */
declare function parseData(result: unknown, options?: { lines?: boolean }): any
/** A unified diff, or '' for no change. Objects are compared as indented JSON. */
declare function diff(
  before: string | object,
  after: string | object,
  options?: { path?: string; context?: number },
): string
/**
 * `for await (const line of lines(path))` reads a file of any size through Read, in constant memory. Lines have no LF
 * or CRLF. The encoding is UTF-8 unless named.
 */
declare function lines(path: string, options?: { encoding?: string }): AsyncIterable<string>
/** A file of up to 16 MiB, as a Buffer, through Read or else `cat`. */
declare function readBytes(path: string): Promise<Uint8Array>
/** Writes a file through Write. For base64, pass `Buffer.from(text, 'base64')`. */
declare function writeBytes(path: string, bytes: Uint8Array | ArrayBuffer): Promise<void>
/** Unpacks gzip to a Buffer. */
declare function gunzip(bytes: Uint8Array | ArrayBuffer): Uint8Array
declare const XLSX: {
  /**
   * Each sheet's rows, by its name, as arrays from A1 on. An empty cell is null, a date a Date in UTC, and a formula its
   * saved value. With `header` (true, or the number of the header's row), rows are objects, with their names trimmed.
   */
  parse(bytes: Uint8Array | ArrayBuffer, options?: { header?: boolean | number }): Record<string, any[]>
}
/**
 * sql`select * from t where name = ${name} and id in (${ids})` gives the query, with each value as a literal. A value
 * with a backslash, or a name, needs the dialect: sql.postgres`…`. A list of lists gives the rows after VALUES.
 */
declare const sql: SqlTag &
  Record<
    | 'postgres'
    | 'mysql'
    | 'sqlite'
    | 'duckdb'
    | 'mssql'
    | 'oracle'
    | 'snowflake'
    | 'clickhouse'
    | 'bigquery'
    | 'databricks',
    SqlTag
  >
interface SqlTag {
  (parts: TemplateStringsArray, ...values: unknown[]): string
  /** The name of a table or column, in its parts. */
  id(...names: string[]): object
  /** Goes in as it is, such as another query. */
  raw(text: string): object
}
/** As in Node, but with no working folder: `resolve` needs an absolute part. */
declare const path: {
  sep: '/'
  join(...paths: string[]): string
  resolve(...paths: string[]): string
  relative(from: string, to: string): string
  normalize(path: string): string
  dirname(path: string): string
  basename(path: string, suffix?: string): string
  extname(path: string): string
  isAbsolute(path: string): boolean
  parse(path: string): { root: string; dir: string; base: string; ext: string; name: string }
  format(parts: { root?: string; dir?: string; base?: string; ext?: string; name?: string }): string
}
/** Waits for that many milliseconds. */
declare function sleep(ms: number): Promise<void>
