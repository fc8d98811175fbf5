// Guards a Write that follows a Read: it keeps the file's line endings, and never builds on a stale replay.
import type { EngineInterface } from 'claude-code'
import { asRead, readBytes } from '../files.ts'
import type { Entry } from '../run/record.ts'
import type { Run } from '../state.ts'

type Input = Record<string, unknown>

export function noteRecalled(run: Run, entry: Entry | undefined): void {
  if (entry?.answer.state !== 'done' || entry.path === undefined) return
  const { tool, path, input, answer, at } = entry
  noteFileCall(run, tool, path, input)
  if (tool === 'Read') run.replayed.set(path, { text: answer.text, offset: input.offset, limit: input.limit, at })
}

/** The script's own changes, made now or in the recorded run, are not news to it. */
export function noteFileCall({ plugin, replayed }: Run, tool: string, path: string, input: Input): void {
  const expected = replayed.get(path)
  if (tool === 'Read') plugin.conversation.readByScripts.add(path)
  else if (expected && tool === 'Write')
    replayed.set(path, { text: asRead(String(input.content).replace(/^\ufeff/, '')), at: expected.at })
  else if (expected) {
    const [old, fresh] = [String(input.old_string), () => String(input.new_string)]
    expected.text = input.replace_all ? expected.text.replaceAll(old, fresh) : expected.text.replace(old, fresh)
  }
}

/** Throws if the Write must not happen. */
export async function contentToWrite(
  $: EngineInterface,
  { plugin, replayed }: Run,
  path: string,
  content: string,
): Promise<string> {
  if (!plugin.conversation.readByScripts.has(path)) return content
  const bytes = await readBytes($, path).catch(() => undefined)
  const current = bytes && new TextDecoder().decode(bytes)

  const expected = replayed.get(path)
  if (expected) {
    const isPartial = (expected.offset ?? expected.limit) !== undefined
    const isChanged =
      current === undefined ||
      asRead(current, expected.offset, expected.limit) !== expected.text ||
      (isPartial && (await $.fs.stat(path)).mtimeMs > expected.at)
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
