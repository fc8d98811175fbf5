// Puts the facts into the text of /codemode, and judges whether scripts can run.
import { TOOL } from '../prompt.ts'
import { PROTOCOL_VERSION, type Probe, VERSION } from '../protocol.ts'
import { counted } from '../text.ts'
import { printable } from '../view/printable.ts'
import { duration, savings, tokens, toolLabel } from '../view/words.ts'
import type { Facts } from './facts.ts'
import { named, serverLines } from './servers.ts'

export type Status = { text: string; isBroken: boolean }

export const LABEL_COLUMNS = 13

function confinement({ landlock, seccomp, attempts, escapes }: Probe): string {
  const layers = [landlock && 'Landlock', seccomp && 'seccomp'].filter(Boolean).join(' and ') || 'none from the system'
  const blocked = `${layers}, ${attempts.length - escapes.length} of ${attempts.length} probes blocked`
  return escapes.length === 0
    ? blocked
    : `${blocked}. Only the JavaScript engine keeps a script from these: ${escapes.join(', ')}`
}

/** What keeps scripts from running. Weak confinement and ignored settings do not. */
function faults({ hostProblem, binary, testScript, probe, problems, hasTool }: Facts): string[] {
  const found = [
    hostProblem,
    binary.problem,
    testScript?.problem && `A test script failed: ${testScript.problem}`,
    probe?.problem && `The confinement probe failed: ${probe.problem}`,
    !hasTool && `The model does not have ${TOOL}. Look for a deny rule, --disallowedTools or a plugin that removes it.`,
    ...problems.errors,
  ]
  return [...new Set(found.filter(fault => typeof fault === 'string'))]
}

function savingsLines({ history, definitionChars, promptChars }: Facts): string[] {
  const signed = (chars: number): string => `${chars < 0 ? '-' : '+'} ${tokens(chars)}`
  return [
    `This conversation: ${savings(history.savedChars + definitionChars - promptChars)}`,
    `  ${signed(history.savedChars)}: results, less scripts and output (${counted(history.scripts, 'script')}, ${counted(history.calls, 'call')})`,
    `  ${signed(definitionChars)}: tool definitions`,
    `  ${signed(-promptChars)}: codemode's own prompt`,
  ]
}

export function statusOf(facts: Facts, showsAll: boolean): Status {
  const { binary, testScript, probe, plan, problems } = facts
  const { limits, roster, inlineBudget, learnSchemas } = facts.settings
  const broken = faults(facts)
  const servers = serverLines(facts, showsAll)
  const sections: Record<string, string[]> = {
    Broken: broken,
    Warnings: problems.warnings,
    Versions: [
      `plugin ${VERSION}, ${binary.path === undefined ? '' : `binary ${binary.version}, `}protocol ${PROTOCOL_VERSION}, Claude Code ${facts.hostVersion}`,
    ],
    Binary: [binary.path ?? 'none that works'],
    'Test script': [
      testScript?.value === undefined
        ? testScript
          ? 'failed'
          : 'not run'
        : `ran in ${duration(testScript.value)}, with a call over the socket`,
    ],
    Confinement: [probe?.value ? confinement(probe.value) : 'unknown'],
    Limits: [
      `${limits.timeoutSeconds} s, ${limits.heapMib} MiB of heap, ${counted(limits.maxCalls, 'call')}, ${limits.maxOutputChars} characters of output`,
    ],
    Settings: [
      `roster ${roster}, inlineBudget ${inlineBudget}, learnSchemas ${learnSchemas}`,
      ...(plan.scriptDenied.length > 0
        ? [`denied to scripts: ${named(plan.scriptDenied.map(toolLabel), showsAll)}`]
        : []),
    ],
    'MCP servers': servers.length > 0 ? servers : ['none'],
    Savings: savingsLines(facts),
  }
  const rows = Object.entries(sections).flatMap(([label, entries]) =>
    entries
      .flatMap(entry => printable(entry).split('\n'))
      .map((line, at) => (at === 0 ? label : '').padEnd(LABEL_COLUMNS) + line),
  )
  const verdict =
    broken.length > 0
      ? 'not working'
      : `ready${problems.warnings.length > 0 ? `, with ${counted(problems.warnings.length, 'warning')}` : ''}`
  return { text: [verdict, ...rows].join('\n'), isBroken: broken.length > 0 }
}

/** Undoes the padding above, for a surface that lays the columns out itself. */
export const splitRow = (row: string): { label: string; value: string } => ({
  label: row.slice(0, LABEL_COLUMNS).trimEnd(),
  value: row.slice(LABEL_COLUMNS),
})
