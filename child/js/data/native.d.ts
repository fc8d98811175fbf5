// What src/data/ provides. Strings must be well formed.

export interface CsvOptions {
  caller: string
  /** Characters are given by their codes. */
  delimiter?: number
  comment?: number
  trim?: boolean
  skipLines?: number
  hasHeader: boolean
  columns?: string[]
  ragged: boolean
  wantsOutline?: boolean
  /** For a part of a file: whether another follows, and after the first, how many lines came before. */
  hasMore?: boolean
  linesBefore?: number
}

export interface CsvTable {
  rows: any[]
  /** The columns as the header names them, and as the rows do. */
  names?: string[]
  keys?: string[]
  delimiter: string
  trim: boolean
  /** The outline: for the header and each row, its start and the end of each cell. */
  offsets: number[][]
  /** If more follows: how many lines were read, and the start of a row that the text ends in. */
  lines?: number
  rest?: string
}

/** Where a value stands in a text. */
export interface Node {
  kind: 'scalar' | 'list' | 'map' | 'alias' | 'header' | 'listHeader'
  start: number
  end: number
  entries?: Outlined[]
  /** The rest is YAML's. `mark` is after the `:` or `-` before the value, and `inner` after its tag and anchor. */
  mark: number
  inner: number
  anchor?: string
  isBlock?: boolean
  /** Set where `mark` has been moved past a tag. */
  hasTag?: boolean
}

export interface Outlined {
  start: number
  /** An item has none, nor has YAML's `<<`. */
  key?: string
  keyNode?: Node
  node: Node
}

/** How the texts that were parsed spelled their scalars. */
export interface Spellings {
  isEmpty(): boolean
  /** Where a value was read, if it ever had an unusual spelling: under this key, and under some others. */
  find(key: string, value: string | number): { key: string; text?: string }[]
}

/** A parsed page. Nodes are numbers, and the document is 0. */
export interface Tree {
  select(node: number, selector: string, limit: number): number[]
  matches(node: number, selector: string): boolean
  children(node: number): number[]
  parent(node: number): number | undefined
  next(node: number): number | undefined
  previous(node: number): number | undefined
  name(node: number): string
  attribute(node: number, name: string): string | undefined
  attributeNames(node: number): string[]
  text(node: number): string
  visibleText(node: number): string
  outerHtml(node: number): string
  innerHtml(node: number): string
  remove(node: number): void
}

/** Takes in bytes, or gives the digest when given none. */
export interface Hasher {
  (bytes: Uint8Array): void
  (bytes: undefined): Uint8Array<ArrayBuffer>
}

export const data: {
  parseCsv(text: string, options: CsvOptions): CsvTable
  writeCsv(
    rows: unknown[][],
    options: { delimiter: number; newline: string; formulas: boolean; quotes: boolean; onMark(start?: string): void },
  ): string
  parseYaml(text: string, tagged: (tag: string, value: unknown) => unknown, aliased: (value: unknown) => unknown): any[]
  writeYaml(plain: unknown, indent: number, isCompact: boolean): string
  outlineYaml(text: string): Outlined[]
  yamlSpellings: Spellings
  olderYamlType(text: string): 'boolean' | 'number' | 'date' | undefined
  parseToml(text: string, date: (text: string) => unknown): any
  writeToml(plain: unknown): string
  outlineToml(text: string): (Outlined & { path: string[] })[]
  tomlSpellings: Spellings
  outlineJson(text: string): Node | undefined
  parseHtml(text: string): Tree
  parseXml(text: string): Tree
  parseXlsx(bytes: Uint8Array, date: (time: string | number) => unknown): [string, unknown[][]][]
  gunzip(bytes: Uint8Array): Uint8Array<ArrayBuffer>
  parseLoose(text: string, lines: boolean): any
  /** The first two JSON values in a command's output. */
  findJson(output: string): string[]
  exactJson(json: string): string
  diff(before: string, after: string, context: number): string
  hasher(name: string, key: Uint8Array | undefined): Hasher | undefined
}
