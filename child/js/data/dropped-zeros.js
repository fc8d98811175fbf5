// YAML's `3.10` is the number 3.1. That is right for a price and wrong for a version, so the model hears when one goes out.
import { native } from '../engine/native.js'
import { printed } from '../output/printed.js'
import { data } from './native.js'

const AMOUNT = /^(price|amount|cost|total|balance|fee|tax|rate|ratio|weight|percent|cpu)s?$/i

/** Under such a key the zero means nothing. @param {string} key */
const namesAmount = key => !/version/i.test(key) && key.split(/[_\W]|(?=[A-Z][a-z])/).some(word => AMOUNT.test(word))

let wasTold = false

/** @param {string} text */
function inspect(text) {
  for (const number of new Set(text.match(/\d+(?:\.\d+)+/g))) {
    const places = data.yamlSpellings.find('', Number(number))
    const dropped = places.find(place => place.text?.startsWith(`${number}0`) && !namesAmount(place.key))
    if (!dropped) continue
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
