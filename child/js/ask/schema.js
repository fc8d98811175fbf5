// From a schema as a model wrote it to JSON Schema, and from that to the part that a provider can enforce.

/** @type {Record<string, string>} */
const TYPES = Object.setPrototypeOf(
  { str: 'string', text: 'string', float: 'number', int: 'integer', bool: 'boolean', list: 'array', dict: 'object' },
  null,
)
for (const type of ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']) TYPES[type] = type

/** Keywords that hold one schema, a list of schemas, or schemas by name. */
const ONE = ['items', 'additionalProperties', 'not']
const LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const MAPS = ['properties', '$defs', 'definitions']
const KEYWORDS = [...ONE, ...LISTS, ...MAPS].concat(
  `type enum const required nullable description title default examples format pattern minimum maximum exclusiveMinimum
  exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties
  patternProperties propertyNames contains if then else strict $ref $schema $id $comment`.split(/\s+/),
)
/** What providers enforce, and refuse anything beside. */
const ENFORCED = ['type', 'enum', 'const', 'required', 'description']

/** @param {any} value */
const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value)
/** @param {any} name */
const typeNamed = name => TYPES[String(typeof name === 'function' ? name.name : name).toLowerCase()]
/** @param {object} object @param {(value: any) => unknown} change */
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]))

/** `'string'`, `'number[]'`, `'low | high'`, `'number, 1 to 5'`, or words that describe a string. @param {string} written @returns {any} */
function fromWords(written) {
  const text = written.trim().replace(/\?$/, '')
  if (/^(\w+|\(.*\))\[\]$/.test(text)) return { type: 'array', items: fromWords(text.replace(/^\(|\)?\[\]$/g, '')) }
  if (typeNamed(text)) return { type: typeNamed(text) }
  if (/^(any|unknown)$/.test(text)) return {}
  const choices = text.split('|').map(choice => choice.trim())
  if (choices.length > 1 && choices.every(choice => typeNamed(choice.replace(/\[\]$/, ''))))
    return { anyOf: choices.map(fromWords) }
  if (choices.length > 1) {
    const literal = (/** @type {string} */ choice) =>
      /^(null|true|false|0|-?[1-9]\d*)$/.test(choice) ? JSON.parse(choice) : choice.replace(/^(['"])(.*)\1$/, '$2')
    return { enum: choices.map(literal) }
  }
  return { type: typeNamed(/^(\w+)(?= ?[,:(]| [-–\d])/.exec(text)?.[1]) ?? 'string', description: text }
}

/** Tells `{ type: 'string' }` from the fields of an object, one of which may be named `type` or `items`. @param {any} written */
function isJsonSchema(written) {
  const keys = Object.keys(written)
  if (['$ref', 'anyOf', 'oneOf', 'allOf', 'enum', 'const'].some(key => key in written)) return true
  if (!('type' in written)) return isObject(written.properties) && keys.every(key => KEYWORDS.includes(key))
  if (![written.type].flat().every(typeNamed)) return false
  if (written.type === 'object' ? 'properties' in written : written.type === 'array' && 'items' in written) return true
  return keys.every(key => KEYWORDS.includes(key)) && !typeNamed(written.description) && !typeNamed(written.title)
}

/** @param {any} written @returns {any} */
function fromJsonSchema({ nullable, ...schema }) {
  delete schema.$schema
  const inner = (/** @type {unknown} */ value) => (typeof value === 'boolean' ? value : toSchema(value))
  if (schema.properties) schema.type ??= 'object'
  if (schema.type) schema.type = Array.isArray(schema.type) ? schema.type.map(typeNamed) : typeNamed(schema.type)
  if (typeof schema.required === 'boolean') delete schema.required
  for (const [name, property] of Object.entries(schema.properties ?? {}))
    if (property?.required === true) schema.required = [...new Set([...(schema.required ?? []), name])]
  for (const key of ONE) if (key in schema) schema[key] = inner(schema[key])
  for (const key of LISTS) if (Array.isArray(schema[key])) schema[key] = schema[key].map(inner)
  for (const key of MAPS) if (isObject(schema[key])) schema[key] = mapValues(schema[key], inner)
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema
}

/** `{ name: 'string', 'note?': 'string' }` @param {object} fields */
function fromFields(fields) {
  const all = Object.entries(fields).map(([key, value]) => ({
    name: key.replace(/\?$/, ''),
    schema: toSchema(value),
    isOptional: key.endsWith('?') || (typeof value === 'string' && /^\S+\?$/.test(value)) || value?.required === false,
  }))
  return {
    type: 'object',
    properties: Object.fromEntries(all.map(({ name, schema }) => [name, schema])),
    required: all.filter(field => !field.isOptional).map(field => field.name),
  }
}

/** @param {any} written @returns {any} */
export function toSchema(written) {
  if (typeof written === 'string')
    return /^\s*\{\s*"/.test(written) ? toSchema(JSON.parse(written)) : fromWords(written)
  if (typeof written === 'function' && typeNamed(written)) return { type: typeNamed(written) }
  // An example stands for its type.
  if (typeof written === 'number' || typeof written === 'boolean') return { type: typeof written }
  if (Array.isArray(written))
    return written.length > 1 ? { enum: written } : { type: 'array', items: toSchema(written[0] ?? 'any') }
  if (!isObject(written))
    throw new TypeError("ask's schema is a JSON Schema, or fields such as { name: 'string', tags: ['string'] }.")
  if (written.type === 'json_schema') return toSchema((written.json_schema ?? written).schema)
  if (typeof written.name === 'string' && written.schema?.properties) return toSchema(written.schema)
  if (Object.keys(written).length === 0) return {}
  return isJsonSchema(written) ? fromJsonSchema(written) : fromFields(written)
}

/** The schema within what providers enforce, or nothing where that would shut out a value that fits. @param {any} schema @returns {object | undefined} */
export function enforceable(schema) {
  const { type, properties, items, anyOf, additionalProperties } = schema
  const kept = Object.fromEntries(Object.entries(schema).filter(([key]) => ENFORCED.includes(key)))
  if (anyOf) return anyOf.every(enforceable) && !type ? { ...kept, anyOf: anyOf.map(enforceable) } : undefined
  if (Array.isArray(type) || ['$ref', 'oneOf', 'allOf', 'prefixItems'].some(key => key in Object(schema)))
    return undefined
  if (type === 'array') {
    const each = items && enforceable(items)
    return each && { ...kept, items: each }
  }
  if (type !== 'object') return type || schema.enum ? kept : undefined
  const fields = mapValues(properties ?? {}, enforceable)
  const isClosed = properties && !additionalProperties && Object.values(fields).every(Boolean)
  return isClosed ? { ...kept, properties: fields, additionalProperties: false } : undefined
}
