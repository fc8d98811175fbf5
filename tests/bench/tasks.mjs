// Requests and their price on a few tasks. The baseline uses parallel calls, and a one-liner where one will do.
import { call, script } from '../harness/session.mjs'
import { compare, lastText, withoutLineNumbers } from './compare.mjs'
import { figure, table } from './stats.mjs'

const range = count => [...Array(count).keys()]
const source = n =>
  range(120)
    .map(line =>
      line === n ? `// TODO: split part ${n}` : `export const value${line} = oldName(${line}, 'part ${n}')`,
    )
    .join('\n')
const SOURCES = Object.fromEntries(range(25).map(n => [`src/part${n}.js`, source(n)]))
const CONFIGS = Object.fromEntries(
  range(10).map(n => [
    `pkg${n}/package.json`,
    JSON.stringify(
      {
        name: `pkg${n}`,
        version: `1.${n}.${n}`,
        scripts: Object.fromEntries(range(20).map(k => [`job${k}`, `node job${k}.js`])),
      },
      null,
      2,
    ),
  ]),
)
const LOG = range(100_000)
  .map(n => `2026-01-05T10:00:01Z ${n % 9 ? 'INFO' : 'ERROR'} [part${n % 7}] request ${n}\n`)
  .join('')

const sortedLines = run =>
  lastText(run)
    .split('\n')
    .map(line => line.trim())
    .toSorted()
const bash = command => call('Bash', { command })
const bumped = version => version.replace(/\d+$/, patch => Number(patch) + 1)
const contents = run => Object.keys(CONFIGS).map(run.read)
const pages = results => results.filter(({ text }) => text.startsWith('{')).map(({ text }) => JSON.parse(text))
const page = (tool, number) => call(`mcp__lab__list_${tool}`, { page: number })

const JOIN = `async function all(list) {
  const rows = []
  for (let page = 0; page !== null; ) {
    const { items, next } = await list({ page })
    rows.push(...items)
    page = next
  }
  return rows
}
const [customers, orders] = await Promise.all([all(mcp.lab.list_customers), all(mcp.lab.list_orders)])
const north = new Set(customers.filter(c => c.region === 'north').map(c => c.id))
return orders.filter(o => north.has(o.customer)).reduce((sum, o) => sum + o.total, 0)`
const DIRECT_JOIN = {
  // Only a page says whether another follows, so the two lists are paged side by side.
  steps: [
    call('ToolSearch', { query: 'select:mcp__lab__list_customers,mcp__lab__list_orders' }),
    ...range(6).map(n => [page('orders', n), ...(n < 2 ? [page('customers', n)] : [])]),
  ],
  answer(run) {
    const rows = pages(run.results).flatMap(({ items }) => items)
    const north = new Set(rows.filter(row => row.region === 'north').map(row => row.id))
    return String(rows.filter(row => north.has(row.customer)).reduce((sum, row) => sum + row.total, 0))
  },
}

const TICKETS = range(120).map(id => ({
  id,
  body: `${'I ordered the desk lamp last week and have a question about its delivery. '.repeat(7)}${id % 7 ? 'Thanks.' : 'This is unacceptable.'}`,
}))
const TICKET_FILES = { 'tickets.jsonl': TICKETS.map(ticket => JSON.stringify(ticket)).join('\n') }
const isUnhappy = text => text.includes('unacceptable')
const unhappyIds = run =>
  run.results.flatMap(({ text }) => text.split('\n').filter(isUnhappy)).map(line => Number(/"id":(\d+)/.exec(line)[1]))
const READ_TICKETS = { steps: [call('Read', { file_path: 'tickets.jsonl' })], answer: unhappyIds }

const firstLine = run => lastText(run).split('\n')[0]

const COUNT_ERRORS = {
  steps: [bash("grep -o 'ERROR \\[[a-z0-9]*' app.log | cut -d[ -f2 | sort | uniq -c")],
  answer: sortedLines,
}

export const TASKS = {
  'TODOs across 25 files, by a script': {
    files: SOURCES,
    direct: { steps: [bash('grep -rn TODO src')], answer: sortedLines },
    coded: { steps: [script('await $`grep -rn TODO src`.text()')], answer: sortedLines },
  },
  // As the guideline tells the model to do it.
  'errors counted in a 5 MB log, by one command': {
    files: { 'app.log': LOG },
    direct: COUNT_ERRORS,
    coded: COUNT_ERRORS,
  },
  'errors counted in a 5 MB log, by a script': {
    files: { 'app.log': LOG },
    direct: COUNT_ERRORS,
    coded: {
      steps: [
        script(`const parts = Map.groupBy((await tools.Read({ file_path: 'app.log' })).matchAll(/ERROR \\[(\\w+)/g), found => found[1])
for (const [part, all] of parts) text(all.length, part)`),
      ],
      answer: sortedLines,
    },
  },
  'a join over a paged MCP API': {
    servers: ['lab'],
    direct: DIRECT_JOIN,
    coded: {
      // The first script is a look at the types and the data.
      steps: [
        script(
          "[api('lab.list_customers', 'lab.list_orders'), (await mcp.lab.list_customers({ page: 0 })).items[0], (await mcp.lab.list_orders({ page: 0 })).items[0]]",
        ),
        script(JOIN),
      ],
      answer: firstLine,
    },
  },
  'a version bump across 10 files': {
    files: CONFIGS,
    direct: {
      steps: [
        bash('grep -H \'"version"\' */package.json'),
        ([found]) =>
          [...found.text.matchAll(/^(.+?):.*"([\d.]+)"/gm)].map(([, file_path, version]) =>
            call('Edit', { file_path, old_string: `"${version}"`, new_string: `"${bumped(version)}"` }),
          ),
      ],
      answer: contents,
    },
    coded: {
      steps: [
        script(`for (const file_path of await $\`ls */package.json\`.lines()) {
  const { version } = JSON.parse(await tools.Read({ file_path }))
  await tools.Edit({ file_path, old_string: \`"\${version}"\`, new_string: \`"\${version.replace(/\\d+$/, patch => Number(patch) + 1)}"\` })
}`),
      ],
      answer: contents,
    },
  },
  '120 tickets judged without ask': { files: TICKET_FILES, direct: READ_TICKETS, coded: READ_TICKETS },
  '120 tickets judged with ask': {
    files: TICKET_FILES,
    direct: READ_TICKETS,
    coded: {
      steps: [
        script(`const tickets = parseData(await tools.Read({ file_path: 'tickets.jsonl' }))
const moods = await Promise.all(tickets.map(t => ask('Is this customer unhappy?\\n' + t.body, { choices: ['yes', 'no'] })))
return tickets.filter((t, i) => moods[i] === 'yes').map(t => t.id)`),
      ],
      onAsk: prompt => (isUnhappy(prompt) ? 'yes' : 'no'),
      answer: run => JSON.parse(lastText(run)),
    },
  },
  'the join again, as a saved script': {
    files: { '.codemode/north.js': `// Sums the orders of the northern customers.\n${JOIN}` },
    servers: ['lab'],
    direct: DIRECT_JOIN,
    coded: { steps: [script('await scripts.north()')], answer: firstLine },
  },
  'one single call': {
    files: SOURCES,
    ...Object.fromEntries(
      ['direct', 'coded'].map(side => [
        side,
        { steps: [call('Read', { file_path: 'src/part0.js' })], answer: run => withoutLineNumbers(lastText(run)) },
      ]),
    ),
  },
}

export async function tasks() {
  const rows = []
  for (const [name, task] of Object.entries(TASKS)) {
    const cells = ({ without, withPlugin }) => [
      `${without.requests} to ${withPlugin.requests}`,
      `${figure(without.price)} to ${figure(withPlugin.price)}`,
      (withPlugin.price / without.price).toFixed(2),
    ]
    rows.push([name, ...cells(await compare(task)), ...cells(await compare(task, 'auto'))])
  }
  const columns = ['Requests', 'Price', 'Times']
  return { text: table(['Task (scripted model)', ...columns, ...columns.map(name => `${name}, auto mode`)], rows) }
}
