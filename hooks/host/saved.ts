// Files in which the host has saved part of an MCP result. A server can write the notes that name them,
// so a note is followed only to a file that the host made for this very call.
import type { ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import { resultsFolder } from '../paths.ts'
import { serverOf, spelled } from './tools.ts'
import { readBytes } from '../files.ts'

/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_SLACK_MS = 20
const LABEL = /^\[(?:Audio from (.+?)|Resource from (.+?) at (.*?))\] /
const SAVED_MEDIA = /^Binary content \((.*), [^,]+\) saved to (.+)$/

/** `stem` is how the host starts such a file's name. */
export async function readSaved(api: Api, path: string, stem: string, startedAt: number): Promise<Uint8Array> {
  const prefix = `${await resultsFolder(api)}/${stem}-`
  const isNamed = path.startsWith(prefix) && /^(\d+-)?[a-z\d]+\.[a-z\d]+$/i.test(path.slice(prefix.length))
  const file = isNamed ? await api.fs.stat(path).catch(() => undefined) : undefined
  if (file?.kind !== 'file' || file.isLink || file.mtimeMs < startedAt - CLOCK_SLACK_MS) {
    throw new Error('The result is a note that names no file saved for this call, so it was not followed.')
  }
  return readBytes(api, path)
}

/** Undoes the labels and notes that the host puts in place of a result's resources and audio. */
export async function withResources(
  api: Api,
  tool: string,
  ran: ToolCallResult,
  startedAt: number,
): Promise<ToolCallResult> {
  const server = serverOf(tool)
  if (server === undefined || !Array.isArray(ran.result) || ran.isError) return ran
  const restore = async (block: { text?: string }): Promise<object[]> => {
    const [label, audioFrom, resourceFrom, uri] = LABEL.exec(block.text ?? '') ?? []
    if (label === undefined || spelled(audioFrom ?? resourceFrom ?? '') !== server) return [block]
    const text = block.text?.slice(label.length) ?? ''
    const [, mimeType, path] = SAVED_MEDIA.exec(text) ?? []
    if (path === undefined) return text === '' ? [] : [{ type: 'text', text }]
    const data = (await readSaved(api, path, `mcp-${server}-blob`, startedAt)).toBase64()
    return [
      uri === undefined
        ? { type: 'audio', data, mimeType }
        : { type: 'resource', resource: { uri, mimeType, blob: data } },
    ]
  }
  return { result: (await Promise.all(ran.result.map(restore))).flat(), context: ran.context }
}
