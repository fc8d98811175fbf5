// Registers the web and Node globals and the locale methods. This runs at every start, so it loads none of them.
import { lazyGlobals } from '../engine/lazy.js'
import { native } from '../engine/native.js'

lazyGlobals('web/url.js', ['URL'])
lazyGlobals('web/search-params.js', ['URLSearchParams'])
lazyGlobals('web/text.js', ['TextEncoder', 'TextDecoder'])
lazyGlobals('web/clone.js', ['structuredClone'])
lazyGlobals('web/crypto.js', ['crypto'])
lazyGlobals('web/buffer.js', ['Buffer'])
lazyGlobals('locale/intl.js', ['Intl'])

/**
 * Replaces a method of QuickJS that ignores its locale and options. The file's export takes `this` first.
 * @param {string} file @param {object} prototype @param {string} name
 */
function lazyMethod(file, prototype, name) {
  /** @type {Function | undefined} */
  let loaded
  /** @this {unknown} @param {unknown} first @param {unknown} second @param {unknown} third */
  function value(first, second, third) {
    loaded ??= /** @type {Function} */ (native.load(file)[name])
    return loaded(this, first, second, third)
  }
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true })
}

lazyMethod('locale/number.js', Number.prototype, 'toLocaleString')
lazyMethod('locale/number.js', BigInt.prototype, 'toLocaleString')
lazyMethod('locale/array.js', Array.prototype, 'toLocaleString')
lazyMethod('locale/array.js', Object.getPrototypeOf(Uint8Array.prototype), 'toLocaleString')
lazyMethod('locale/date.js', Date.prototype, 'toLocaleString')
lazyMethod('locale/date.js', Date.prototype, 'toLocaleDateString')
lazyMethod('locale/date.js', Date.prototype, 'toLocaleTimeString')
lazyMethod('locale/case.js', String.prototype, 'toLocaleUpperCase')
lazyMethod('locale/case.js', String.prototype, 'toLocaleLowerCase')
native.setCompareSource((locales, options) => native.load('locale/collator.js').collator(locales, options).compare)
