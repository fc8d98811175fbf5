// Checks kept values as they are read, since whoever can edit the transcript can change them.
import type { CodemodeRun } from '../transcript.d.ts'

type Check = (value: unknown) => boolean

const isText: Check = value => typeof value === 'string'
const isCount: Check = value => Number.isSafeInteger(value) && Number(value) >= 0
const oneOf =
  (...choices: unknown[]): Check =>
  value =>
    choices.includes(value)
const listOf =
  (check: Check): Check =>
  value =>
    Array.isArray(value) && value.every(check)
const shaped =
  (fields: Record<string, Check>): Check =>
  value =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(fields).every(([key, check]) => check(Reflect.get(value, key)))

const isTextOrAbsent: Check = value => isText(value ?? '')

const isRun = shaped({
  version: oneOf(1, 2),
  state: oneOf('running', 'done', 'failed', 'stopped', 'interrupted'),
  callCount: isCount,
  calls: listOf(
    shaped({
      id: Number.isInteger,
      tool: isText,
      target: isText,
      state: oneOf('running', 'waiting', 'done', 'failed', 'denied', 'unknown', 'cancelled'),
      ms: Number.isFinite,
      note: isTextOrAbsent,
    }),
  ),
  printed: isTextOrAbsent,
  fileCount: isCount,
  added: isCount,
  removed: isCount,
  files: listOf(
    shaped({
      path: isText,
      kind: oneOf('created', 'changed', 'deleted'),
      added: isCount,
      removed: isCount,
      diff: isText,
      isCut: oneOf(true, false),
    }),
  ),
  summary: isTextOrAbsent,
})

export const asRun = (value: unknown): CodemodeRun | undefined => (isRun(value) ? (value as CodemodeRun) : undefined)
