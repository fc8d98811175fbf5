// A page of HTML or XML that can be read as the DOM is read. Lists are real arrays.

/** @type {Record<string, number>} */
const NODE_TYPES = { '#text': 3, '#comment': 8, '#document': 9, '#doctype': 10 }
const ELEMENT = 1
/** Holds the prefix of an XML element's name. */
const PREFIX = 'codemode-prefix'
const ALL = 2 ** 31 - 1

/** Gives the same object for the same node. It holds them weakly, so that a page is freed as soon as it is dropped. */
class Page {
  /** @type {Map<number, WeakRef<Node>>} */
  #nodes = new Map()

  hasChanged = false

  /** @param {import('./native.js').Tree} tree @param {boolean} isXml @param {boolean} isPartial The tree lacks some of the text. */
  constructor(tree, isXml, isPartial) {
    this.isPartial = isPartial
    this.tree = tree
    this.isXml = isXml
  }

  /** In XML, `dc\:title` is a `title` with that prefix. @param {unknown} selector */
  selector(selector) {
    const text = `${selector}`
    if (!this.isXml || !text.includes('\\:')) return text
    return text.replaceAll(/"[^"]*"|'[^']*'|\[[^\]"']*|([\w-]+)\\:([\w-]+)/g, (all, prefix, name) =>
      prefix ? `${name}[${PREFIX}="${prefix}"]` : all,
    )
  }

  /** @param {number | undefined} number @returns {Node | null} */
  node(number) {
    if (number === undefined) return null
    let node = this.#nodes.get(number)?.deref()
    if (!node) this.#nodes.set(number, new WeakRef((node = new Node(this, number))))
    return node
  }

  /** @param {number[]} numbers */
  nodes(numbers) {
    return numbers.map(number => /** @type {Node} */ (this.node(number)))
  }
}

/** @param {Node | null} node @param {'nextSibling' | 'previousSibling'} direction */
function nearestElement(node, direction) {
  while (node && node.nodeType !== ELEMENT) node = node[direction]
  return node
}

/** The document, an element, a text or a comment. */
class Node {
  #page
  #tree
  #number

  /** @param {Page} page @param {number} number */
  constructor(page, number) {
    this.#page = page
    this.#tree = page.tree
    this.#number = number
  }

  /** @param {unknown} selector @returns {Node | null} */
  querySelector(selector) {
    return this.#page.node(this.#tree.select(this.#number, this.#page.selector(selector), 1)[0])
  }
  /** @param {unknown} selector @returns {Node[]} */
  querySelectorAll(selector) {
    return this.#page.nodes(this.#tree.select(this.#number, this.#page.selector(selector), ALL))
  }
  /** @param {unknown} selector */
  matches(selector) {
    return this.#tree.matches(this.#number, this.#page.selector(selector))
  }
  /** @param {unknown} selector @returns {Node | null} */
  closest(selector) {
    return this.matches(selector) ? this : (this.parentNode?.closest(selector) ?? null)
  }
  /** @param {unknown} name */
  getAttribute(name) {
    const lookUp = (/** @type {string} */ spelt) => this.#tree.attribute(this.#number, spelt)
    return (
      lookUp(`${name}`) ??
      (this.#page.isXml ? undefined : lookUp(`${name}`.toLowerCase().replace(/^xlink:/, ''))) ??
      null
    )
  }
  getAttributeNames() {
    return this.#tree.attributeNames(this.#number)
  }
  remove() {
    this.#tree.remove(this.#number)
    this.#page.hasChanged = true
  }
  /** Unlike a selector, it goes by the whole name. @param {unknown} name @returns {Node[]} */
  getElementsByTagName(name) {
    const found = this.querySelectorAll(`${name}`.replaceAll(/[:.]/g, '\\$&'))
    return this.#page.isXml && name !== '*' ? found.filter(node => node.nodeName === name) : found
  }

  get localName() {
    return this.#tree.name(this.#number)
  }
  get nodeName() {
    if (this.nodeType !== ELEMENT) return this.localName
    if (!this.#page.isXml) return this.localName.toUpperCase()
    return [this.getAttribute(PREFIX), this.localName].filter(Boolean).join(':')
  }
  /** @returns {Node | null} */
  get documentElement() {
    return this.querySelector(this.#page.isXml ? ':root' : 'html')
  }
  get textContent() {
    return this.#tree.text(this.#number)
  }
  get innerText() {
    return this.#page.isXml ? this.textContent : this.#tree.visibleText(this.#number)
  }
  /** @returns {string} */
  get innerHTML() {
    return this.#page.isXml
      ? this.childNodes.map(child => child.outerHTML).join('')
      : this.#tree.innerHtml(this.#number)
  }
  get outerHTML() {
    const { hasChanged, isPartial } = this.#page
    if (hasChanged && isPartial && (this.#number === 0 || this.#tree.parent(this.#number) === 0))
      throw new TypeError(
        'This XML would lose its comments or its declaration. To change a file, use replace on its text.',
      )
    return this.#tree.outerHtml(this.#number)
  }
  /** @returns {Node[]} */
  get childNodes() {
    return this.#page.nodes(this.#tree.children(this.#number))
  }
  /** @returns {Node | null} */
  get parentNode() {
    return this.#page.node(this.#tree.parent(this.#number))
  }
  /** @returns {Node | null} */
  get nextSibling() {
    return this.#page.node(this.#tree.next(this.#number))
  }
  /** @returns {Node | null} */
  get previousSibling() {
    return this.#page.node(this.#tree.previous(this.#number))
  }
  get nodeType() {
    return NODE_TYPES[this.localName] ?? ELEMENT
  }
}

/** @param {unknown} text */
const quoted = text => `"${`${text}`.replace(/["\\]/g, '\\$&')}"`
/** @param {Node} node */
const childElements = node => node.childNodes.filter(child => child.nodeType === ELEMENT)
/** @param {Node} node */
const classes = node => node.getAttribute('class')?.match(/\S+/g) ?? []

/** In HTML it is enough to be there. XML, whose names keep their case, spells out a No. @param {Node} node @param {string} name */
const isOn = (node, name) =>
  node.getAttribute(name) !== null && !(node.getAttribute(name) === 'false' && node.nodeName.endsWith(node.localName))

/** The rest of the DOM, made of the above. @type {Record<string, (node: Node) => unknown>} */
const PROPERTIES = {
  tagName: node => (node.nodeType === ELEMENT ? node.nodeName : undefined),
  nodeValue: node => (node.localName === '#text' ? node.textContent : null),
  text: node => node.textContent,
  children: childElements,
  childElementCount: node => childElements(node).length,
  firstChild: node => node.childNodes[0] ?? null,
  lastChild: node => node.childNodes.at(-1) ?? null,
  firstElementChild: node => childElements(node)[0] ?? null,
  lastElementChild: node => childElements(node).at(-1) ?? null,
  nextElementSibling: node => nearestElement(node.nextSibling, 'nextSibling'),
  previousElementSibling: node => nearestElement(node.previousSibling, 'previousSibling'),
  parentElement: node => (node.parentNode?.nodeType === ELEMENT ? node.parentNode : null),
  attributes: node => node.getAttributeNames().map(name => ({ name, value: node.getAttribute(name) })),
  className: node => node.getAttribute('class') ?? '',
  classList: node => Object.defineProperty(classes(node), 'contains', { value: Array.prototype.includes }),
  dataset(node) {
    const names = node.getAttributeNames().filter(name => name.startsWith('data-'))
    const key = (/** @type {string} */ name) => name.slice(5).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase())
    return Object.fromEntries(names.map(name => [key(name), node.getAttribute(name)]))
  },
  title: node =>
    (node.localName === '#document' ? node.querySelector('title')?.textContent.trim() : node.getAttribute('title')) ??
    '',
  value(node) {
    const holder =
      node.localName === 'select' ? (node.querySelector('[selected]') ?? node.querySelector('option')) : node
    return holder?.getAttribute('value') ?? (holder?.matches('option, textarea') ? holder.textContent : '')
  },
  head: node => node.querySelector('head'),
  body: node => node.querySelector('body'),
  rows: node => node.querySelectorAll(':scope > tr, :scope > * > tr'),
  cells: node => node.querySelectorAll(':scope > td, :scope > th'),
}
for (const name of 'id href src alt name type rel content lang action placeholder target'.split(' '))
  PROPERTIES[name] = node => node.getAttribute(name) ?? ''
PROPERTIES.colSpan = node => Number(node.getAttribute('colspan')) || 1
PROPERTIES.rowSpan = node => Number(node.getAttribute('rowspan') ?? 1)
for (const name of 'checked disabled selected required hidden'.split(' ')) PROPERTIES[name] = node => isOn(node, name)

/** @type {Record<string, (node: Node, argument: unknown) => unknown>} */
const METHODS = {
  hasAttribute: (node, name) => node.getAttribute(name) !== null,
  getElementById: (node, id) => node.querySelector(`[id=${quoted(id)}]`),
  getElementsByClassName: (node, names) =>
    node.querySelectorAll(
      `${names}`
        .trim()
        .split(/\s+/)
        .map(name => `[class~=${quoted(name)}]`)
        .join(''),
    ),
  toString: (/** @type {Node} */ node) => node.outerHTML,
  toJSON: node => node.outerHTML,
}

for (const [name, read] of Object.entries(PROPERTIES)) {
  Object.defineProperty(Node.prototype, name, {
    get() {
      return read(this)
    },
    configurable: true,
  })
}
for (const [name, method] of Object.entries(METHODS)) {
  Object.defineProperty(Node.prototype, name, {
    /** @param {unknown} argument */
    value(argument) {
      return method(this, argument)
    },
  })
}
// A script is not in strict mode, so an assignment would otherwise be dropped in silence.
for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(Node.prototype))) {
  const set = () => {
    throw new TypeError(`${name} cannot be set: a parsed page is for reading. Change the text with replace.`)
  }
  if (get) Object.defineProperty(Node.prototype, name, { get, set })
}

/** @param {import('./native.js').Tree} tree @param {boolean} isXml */
export const documentOf = (tree, isXml, isPartial = false) => new Page(tree, isXml, isPartial).node(0)
