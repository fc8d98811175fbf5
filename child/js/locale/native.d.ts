// What src/locale/ provides. A `tag` is a valid locale, and strings must be well formed.

export interface Part {
  type: string
  value: string
}

export const icu: {
  canonicalTag(text: string): string | undefined
  hasLocale(tag: string): boolean
  likelyTag(tag: string, adds: boolean): string
  numberingSystem(tag: string): string

  currencyDigits(code: string): number
  numberFormatter(tag: string, resolved: object): (number: string, inParts: boolean) => any

  calendar(tag: string): string
  datePattern(tag: string, fields: string, length: string, year: 'auto' | 'full' | 'era'): string
  gluePattern(tag: string, key: string): string
  dateFormatter(
    tag: string,
    pattern: string,
    zone: string | undefined,
  ): (time: number, offsetSeconds: number | undefined, inParts: boolean) => any
  zoneName(given: string): string | undefined
  localZone(): string | undefined
  zoneNames(): string[]

  changeCase(tag: string, text: string, toUpper: boolean): string
  displayName(tag: string, isRegion: boolean, isShort: boolean, code: string): string | undefined
  list(tag: string, type: string, style: string, items: string[]): Part[]
  plural(tag: string, isOrdinal: boolean, digits: string): string
  pluralCategories(tag: string, isOrdinal: boolean): string[]
  relativeTime(tag: string, unit: string, usesWords: boolean): (digits: string) => Part[]
  segments(granularity: string, text: string): number[]
}
