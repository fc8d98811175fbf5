import { Speller } from '../edit/spell.js'
import { underMark } from '../edit/text.js'
import { changeYaml, documentsOf, endLine, writeYaml } from '../edit/yaml.js'
import { optionsOf, textOf } from './arguments.js'
import { watchZeros } from './dropped-zeros.js'
import { data } from './native.js'
import { noteOrigins, originOf } from './origins.js'
import { parseAll as parseText, plainYaml } from './yaml-values.js'

/** @param {unknown} input */
function parseAll(input) {
  const text = textOf('YAML.parse', input)
  const documents = parseText(text)
  watchZeros(text)
  // A script that reads JSON as YAML and writes it again means to convert it.
  if (!/^\s*[[{]\s*["[{]/.test(text)) noteOrigins('yaml', text, documents)
  return documents
}

/** @param {unknown} text */
function parse(text) {
  const documents = parseAll(text)
  if (documents.length > 1)
    throw new SyntaxError(`YAML.parse: the text holds ${documents.length} documents. YAML.parseAll gives them all.`)
  return documents[0] ?? null
}

/** One document of several comes without its `---`, since a script joins them with its own. @param {import('./origins.js').Origin} origin */
function textAt({ source, index }) {
  if (source.count === 1) return source.text
  source.documents ??= documentsOf(source.text.replace(/^\ufeff+/, ''))
  return endLine(source.documents[index].replace(/^---[ \t]*\r?\n/, ''))
}

/** The third argument is for those who call it as they call `JSON.stringify`. @param {unknown} value @param {unknown} [given] @param {unknown} [spaces] */
function stringify(value, given, spaces) {
  const caller = 'YAML.stringify'
  const ignored = 'linewidth norefs quotingtype noarrayindent indentseq aliasduplicateobjects'
  const options = optionsOf(caller, given, { indent: '', sortKeys: 'sortmapentries', forceQuotes: '' }, ignored)
  const indent = options.indent ?? (typeof spaces === 'number' ? spaces : undefined)
  const [plain, origin] = [plainYaml(caller, value, options.sortKeys), originOf('yaml', value)]
  if (!origin) return writeYaml(plain, new Speller(options.forceQuotes ? undefined : data.yamlSpellings), { indent })
  return underMark(textAt(origin), text => changeYaml(caller, text, plain, { indent }))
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
