// Adds up the files that a script's calls changed, from the host's records of those calls.
import type { BuiltinToolResults } from 'claude-code'
import type { CodemodeFileRow, CodemodeRun } from '../transcript.d.ts'
import { clipped, clippedPath } from './printable.ts'

type Hunk = BuiltinToolResults['Edit']['structuredPatch'][number]
type Change = {
  path: string
  kind: CodemodeFileRow['kind']
  hunks: Hunk[]
  counts?: { added: number; removed: number } | null
}

const FILES_KEPT = 50
const PATH_CHARS = 160
const LINE_CHARS = 200
const FILE_DIFF_CHARS = 4000
const RUN_DIFF_CHARS = 16_000

const marked = (lines: string[], marks: string): number => lines.filter(line => marks.includes(line[0] ?? ' ')).length

function wholeFile(content: string): Hunk[] {
  const lines = content
    .replace(/\n$/, '')
    .split('\n')
    .map(line => `+${line}`)
  return content === '' ? [] : [{ oldStart: 0, oldLines: 0, newStart: 1, newLines: lines.length, lines }]
}

function changesByBash({ bashEditDiff: diff }: BuiltinToolResults['Bash']): Change[] {
  if (!diff) return []
  const paths = new Set([...diff.files.map(file => file.filePath), ...(diff.changedFiles ?? [])])
  return Array.from(paths, path => {
    const file = diff.files.find(({ filePath }) => filePath === path)
    const kind =
      file?.created || diff.createdFiles?.includes(path)
        ? 'created'
        : file?.deleted || diff.deletedFiles?.includes(path)
          ? 'deleted'
          : 'changed'
    return { path, kind, hunks: file?.hunks ?? [], counts: diff.changedLines?.[diff.changedFiles?.indexOf(path) ?? -1] }
  })
}

function changesIn(tool: string, result: unknown): Change[] {
  if (typeof result !== 'object' || result === null) return []
  if (tool === 'Bash') return changesByBash(result as BuiltinToolResults['Bash'])
  if (tool === 'NotebookEdit') {
    const { notebook_path: path, error } = result as BuiltinToolResults['NotebookEdit']
    return error ? [] : [{ path, kind: 'changed', hunks: [] }]
  }
  if (tool !== 'Edit' && tool !== 'Write') return []
  const file = result as BuiltinToolResults['Edit' | 'Write']
  if (file.staged) return []
  if ('type' in file && file.type === 'create')
    return [{ path: file.filePath, kind: 'created', hunks: wholeFile(file.content) }]
  const isSame = 'content' in file && file.content === file.originalFile
  return isSame ? [] : [{ path: file.filePath, kind: 'changed', hunks: file.structuredPatch }]
}

/** As much of a hunk as fits, under a header that counts only those lines, so that it still parses. */
function hunkWithin({ oldStart, newStart, lines }: Hunk, room: number): { text: string; isCut: boolean } {
  const kept: string[] = []
  for (const line of lines) {
    const shown = clipped(line, LINE_CHARS)
    room -= shown.length + 1
    if (room < 0) break
    kept.push(shown)
  }
  const header = `@@ -${oldStart},${marked(kept, ' -')} +${newStart},${marked(kept, ' +')} @@`
  return { text: marked(kept, '+-') === 0 ? '' : `${header}\n${kept.join('\n')}\n`, isCut: kept.length < lines.length }
}

export class Changes {
  readonly #files = new Map<string, CodemodeFileRow>()
  #diffRoom = RUN_DIFF_CHARS

  add(tool: string, result: unknown): void {
    for (const { path, kind, hunks, counts } of changesIn(tool, result)) {
      const file = this.#files.get(path) ?? {
        path: clippedPath(path, PATH_CHARS),
        kind,
        added: 0,
        removed: 0,
        diff: '',
        isCut: false,
      }
      if (this.#files.size >= FILES_KEPT && !this.#files.has(path)) file.isCut = true
      this.#files.set(path, file)
      if (kind !== 'changed') file.kind = kind
      const lines = hunks.flatMap(hunk => hunk.lines)
      file.added += counts?.added ?? marked(lines, '+')
      file.removed += counts?.removed ?? marked(lines, '-')
      for (const hunk of hunks) this.#keep(file, hunk)
      file.isCut ||= hunks.length === 0 && file.added + file.removed > 0
    }
  }

  #keep(file: CodemodeFileRow, hunk: Hunk): void {
    if (file.isCut) return
    const { text, isCut } = hunkWithin(hunk, Math.min(this.#diffRoom, FILE_DIFF_CHARS - file.diff.length))
    file.diff += text
    file.isCut = isCut
    this.#diffRoom -= text.length
  }

  get totals(): Pick<CodemodeRun, 'fileCount' | 'added' | 'removed' | 'files'> {
    const files = [...this.#files.values()]
    const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0)
    return { fileCount: files.length, added: sum('added'), removed: sum('removed'), files: files.slice(0, FILES_KEPT) }
  }
}
