// Guards a Write that follows a Read: it keeps the file's line endings, and never builds on a stale replay.
import type { Api } from '../api.ts'
import { readBytes } from '../files.ts'
import type { NestedCall } from '../state.ts'

/** Throws if the Write must not happen. */
export async function contentToWrite(
  api: Api,
  { run, guard }: NestedCall,
  path: string,
  content: string,
): Promise<string> {
  const { readByScripts } = run.plugin.conversation
  if (guard) {
    const file = await api.fs.stat(path).catch(() => undefined)
    if (file && file.mtimeMs > guard.since) throw new Error(`${path} ${guard.refusal}`)
    if (guard.wasRead) readByScripts.add(path)
  }
  if (!readByScripts.has(path)) return content
  const bytes = await readBytes(api, path).catch(() => undefined)
  const current = bytes && new TextDecoder().decode(bytes)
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
