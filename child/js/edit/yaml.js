// Changes YAML, and writes it anew.
import { data } from '../data/native.js'
import { parseAll, plainYaml } from '../data/yaml-values.js'
import { difference, isCollection, isMap, isSame, isTagged, verify } from './compare.js'
import { Editor } from './editor.js'
import { withMoves } from './moves.js'
import { NEW, planItems } from './plan.js'
import { AS_KEY, Speller, respell, visitScalars } from './spell.js'
import { edited, indentAt, lineEnd, lineStart, newlineOf } from './text.js'
import { lift, places, sites } from './yaml-moves.js'

/** @typedef {import('../data/native.js').Node} Node */

const ANCHORS = ' An anchor (&) shares its value with each alias (*), so change all of those places alike.'
/** What neither single quotes nor a block can hold. */
const UNPRINTABLE = /[^\t\n\P{Cc}]|[\u2028\u2029\ufeff]/u

/** @param {unknown} plain @param {Speller} speller @param {{ indent?: number, isCompact?: boolean, key?: string }} [style] */
export function writeYaml(plain, speller, { indent = 2, isCompact = false, key = '' } = {}) {
  const text = data.writeYaml(plain, indent, isCompact)
  const [root] = speller.isIdle && !/!\S*%/.test(text) ? [] : data.outlineYaml(text)
  return root ? edited(text, respell(speller, root.node, plain, key)) : text
}

/** @param {string} text @param {boolean} isFlow */
function needsNoQuotes(text, isFlow) {
  if (!/\w/.test(text) || /[\n\t]/.test(text) || UNPRINTABLE.test(text) || (isFlow && /[,[\]{}?:]/.test(text)))
    return false
  try {
    return parseAll(`- ${text}`)[0][0] === text
  } catch {
    return false
  }
}

/** @param {unknown} value */
const isFilled = value => isCollection(value) && Object.keys(Object(value)).length > 0

class YamlEditor extends Editor {
  /** The new values of the anchors that have changed. @type {Map<string, unknown>} */
  #anchors = new Map()
  /** @type {{ indent?: number, isCompact?: boolean }} */
  style = {}

  /** Finds how far the text indents a map, and whether it indents a list. @param {Node} parent */
  learnStyle(parent) {
    for (const { node } of parent.entries ?? []) {
      if (!node.isBlock) continue
      const depth = this.#column(node) - this.#column(parent)
      if (parent.kind === 'map' && node.kind === 'list') this.style.isCompact ??= depth === 0
      else if (parent.kind === 'map') this.style.indent ??= depth
      this.learnStyle(node)
    }
  }

  /** @type {Editor['patch']} */
  patch(node, old, now, place) {
    if (node.anchor) this.#anchors.set(node.anchor, now)
    if (
      node.kind === 'alias' &&
      this.#anchors.has(this.#aliased(node)) &&
      isSame(this.#anchors.get(this.#aliased(node)), now)
    )
      return []
    if (node.kind === 'alias' || !(isTagged(old) && isTagged(now) && old.tag === now.tag))
      return isTagged(old) && !isSame(old, now)
        ? [this.replace(node, old, now, place)]
        : super.patch(node, old, now, place)
    // The tag stays, as a part of what stands before the value.
    return super.patch({ ...node, mark: node.inner, anchor: undefined, hasTag: true }, old.value, now.value, place)
  }

  /** A key that `<<` brings in gets an entry of its own only once it differs. @type {Editor['planMap']} */
  planMap(node, old, now) {
    const merged = node.entries?.filter(({ key }) => key === undefined).map(entry => entry.node) ?? []
    const sources = merged.flatMap(each =>
      each.kind === 'list' ? (each.entries ?? []).map(entry => entry.node) : each,
    )
    const changed = sources.map(each => Object(this.#anchors.get(this.#aliased(each))))
    const inherited = (/** @type {string} */ key) => (changed.find(source => key in source) ?? old)[key]
    const isInherited = (/** @type {string} */ key) => isSame(old[key], now[key]) || isSame(inherited(key), now[key])
    const steps = super.planMap(node, old, now)
    if (merged.length === 0) return steps
    const added = steps.filter(({ from, key = '' }) => from === NEW && !isInherited(key))
    return [...steps.filter(({ from }) => from !== NEW), ...added]
  }

  /** @type {Editor['endOf']} */
  endOf(node, parent) {
    return parent.isBlock ? lineEnd(this.text, node.end) : node.end
  }

  /** @type {Editor['inside']} */
  inside(node, place) {
    if (!node.isBlock) return super.inside(node, place)
    const start = place.parent ? Math.min(lineEnd(this.text, node.inner), node.start) : node.start
    return { start, end: lineEnd(this.text, node.end) }
  }

  /** @type {Editor['entryIndent']} */
  entryIndent(node) {
    return node.isBlock ? ' '.repeat(this.#column(node)) : super.entryIndent(node)
  }

  /** @type {Editor['replace']} */
  replace(node, old, now, { key, parent }) {
    const [like, isFlow] = [this.written(node), parent?.isBlock === false]
    const wasInline = !node.isBlock && !/^[|>]/.test(like)
    const isShortList = Array.isArray(now) && !now.some(isFilled)
    const takesFlow = isFlow || (node.isBlock === false && (node.entries?.length !== 0 || isShortList))
    const anchor = node.anchor ? ` &${node.anchor}` : ''
    const inner = isTagged(now) ? now.value : now
    if (wasInline && (takesFlow || !(isFilled(inner) || this.#fitsBlock(inner)))) {
      const text = this.asNumber(node, old, now, key) ?? this.#inline(now, key, isFlow, like, old)
      const keepsFront =
        like && (node.mark === node.inner || (typeof old === typeof now && !isTagged(old) && !isTagged(now)))
      if (keepsFront) return { ...node, text }
      // In `{ a }` a key has no colon.
      const colon = parent?.kind === 'map' && !node.hasTag && this.text[node.mark - 1] !== ':' ? ':' : ''
      return { start: node.mark, end: node.end, text: `${colon}${anchor} ${text}` }
    }
    const end = lineEnd(this.text, node.end)
    if (!parent)
      return { start: node.start, end, text: this.#lines(writeYaml(now, this.speller, this.style).trimEnd(), 0) }
    const firstLine = this.text.slice(
      wasInline ? node.end : node.inner,
      wasInline ? end : lineEnd(this.text, node.inner),
    )
    const comment = firstLine.match(/^(?:\s*[|>][-+\d]*)?(\s+#.*)/)?.[1] ?? ''
    const startsLine = parent.kind === 'map' || !!(anchor || comment || node.hasTag)
    const [first, ...rest] = this.#afterMark(now, key, parent, startsLine, wasInline ? undefined : node).split(
      this.newline,
    )
    return { start: node.mark, end, text: [anchor + first + comment, ...rest].join(this.newline) }
  }

  /** @type {Editor['newEntry']} */
  newEntry(name, value, { key, parent }) {
    const [entries, { isBlock }] = [this.neighbours(parent), parent]
    const last = entries.at(-1)
    const front = name === undefined ? (isBlock ? '-' : '') : `${this.#key(name, parent)}:`
    const followsFlow = name === undefined && last?.node.isBlock === false && last.node.entries?.length
    if (isBlock && !followsFlow && (isFilled(value) || isTagged(value) || this.#fitsBlock(value)))
      return front + this.#afterMark(value, key, parent, name !== undefined)
    const quote = this.#sharedQuote(
      entries.map(entry => entry.node),
      name === undefined ? 1 : 2,
    )
    return (front && `${front} `) + this.#inline(value, key, !isBlock, quote)
  }

  /** @param {Node} node */
  #aliased(node) {
    return this.written(node).slice(1)
  }

  /** @param {Node} node */
  #column(node) {
    return node.start - lineStart(this.text, node.start)
  }

  /** @param {string} text @param {number} column of each line but the first */
  #lines(text, column) {
    return text.replaceAll(/\n(?=[^\n])/g, `\n${' '.repeat(column)}`).replaceAll('\n', this.newline)
  }

  /** @param {unknown} value @returns {value is string} */
  #fitsBlock(value) {
    return typeof value === 'string' && /^\S.*\n/.test(value) && !/\s\n$|[ \t]$/.test(value) && !UNPRINTABLE.test(value)
  }

  /** The quote that at least `count` scalars have, if none lacks it. @param {Node[]} nodes @param {number} count */
  #sharedQuote(nodes, count) {
    const texts = nodes.filter(
      node => node.kind === 'scalar' && !/^([-\d.]*|true|false|null)$/.test(this.written(node)),
    )
    const quotes = new Set(texts.map(node => this.text[node.start]))
    return texts.length >= count && quotes.size === 1 ? ([...quotes][0].match(/["']/)?.[0] ?? '') : ''
  }

  /** @param {string} name @param {Node} parent */
  #key(name, parent) {
    const keys = this.neighbours(parent).flatMap(entry => entry.keyNode ?? [])
    if (/^[1-9]\d*$/.test(name) && keys.some(node => /^\d+$/.test(this.written(node)))) return name
    return this.#inline(name, AS_KEY, !parent.isBlock, this.#sharedQuote(keys, 2))
  }

  /**
   * A value on one line.
   * @param {any} value @param {string} key @param {boolean} isFlow @param {string} like how the old value, or its neighbours, are written
   * @param {unknown} [old] @returns {string}
   */
  #inline(value, key, isFlow, like = '', old) {
    if (isTagged(value)) return `${value.tag} ${this.#inline(value.value, key, isFlow)}`
    if (Array.isArray(value)) return `[${value.map(item => this.#inline(item, key, true)).join(', ')}]`
    if (isMap(value)) {
      const pairs = Object.keys(value).map(
        name => `${this.#inline(name, AS_KEY, true)}: ${this.#inline(value[name], name, true)}`,
      )
      return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}'
    }
    if (typeof value !== 'string') return writeYaml(value, this.speller, { key }).trimEnd()
    const spelling = this.speller.of(key, value, like !== '')
    if (spelling) return spelling
    if (like[0] === "'" && !value.includes('\n') && !UNPRINTABLE.test(value)) return `'${value.replaceAll("'", "''")}'`
    // `yes` may become `no`, and `0755` may become `0644`, and still mean to other readers what it did.
    const type = data.olderYamlType(value)
    const mayBeBare = !/^["']/.test(like) && (!type || (like === old && type === data.olderYamlType(like)))
    if (mayBeBare && needsNoQuotes(value, isFlow)) return value
    return JSON.stringify(value).replace(
      /[\x7f-\x9f\u2028\u2029\ufeff]/g,
      c => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
  }

  /**
   * What follows the `:` or `-` of an entry in a block.
   * @param {any} value @param {string} key @param {Node} parent @param {boolean} startsLine whether a collection must start a new line
   * @param {Node} [block] the one that it replaces @returns {string}
   */
  #afterMark(value, key, parent, startsLine, block) {
    if (isTagged(value)) return ` ${value.tag}${this.#afterMark(value.value, key, parent, true)}`
    const { indent = 2, isCompact } = this.style
    const isItem = parent.kind === 'list'
    let column = this.#column(parent) + (isItem ? 2 : isCompact && Array.isArray(value) ? 0 : indent)
    const oldBlock = block?.kind === 'scalar' ? this.written(block) : ''
    if (this.#fitsBlock(value) || (oldBlock && typeof value === 'string' && this.#fitsBlock(`${value}\n`))) {
      if (block && /^.*\n/.test(oldBlock.replace('\r', '')))
        column = indentAt(this.text, block.start + oldBlock.search(/(?<=\n\s*)\S/)).length
      const body = value.replace(/\n$/, '')
      const header = (oldBlock[0] === '>' && !body.includes('\n') ? '>' : '|') + (body === value ? '-' : '')
      return this.#lines(` ${header}\n${body}`, column)
    }
    if (!isFilled(value)) return ` ${this.#inline(value, key, false)}`
    return this.#lines(
      (startsLine ? '\n' : ' ') + writeYaml(value, this.speller, { ...this.style, key }).replace(/\n$/, ''),
      column,
    )
  }
}

/**
 * `text` with its one document changed to `now`. An `indent` other than its own has it written anew.
 * @param {string} caller @param {string} text @param {any} now @param {{ indent?: number, change?: Function }} how `change` made it
 */
export function changeYaml(caller, text, now, { indent, change }) {
  const read = (/** @type {string} */ source) => plainYaml(caller, parseAll(source)[0] ?? {})
  const [root] = data.outlineYaml(text)
  const old = read(text)
  const speller = new Speller(data.yamlSpellings, {
    now,
    change,
    visit: each => root && visitScalars(text, root.node, old, '', each),
  })
  if (!root)
    return difference(old, now) ? endLine(text) + writeYaml(now, speller).replaceAll('\n', newlineOf(text)) : text
  const first = new YamlEditor(text, speller)
  first.learnStyle(root.node)
  const { style } = first
  if (indent && indent !== (style.indent ??= indent)) return writeYaml(now, new Speller(data.yamlSpellings), { indent })
  /** @type {import('./moves.js').Format['patch']} */
  function patch(source, before, after) {
    const editor = Object.assign(new YamlEditor(source, speller), { style })
    return editor.change((source === text ? root : data.outlineYaml(source)[0]).node, before, after)
  }
  const result = withMoves(caller, { change, read, patch, places, lift, sites, comment: first.comment }, text, old, now)
  verify(caller, () => (result === text ? old : read(result)), now, /\s\*\w/.test(text) ? ANCHORS : '')
  return result
}

/** @param {string} text */
export const endLine = text => (text === '' || text.endsWith('\n') ? text : text + newlineOf(text))

/** The text of each document, from its `---` on. @param {string} text */
export function documentsOf(text) {
  const starts = data.outlineYaml(text).map(({ start }, at) => (at === 0 ? 0 : start))
  return starts.map((start, at) => text.slice(start, starts[at + 1]))
}

/** @type {import('./edit-data.js').Opener} */
export function open(text, { all }, change) {
  const caller = 'editData'
  const documents = parseAll(text, Infinity)
  if (!all && documents.length > 1)
    throw new SyntaxError(
      `editData: the file holds ${documents.length} documents. Pass { all: true } to get them as an array.`,
    )
  if (!all)
    return { value: documents[0] ?? {}, write: value => changeYaml(caller, text, plainYaml(caller, value), { change }) }
  return {
    value: documents,
    write(value) {
      const [now, texts, newline] = [plainYaml(caller, value), documentsOf(text), newlineOf(text)]
      const parts = planItems(plainYaml(caller, parseAll(text)), now).map(({ from }, at) => {
        const part =
          from === NEW
            ? writeYaml(now[at], new Speller(data.yamlSpellings)).replaceAll('\n', newline)
            : changeYaml(caller, texts[from], now[at], { change })
        return (
          (at > 0 && !/^---(\s|$)/m.test(part) ? `---${newline}` : '') + (at < now.length - 1 ? endLine(part) : part)
        )
      })
      const result = (texts.length > 0 ? '' : endLine(text)) + parts.join('')
      verify(caller, () => plainYaml(caller, parseAll(result)), now)
      return result
    },
  }
}
