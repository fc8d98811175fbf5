// Everything that the hooks remember. `register.ts` creates one `Plugin` and passes it down, and each part is dropped
// with what it belongs to: a conversation, an agent or a call. The host keeps all that is about a script's run.
import type { Api } from './api.ts'
import type { BinarySearch } from './binary.ts'
import type { Outside } from './claude-code/outside.ts'
import type { Channel } from './host/channel.ts'
import type { Action, Plan, Sending, Sent, Withheld } from './protocol.ts'
import type { Settings } from './settings.ts'
import { Offers } from './tools/offers.ts'
import { Pool } from './tools/pool.ts'

export type Plugin = {
  settings: Settings
  binary: BinarySearch
  claudeCodeVersion?: string
  /** The session's `--max-budget-usd`, once Claude Code has told the model of it. */
  budgetUsd?: number
  pool: Pool
  /** Claude Code keeps the main conversation's offers across /clear, so they are not part of a conversation. */
  offers: Offers
  schemas: Schemas
  /** Where each tool goes, as of one revision of the pool. */
  exposure?: { revision: number; plan: Promise<Plan>; hasFailed: boolean }
  /** The other plugins that are known to have no hook on `tool.offer`, each with its folder if it had no hooks module. */
  bystanders: Map<string, string | null>
  /** What Claude Code said of each tool before this plugin moved it. */
  deferredAnyway: Map<string, boolean>
  shownProblems: Set<string>
  outside: Outside
  /** Present while the host process runs. */
  channel?: Channel
  /** Carries out the host's actions. Some of those make requests, so the channel cannot import this. */
  perform(this: void, api: Api, plugin: Plugin, action: Action): unknown
  isInteractive?: boolean
  isDialogOpen: boolean
  /** The terminal's size, as last drawn. */
  screen: { rows: number; columns: number }
  /** By tool use id, the scripts that auto mode's classifier has passed and that have yet to start. */
  passed: Map<string, unknown>
  /** By the host's key, the calls of scripts that Claude Code has not answered yet. */
  calls: Map<number, OpenCall>
  /** By that key too, what ends a call or a completion. */
  cuts: Map<number, AbortController>
  /** The tasks of scripts' commands, by tool use id. Each is kept until its notice has passed. */
  awaitedTasks: Map<string, { id?: string; end(notice: string): void }>
  /** The script that /codemode run is running. */
  command?: { tool_use_id: string; code: string; words: string }
  /** Is given the id of the row in which that command's output is shown. */
  onCommandRow?: (id: string) => void
  conversation: Conversation
  /** One in the background can outlive the conversation that started it. */
  subagents: Map<string, Agent>
}

export type Schemas = {
  learned: Map<string, { description: string; input: unknown }>
  /** A tool is asked about once, since Claude Code caches its counts and would send nothing new. */
  asked: Set<string>
  /** By server. */
  instructions: Record<string, string>
  /** Each settles when the count ends, or has taken too long. */
  counting?: { briefly: Promise<unknown>; patiently: Promise<unknown> }
  /** Each is called when schemas arrive. */
  waiting: Set<() => void>
}

export type Conversation = {
  main: Agent
  /** The system prompt's section, fixed so that the prompt cache holds. */
  section?: string
  /** The tools whose signatures the model has been given. */
  announced: Set<string>
}

export type Agent = {
  /** Absent for the main conversation. */
  id: string | undefined
  /** Whether each tool was offered to a subagent's model. Absent for one that has the main conversation's list. */
  offers?: Map<string, boolean>
  access?: { inputs: unknown[]; access: Access }
  /** Who answers this agent's permission asks: a person, a program that stands for one, or nobody. */
  approver?: 'person' | 'host'
}

export type Access = {
  callable: string[]
  /** Tools that a script may well name, each with why it cannot call it. */
  refused: Map<string, Withheld>
}

export type OpenCall = Sending & {
  /** Claude Code's id for the call, once an event has shown it. */
  id?: string
  /** Settles when `id` is known, or the call is over. */
  identified: { promise: Promise<void>; resolve: () => void }
  /** What its events have shown, for the host. */
  seen: Omit<Sent, 'ran'>
  /** Claude Code's notice that its task has ended. */
  notice?: Promise<string>
}

export const newConversation = (): Conversation => ({ main: { id: undefined }, announced: new Set() })

export const newPlugin = (settings: Settings, perform: Plugin['perform']): Plugin => ({
  perform,
  settings,
  binary: {},
  pool: new Pool(),
  offers: new Offers(),
  schemas: { learned: new Map(), asked: new Set(), instructions: {}, waiting: new Set() },
  bystanders: new Map(),
  deferredAnyway: new Map(),
  shownProblems: new Set(),
  outside: job => job(),
  isDialogOpen: false,
  screen: { rows: 24, columns: 80 },
  passed: new Map(),
  calls: new Map(),
  cuts: new Map(),
  awaitedTasks: new Map(),
  conversation: newConversation(),
  subagents: new Map(),
})

export function agentOf({ conversation, subagents }: Plugin, id: string | undefined): Agent {
  if (id === undefined) return conversation.main
  const agent = subagents.get(id) ?? { id }
  subagents.set(id, agent)
  return agent
}
