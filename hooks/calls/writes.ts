// Guards a Write that follows a Read: it keeps the file's line endings, and never builds on a stale replay.
import type { EngineInterface } from 'claude-code'
import { asRead, readBytes } from './files.ts'

type Input = Record<string, unknown>

/** For each file that a replayed Read showed, what the script believes that it holds. */
export type Replayed = Map<string, { text: string; offset?: unknown; limit?: unknown; at: number }>

/** Read gives these files with LF and no BOM, whatever they hold. */
const readByScripts = new Set<string>()

export const wasReadByScript = (path: string | undefined): boolean => path !== undefined && readByScripts.has(path)
export const forgetReads = (): void => readByScripts.clear()

export function noteReplayedRead(replayed: Replayed, path: string, input: Input, text: string, at: number): void {
  readByScripts.add(path)
  replayed.set(path, { text, offset: input.offset, limit: input.limit, at })
}

/** The script's own changes, made now or in the recorded run, are not news to it. */
export function noteFileCall(replayed: Replayed, tool: string, path: string, input: Input): void {
  const believed = replayed.get(path)
  if (tool === 'Read') readByScripts.add(path)
  else if (believed && tool === 'Write')
    replayed.set(path, { text: asRead(String(input.content).replace(/^\ufeff/, '')), at: believed.at })
  else if (believed) {
    const [old, fresh] = [String(input.old_string), () => String(input.new_string)]
    believed.text = input.replace_all ? believed.text.replaceAll(old, fresh) : believed.text.replace(old, fresh)
  }
}

/** Throws if the Write must not happen. */
export async function contentToWrite(
  $: EngineInterface,
  path: string,
  content: string,
  replayed: Replayed,
): Promise<string> {
  if (!readByScripts.has(path)) return content
  const bytes = await readBytes($, path).catch(() => undefined)
  const current = bytes && new TextDecoder().decode(bytes)

  const believed = replayed.get(path)
  if (believed) {
    const isPartial = (believed.offset ?? believed.limit) !== undefined
    const isChanged =
      current === undefined ||
      asRead(current, believed.offset, believed.limit) !== believed.text ||
      (isPartial && (await $.fs.stat(path)).mtimeMs > believed.at)
    if (isChanged)
      throw new Error(
        `${path} has changed since the Read that was replayed, so this Write could lose newer content. Use Edit, or leave this file to a script of its own that reads it afresh.`,
      )
  }
  if (bytes === undefined || current === undefined) return content
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe
  const hasBom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf && !content.startsWith('\ufeff')
  return (hasBom ? '\ufeff' : '') + withLineEndingsOf(isUtf16 ? current.replaceAll('\0', '') : current, content, path)
}

export function withLineEndingsOf(current: string, content: string, path: string): string {
  if (!current.includes('\r\n')) return content
  if (!/(?<!\r)\n/.test(current)) return content.replace(/\r?\n/g, '\r\n')
  if (content.includes('\r\n')) return content
  throw new Error(
    `${path} mixes CRLF and LF, and Read gave it all as LF, so this Write would change its line endings. Use Edit, which keeps them.`,
  )
}
