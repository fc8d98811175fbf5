// YAML's `3.10` is the number 3.1. That is right for a price and wrong for a version, so the model hears when one is used.
import { mentions, readsKey } from '../engine/script-text.js'
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'
import { data } from './native.js'

/** @typedef {{ key: string, spelt: string, number: string }} Place */

const AMOUNT = /^(price|amount|cost|total|balance|fee|tax|rate|ratio|weight|percent|cpu)s?$/i
const VERSION = /version|release|^(tag|terraform|python|node|go|ruby|java|php)$/i
const ENDS_IN_ZERO = /(?<=[\s[,])\d+\.\d*0(?![\w.])/g

const numbersIn = (/** @type {string} */ text) => new Set(text.match(/\d+(?:\.\d+)*/g))
const isWhole = (/** @type {Place} */ { number }) => !number.includes('.')

/** A whole number such as `2.0` is mostly a plain float. @param {Place} place */
const mayBeVersion = place =>
  VERSION.test(place.key) ||
  !(isWhole(place) || place.key.split(/[_\W]|(?=[A-Z][a-z])/).some(word => AMOUNT.test(word)))

/** @param {string} yaml It has been parsed. @returns {Place[]} */
const placesIn = yaml =>
  [...new Set(yaml.match(ENDS_IN_ZERO))].flatMap(spelt =>
    data.yamlSpellings
      .find('', Number(spelt))
      .filter(({ text }) => text === spelt)
      .map(({ key }) => ({ key, spelt, number: `${Number(spelt)}` }))
      .filter(mayBeVersion),
  )

let wasTold = false

/** @param {Place | undefined} place */
function tell(place) {
  if (place && !wasTold)
    native.print(
      `[The YAML has ${place.spelt}, which YAML.parse gives as the number ${place.number}. If it is a version, take it from the file's text.]`,
    )
  return (wasTold ||= place !== undefined)
}

/** By their number. @type {Map<string, Place[]>} */
const parsed = new Map()
/** By their spelling, those whose key the script reads, perhaps only to compare. @type {Map<string, Place>} */
const read = new Map()

/** @type {import('../output/printed.js').Watcher} */
function watch(moment, text) {
  if (moment === 'end') return tell([...read.values()][0])
  const numbers = [...numbersIn(text)]
  // The model has seen the true spelling.
  if (moment === 'print') numbers.forEach(number => read.delete(number))
  const places = numbers.flatMap(number => parsed.get(number) ?? [])
  // A whole number is too common to count without its key.
  return tell(places.find(place => !isWhole(place) || text.includes(`"${place.key}":${place.number}`)))
}

/** @param {string} yaml */
export function watchZeros(yaml) {
  for (const place of wasTold ? [] : placesIn(yaml)) {
    parsed.set(place.number, [...(parsed.get(place.number) ?? []).filter(({ key }) => key !== place.key), place])
    // A fraction such as `0.80` is there to be compared.
    if (readsKey(place.key) && (!place.spelt.startsWith('0.') || VERSION.test(place.key))) read.set(place.spelt, place)
    printed.watchers.add(watch)
  }
}

/** An edit keeps the spelling of a copy, but not of text that a function has made from one. @param {string} before @param {string} after */
export function tellOfLostZeros(before, after) {
  const places = placesIn(before).filter(place => !isWhole(place))
  const [had, has] = places.length > 0 ? [before, after].map(numbersIn) : []
  tell(places.find(({ number }) => has.has(number) && !had.has(number) && !mentions(number)))
}
