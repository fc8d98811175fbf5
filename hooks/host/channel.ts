// The hooks' end of the channel to the host process, which is started at first need and again after it has died.
import type { Api, Token } from '../api.ts'
import { findBinary } from '../binary.ts'
import { endCalls } from '../calls/open.ts'
import { type Outside, startOutside } from '../claude-code/outside.ts'
import type { Request, RequestReplies, ToHooks, ToHost } from '../protocol.ts'
import type { Plugin } from '../state.ts'
import { messageOf, toJson } from '../text.ts'

/** At three bytes a unit, this stays under Claude Code's 4 MiB a write. */
const PIECE_UNITS = 1_300_000

type Kind = keyof RequestReplies
type Body<K extends Kind> = Extract<Request, Record<K, unknown>>[K]

/** The event that a request is about. `next` passes it on, and `signal` is its Esc. */
type Event = { next?: () => unknown; signal?: AbortSignal }

type Pending = Event & { api: Api; inside: Outside; resolve(value: never): void; reject(error: Error): void }

export type Channel = {
  api: Api
  plugin: Plugin
  token: Promise<Token>
  pending: Map<number, Pending>
  lastId: number
  unsent: string
  isSending: boolean
  partial: string
  /** Several reads can be open, and their pieces must be taken in order. */
  pieces: Promise<void>
}

export function* piecesOf(stream: string, units: number): Generator<string> {
  for (let start = 0, end; start < stream.length; start = end) {
    end = start + units + Number((stream.codePointAt(start + units - 1) ?? 0) > 0xffff)
    yield stream.slice(start, end)
  }
}

function send(channel: Channel, message: ToHost): void {
  channel.unsent += `${toJson(message)}\n`
  if (channel.isSending) return
  channel.isSending = true
  const drain = async (): Promise<void> => {
    for (const token = await channel.token; channel.unsent;) {
      const stream = channel.unsent
      channel.unsent = ''
      for (const text of piecesOf(stream, PIECE_UNITS)) await channel.api.programs.send(token, text)
    }
    channel.isSending = false
  }
  channel.plugin.outside(drain).catch(error => close(channel, messageOf(error)))
}

/** `words` are those of a person's command. */
export const afterCrash = (words?: string): string =>
  `Its open calls are unknown: they may have taken effect. To go on without repeating any call, send the script with ${words ? '--resume' : 'resume: true'}.`

/** For when no host is running: one has died, or a reload of the plugin has ended it. */
export async function tellOfKilled(api: Api): Promise<void> {
  if (!(await api.state.moved()).value) return
  await api.state.setMoved(0)
  await api.wake(`Each background script was killed. ${afterCrash()}`)
}

function close(channel: Channel, why: string): void {
  const { api, plugin, pending, token } = channel
  if (plugin.channel !== channel) return
  plugin.channel = plugin.binary.found = undefined
  for (const { reject } of pending.values()) reject(new Error(`codemode's host process has ended (${why}).`))
  pending.clear()
  plugin
    .outside(() => Promise.all([endCalls(api, plugin), token.then(api.programs.close), tellOfKilled(api)]))
    .catch(() => {})
}

function receive(channel: Channel, message: ToHooks): void {
  const { pending, plugin } = channel
  const { perform } = plugin
  if ('action' in message) {
    const { id, within, action } = message.action
    const request = pending.get(within ?? -1)
    const { api, inside } = request && !request.signal?.aborted ? request : { ...channel, inside: plugin.outside }
    const hold = async (): Promise<void> => {
      while (pending.has(within ?? -1)) await read(channel, api)
    }
    // Esc may have come while this was on its way.
    if ('call' in action && request?.signal?.aborted) perform(api, plugin, { cut: action.call.key })
    // An open read stops a hook's clock, as any wait on Claude Code does.
    inside(async () =>
      'hold' in action ? hold() : 'next' in action ? request?.next?.() : perform(api, plugin, action),
    ).then(
      value => id === null || send(channel, { reply: { id, value: value ?? null } }),
      error => id === null || send(channel, { error: { id, message: messageOf(error) } }),
    )
  } else {
    const { id } = 'reply' in message ? message.reply : message.error
    if ('reply' in message) pending.get(id)?.resolve(message.reply.value as never)
    else pending.get(id)?.reject(new Error(message.error.message))
    pending.delete(id)
  }
}

async function read(channel: Channel, api: Api): Promise<void> {
  const reading = api.programs.read(await channel.token)
  const take = (piece: Awaited<typeof reading> | undefined): void => {
    if (piece && 'exit' in piece) close(channel, piece.exit.signal ?? `code ${piece.exit.code}`)
    if (!piece || !('text' in piece)) return
    if (piece.stream === 'stderr') return api.ui.log(piece.text, { to: 'debug' })
    const lines = piece.text.split('\n')
    lines[0] = channel.partial + lines[0]
    channel.partial = lines.pop() ?? ''
    for (const line of lines) receive(channel, JSON.parse(line))
  }
  const taken = (channel.pieces = channel.pieces
    .then(() => reading.catch(() => undefined).then(take))
    .catch(error => close(channel, messageOf(error))))
  // Only `reading` throws, and the next read waits for `taken`.
  await reading
  await taken
}

function open(api: Api, plugin: Plugin, binary: string): Channel {
  const token = plugin.outside(async () => (await api.programs.open([binary, 'host', binary])).token)
  const channel: Channel = {
    api,
    plugin,
    token,
    pending: new Map(),
    lastId: 0,
    unsent: '',
    isSending: false,
    partial: '',
    pieces: Promise.resolve(),
  }
  const listen = async (): Promise<void> => {
    // Each read is a job of its own, so that the calls which the last one brought reach Claude Code before it.
    while (plugin.channel === channel) await plugin.outside(() => read(channel, api))
  }
  plugin.channel = channel
  listen().catch(error => channel.pieces.then(() => close(channel, messageOf(error))))
  return channel
}

/** The host may have this hook act for it before it replies. */
export async function request<K extends Kind>(
  api: Api,
  plugin: Plugin,
  kind: K,
  body: Body<K>,
  event?: Event,
): Promise<RequestReplies[K]> {
  const binary = plugin.channel ? undefined : await findBinary(api, plugin.binary)
  if (binary?.problem) throw new Error(binary.problem)
  const channel = plugin.channel ?? open(api, plugin, String(binary?.path))
  const id = ++channel.lastId
  const replied = new Promise<never>((resolve, reject) =>
    channel.pending.set(id, { ...event, api, inside: startOutside(), resolve, reject }),
  )
  send(channel, { request: { id, request: Object({ [kind]: body }) } })
  const interrupt = (): void => tell(plugin, { interrupt: id })
  if (event?.signal?.aborted) interrupt()
  event?.signal?.addEventListener('abort', interrupt)
  return replied.finally(() => event?.signal?.removeEventListener('abort', interrupt))
}

/** News, which a host that is not running has no use for. */
export function tell({ channel }: Plugin, news: Request): void {
  if (channel) send(channel, { request: { id: null, request: news } })
}
