// Which tools each agent's model has. A checked call would also run a tool that another plugin
// withheld from the model, so a script gets only those that are known to have been offered.

/** For each agent, what the plugins beneath this one answered for each tool. */
const heard = new Map<string | undefined, Map<string, boolean>>()
const withheldByUs = new Set<string>()
/** The main conversation's request, which shows every plugin's last word. */
let requested: readonly string[] = []
/** Offered as far as this plugin heard, yet missing from that request. */
let withheldAbove = new Set<string>()
let revision = 0
/** The revision at which the request was last compared with the offers. */
let comparedAt = 0

/** Changes whenever what `offeredTo` gives may have. */
export const offersRevision = (): number => revision

export function noteOffer(
  agentId: string | undefined,
  tool: string,
  isOffered: boolean,
  isWithheldByUs: boolean,
): void {
  revision += 1
  heard.set(agentId, (heard.get(agentId) ?? new Map<string, boolean>()).set(tool, isOffered))
  if (agentId === undefined && isWithheldByUs) withheldByUs.add(tool)
}

export function noteRequest(tools: readonly string[]): void {
  if (comparedAt === revision && tools.join() === requested.join()) return
  comparedAt = revision += 1
  requested = tools
  const sent = new Set(tools)
  const offered = [...(heard.get(undefined) ?? [])].filter(([, isOffered]) => isOffered)
  withheldAbove = new Set(offered.map(([tool]) => tool).filter(tool => !sent.has(tool) && !withheldByUs.has(tool)))
}

export const wasOffered = (agentId: string | undefined, tool: string): boolean => heard.get(agentId)?.get(tool) === true

/** A fork, or a thread that was resumed, is not asked again and has the main conversation's list. */
export function offeredTo(agentId: string | undefined): string[] {
  const own = agentId === undefined ? undefined : heard.get(agentId)
  const answers = own ?? heard.get(undefined) ?? new Map<string, boolean>()
  const tools = own ? [] : requested.filter(tool => !answers.has(tool))
  for (const [tool, isOffered] of answers) if (isOffered && !withheldAbove.has(tool)) tools.push(tool)
  return tools
}
