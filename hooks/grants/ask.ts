// Asks the person about one call, and lets them answer for the rest of the script.
import type { ToolCallResult } from 'claude-code'
import type { Api } from '../api.ts'
import { helper } from '../binary.ts'
import { isDismissal, personsNo } from '../host/refusals.ts'
import { FILE_TOOLS } from '../host/tools.ts'
import type { Asking, Dialog, Queued } from '../protocol.ts'
import type { NestedCall } from '../state.ts'
import { messageOf, toJson } from '../text.ts'

export const HELD = 'codemode will ask the user about this call, and then send it again.'
const SEE_ALL = 'Show all of it first'
/** How long a dialog waits for the calls that were made with this one, so that it can list them. */
const GATHER = { times: 200, ms: 25 }

const kindOf = (tool: string): string => (tool !== 'Read' && FILE_TOOLS.has(tool) ? 'edits' : tool)

export const isGranted = ({ id, tool, asked, approval, run: { grant } }: NestedCall): boolean =>
  asked !== undefined &&
  (approval === asked.json ||
    (tool === 'Bash' ? grant.commands.get(id) === asked.input.command : grant.kinds.has(kindOf(tool))))

/** The script's calls of the same kind that may yet need this dialog. */
function pendingLike(call: NestedCall): NestedCall[] {
  return [...call.run.grant.pending].filter(
    other =>
      other !== call &&
      kindOf(other.tool) === kindOf(call.tool) &&
      !(other.mayHaveRun || other.approval !== undefined || (other.asked && !other.asked.scope)),
  )
}

export function othersLike(call: NestedCall): Queued[] {
  const { queued, grant } = call.run
  return [
    ...pendingLike(call).map(({ id, tool, asked, sent }) => ({ id, tool, input: asked?.input ?? sent })),
    ...[...queued.values()].filter(({ tool }) => kindOf(tool) === kindOf(call.tool)),
  ].filter(({ id }) => !grant.commands.has(id))
}

/** Sends a call, and once more if it was held for the person's answer. */
export async function withApproval(
  api: Api,
  call: NestedCall,
  send: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const { grant, agent } = call.run
  grant.pending.add(call)
  try {
    // Claude Code counts the dialogs that it has, so its total would grow with each call that leaves the queue.
    const isAtDialog = (other: NestedCall): boolean => other.run === call.run && other.isWaiting && !!other.asked
    if (call.wasQueued) for (let open; (open = [...agent.openCalls].find(isAtDialog));) await open.answered?.promise
    const ran = await send()
    if (!call.asked?.scope || call.mayHaveRun || !ran.deny?.includes(HELD)) return ran
    Object.assign(call, { isHeld: true, isWaiting: false })
    await (grant.turn = grant.turn.then(() => ask(api, call)).catch(() => {}))
    // Without a Yes, what still asks does so in Claude Code's own dialog.
    Object.assign(call, { isHeld: false, asked: undefined, approval: call.approval ?? '' })
    return grant.refusal === undefined || call.approval ? await send() : { deny: grant.refusal }
  } finally {
    grant.pending.delete(call)
  }
}

async function ask(api: Api, call: NestedCall): Promise<void> {
  const { id, tool, asked, original, run } = call
  const { grant } = run
  if (!asked?.scope || isGranted(call) || grant.refusal !== undefined) return
  // Where an organization lets nobody add an allow rule, nothing may stand in for one.
  if (asked.scope !== 'edits' && (await api.setting('allowManagedPermissionRulesOnly'))) return
  for (let times = GATHER.times; times > 0 && pendingLike(call).some(other => !other.isHeld); times--)
    await api.clock.sleep(GATHER.ms)
  const asking: Asking = {
    scope: asked.scope,
    call: { id, tool, input: asked.input },
    others: othersLike(call),
    folder: await api.session.root(),
    caller: original ? 'Undo' : run.agent.id ? "An agent's script" : 'The script',
    rows: run.plugin.dialogs.rows ?? 24,
    removes: original?.content === null,
  }
  const dialog: Dialog | null = JSON.parse(await helper(api, run.plugin.binary, ['question'], toJson(asking)))
  if (!dialog || run.cancel.signal.aborted) return
  const options = ['Yes', dialog.all, 'No', ...(dialog.isCut ? [SEE_ALL] : [])]
  const answer = await api.ui
    .ask(dialog.question, { options, header: 'Script' })
    .catch(error => (isDismissal(messageOf(error)) ? 'No' : SEE_ALL))
  if (answer === SEE_ALL) return
  if (answer !== 'Yes' && answer !== dialog.all) return void (grant.refusal = personsNo(answer === 'No' ? '' : answer))
  call.approval = asked.json
  if (answer === 'Yes') return
  if (tool !== 'Bash') grant.kinds.add(kindOf(tool))
  for (const other of asking.others)
    if (dialog.listed.includes(other.id)) grant.commands.set(other.id, String(other.input.command))
}
