// Data jobs as scripts write them. Each is its input and its timed part, and the same text runs in the child and in Node.

const DRAW = `let state = 7
const draw = bound => (state = (state * 16807) % 2147483647) % bound
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))`

/** 1.1 MB of code with 4,000 symbols. One character past Latin-1 in `note` makes both engines keep it as UTF-16. */
const source = note => `${DRAW}
const symbols = times(4000, index => 'item_' + index.toString(36))
const code = times(25000, () => \`  const \${symbols[draw(4000)]} = load(\${symbols[draw(4000)]}, 12) // ${note}\`).join('\\n')`

const CODE = source('café')
const WIDE_CODE = source('a — b')

/** 15 MB in 200,000 lines. */
const LOG = `${DRAW}
const log = times(200000, index => \`2026-05-04T08:\${10 + (index % 50)}:30Z \${draw(50) ? 'INFO' : 'ERROR'} GET /shop/v2/carts/\${draw(900)} code=\${200 + draw(4) * 100} time=\${draw(2000)}ms\`).join('\\n')`

const ROWS = `${DRAW}
const rows = times(50000, id => ({ id, buyer: 'Buyer ' + draw(5000), labels: ['x', 'y'], price: draw(9999) / 100 }))`

const word = '`\\\\b${symbol}\\\\b`'

/** The jobs that the target is set on. */
export const CORE = {
  'whole-word search': [
    CODE,
    `return symbols.slice(0, 200).filter(symbol => code.match(new RegExp(${word}, 'g'))?.length > 12).length`,
  ],
  'split on a pattern': [CODE, `return symbols.slice(0, 40).map(symbol => code.split(new RegExp(${word})).length)`],
  'substring search': [CODE, `return symbols.slice(0, 400).filter(symbol => code.includes(symbol + 'q')).length`],
  codemod: [
    CODE,
    `const rename = (text, symbol) => text.replace(new RegExp('load\\\\(' + symbol + ',', 'g'), 'get(' + symbol + ',')
    return symbols.slice(0, 40).reduce(rename, code).length`,
  ],
  'log filter': [LOG, `return log.split('\\n').filter(line => /error|fatal|panic/i.test(line)).length`],
  'log fields': [
    LOG,
    `const totals = {}
    for (const found of log.matchAll(/code=(\\d+) time=(\\d+)ms/g)) totals[found[1]] = (totals[found[1]] ?? 0) + Number(found[2])
    return totals`,
  ],
  'JSON round trip': [`${ROWS}; const json = JSON.stringify(rows)`, 'return JSON.stringify(JSON.parse(json)).length'],
  'sort by name': [ROWS, 'return rows.toSorted((a, b) => a.buyer.localeCompare(b.buyer) || a.id - b.id)[999].id'],
  'group and total': [
    ROWS,
    `const groups = Object.values(Object.groupBy(rows, row => row.buyer))
    return groups.map(group => group.reduce((sum, row) => sum + row.price, 0)).sort((a, b) => b - a)[0]`,
  ],
}

export const MORE = {
  'whole-word search in UTF-16': [WIDE_CODE, CORE['whole-word search'][1]],
  'search with lookbehind': [
    CODE,
    `return symbols.slice(0, 100).map(symbol => code.match(new RegExp('(?<!const )' + symbol + '(?!\\\\w)', 'g'))?.length)`,
  ],
  '1,000 words in one pattern': [
    CODE,
    `return code.match(new RegExp('\\\\b(?:' + symbols.slice(0, 1000).join('|') + ')\\\\b', 'g')).length`,
  ],
  'replace with a function': [
    WIDE_CODE,
    `return code.replace(/_(\\w)/g, (_, letter) => letter.toUpperCase()).slice(-200)`,
  ],
  '20,000 patterns used once': [
    CODE,
    `return times(20000, index => new RegExp('^' + index + '-\\\\w+$').test('7-' + symbols[index % 4000])).indexOf(true)`,
  ],
  'count words': [
    CODE,
    `const counts = new Map()
    for (const word of code.match(/\\w+/g)) counts.set(word, (counts.get(word) ?? 0) + 1)
    return counts.size`,
  ],
  'split lines into fields': [LOG, `return new Set(log.split('\\n').map(line => line.split(' ')[3])).size`],
  'JSON lines': [
    `${ROWS}; const lines = rows.map(row => JSON.stringify(row))`,
    'return lines.map(line => JSON.parse(line)).filter(row => row.price > 50).length',
  ],
  'natural sort': [
    ROWS,
    `return rows.slice(0, 10000).sort((a, b) => a.buyer.localeCompare(b.buyer, 'en', { numeric: true }))[999].id`,
  ],
  'sort by number': [ROWS, 'return rows.toSorted((a, b) => a.price - b.price)[999].id'],
  'numeric loop': ['', 'let sum = 0; for (let n = 0; n < 5e6; n++) sum = (sum + n * 3) % 1000003; return sum'],
}

/** Each has its input, which is `text`, the timed part in JavaScript, and the same in Python. */
export const PARSERS = {
  'CSV, 50,000 rows': [
    `${ROWS}; const text = 'id,buyer,note,price\\n' + rows.map(row => \`\${row.id},\${row.buyer},"a, b",\${row.price}\\n\`).join('')`,
    'return CSV.parse(text)[49999].buyer',
    ['csv', `list(csv.DictReader(io.StringIO(text)))[49999]['buyer']`],
  ],
  'YAML, 10,000 records': [
    `${ROWS}; const text = rows.slice(0, 10000).map(row => \`- id: \${row.id}\\n  buyer: \${row.buyer}\\n  labels: [x, z]\\n\`).join('')`,
    'return YAML.parse(text)[9999].buyer',
    ['PyYAML with libyaml', `yaml.load(text, yaml.CSafeLoader)[9999]['buyer']`],
  ],
  'TOML, 10,000 tables': [
    `${ROWS}; const text = rows.slice(0, 10000).map(row => \`[[row]]\\nid = \${row.id}\\nbuyer = "\${row.buyer}"\\nlabels = ["x"]\\n\`).join('')`,
    'return TOML.parse(text).row[9999].buyer',
    ['tomllib', `tomllib.loads(text)['row'][9999]['buyer']`],
  ],
  'HTML, 10,000 links': [
    `${ROWS}; const text = '<ul>' + rows.slice(0, 10000).map(row => \`<li class="row"><a href="/\${row.id}">\${row.buyer}</a></li>\`).join('')`,
    `return [...HTML.parse(text).querySelectorAll('li.row > a')].map(link => link.getAttribute('href'))[9999]`,
    ['Beautiful Soup', `[a['href'] for a in bs4.BeautifulSoup(text, 'html.parser').select('li.row > a')][9999]`],
  ],
  'Python literal, 10,000 records': [
    `${ROWS}; const text = '[' + rows.slice(0, 10000).map(row => \`{'id': \${row.id}, 'buyer': '\${row.buyer}', 'paid': True}\`) + ']'`,
    'return parseData(text)[9999].buyer',
    ['ast', `ast.literal_eval(text)[9999]['buyer']`],
  ],
  'diff of 25,000 lines': [
    `${CODE}; const text = code`,
    `return diff(text, text.replaceAll('item_7,', 'other,')).match(/^\\+ /gm).length`,
    [
      'difflib',
      `sum(line.startswith('+ ') for line in difflib.unified_diff(text.split('\\n'), text.replace('item_7,', 'other,').split('\\n')))`,
    ],
  ],
  'SHA-256 of 15 MB': [
    `${LOG}; const text = log`,
    `return crypto.createHash('sha256').update(text).digest('hex')`,
    ['hashlib', 'hashlib.sha256(text.encode()).hexdigest()'],
  ],
}

const ORDERS = `${DRAW}
const users = times(5000, id => ({ id, name: 'User ' + id, email: 'u' + id + '@example.com', team: 'team-' + draw(40), active: draw(5) > 0 }))
const orders = times(30000, id => ({ id, user: draw(5000), total: draw(20000) / 100, status: ['open', 'paid', 'void'][draw(3)], at: new Date(1767225600000 + draw(31536000) * 1000).toISOString() }))`

const GRAPH = `${DRAW}
const imports = Object.fromEntries(times(8000, n => ['src/m' + n + '.js', times(n && 4, () => 'src/m' + draw(n) + '.js')]))`

/** Plain JavaScript as models write it. */
export const EVERYDAY = {
  'join with spread': [
    ORDERS,
    `const byId = new Map(users.map(user => [user.id, user]))
    return orders.map(order => ({ ...byId.get(order.user), ...order })).filter(row => row.active && row.status === 'paid').length`,
  ],
  'count in a Map': [
    ORDERS,
    `const counts = new Map()
    for (const { user, status } of orders) counts.set(\`\${user}:\${status}\`, (counts.get(\`\${user}:\${status}\`) ?? 0) + 1)
    return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5)`,
  ],
  'totals by week': [
    ORDERS,
    `const weeks = {}
    for (const order of orders) {
      const day = new Date(order.at)
      day.setUTCDate(day.getUTCDate() - day.getUTCDay())
      const week = day.toISOString().slice(0, 10)
      weeks[week] = (weeks[week] ?? 0) + order.total
    }
    return Object.keys(weeks).length`,
  ],
  'days between dates': [
    ORDERS,
    `const ages = orders.map(order => (Date.parse('2027-01-01') - new Date(order.at)) / 86400000).sort((a, b) => a - b)
    return [0.5, 0.9, 0.99].map(share => Math.floor(ages[Math.floor(ages.length * share)]))`,
  ],
  'who depends on a file': [
    GRAPH,
    `const users = new Map()
    for (const [file, used] of Object.entries(imports)) for (const other of used) (users.get(other) ?? users.set(other, []).get(other)).push(file)
    const seen = new Set(['src/m3.js']), queue = ['src/m3.js']
    while (queue.length) for (const next of users.get(queue.shift()) ?? []) if (!seen.has(next)) seen.add(next), queue.push(next)
    return seen.size`,
  ],
  'longest chain of imports': [
    GRAPH,
    `const known = {}
    const depth = file => (known[file] ??= 1 + Math.max(0, ...imports[file].map(depth)))
    return Math.max(...Object.keys(imports).map(depth))`,
  ],
  'a Markdown report': [
    ORDERS,
    `return orders.map(o => \`| \${String(o.id).padStart(6)} | \${users[o.user].name.padEnd(12)} | \${o.total.toFixed(2)} | \${o.status.toUpperCase()} |\`).join('\\n').length`,
  ],
  'nested groups': [
    ORDERS,
    `const teams = Object.groupBy(orders, order => users[order.user].team)
    return Object.entries(teams).map(([team, all]) => ({ team, buyers: new Set(all.map(o => o.user)).size, paid: all.filter(o => o.status === 'paid').reduce((sum, o) => sum + o.total, 0) })).sort((a, b) => b.paid - a.paid)[0]`,
  ],
  'what changed between two exports': [
    `${ORDERS}; const later = orders.filter(() => draw(50)).map(order => (draw(20) ? { ...order } : { ...order, status: 'late' }))`,
    `const before = new Map(orders.map(order => [order.id, order]))
    return later.flatMap(row => Object.keys(row).filter(key => row[key] !== before.get(row.id)[key]).map(key => ({ id: row.id, key }))).length`,
  ],
  'flatten a tree': [
    `${DRAW}; const grow = depth => (depth ? Object.fromEntries(times(7, n => ['key' + n, grow(depth - 1)])) : draw(100)); const tree = grow(5)`,
    `const flat = (value, path) => typeof value === 'object' ? Object.entries(value).flatMap(([key, inner]) => flat(inner, [...path, key])) : [[path.join('.'), value]]
    return Object.keys(Object.fromEntries(flat(tree, []))).length`,
  ],
}
