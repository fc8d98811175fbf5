// Changes TOML, and writes it anew. A table's lines need not stand together, so entries are put in and taken out by line.
import { data } from '../data/native.js'
import { parseToml, plainToml } from '../data/toml-values.js'
import { fingerprint, isCollection, isMap, isSame, verify } from './compare.js'
import { Editor } from './editor.js'
import { STAND_IN, withMoves } from './moves.js'
import { NEW, planItems, planKeys } from './plan.js'
import { Speller, respell, visitScalars } from './spell.js'
import { edited, indentAt, newlineOf } from './text.js'
import { COMMENT, lift, places, sites } from './toml-moves.js'
import { dotted, quoted, tablesOf } from './toml-tables.js'
import { refuseLostTwin } from './twins.js'

/** @typedef {import('./toml-tables.js').Member} Member */
/** @typedef {import('./text.js').Edit} Edit */

/** @param {Speller} speller @param {Member} member @param {any} value @returns {Edit[]} */
function respellAll(speller, { node, members, path }, value) {
  if (node) return respell(speller, node, value, path[path.length - 1])
  return [...members].flatMap(([key, member]) => respellAll(speller, member, value[key]))
}

/** @param {string} text @param {Member} member @param {any} value @param {import('./spell.js').Visitor} visitor */
function visitAll(text, { node, members, path }, value, visitor) {
  if (node) visitScalars(text, node, value, path[path.length - 1], visitor)
  for (const [key, member] of members) visitAll(text, member, value[key], visitor)
}

/** @param {unknown} plain @param {Speller} speller */
export function writeToml(plain, speller) {
  const text = data.writeToml(plain)
  return speller.isIdle ? text : edited(text, respellAll(speller, tablesOf(text), plain))
}

/** @param {string} key @param {unknown} value */
const mapOf = (key, value) => Object.defineProperty(Object.create(null), key, { value, enumerable: true })
/** @param {any} value */
const isTables = value => Array.isArray(value) && value.length > 0 && value.every(isMap)
/** @param {Member} member */
const isSection = ({ lines }) => !lines[0].isPair
/** @param {unknown} value */
const hasMovedTable = value => fingerprint(value).includes(`{"${STAND_IN}"`)
/** @param {number} at @param {string} text */
const insertion = (at, text) => ({ start: at, end: at, text })

/** A date stays one if it is given as text, and gains no time or zone that it does not need. @param {any} old @param {any} now @returns {string | undefined} */
function asDate(old, now) {
  if (isCollection(old) || !old?.date || isCollection(now)) return undefined
  if (typeof now === 'string')
    return /^(\d{4}-\d\d-\d\d|(\d{4}-\d\d-\d\dT)?\d\d:\d\d:[\d.]+(Z|[-+]\d\d:\d\d)?)$/.test(now) ? now : undefined
  // Any other form is how a date that was read is written.
  if (!/\.\d{3}Z$/.test(now.date)) return now.date
  const text = now.date.replace('.000Z', 'Z')
  if (/(Z|[-+]\d\d:\d\d)$/.test(old.date)) return text
  if (!old.date.includes(':')) return text.replace('T00:00:00Z', '')
  return text.replace(old.date.includes('T') ? /Z$/ : /^1970-01-01T|Z$/g, '')
}

class TomlEditor extends Editor {
  /** New sections, which come after any new pair at the same place. @type {Edit[]} */
  sections = []

  /** @type {Editor['replace']} */
  replace(node, old, now, { key }) {
    const like = this.written(node)
    const isLongInteger = typeof old === 'string' && /^[-+\d]/.test(like) && /^-?[1-9]\d{15,18}$/.test(now)
    const text = isLongInteger ? now : (asDate(old, now) ?? this.asNumber(node, old, now, key))
    return { ...node, text: text ?? this.#inline(now, key, like) }
  }

  /** @type {Editor['newEntry']} */
  newEntry(name, value, { key, parent }) {
    const last = parent.entries?.at(-1)
    return (
      (name === undefined ? '' : `${dotted([name])} = `) + this.#inline(value, key, last && this.written(last.node))
    )
  }

  /** @param {any} value @param {string} key @param {string} like how the old value, or a neighbour, is written @returns {string} */
  #inline(value, key, like = '') {
    if (Array.isArray(value)) return `[${value.map(item => this.#inline(item, key)).join(', ')}]`
    if (isMap(value)) {
      const pairs = Object.keys(value).map(name => `${dotted([name])} = ${this.#inline(value[name], name)}`)
      return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}'
    }
    const spelling = this.speller.of(key, value, typeof value === 'string' && /^["']/.test(like))
    if (spelling) return spelling
    const isBlock = /^("""|''')/.test(like) && value.includes?.('\n') && this.newline === '\n'
    if (typeof value !== 'string' || isBlock) return data.writeToml(mapOf('v', value)).slice('v = '.length, -1)
    return like[0] === "'" && !/['\p{Cc}]/u.test(value) ? `'${value}'` : quoted(value)
  }

  /** @param {Member} member @param {any} old @param {any} now @returns {Edit[]} */
  member(member, old, now) {
    if (isSame(old, now)) return []
    if (member.node) return this.patch(member.node, old, now, { key: member.path[member.path.length - 1] })
    return Array.isArray(old) ? this.#list(member, old, now) : this.#table(member, old, now)
  }

  /** @param {Member} table @param {any} old @param {any} now */
  #table(table, old, now) {
    const { path, header, lines } = table
    /** @param {Member} member @param {any} was @param {any} value */
    const canHold = (member, was, value) =>
      member.node ||
      (Array.isArray(was) ? isTables(value) : isMap(value) && (member.header || Object.keys(value).length > 0))
    const all = [...table.members].map(([key, member]) => ({ key: `${key}`, member }))
    const kept = all.filter(({ key, member }) => key in now && canHold(member, old[key], now[key]))
    const edits = all.filter(each => !kept.includes(each)).flatMap(({ member }) => this.#removal(member))

    // Its pairs stand under its own header, or as dotted keys under one further up.
    const pairs = lines.filter(line => line.isPair && (line.section?.depth ?? 0) <= path.length)
    const prefix = header ? [] : path.slice(pairs[0]?.section?.depth ?? 0)
    const hasInlineTables = all.some(({ member }) => member.node?.kind === 'map')
    const steps = planKeys(
      kept.map(({ key }) => key),
      Object.keys(old),
      Object.keys(now),
    )
    const slots = kept.map(({ member }) => member).filter(member => member.node)
    const sections = this.#standApart(table) ? kept.map(({ member }) => member).filter(isSection) : []
    let at = header?.end ?? pairs[0]?.start ?? lines[0]?.top ?? this.text.length
    let added = ''
    for (const [index, { from, key = '' }] of steps.entries()) {
      const value = now[key]
      if (from !== NEW) {
        const { member } = kept[from]
        const slot = (member.node ? slots.shift() : isSection(member) && sections.shift()) || member
        edits.push(...this.#moved(member, slot, () => this.member(member, old[key], value)))
        at = Math.max(at, slot.lines.findLast(line => pairs.includes(line))?.end ?? 0)
      } else if (
        (isMap(value) || isTables(value)) &&
        !(pairs[0] && prefix[0]) &&
        (!hasInlineTables || hasMovedTable(value))
      ) {
        const next = steps.slice(index).find(step => step.from !== NEW && isSection(kept[step.from].member))
        if (next) this.#addSectionAbove(kept[next.from].member, [...path, key], value)
        else this.#addSection(table, [...path, key], value)
      } else {
        const last = pairs.at(-1)
        const indent = last ? indentAt(this.text, last.node.start) : ''
        const like = last && !isCollection(value) && typeof value === 'string' ? this.written(last.node) : ''
        const line = `${indent}${dotted([...(pairs[0] ? prefix : []), key])} = ${this.#inline(value, key, like)}${this.newline}`
        if (header || pairs[0]) edits.push(insertion(at, line))
        else added += line
      }
    }
    const newHeader = path[0] === undefined ? '' : `[${dotted(path)}]${this.newline}`
    if (added) edits.unshift(insertion(at, newHeader + added + (lines[0] ? this.newline : '')))
    return edits
  }

  /** Whether no table within this one has another's lines among its own, so that they can change places. @param {Member} table */
  #standApart({ lines, members }) {
    const order = new Map(lines.map((line, at) => [line, at]))
    return [...members.values()].every(member => {
      const first = order.get(member.lines[0]) ?? 0
      return !isSection(member) || lines[first + member.lines.length - 1] === member.lines.at(-1)
    })
  }

  /** @param {Member} list @param {any[]} old @param {any[]} now */
  #list(list, old, now) {
    const [items, steps] = [[...list.members.values()], planItems(old, now)]
    refuseLostTwin(steps, old, now, (from, visitor) => visitAll(this.text, items[from], old[from], visitor))
    const staying = new Set(steps.map(({ from }) => from))
    const edits = items.flatMap((item, at) => (staying.has(at) ? [] : this.#removal(item)))
    const slots = items.filter((_, at) => staying.has(at))
    let previous
    for (const [at, { from }] of steps.entries()) {
      if (from !== NEW) {
        previous = slots.shift() ?? items[from]
        edits.push(...this.#moved(items[from], previous, () => this.member(items[from], old[from], now[at])))
      } else if (previous || !slots[0]) this.#addSection(previous ?? list, list.path, [now[at]])
      else this.#addSectionAbove(slots[0], list.path, [now[at]])
    }
    return edits
  }

  /** A member's edits, or else its changed text in the place of `slot`. @param {Member} member @param {Member} slot @param {() => Edit[]} change */
  #moved(member, slot, change) {
    const count = this.sections.length
    const edits = change()
    if (member === slot) return edits
    const spanOf = (/** @type {Member} */ { lines }) => ({ start: lines[0].top, end: lines[lines.length - 1].end })
    return [{ ...spanOf(slot), text: edited(this.text, [...edits, ...this.sections.splice(count)], spanOf(member)) }]
  }

  /** @param {Member} member @returns {Edit[]} */
  #removal({ lines }) {
    const headers = new Set(lines.filter(line => !line.isPair))
    return lines.flatMap(line => {
      if (line.section && headers.has(line.section)) return []
      // One empty line goes with a section, and with a pair that stands between two.
      const { newline, text } = this
      const before = text.endsWith(newline + newline, line.start) ? newline.length : 0
      if (line.isPair)
        return [{ start: line.start - (text.startsWith(newline, line.end) ? before : 0), end: line.end, text: '' }]
      const after = line.start === 0 && text.startsWith(newline, line.sectionEnd) ? newline.length : 0
      return [{ start: line.start - before, end: line.sectionEnd + after, text: '' }]
    })
  }

  /** @param {string[]} path @param {unknown} value */
  #section(path, value) {
    return writeToml(
      path.reduceRight((inner, key) => mapOf(key, inner), value),
      this.speller,
    ).replaceAll('\n', this.newline)
  }

  /** @param {Member} next @param {string[]} path @param {unknown} value */
  #addSectionAbove({ lines }, path, value) {
    this.sections.push(insertion(lines[0].top, this.#section(path, value) + this.newline))
  }

  /** @param {Member} after @param {string[]} path @param {unknown} value */
  #addSection({ lines }, path, value) {
    const last = lines.at(-1)
    const at = last ? (last.section ?? last).sectionEnd : this.text.length
    const isFirst = at === 0 && this.sections.length === 0
    this.sections.push(insertion(at, (isFirst ? '' : this.newline) + this.#section(path, value)))
  }
}

/** @param {string} caller @param {string} text @param {any} now @param {Function} [change] what made it */
export function changeToml(caller, text, now, change) {
  const read = (/** @type {string} */ source) => plainToml(caller, parseToml(source))
  const ending = text === '' || text.endsWith('\n') ? '' : newlineOf(text)
  const [whole, old] = [text + ending, read(text)]
  const speller = new Speller(data.tomlSpellings, {
    now,
    change,
    visit: each => visitAll(whole, tablesOf(whole), old, each),
  })
  /** @type {import('./moves.js').Format['patch']} */
  function patch(source, before, after) {
    const editor = new TomlEditor(source, speller)
    const patched = edited(source, [...editor.member(tablesOf(source), before, after), ...editor.sections])
    // The empty line between two sections is no use once those above it have gone.
    return /^\r?\n/.test(text) ? patched : patched.replace(/^(\r?\n)+/, '')
  }
  const result = withMoves(caller, { change, read, patch, places, lift, sites, comment: COMMENT }, whole, old, now)
  verify(caller, () => read(result), now)
  return ending ? result.replace(/\r?\n$/, '') : result
}

/** @type {import('./edit-data.js').Opener} */
export const open = (text, _options, change) => ({
  value: parseToml(text),
  write: value => changeToml('editData', text, plainToml('editData', value), change),
})
