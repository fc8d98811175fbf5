// Reads what a call changed out of Claude Code's record of it.
import type { BuiltinToolResults } from 'claude-code'
import type { Change } from '../protocol.ts'

function changesByBash({ bashEditDiff: diff }: BuiltinToolResults['Bash']): Change[] {
  if (!diff) return []
  const paths = new Set([...diff.files.map(file => file.filePath), ...(diff.changedFiles ?? [])])
  return Array.from(paths, path => {
    const file = diff.files.find(({ filePath }) => filePath === path)
    const isDeleted = file?.deleted || diff.deletedFiles?.includes(path)
    const kind = file?.created || diff.createdFiles?.includes(path) ? 'created' : isDeleted ? 'deleted' : 'changed'
    return { path, kind, hunks: file?.hunks ?? [], counts: diff.changedLines?.[diff.changedFiles?.indexOf(path) ?? -1] }
  })
}

export function changesIn(tool: string, result: unknown): Change[] {
  if (typeof result !== 'object' || result === null) return []
  if (tool === 'Bash') return changesByBash(result as BuiltinToolResults['Bash'])
  if (tool === 'NotebookEdit') {
    const { notebook_path: path, error } = result as BuiltinToolResults['NotebookEdit']
    return error ? [] : [{ path, kind: 'changed', hunks: [] }]
  }
  if (tool !== 'Edit' && tool !== 'Write') return []
  const file = result as BuiltinToolResults['Edit' | 'Write']
  if (file.staged || ('content' in file && file.content === file.originalFile)) return []
  const isNew = 'type' in file && file.type === 'create'
  const path = file.filePath
  return [
    isNew
      ? { path, kind: 'created', hunks: [], content: file.content }
      : { path, kind: 'changed', hunks: file.structuredPatch },
  ]
}
