// Shows the pictures inside a printed value as pictures, since their base64 tells a model nothing.
import { native } from '../engine/native.js'

/** The base64 of a PNG, JPEG, GIF or WebP, as the value of `data` in JSON. */
const PICTURE_IN_JSON = /("data":\s*")((?:iVBOR|\/9j\/|R0lGOD|UklGR)[A-Za-z0-9+/]{40,}={0,2})"/g

/** The place among the script's pictures of each that was shown. @type {Map<string, number>} */
const places = new Map()
let shown = 0

/** @param {string} base64 */
export function showPicture(base64) {
  native.image(base64)
  places.set(base64, ++shown)
}

/** Shows a picture unless it has been shown, and gives the words that stand for it. @param {string} base64 */
export function standIn(base64) {
  try {
    if (!places.has(base64)) showPicture(base64)
    return `[picture ${places.get(base64)}]`
  } catch (error) {
    return `[${base64.length} characters of base64, not shown. ${/** @type {Error} */ (error).message}]`
  }
}

/** @param {string} text */
export const withoutPictures = text => text.replace(PICTURE_IN_JSON, (_, key, base64) => `${key}${standIn(base64)}"`)
