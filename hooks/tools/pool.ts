// The session's tools as Claude Code last listed them, hidden ones included.

export class Pool {
  /** Changes whenever the names do. */
  revision = 0
  #listed = new Map<string, string>()
  /** Tools that were offered while the list lacked them, such as those that only a subagent has. */
  readonly #others = new Set<string>()

  set(tools: readonly { name: string; description: string }[]): void {
    if (tools.length !== this.#listed.size || tools.some(({ name }) => !this.#listed.has(name))) this.revision += 1
    this.#listed = new Map(tools.map(({ name, description }) => [name, description]))
  }

  add(name: string): void {
    if (this.#listed.has(name) || this.#others.has(name)) return
    this.#others.add(name)
    this.revision += 1
  }

  names(): string[] {
    return [...new Set([...this.#listed.keys(), ...this.#others])]
  }

  isConnected(name: string): boolean {
    return this.#listed.has(name)
  }

  /** Only its start. */
  description(name: string): string {
    return this.#listed.get(name) ?? ''
  }
}
