// Finds the child's binary, and refuses one that speaks another protocol.
import type { EngineInterface } from 'claude-code'
import { dataFolder } from './paths.ts'
import { PROTOCOL_VERSION, VERSION } from './protocol.ts'

export type Binary = { path: string; version: string; problem?: undefined } | { problem: string; path?: undefined }

/** The first release that this plugin's permission tests have passed on. */
export const OLDEST_HOST = '2.1.358'

let found: Binary | undefined

export async function installedPath($: EngineInterface): Promise<string> {
  return `${await dataFolder($)}/bin/codemode-${VERSION}`
}

async function inspect($: EngineInterface, path: string): Promise<Binary> {
  const said = await $.process.run([path, '--version'], { timeoutMs: 5000 }).then(ran => ran.stdout, () => undefined)
  const [, version, protocol] = /^codemode (\S+) \(protocol (\d+)\)/.exec(said ?? '') ?? []
  if (version && Number(protocol) === PROTOCOL_VERSION) return { path, version }
  if (said === undefined) return { problem: `${path} cannot be run.` }
  return { problem: `${path} ${version ? `speaks protocol ${protocol}, and this plugin needs ${PROTOCOL_VERSION}` : 'is not a codemode binary'}.` }
}

async function search($: EngineInterface): Promise<Binary> {
  const remedy = `Run \`sh install.sh\` or \`cargo build --release\` in ${$.plugin.root}`
  const named = (await $.env.get('CODEMODE_BIN'))?.trim()
  if (named) {
    const binary = await inspect($, named)
    return binary.problem ? { problem: `CODEMODE_BIN: ${binary.problem} ${remedy}, and unset or correct CODEMODE_BIN.` } : binary
  }
  let problem: string | undefined
  for (const path of [`${$.plugin.root}/target/release/codemode`, await installedPath($)]) {
    if (!(await $.fs.exists(path))) continue
    const binary = await inspect($, path)
    if (!binary.problem) return binary
    problem ??= binary.problem
  }
  return { problem: `${problem ?? 'The codemode binary is missing.'} ${remedy}.` }
}

/** Only a find is remembered, so a binary that is built mid-session is picked up. */
export async function findBinary($: EngineInterface): Promise<Binary> {
  if (found?.path === undefined) found = await search($)
  return found
}

export function forgetBinary(): void {
  found = undefined
}

export async function hostProblem($: EngineInterface): Promise<string | undefined> {
  const version = await $.session.version().then(host => host.version, () => '0')
  const [ours, needed] = [version, OLDEST_HOST].map(text => text.split('.', 3).map(part => part.replace(/\D.*/, '').padStart(6, '0')).join('.'))
  if ((ours ?? '') >= (needed ?? '')) return undefined
  return `codemode needs Claude Code ${OLDEST_HOST} or later, where a script's calls can be checked against your rules. Run \`claude update\`.`
}

/** Runs one of the binary's helper commands, and gives what it printed. */
export async function helper($: EngineInterface, args: string[], stdin = ''): Promise<string> {
  const binary = await findBinary($)
  if (binary.path === undefined) throw new Error(binary.problem)
  const ran = await $.process.run([binary.path, ...args], { stdin })
  if (ran.exitCode !== 0 || ran.isStdoutTruncated) throw new Error(ran.stderr.trim() || `codemode ${args[0]} failed.`)
  return ran.stdout
}
