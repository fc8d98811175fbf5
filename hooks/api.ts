// All that the plugin asks of Claude Code beyond a hook's own body. At every start, Claude Code reads each function that
// is handed its `$` a second time, to list the calls made on it. So hooks pass on `apiOf($)` in its place.
import type { EngineInterface, EngineState, SessionMessage, StateRead, StateSetResult } from 'claude-code'
import type { CodemodeTotals, CodemodeRun, CodemodeStoreRef } from './transcript.d.ts'

/** Calls that are passed on as they are. Claude Code's declarations describe them. */
type Passed<Noun extends keyof EngineInterface, Names extends keyof EngineInterface[Noun]> = Pick<
  EngineInterface[Noun],
  Names
>

type Completion = {
  model: string
  prompt: string
  system?: string
  schema?: Record<string, unknown>
  maxTokens: number
}

/** Stands for a process that `open` has started. */
export type Token = Parameters<EngineInterface['process']['close']>[0]['token']

export type Api = {
  pluginRoot(): string
  agent: Passed<'agent', 'call' | 'list'>
  clock: Passed<'clock', 'after' | 'sleep'>
  /** Claude Code wants the name of each variable, and of each value in `state`, spelled out at its call. */
  env: Record<'binary' | 'home' | 'smallModel', () => Promise<string | undefined>>
  fs: Passed<'fs', 'exists'> & { readText(path: string): Promise<string> }
  complete(request: Completion, signal: AbortSignal): ReturnType<EngineInterface['model']['complete']>
  /** Not named `process`, since Claude Code would take these calls for its own, with options that it cannot read. */
  programs: Passed<'process', 'hookEnv'> & {
    close(token: Token): Promise<unknown>
    read(token: Token): ReturnType<EngineInterface['process']['read']>
    send(token: Token, text: string): Promise<unknown>
    open(argv: string[]): ReturnType<EngineInterface['process']['open']>
    run(argv: string[], timeoutMs?: number): ReturnType<EngineInterface['process']['run']>
    spawn(argv: string[]): ReturnType<EngineInterface['process']['spawn']>
  }
  session: Passed<'session', 'cwd' | 'id' | 'info' | 'root' | 'usage' | 'version'> & {
    waitUntil(work: Promise<unknown>): void
    /** None for an agent whose conversation cannot be read. */
    messages(agentId?: string): Promise<SessionMessage[]>
  }
  /** The model reads it with its next request. */
  remind(text: string): Promise<unknown>
  /** Enters the running turn, or starts one. */
  wake(text: string): Promise<{ drop?: string }>
  setting(key: string): Promise<unknown>
  state: { [Key in 'mode' | 'plugins' | 'rules' | 'servers']: () => Promise<StateRead<EngineState[Key]>> } & {
    history(): Promise<StateRead<CodemodeTotals>>
    moved(): Promise<StateRead<number>>
    progress(id: string): Promise<StateRead<CodemodeRun>>
    run(id: string): Promise<StateRead<CodemodeRun>>
    store(): Promise<StateRead<CodemodeStoreRef>>
    setHistory(history: CodemodeTotals, ifVersion: number): Promise<StateSetResult>
    setMoved(this: void, count: number): Promise<StateSetResult>
    setProgress(id: string, run: CodemodeRun): Promise<StateSetResult>
    setStore(ref: CodemodeStoreRef, ifVersion: number): Promise<StateSetResult>
    keepRun(id: string, run: CodemodeRun): Promise<StateSetResult>
    /** There is no delete. This write takes the run out of the transcript, and leaves `rest` until the process ends. */
    dropRun(id: string, rest: CodemodeRun): Promise<StateSetResult>
  }
  tool: Passed<'tool', 'check' | 'list'> & {
    /** It skips the user's rules, so it is only for a task that this plugin started. */
    stopTask(id: string): Promise<unknown>
  }
  ui: Passed<'ui', 'ask' | 'invalidate' | 'log' | 'status'>
}

const HISTORY = { plugin: 'codemode', key: 'history' } as const
const MOVED = { plugin: 'codemode', key: 'moved' } as const
const PROGRESS = { plugin: 'codemode', key: 'progress' } as const
const RUN = { plugin: 'codemode', key: 'run' } as const
const STORE = { plugin: 'codemode', key: 'store' } as const

/** Options are spelled out where Claude Code would otherwise report that the plugin may use them all. */
export function apiOf($: EngineInterface): Api {
  return {
    pluginRoot: () => $.plugin.root,
    agent: { call: (call, options) => $.agent.call(call, options), list: () => $.agent.list() },
    clock: { after: (ms, then) => $.clock.after(ms, then), sleep: (ms, options) => $.clock.sleep(ms, options) },
    env: {
      binary: () => $.env.get('CODEMODE_BIN'),
      home: () => $.env.get('HOME'),
      smallModel: () => $.env.get('ANTHROPIC_SMALL_FAST_MODEL'),
    },
    fs: { exists: path => $.fs.exists(path), readText: path => $.fs.read(path) },
    complete: ({ model, prompt, system, schema, maxTokens }, signal) =>
      $.model.complete({ model, prompt, system, schema, maxTokens }, { signal }),
    programs: {
      close: token => $.process.close({ token }),
      hookEnv: () => $.process.hookEnv(),
      open: argv => $.process.open({ argv }),
      read: token => $.process.read({ token }),
      run: (argv, timeoutMs) => $.process.run(argv, { timeoutMs }),
      send: (token, text) => $.process.send({ token, text }),
      spawn: argv => $.process.spawn({ argv }),
    },
    session: {
      cwd: () => $.session.cwd(),
      id: () => $.session.id(),
      info: () => $.session.info(),
      messages: agentId => $.session.messages({ agentId }).then(found => (Array.isArray(found) ? found : [])),
      root: () => $.session.root(),
      usage: options => $.session.usage(options),
      version: () => $.session.version(),
      waitUntil: work => $.session.waitUntil(work),
    },
    remind: text => $.session.append({ message: { type: 'user', content: [{ type: 'text', text }] } }),
    wake: text => $.prompt.submit({ text, wait: false }),
    setting: key => $.settings.read({ key }),
    state: {
      mode: () => $.state.get({ plugin: 'engine', key: 'mode' }),
      plugins: () => $.state.get({ plugin: 'engine', key: 'plugins' }),
      rules: () => $.state.get({ plugin: 'engine', key: 'rules' }),
      servers: () => $.state.get({ plugin: 'engine', key: 'servers' }),
      history: () => $.state.get(HISTORY),
      moved: () => $.state.get(MOVED),
      progress: id => $.state.get({ ...PROGRESS, id }),
      run: id => $.state.get({ ...RUN, id }),
      store: () => $.state.get(STORE),
      setHistory: (history, ifVersion) => $.state.set(HISTORY, history, { ifVersion, lasts: 'transcript' }),
      setMoved: count => $.state.set(MOVED, count),
      setProgress: (id, run) => $.state.set({ ...PROGRESS, id }, run),
      setStore: (ref, ifVersion) => $.state.set(STORE, ref, { ifVersion, lasts: 'transcript' }),
      keepRun: (id, run) => $.state.set({ ...RUN, id }, run, { lasts: 'transcript' }),
      dropRun: (id, rest) => $.state.set({ ...RUN, id }, rest),
    },
    tool: {
      check: call => $.tool.check(call),
      list: () => $.tool.list(),
      stopTask: id => $.tool.call({ tool: 'TaskStop', task_id: id }),
    },
    ui: {
      ask: (question, options) => $.ui.ask(question, options),
      invalidate: (event, options) => $.ui.invalidate(event, options),
      log: (text, options) => $.ui.log(text, options),
      status: text => $.ui.status(text),
    },
  }
}
