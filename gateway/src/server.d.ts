/** What every server has beside its tools. Lists come whole, with all their pages. */
interface ServerFeatures {
  resources: {
    list(): Promise<{ uri: string; name: string; description?: string; mimeType?: string }[]>
    templates(): Promise<{ uriTemplate: string; name: string; description?: string; mimeType?: string }[]>
    /** `blob` is base64. */
    read(uri: string): Promise<{ contents: { uri: string; mimeType?: string; text?: string; blob?: string }[] }>
  }
  prompts: {
    list(): Promise<
      { name: string; description?: string; arguments?: { name: string; description?: string; required?: boolean }[] }[]
    >
    get(
      name: string,
      args?: Record<string, string>,
    ): Promise<{ description: string; messages: { role: 'user' | 'assistant'; content: any }[] }>
  }
}

/** A tool as `tools.mcp__server__tool` calls it. */
type AsText<Tool extends (args: any) => unknown> = (...args: Parameters<Tool>) => Promise<string>
