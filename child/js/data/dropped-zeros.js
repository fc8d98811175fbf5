// YAML's `3.10` is the number 3.1. That is right for a price and wrong for a version, so the model hears when one goes out.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'
import { data } from './native.js'

/** Under such a key the zero means nothing. */
const AMOUNT = /(^|[^a-z])(price|amount|cost|total|balance|fee|rate|ratio|weight|percent|cpu)s?$/i

let wasTold = false

/** @param {string} text */
function inspect(text) {
  for (const number of new Set(text.match(/\d+(?:\.\d+)+/g))) {
    const places = data.yamlSpellings.find('', Number(number))
    const dropped = places.find(place => place.text?.startsWith(`${number}0`) && !AMOUNT.test(place.key))
    if (!dropped?.text || text.includes(dropped.text)) continue
    wasTold = true
    printed.inspect = undefined
    return native.print(
      `[The YAML has ${dropped.text}, which YAML.parse gives as the number ${number}. If it is a version, take it from the file's text.]`,
    )
  }
}

/** @param {string} yaml */
export function watchZeros(yaml) {
  if (!wasTold && /[\s[,]\d+\.\d*[1-9]0+(?![\w.])/.test(yaml)) printed.inspect = inspect
}
