// Adds to the script's output.
import { native } from '../engine/native.js'
import { printed, tellWatchers } from './printed.js'

/** @typedef {(format: (value: unknown) => string) => string} Render */

/** @param {string} item @returns {string} */
const withoutPictures = item =>
  printed.mayHoldPictures && item.includes('"image/') ? native.load('output/pictures.js').withoutPictures(item) : item

/** Prints one item. If it holds promises, its place is kept until they settle. @param {Render} render */
export function print(render) {
  printed.anything = true
  /** @type {import('./format.js').Promises} */
  const promises = { pending: [] }
  const attempt = () =>
    withoutPictures(
      render(value => (typeof value === 'string' ? value : native.load('output/format.js').format(value, promises))),
    )
  const item = attempt()
  if (promises.pending.length === 0) native.print(item)
  else void fillLater(native.reserve(), promises, attempt)
  tellWatchers('print', item)
}

/** @param {number} place @param {import('./format.js').Promises} promises @param {() => string} attempt */
async function fillLater(place, promises, attempt) {
  const settled = (promises.settled = new Map())
  let item = ''
  while (promises.pending.length > 0) {
    await Promise.all(promises.pending.splice(0).map(async promise => void settled.set(promise, await promise)))
    item = attempt()
  }
  native.fill(place, item)
  tellWatchers('print', item)
}

/** @param {unknown[]} values */
export function text(...values) {
  if (values.length !== 1 || typeof values[0] !== 'string')
    return print(format => values.map(value => format(value)).join(' '))
  printed.anything = true
  native.print(withoutPictures(values[0]))
  tellWatchers('print', values[0])
}

/** The script's result. A lone picture needs no text to stand for it. @param {any} value */
export function show(value) {
  const isPicture =
    typeof value === 'object' && value !== null && Object.hasOwn(value, 'mimeType') && value.type === 'image'
  if (isPicture) native.load('output/image.js').image(value)
  else text(value)
}
