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
  /** Through the gateway: the error's structured content, or its JSON-RPC data. */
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
/** Keeps JSON for later scripts, if this one succeeds. `undefined` removes the key. */
declare function store(key: string, value: unknown): void
declare function load(key: string): any

declare const ALL_TOOLS: { name: string; description: string }[]
declare function searchTools(
  query: string,
  options?: { limit?: number; namespace?: string },
): { name: string; description: string; signature: string }[]
/** These three give TypeScript declarations. */
declare function describeTool(name: string): string
declare function describeNamespace(server: string): string
declare function api(...namesOrQueries: string[]): string
