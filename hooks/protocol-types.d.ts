// Generated from child/host/src/plugin/channel.rs by scripts/protocol.sh. Internal; do not edit.

export type ToHost = { "request": { id: number | null, request: Request, } } | { "reply": { id: number, value: Json, } } | { "error": { id: number, message: string, } };

export type ToHooks = { "action": { id: number | null, within: number | null, action: Action, } } | { "reply": { id: number, value: Json, } } | { "error": { id: number, message: string, } };

export type Json = unknown;

export type Request = { "script": Script } | { "awaitServers": [string, Array<[string, string | null]>] } | { "interrupt": number } | { "dialog": boolean } | { "forget": string | null } | { "foreign": string | null } | { "cleared": Cleared } | { "check": CallEvent } | { "judge": CallEvent } | { "permission": CallEvent } | { "run": CallEvent } | { "changeNote": [string | null, string] } | { "plan": PlanRequest } | { "keep": Keeping } | { "summary": Json } | { "savedListing": null } | { "saved": Array<string> } | { "status": Facts };

export type Action = { "call": Sending } | { "cut": number } | { "next": null } | { "hold": null } | { "check": [string, Json] } | { "choose": [string, Array<string>] } | { "complete": [number, Json] } | { "awaitTask": number } | { "stopTask": string } | { "setting": string } | { "state": StateKey } | { "setStore": [string, number] } | { "place": null } | { "agents": null } | { "usage": null } | { "progress": [string, Json] } | { "moved": number } | { "finish": [string, Json, string | null] } | { "catalog": CatalogWish } | { "shapesFile": null } | { "seenFiles": string | null } | { "lastScript": null };

export type Settings = { limits: { timeoutSeconds?: number } & Record<'heapMib' | 'maxCalls' | 'maxOutputChars', number>, approveOnce: boolean, maxModelCalls: number, maxModelTokens: number,
/**
 * In lower case.
 */
askModels: Array<string>, };

export type Withheld = "steers" | "scriptDenied";

export type Starter = "model" | "judged" | "person" | "command";

export type Script = { code: string,
/**
 * The child's. The host's own may have been removed since it started.
 */
binary: string,
/**
 * Tools that have joined since the last request, and so cannot be called yet.
 */
unoffered: Array<string>, resume: object, starter: Starter,
/**
 * As the model sent it.
 */
background?: Json,
/**
 * What follows `/codemode run`.
 */
words?: string,
/**
 * A person is at the session, so the model can be woken.
 */
isInteractive?: boolean, toolUseId: string,
/**
 * Absent for the main conversation.
 */
agentId?: string,
/**
 * `person`, or `host` for a program that stands for one. Absent if nobody can be asked.
 */
approver?: string, sessionId: string, root: string, cwd: string,
/**
 * The plugin's own.
 */
dataFolder: string,
/**
 * The model can Read a file here with no prompt.
 */
resultsFolder: string, callable: Array<string>,
/**
 * Tools that a script may well name, each with why it cannot call it.
 */
refused: Record<string, Withheld>,
/**
 * The user's, as written.
 */
denyRules: Json, settings: Settings, canStopTasks: boolean, hasRuleOnBackground: boolean, isDialogOpen: boolean, };

export type Ended = {
/**
 * The tool's result.
 */
result: Json,
/**
 * What is drawn of the run from now on. Absent if it goes on in the background.
 */
row: Json | null, };

export type Sending = {
/**
 * Events name the call by this.
 */
key: number, tool: string, input: Record<string, unknown>, agentId?: string,
/**
 * The host must hear of it before it runs. Otherwise it hears only of a result that may be cut.
 */
isGuided: boolean,
/**
 * The script waits for its end, even if Claude Code moves it to the background.
 */
isAwaited: boolean,
/**
 * Other calls wait until it is [`Request::Cleared`].
 */
hasGate: boolean, };

export type Sent = { ran: object,
/**
 * Why Claude Code gave no result at all.
 */
thrown?: string,
/**
 * `tool.run` has passed it on. Only commands and file tools come by there.
 */
hasRun?: boolean, isReadOnly?: boolean,
/**
 * A file tool's file, made absolute.
 */
path?: string, };

export type Verdict = { decision: 'allow' | 'ask' | 'deny', reason?: string };

export type Cleared = { key: number, isByRule: boolean, };

export type CallEvent = {
/**
 * The call, or each that it could be if a hook has rewritten it.
 */
keys: Array<number>,
/**
 * As Claude Code has it now.
 */
input: Json,
/**
 * The rest of the event: at `tool.check` the verdict, and at PermissionRequest the request.
 */
detail?: Json, isReadOnly?: boolean,
/**
 * It is known to be this plugin's own call, and the one that `keys` names.
 */
isCertain: boolean,
/**
 * A file tool's file, made absolute.
 */
path?: string, };

export type Replacement = { "deny": string } | { "result": Json } | { "early": Json };

export type StateKey = "rules" | "plugins" | "servers" | "history" | "store";

export type State = { value?: Json, version: number, };

export type Place = { root: string, cwd: string, home: string, rows: number, columns: number, };

export type Usage = {
/**
 * The size of the main conversation.
 */
tokens?: number, usd?: number, budgetUsd?: number, smallModel?: string, };

export type CatalogWish = { names: Array<string>,
/**
 * Those whose schemas a call needs, so that they are waited for.
 */
needed: Array<string>,
/**
 * Whether to learn those anew.
 */
fresh: boolean,
/**
 * Whether all schemas, the learned shapes and the servers' instructions are wanted.
 */
isFull: boolean, };

export type Keeping = {
/**
 * As the transcript has them.
 */
totals: Json | null, id: string, row: Json, };

export type Eviction = { totals: import('./transcript.d.ts').CodemodeTotals,
/**
 * The runs that give up their rows.
 */
toStrip: Array<string>,
/**
 * Those that give up their summaries too.
 */
toDrop: Array<string>, };

export type ServerState = {
/**
 * As the user wrote it.
 */
name: string,
/**
 * The host's word for its connection.
 */
state: string, };

export type Definition = {
/**
 * The tool.
 */
name: string,
/**
 * Its size as JSON.
 */
chars: number,
/**
 * The plugin keeps it from the model.
 */
isWithheld: boolean,
/**
 * The host would have left it to tool search.
 */
isDeferredAnyway: boolean, };

export type Facts = {
/**
 * Whether to name every tool.
 */
showsAll: boolean,
/**
 * What keeps scripts from running. Weak confinement and ignored settings do not.
 */
faults: Array<string>, hasOwnTool: boolean,
/**
 * What is wrong, and breaks nothing.
 */
warnings: Array<string>,
/**
 * The plugin's version.
 */
pluginVersion: string,
/**
 * Claude Code's version.
 */
claudeCodeVersion: string,
/**
 * Where this binary is.
 */
binary: string,
/**
 * The user's limits.
 */
limits: Settings['limits'],
/**
 * The other settings, by name.
 */
settings: Array<[string, string]>,
/**
 * Where each tool goes.
 */
plan: Plan,
/**
 * The servers that Claude Code knows of.
 */
servers: Array<ServerState>,
/**
 * Each connected tool but the plugin's own.
 */
tools: Array<Definition>,
/**
 * Whether Claude Code can defer a tool.
 */
hasToolSearch: boolean,
/**
 * The conversation's, as the transcript has them.
 */
totals?: Json,
/**
 * How many replies the model has given in it.
 */
requests: number,
/**
 * What the plugin adds to a request.
 */
promptChars: number, };

export type Lists = {
/**
 * What neither the model nor a script may see.
 */
mcpHidden: unknown,
/**
 * What is listed as signatures, for scripts.
 */
mcpCodemode: unknown,
/**
 * What waits for tool search.
 */
mcpDeferred: unknown,
/**
 * What is sent whole in every request.
 */
mcpDirect: unknown,
/**
 * What the model may call and a script may not.
 */
scriptDenied: unknown, };

export type Mode = "hidden" | "codemode" | "deferred" | "direct";

export type Placement = {
/**
 * Where it goes.
 */
mode: Mode,
/**
 * The entry that decided it, as it was typed.
 */
entry: string, };

export type PlanRequest = {
/**
 * As the user wrote them.
 */
lists: Lists,
/**
 * The tools, with their types if a listing is wanted.
 */
catalog: unknown,
/**
 * Servers to judge as a whole, as the host names them.
 */
servers: Array<string>,
/**
 * In tokens.
 */
inlineBudget: number, };

export type Plan = {
/**
 * A tool that no entry matches is absent.
 */
placements: Record<string, Placement>,
/**
 * The tools that scripts may not call.
 */
scriptDenied: Array<string>,
/**
 * Those of the request's servers that are wholly hidden.
 */
hiddenServers: Array<string>,
/**
 * While there is any, the rest is empty.
 */
errors: Array<string>,
/**
 * Entries that match no tool.
 */
warnings: Array<string>,
/**
 * The signatures of the tools in codemode mode.
 */
listing: string, };

export type RequestReplies = {
  script: Ended
  awaitServers: boolean
  interrupt: null
  dialog: null
  forget: null
  foreign: null
  cleared: null
  check: boolean
  judge: Verdict
  permission: string | null
  run: Replacement | null
  changeNote: string | null
  plan: Plan
  keep: Eviction
  summary: string
  savedListing: string
  saved: string
  status: [string, boolean]
}

export type ActionReplies = {
  call: Sent
  cut: null
  next: Json
  hold: null
  check: Verdict
  choose: string
  complete: Json
  awaitTask: string
  stopTask: null
  setting: Json
  state: State
  setStore: boolean
  place: Place
  agents: Json
  usage: Usage
  progress: null
  moved: Json
  finish: null
  catalog: Json
  shapesFile: string
  seenFiles: [number, Array<string>]
  lastScript: string | null
}
