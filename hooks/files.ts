// Reads files whole, past the host's 4 MiB a range. Callers make sure that the read was allowed.
import type { Api } from './api.ts'
import { RESULT_BYTES } from './protocol.ts'

const RANGE_BYTES = 4 * 1024 * 1024

export const NOT_TEXT =
  'The file is not UTF-8 text. Convert it in a command, such as iconv -f cp1252 -t utf-8 for a file from Windows, or base64.'
export const TOO_LARGE = `passes the limit of ${RESULT_BYTES / 1024 / 1024} MiB for one tool result. Go through a file with for await (const line of lines(path)), or filter it in a command.`

export async function readBytes(api: Api, path: string): Promise<Uint8Array> {
  const { kind, size } = await api.fs.stat(path)
  if (kind !== 'file') throw new Error(`${path} is not a regular file.`)
  if (size > RESULT_BYTES) throw new Error(`The result, ${size} bytes, ${TOO_LARGE}`)
  const bytes = new Uint8Array(size)
  for (let offset = 0; offset < size; offset += RANGE_BYTES) {
    const length = Math.min(RANGE_BYTES, size - offset)
    const { base64 } = await api.fs.readRange(path, offset, length)
    if (bytes.subarray(offset).setFromBase64(base64).written < length)
      throw new Error(`${path} changed while it was read.`)
  }
  return bytes
}

/** As the host's Read gives it: LF, no BOM, and lines counted from 1. */
export function asRead(text: string, offset?: unknown, limit?: unknown): string {
  const whole = text.replaceAll('\r\n', '\n')
  if (offset === undefined && limit === undefined) return whole
  const first = Math.max(Number(offset ?? 1), 1) - 1
  return whole
    .split('\n')
    .slice(first, limit === undefined ? undefined : first + Number(limit))
    .join('\n')
}

/** Differs once the file has changed. */
export async function stampOf(api: Api, path: string): Promise<string> {
  return api.fs.stat(path).then(
    ({ mtimeMs, size }) => `${mtimeMs} ${size}`,
    () => '',
  )
}
