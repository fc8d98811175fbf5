import { expect, test } from 'claude-code/testing'
import { Changes } from './changes.ts'

const hunk = (...lines: string[]) => ({ oldStart: 1, oldLines: 0, newStart: 1, newLines: 0, lines })

function after(...calls: [string, unknown][]): Changes['totals'] {
  const changes = new Changes()
  for (const [tool, result] of calls) changes.add(tool, result)
  return changes.totals
}

test('the changes to one file add up, and it stays created', () => {
  const { files } = after(
    ['Write', { type: 'create', filePath: '/a', content: 'x\ny\n' }],
    ['Edit', { filePath: '/a', structuredPatch: [hunk('-x', '+z', ' y')] }],
  )
  expect(files).toEqual([
    {
      path: '/a',
      kind: 'created',
      added: 3,
      removed: 1,
      diff: '@@ -0,0 +1,2 @@\n+x\n+y\n@@ -1,2 +1,2 @@\n-x\n+z\n y\n',
      isCut: false,
    },
  ])
})

test('a call that changed nothing lists nothing', () => {
  const same = { type: 'update', filePath: '/a', content: 'x', originalFile: 'x', structuredPatch: [] }
  expect(
    after(['Write', same], ['Edit', { filePath: '/a', staged: true }], ['Edit', 'an error'], ['Bash', { stdout: '' }])
      .fileCount,
  ).toBe(0)
})

test('a diff that is cut still counts every line, and its header fits what is left', () => {
  const [file] = after(['Write', { type: 'create', filePath: '/a', content: 'line\n'.repeat(5000) }]).files
  expect(file).toMatchObject({ added: 5000, isCut: true })
  const [header, ...lines] = file?.diff.trimEnd().split('\n') ?? []
  expect(header).toBe(`@@ -0,0 +1,${lines.length} @@`)
})

test('files past those that are listed are still counted', () => {
  const totals = after(
    ...Array.from({ length: 300 }, (_, at): [string, unknown] => [
      'Edit',
      { filePath: `/${at}`, structuredPatch: [hunk('+x')] },
    ]),
  )
  expect([totals.fileCount, totals.added, totals.files.length]).toEqual([300, 300, 50])
})

test("a command's files count even without their hunks", () => {
  const bashEditDiff = {
    files: [],
    moreFiles: 1,
    changedFiles: ['/gone'],
    changedLines: [{ added: 0, removed: 9 }],
    deletedFiles: ['/gone'],
  }
  expect(after(['Bash', { bashEditDiff }]).files).toEqual([
    { path: '/gone', kind: 'deleted', added: 0, removed: 9, diff: '', isCut: true },
  ])
})
