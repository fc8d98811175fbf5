// Tables of cases, in which a new case costs one line.
import assert from 'node:assert/strict'
import { before, describe, test } from 'node:test'
import { script, session } from './session.mjs'

const holds = (text, part) =>
  typeof part === 'string'
    ? assert.ok(text.includes(part), `no ${JSON.stringify(part)} in: ${text.slice(0, 3000)}`)
    : assert.match(text, part)

export function has(text, ...parts) {
  for (const part of parts) holds(text, part)
}

export function lacks(text, ...parts) {
  for (const part of parts)
    assert.ok(
      !text.includes(part),
      `${JSON.stringify(part)} is in: ${text.slice(Math.max(0, text.indexOf(part) - 300)).slice(0, 700)}`,
    )
}

/** Expects an error result that holds each of `parts`. */
export const fails =
  (...parts) =>
  result => {
    assert.ok(result.isError, `no error: ${result.text.slice(0, 1000)}`)
    has(result.text, ...parts)
  }

/** `expected` is a success's whole text, a pattern for it, or a function of the result and the run. */
export function check(result, expected, run) {
  if (typeof expected === 'function') return expected(result, run)
  assert.ok(!result.isError, result.text)
  return typeof expected === 'string' ? assert.equal(result.text, expected) : assert.match(result.text, expected)
}

/** Plays rows of `[name, script or step, expected]` in order, in one conversation of the real Claude Code. */
export function conversation(title, options, rows) {
  describe(title, () => {
    let run
    before(async () => {
      const steps = rows.map(([, step]) => (typeof step === 'string' ? script(step) : step))
      run = await session({ ...(typeof options === 'function' ? options() : options), steps })
    })
    rows.forEach(([name, , expected], at) =>
      test(name, () => check(run.results[at] ?? assert.fail(`no result. ${run.stdout}${run.stderr}`), expected, run)),
    )
  })
}

/** Settings with one command hook, given as the body of a Node function from the hook's input to its answer. */
export function commandHook(space, event, matcher, body) {
  const source = `const answer = (input => { ${body} })(JSON.parse(require('fs').readFileSync(0, 'utf8')))\nif (answer) console.log(JSON.stringify(answer))`
  const file = space.write(`${space.root}/${event}-${matcher.replace(/\W/g, '')}.cjs`, source)
  return { [event]: [{ matcher, hooks: [{ type: 'command', command: `'${process.execPath}' '${file}'` }] }] }
}
