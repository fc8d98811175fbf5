// Intl and the locale methods give what Node's ICU gives, or refuse and name the option. Beyond American English the
// two may hold different releases of Unicode's data, so those cases keep to forms that have long been settled.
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

const node = script => new Function(script)()
/** Versions of Node differ in where they put a narrow space, which the last test pins. */
const plainSpaces = line => line?.replaceAll('\u202f', ' ')
const withoutWording = line => plainSpaces(line)?.replace(/^(\w+Error): .*/, '$1')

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

const NAMES = json(
  'Zoe zebra Ärger Affe Åsa Øre çay chata cura Ñu nube İz ıslak Łoś lato Ősz ёж Яна їжа Ωμέγα שלום سلام हिन्दी ไทย เก 北京 上海 安徽 東京 さくら アキ 서울 가방 Đà 10 9 _a'.split(
    ' ',
  ),
)
const COLLATED =
  'ar bg cs da de de-u-co-phonebk el es es-u-co-trad fa fi fr he hi hu id it ja ko nb nl pl pt-BR ro ru sv th tr uk vi zh zh-TW zh-u-co-stroke'

agrees('each language has its own order', [
  ...COLLATED.split(' ').map(locale => `${NAMES}.sort(new Intl.Collator('${locale}').compare)`),
  `['Ärger', 'Affe'].sort((a, b) => a.localeCompare(b, ['xx', 'de'], { collation: 'phonebk' }))`,
  ...[`'da'`, `'th'`, `'sv-u-kn'`, `'de', { sensitivity: 'base', numeric: true }`].map(
    given => `new Intl.Collator(${given}).resolvedOptions()`,
  ),
  `['de', 'en'].flatMap(it => ['phonebk', 'stroke'].map(collation => new Intl.Collator(it, { collation }).resolvedOptions().collation))`,
  `(options => [true, false].map(numeric => 'a10'.localeCompare('a2', 'en', Object.assign(options, { numeric }))))({})`,
])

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

const LOCALES = 'en-US en-GB en-CA de-DE fr-FR fr-CA it-IT pt-BR nl-NL sv-SE da-DK ru-RU ja-JP zh-CN th-TH'.split(' ')
const inEachLocale = (...makers) => LOCALES.flatMap(locale => makers.map(make => make(json(locale))))
const MOMENT = `new Date('2026-03-08T09:05:07.250Z')`
const TWO_DIGITS = { year: 'numeric', month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' }

agrees(
  'common locales have their own numbers',
  inEachLocale(
    ...[
      {},
      { style: 'percent' },
      { style: 'currency', currency: 'EUR' },
      { notation: 'compact', compactDisplay: 'long' },
      { style: 'unit', unit: 'hour', unitDisplay: 'long' },
    ].map(options => locale => `[-1234567.891, 1, 12345.5].map(n => n.toLocaleString(${locale}, ${json(options)}))`),
  ),
)

agrees(
  'common locales have their own dates',
  inEachLocale(
    ...['', 'Date', 'Time'].map(half => locale => `${MOMENT}.toLocale${half}String(${locale})`),
    ...[
      TWO_DIGITS,
      { ...TWO_DIGITS, hour12: false, timeZone: 'Asia/Kolkata' },
      { year: 'numeric', month: 'long', day: 'numeric' },
      { year: 'numeric', month: 'short', day: 'numeric' },
      { weekday: 'long' },
      { month: 'long' },
      { hour: 'numeric', minute: '2-digit' },
      { dateStyle: 'medium', timeStyle: 'short' },
    ].map(options => locale => `${MOMENT}.toLocaleString(${locale}, ${json(options)})`),
  ),
)

const ZONES =
  'America/Los_Angeles Europe/London Europe/Berlin Asia/Kathmandu Asia/Tokyo Australia/Lord_Howe Pacific/Apia America/Sao_Paulo us/eastern Etc/GMT+5'.split(
    ' ',
  )

agrees('time zones follow their rules', [
  ...cases(
    400,
    () => `new Date(${(upTo(14e8) + 3e8) * 1000}).toLocaleString('sv-SE', { timeZone: '${any(...ZONES)}' })`,
  ),
  ...[-1, 0].map(
    ms =>
      `new Date(Date.UTC(2024, 2, 10, 10) + ${ms}).toLocaleString('en', { timeZone: 'America/Los_Angeles', timeZoneName: 'short' })`,
  ),
  ...['short', 'long', 'shortOffset', 'longOffset', 'shortGeneric', 'longGeneric'].flatMap(timeZoneName =>
    [undefined, 'America/Chicago'].map(
      timeZone => `${MOMENT}.toLocaleTimeString('en', ${json({ timeZone, timeZoneName })})`,
    ),
  ),
  `${MOMENT}.toLocaleString('de', { timeZone: 'Europe/Berlin', timeStyle: 'full' })`,
  `[8.64e15, -8.64e15].map(ms => new Date(ms).toLocaleDateString('en', { timeZone: 'UTC' }))`,
  `Intl.DateTimeFormat().resolvedOptions().timeZone`,
  `['Europe/Paris', 'UTC', 'Mars/Olympus'].map(zone => Intl.supportedValuesOf('timeZone').includes(zone))`,
  `new Date(0).toLocaleString('en', { timeZone: 'Mars/Olympus' })`,
])

agrees('formatToParts names each part', [
  ...['en-US', 'en-CA', 'de-DE', 'ja-JP'].flatMap(locale => [
    `new Intl.DateTimeFormat('${locale}', ${json({ ...TWO_DIGITS, second: '2-digit', timeZone: 'America/Denver' })}).formatToParts(${MOMENT})`,
    ...[
      { signDisplay: 'always' },
      { style: 'currency', currency: 'EUR' },
      { style: 'percent' },
      { notation: 'compact' },
      { notation: 'scientific' },
    ].map(
      options => `[-1234567.5, NaN].map(n => new Intl.NumberFormat('${locale}', ${json(options)}).formatToParts(n))`,
    ),
  ]),
  `new Intl.DateTimeFormat('en', { dateStyle: 'full', timeStyle: 'long' }).formatToParts(${MOMENT})`,
  `new Intl.DateTimeFormat('en', { minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 }).formatToParts(${MOMENT})`,
  `new Intl.NumberFormat('en', { style: 'unit', unit: 'kilometer' }).formatToParts(-2)`,
  `new Intl.ListFormat('en').formatToParts(['a', 'b', 'c'])`,
  `new Intl.RelativeTimeFormat('en').formatToParts(-1000, 'days')`,
])

agrees('the rest of Intl', [
  `(1234567).toLocaleString('en-IN', { style: 'currency', currency: 'INR' })`,
  `[(12.5).toLocaleString('en-u-nu-deva'), (12).toLocaleString('en', { numberingSystem: 'arab' })]`,
  `[['zz', 'de'], 'zz', new Intl.Locale('de')].map(locales => (1234.5).toLocaleString(locales))`,
  `['CHF', 'KWD', 'CAD'].map(currency => (-5).toLocaleString('en', { style: 'currency', currency, currencySign: 'accounting' }))`,
  `['ceil', 'floor', 'trunc', 'halfEven'].map(roundingMode => [2.5, -2.5].map(n => n.toLocaleString('en', { roundingMode, maximumFractionDigits: 0 })))`,
  `[5, 5.5].map(n => n.toLocaleString('en', { minimumFractionDigits: 2, trailingZeroDisplay: 'stripIfInteger' }))`,
  `[0.00012345, 999_999.9].map(n => n.toLocaleString('en', { notation: 'engineering' }))`,
  `new Intl.NumberFormat('ja', { style: 'currency', currency: 'JPY' }).resolvedOptions().maximumFractionDigits`,
  `${MOMENT}.toLocaleDateString('en', { era: 'short', year: 'numeric' })`,
  `${MOMENT}.toLocaleDateString('th-TH', { calendar: 'gregory' })`,
  `['i'.toLocaleUpperCase('tr'), 'I'.toLocaleLowerCase(['tr']), 'I'.toLocaleLowerCase()]`,
  `[1, 2, 3, 11, 22].map(n => new Intl.PluralRules('en', { type: 'ordinal' }).select(n))`,
  `[1, 2, 5, 1.5].map(n => new Intl.PluralRules('pl').select(n))`,
  ...inEachLocale(
    locale =>
      `[[-1, 'day'], [0, 'year'], [3, 'hours'], [-1.5, 'week']].map(args => new Intl.RelativeTimeFormat(${locale}, { numeric: 'auto' }).format(...args))`,
    locale => `new Intl.ListFormat(${locale}, { type: 'disjunction' }).format(new Set('abc'))`,
  ),
  `['DE', 'US', 'QM'].map(code => new Intl.DisplayNames(['fr'], { type: 'region' }).of(code))`,
  `['de', 'fr-BE'].map(code => new Intl.DisplayNames('en', { type: 'language' }).of(code))`,
  ...['grapheme', 'word', 'sentence'].map(
    granularity =>
      `[...new Intl.Segmenter('en', { granularity: '${granularity}' }).segment("It's 3.5 e\\u0301 👨‍👩‍👧. Next!")]`,
  ),
  `[Intl.getCanonicalLocales(['EN-us', 'iw']), Intl.NumberFormat.supportedLocalesOf(['de-AT', 'zz'])]`,
  `(({ language, script, region }) => [language, script, region])(new Intl.Locale('zh-TW').maximize())`,
])

const REFUSED = [
  [`(1).toLocaleString('en', { style: 'unit', unit: 'byte' })`, 'byte'],
  [`(1).toLocaleString('en', { style: 'currency', currency: 'USD', currencyDisplay: 'name' })`, 'currencyDisplay'],
  [`(1).toLocaleString('en', { decimals: 2 })`, 'decimals'],
  [`new Date(0).toLocaleString('en', { timeZone: 'Pacific Time' })`, 'Pacific Time'],
  [`new Date(0).toLocaleString('en', { calendar: 'hebrew' })`, 'hebrew'],
  [`new Date(0).toLocaleString('en', { year: 'numeric', day: 'numeric' })`, 'year, day'],
  [`'a'.localeCompare('b', 'en', { usage: 'search' })`, 'usage'],
  [`'a'.localeCompare('b', { numeric: true })`, 'numeric'],
  [`new Intl.RelativeTimeFormat('en', { style: 'narrow' })`, 'narrow'],
  [`new Intl.DateTimeFormat().formatRange(0, 1)`, 'formatRange'],
  [`new Intl.DurationFormat()`, 'DurationFormat'],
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

test('a time has a plain space before AM', async () => {
  assert.equal(
    (await codemode(`return new Date(0).toLocaleTimeString('en', { timeZone: 'UTC' })`)).trimEnd(),
    '12:00:00 AM',
  )
})
