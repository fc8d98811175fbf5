import { optionsOf, textOf } from './arguments.js'
import { data } from './native.js'
import { toPlain } from './plain.js'

/** What `!Ref name` reads as: `{ '!Ref': 'name' }`. The class lets it be written back as a tag. */
class Tagged {
  /** @param {string} tag @param {unknown} value */
  constructor(tag, value) {
    Object.assign(this, { [tag]: value })
  }
}

/** @param {unknown} text */
const parseAll = text => data.parseYaml(textOf('YAML.parse', text), (tag, value) => new Tagged(tag, value))

/** @param {unknown} text */
function parse(text) {
  const documents = parseAll(text)
  if (documents.length > 1)
    throw new SyntaxError(`YAML.parse: the text holds ${documents.length} documents. YAML.parseAll gives them all.`)
  return documents[0] ?? null
}

/** @type {import('./plain.js').Format['special']} */
function special(value, plain) {
  const [entry, another] = value instanceof Tagged ? Object.entries(value) : []
  return entry && !another ? { tag: entry[0], value: plain(entry[1]) } : undefined
}

/** The third argument is for those who call it as they call `JSON.stringify`. @param {unknown} value @param {unknown} [given] @param {unknown} [spaces] */
function stringify(value, given, spaces) {
  const caller = 'YAML.stringify'
  const ignored = 'linewidth norefs quotingtype forcequotes noarrayindent indentseq aliasduplicateobjects'
  const { indent, sortKeys } = optionsOf(caller, given, { indent: '', sortKeys: 'sortmapentries' }, ignored)
  const plain = toPlain(value, { caller, hasNull: true, sortKeys, special })
  return data.writeYaml(plain, indent ?? (typeof spaces === 'number' ? spaces : 2))
}

/** js-yaml's form. @param {unknown} text @param {unknown} [each] */
function loadAll(text, each) {
  const documents = parseAll(text)
  if (typeof each === 'function') for (const document of documents) each(document)
  return documents
}

/** The `yaml` package's form. @param {unknown} text */
const parseAllDocuments = text => parseAll(text).map(value => ({ toJS: () => value, toJSON: () => value, errors: [] }))

export const YAML = { parse, parseAll, stringify, load: parse, loadAll, dump: stringify, parseAllDocuments }
