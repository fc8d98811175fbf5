// The locale methods give what Node's ICU gives, or refuse and name the locale or option.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { execute } from '../harness/session.mjs'
import { BINARY } from '../harness/workspace.mjs'

// Not UTC, and with daylight saving, so that confusing the two shows.
process.env.TZ = 'America/New_York'

const BATCH = 250

/** One line for each expression, from `run`, which takes a script. */
async function answers(expressions, run) {
  const lines = []
  for (let start = 0; start < expressions.length; start += BATCH) {
    const thunks = expressions.slice(start, start + BATCH).map(expression => `() => ${expression}`)
    const guard =
      'run => { try { return JSON.stringify(run()) } catch (error) { return `${error.name}: ${error.message}` } }'
    lines.push(...(await run(`return [${thunks.join(',\n')}].map(${guard}).join('\\n')`)).trimEnd().split('\n'))
  }
  return lines
}

async function codemode(input) {
  const { exitCode, stdout, stderr } = await execute(BINARY, ['run', '-'], { input, env: { TZ: process.env.TZ } })
  assert.equal(exitCode, 0, stdout + stderr)
  return stdout
}

/** Some versions of Node put a narrow space before AM and PM. */
const node = script => new Function(script)().replaceAll('\u202f', ' ')
const withoutWording = line => line?.replace(/^(\w+Error): .*/, '$1')

const agrees = (name, expressions) =>
  test(name, async () => {
    const [ours, right] = await Promise.all([codemode, node].map(run => answers(expressions, run)))
    const report = expressions.map((expression, index) => ({ expression, ours: ours[index], right: right[index] }))
    assert.deepEqual(
      report.filter(row => withoutWording(row.ours) !== withoutWording(row.right)),
      [],
    )
  })

let state = 7
const upTo = bound => (state = (state * 16_807) % (2 ** 31 - 1)) % bound
const any = (...choices) => choices[upTo(choices.length)]
const seldom = (...choices) => (upTo(4) === 0 ? any(...choices) : undefined)
const cases = (length, make) => Array.from({ length }, make)
const json = JSON.stringify

const someNumber = () =>
  any(
    `${any('', '-')}${upTo(10 ** any(1, 3, 6, 9))}e${upTo(16) - 9}`,
    `${any('', '-')}${any('9.995', '9.9999', '1.005', '2.5', '9.5')}e${upTo(20) - 4}`,
    `${upTo(1e9)}${any('', '1234567890123456789')}n`.replace(/^0+(?=\d)/, ''),
    any('0', '-0', 'NaN', 'Infinity', '-Infinity', '1e21', '5e-7', '0.1 + 0.2'),
  )

const digitOptions = () => ({
  useGrouping: seldom(true, false, 'min2', 'always'),
  signDisplay: seldom('always', 'exceptZero', 'negative', 'never'),
  minimumIntegerDigits: seldom(1, 2, 5),
  minimumFractionDigits: seldom(0, 1, 2, 5),
  maximumFractionDigits: seldom(0, 1, 2, 20),
  minimumSignificantDigits: seldom(undefined, 1, 3),
  maximumSignificantDigits: seldom(undefined, 1, 2, 4),
})

const styleOptions = () =>
  any(
    {},
    { style: 'percent' },
    {
      style: 'currency',
      currency: any(...'USD usd EUR GBP JPY CNY INR KRW CAD AUD MXN BRL'.split(' ')),
      currencyDisplay: seldom('narrowSymbol'),
    },
    { notation: 'compact', compactDisplay: seldom('short', 'long') },
    { notation: 'compact', style: 'currency', currency: 'USD', minimumFractionDigits: 0, maximumFractionDigits: 1 },
  )

agrees('numbers are grouped and rounded', [
  ...['', `'en'`, `'EN-us'`, `'default'`, `[]`, `['en-US', 'de']`, `'en_US'`, `'en', null`].map(
    args => `(1234567.8915).toLocaleString(${args})`,
  ),
  `(1).toLocaleString('en', { style: 'currency' })`,
  `(1).toLocaleString('en', { maximumFractionDigits: 101 })`,
  `(1.25).toLocaleString('en', { maximumFractionDigits: '1', localeMatcher: 'lookup' })`,
  `[1234.5, 999, 12345].map(n => n.toLocaleString('en', { notation: 'compact', style: 'currency', currency: 'USD' }))`,
  `Number.MAX_VALUE.toLocaleString()`,
  `[1234.5, null, 'a', [5678n], new Date(0)].toLocaleString()`,
  `new Float64Array([0.5, 12]).toLocaleString('en-US', { style: 'percent' })`,
  `[1000, '12345678901234567890.5', '1e3', null, undefined, 'x'].map(new Intl.NumberFormat().format)`,
  `(options => [1, 2].map(digits => (options.maximumFractionDigits = digits, Math.PI.toLocaleString('en', options))))({})`,
  ...cases(3000, () => `(${someNumber()}).toLocaleString('en-US', ${json({ ...digitOptions(), ...styleOptions() })})`),
])

const width = () => any('numeric', '2-digit')
const spelled = () => any('long', 'short', 'narrow')
const month = () => any(width(), spelled())
const someDate = () =>
  `new Date(${any(upTo(2e9) * 1000 + upTo(1000), Date.UTC(2024, upTo(12), 5, any(0, 4, 5, 12, 16), 7))})`
const dateFields = () =>
  any(
    {},
    {},
    { weekday: spelled() },
    { year: width() },
    { month: month() },
    { day: width() },
    { year: width(), month: month() },
    ...cases(4, fullDate),
  )
const fullDate = () => ({ weekday: seldom(spelled()), year: any(undefined, width()), month: month(), day: width() })
const timeFields = () =>
  any(
    {},
    { hour: width() },
    { hour: width(), minute: width(), second: width(), fractionalSecondDigits: any(1, 2, 3) },
    { minute: width(), second: width() },
    { hour: width(), minute: width(), second: any(undefined, width()) },
  )
const zoneAndClock = () => ({ ...any({}, { timeZone: 'UTC' }), ...any({}, { hour12: true }, { hourCycle: 'h23' }) })
const someStyle = () => any(undefined, 'full', 'long', 'medium', 'short')
const formatted = options =>
  any(
    `${someDate()}.toLocale${any('', 'Date', 'Time')}String('en-US', ${json(options)})`,
    `new Intl.DateTimeFormat('en-US', ${json(options)}).format(${someDate()})`,
  )

agrees('dates and times are written as in the United States', [
  ...['', 'Date', 'Time'].flatMap(half =>
    ['0', 'NaN', '-1e14, 0', '2024, 6, 4, 12'].map(args => `new Date(${args}).toLocale${half}String()`),
  ),
  `new Date(-1e14).toLocaleDateString('en', { timeZone: 'utc' })`,
  `new Date(0).toLocaleTimeString('en-US', { hour12: false })`,
  `new Date(0).toLocaleString('default', { month: 'long' })`,
  `new Date(0).toLocaleString('en', { dateStyle: 'long', hour: 'numeric' })`,
  `new Date(45).toLocaleTimeString('en', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 2 })`,
  `Intl.DateTimeFormat().format(NaN)`,
  ...cases(3000, () => formatted({ ...dateFields(), ...timeFields(), ...zoneAndClock() })),
  ...cases(500, () =>
    formatted({ ...dateFields(), hour: width(), minute: width(), timeZone: 'UTC', timeZoneName: any('short', 'long') }),
  ),
  ...cases(500, () =>
    formatted({ dateStyle: someStyle(), timeStyle: someStyle(), ...zoneAndClock(), timeZone: 'UTC' }),
  ),
])

const someWord = () =>
  cases(upTo(4), () => any(...'aAáÄbBzZåñnß -_.0129', 'ch', '10', 'e\u0301', 'é', '中', 'я', '😀')).join('')
const collation = () => ({
  numeric: any(undefined, true, false),
  sensitivity: seldom('base', 'accent', 'case', 'variant'),
  caseFirst: seldom('upper', 'lower', 'false'),
  ignorePunctuation: seldom(true),
})

agrees('text is collated', [
  `['a'.localeCompare('B'), 'a'.localeCompare(), '10'.localeCompare(9), 'é'.localeCompare('e\\u0301'), '\\ud800'.localeCompare('a')]`,
  `String.prototype.localeCompare.call(null, 'a')`,
  `['a10', 'a2', 10, 9].sort(new Intl.Collator(undefined, { numeric: true }).compare)`,
  `[Intl.Collator() instanceof Intl.Collator, 'a2'.localeCompare('a10', 'en-u-kn')]`,
  `['Straße İ'.toLocaleUpperCase(), 'ÀΣ I'.toLocaleLowerCase('de-DE')]`,
  `Array.from({ length: 20_000 }, (_, n) => 'f' + ((n * 7919) % 20_000)).sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).every((name, n) => name === 'f' + n)`,
  ...cases(
    750,
    () =>
      `${json(cases(8, someWord))}.sort((a, b) => a.localeCompare(b, ${json(any(undefined, 'en', 'en-GB', 'de', 'sv', 'es', 'cs', 'fr-CA'))}, ${json(collation())}))`,
  ),
])

const REFUSED = [
  [`(1).toLocaleString('de-DE')`, 'de-DE'],
  [`1n.toLocaleString('en-IN')`, 'en-IN'],
  [`[1].toLocaleString(['fr', 'en'])`, 'fr'],
  [`(1).toLocaleString('en-US-u-nu-arab')`, 'en-US-u-nu-arab'],
  [`(1).toLocaleString('en', { style: 'unit', unit: 'byte' })`, 'style'],
  [`(1).toLocaleString('en', { style: 'currency', currency: 'CHF' })`, 'CHF'],
  [`(1).toLocaleString('en', { style: 'percent', notation: 'compact' })`, 'notation'],
  [`(1).toLocaleString('en', { roundingMode: 'floor' })`, 'roundingMode'],
  [`(1).toLocaleString('en', { decimals: 2 })`, 'decimals'],
  [`new Date(0).toLocaleDateString('en-GB')`, 'en-GB'],
  [`new Date(0).toLocaleString('en', { timeZone: 'Asia/Tokyo' })`, 'timeZone'],
  [`new Date(0).toLocaleString('en', { timeZoneName: 'short' })`, 'timeZoneName'],
  [`new Date(0).toLocaleString('en', { timeStyle: 'full' })`, 'timeStyle'],
  [`new Date(0).toLocaleString('en', { era: 'long' })`, 'era'],
  [`new Date(0).toLocaleString('en', { year: 'numeric', day: 'numeric' })`, 'year, day'],
  [`'a'.localeCompare('b', 'en', { usage: 'search' })`, 'usage'],
  [`'a'.localeCompare('b', 'de', { collation: 'phonebk' })`, 'collation'],
  [`'a'.localeCompare('b', 'de-u-co-phonebk')`, 'de-u-co-phonebk'],
  [`'a'.localeCompare('b', { numeric: true })`, 'numeric'],
  [`'i'.toLocaleUpperCase('tr')`, '"tr"'],
  [`new Intl.RelativeTimeFormat('en')`, 'Intl.RelativeTimeFormat'],
  [`new Intl.NumberFormat().formatToParts(1)`, 'formatToParts'],
  [`Intl.DateTimeFormat().resolvedOptions()`, 'resolvedOptions'],
]

for (const [expression, named] of REFUSED) {
  test(`${expression} is refused, naming ${named}`, async () => {
    const [answer] = await answers([expression], codemode)
    assert.match(answer, /^(Range|Type)Error: /)
    assert.ok(answer.includes(named), answer)
  })
}

test('hour12: false starts the day at 00, as the current standard says', async () => {
  assert.equal(
    (await codemode(`return new Date(0).toLocaleTimeString('en', { hour12: false, timeZone: 'UTC' })`)).trimEnd(),
    '00:00:00',
  )
})
