// Finds the child's binary, and refuses one that speaks another protocol.
import type { EngineInterface } from 'claude-code'
import { dataFolder } from './paths.ts'
import { PROTOCOL_VERSION, VERSION } from './protocol.ts'
import { shellWord } from './text.ts'

export type Binary = { path: string; version: string; problem?: undefined } | { problem: string; path?: undefined }

export type BinarySearch = {
  /** Only a find is remembered, so a binary that is built mid-session is picked up. */
  found?: Binary
  /** How getting one in the background stands, if the plugin started without. */
  setup?: { state: 'running' } | { state: 'failed'; reason: string }
}

async function installedPath($: EngineInterface): Promise<string> {
  return `${await dataFolder($)}/bin/codemode-${VERSION}`
}

async function inspect($: EngineInterface, path: string): Promise<Binary> {
  const said = await $.process.run([path, '--version'], { timeoutMs: 5000 }).then(
    ran => ran.stdout,
    () => undefined,
  )
  const [, version, protocol] = /^codemode (\S+) \(protocol (\d+)\)/.exec(said ?? '') ?? []
  if (version && Number(protocol) === PROTOCOL_VERSION) return { path, version }
  if (said === undefined) return { problem: `${path} cannot be run.` }
  return {
    problem: `${path} ${version ? `speaks protocol ${protocol}, and this plugin needs ${PROTOCOL_VERSION}` : 'is not a codemode binary'}.`,
  }
}

/** The command that puts this copy's binary where the plugin looks for it. */
export async function setupCommand($: EngineInterface): Promise<string[]> {
  return ['sh', `${$.plugin.root}/install.sh`, '--binary-only', await dataFolder($)]
}

/** A binary that the user names is the only one tried, and is never replaced. */
export async function namedBinary($: EngineInterface): Promise<string | undefined> {
  return (await $.env.get('CODEMODE_BIN'))?.trim() || undefined
}

/** The files that may be the binary, best first. */
export async function candidates($: EngineInterface): Promise<string[]> {
  const paths = [`${$.plugin.root}/target/release/codemode`, await installedPath($).catch(() => '')]
  const exist = await Promise.all(paths.map(path => path !== '' && $.fs.exists(path)))
  return paths.filter((_, at) => exist[at])
}

async function search($: EngineInterface, { setup }: BinarySearch): Promise<Binary> {
  const named = await namedBinary($)
  if (named) {
    const binary = await inspect($, named)
    return binary.problem
      ? {
          problem: `CODEMODE_BIN: ${binary.problem} Run \`cargo build --release\` and point CODEMODE_BIN at the result, or unset it and the plugin gets its own binary.`,
        }
      : binary
  }
  let problem: string | undefined
  for (const path of await candidates($)) {
    const binary = await inspect($, path)
    if (!binary.problem) return binary
    problem ??= binary.problem
  }
  const command = `\`${(await setupCommand($)).map(shellWord).join(' ')}\``
  if (setup?.state === 'running') {
    return {
      problem: `codemode is still getting its binary in the background; until then, call tools directly. Ending the session stops that, and ${command} finishes it.`,
    }
  }
  return {
    problem: [problem ?? 'The codemode binary is missing.', setup?.reason, `To get it, the user can run ${command}.`]
      .filter(Boolean)
      .join(' '),
  }
}

export async function findBinary($: EngineInterface, state: BinarySearch): Promise<Binary> {
  if (state.found?.path === undefined) state.found = await search($, state)
  return state.found
}

/** Runs one of the binary's helper commands, and gives what it printed. */
export async function helper($: EngineInterface, state: BinarySearch, args: string[], stdin = ''): Promise<string> {
  const binary = await findBinary($, state)
  if (binary.path === undefined) throw new Error(binary.problem)
  // A stream, since `$.process.run` keeps only 4 MiB.
  const child = $.process.spawn({ argv: [binary.path, ...args], input: stdin })
  const printed = { stdout: '', stderr: '' }
  for await (const { stream, text } of child) printed[stream] += text
  if ((await child.result).code === 0) return printed.stdout
  throw new Error(printed.stderr.replace(/^codemode: /, '').trim() || `codemode ${args[0]} failed.`)
}
