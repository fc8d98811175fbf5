// People come first: dialogs and Esc, in a real terminal.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { allow, script } from '../harness/session.mjs'
import { check, fails, has, lacks } from '../harness/table.mjs'
import { terminal } from '../harness/terminal.mjs'
import { isRunning, until } from '../harness/workspace.mjs'

const DIALOG = 'Do you want to proceed?'
/** A dialog ignores keys in its first moments. */
const SETTLE_MS = 1500
const THREE = 'await parallel(["a", "b", "c"], name => $`touch ${name}`.catch(() => {})); await $`touch after`'
const nothingMade = term => assert.deepEqual(['a', 'b', 'c', 'after'].filter(term.has), [])

async function started(t, steps, how) {
  const term = await terminal(t, {
    turns: { 'start it': steps, 'what happened': ['that is all'] },
    options: { approveOnce: false },
    ...how,
  })
  await term.say('start it')
  return term
}

/** What the model is told of the last script, on the next turn. */
async function told(term) {
  await term.say('what happened')
  await term.sees('that is all')
  return term.resultsFor('what happened').at(-1)
}

test('the clock stops at a dialog, and Yes goes on', async t => {
  const term = await started(t, [script('// @options: {"timeout_ms": 2000}\nawait $`touch a`; "made it"'), 'all done'])
  await term.sees(DIALOG)
  // Time is what is tested: the wait must outlast the limit.
  await sleep(5000)
  term.press('Enter')
  await term.sees('all done')
  check(term.resultsFor('start it')[0], 'made it')
})

for (const [name, key] of [
  ['No', '2'],
  ['Esc', 'Escape'],
]) {
  test(`${name} at a dialog stops the script, clears the queue and ends the turn`, async t => {
    const term = await started(t, [script(THREE), 'went on'])
    await term.sees('1 of 3')
    await sleep(SETTLE_MS)
    term.press(key)
    await until(() => !term.screen().includes(DIALOG), term.screen)
    const { text } = await told(term)
    has(text, 'The user declined', '— denied')
    lacks(text, 'unknown')
    assert.equal(term.requests.filter(request => request.prompt === 'start it').length, 1)
    nothingMade(term)
  })
}

test('No with feedback gives the model that feedback', async t => {
  const term = await started(t, [script(THREE), 'understood'])
  await term.sees('1 of 3')
  await sleep(SETTLE_MS)
  term.press('Down')
  await term.sees('❯ 2. No')
  term.press('Tab')
  await term.sees('tell Claude')
  await term.say('use the other folder')
  lacks(await term.sees('understood'), DIALOG)
  check(term.resultsFor('start it')[0], fails('The user said: use the other folder'))
  nothingMade(term)
})

test('Esc during a run cancels its calls, and a resume knows that they are in doubt', async t => {
  const code = 'await $`echo $$ > pid; exec sleep 600`.catch(() => {}); await $`touch after`'
  const turns = {
    'start it': [script(code)],
    'try again': [script(code.replace('.catch(() => {})', ''), { resume: true }), 'that is all'],
  }
  const term = await terminal(t, { turns, settings: allow('Bash') })
  await term.say('start it')
  const pid = await until(() => term.has('pid') && Number(term.read('pid')))
  term.press('Escape')
  await until(() => !isRunning(pid))
  await term.sees('Interrupted')
  await term.say('try again')
  await term.sees('that is all')
  check(term.resultsFor('try again').at(-1), fails('Check whether it did'))
  nothingMade(term)
  await until(() => term.runFolders().length === 0)
})
