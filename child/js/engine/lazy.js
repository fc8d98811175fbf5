// Globals that cost nothing until a script uses them.
import { native } from './native.js'

const { defineProperty } = Object

/** @param {string} name @param {unknown} value */
function settle(name, value) {
  defineProperty(globalThis, name, { value, writable: true, configurable: true })
  return value
}

/** @param {string} name @param {() => unknown} make */
export function lazyGlobal(name, make) {
  defineProperty(globalThis, name, {
    get: () => settle(name, make()),
    set: value => void settle(name, value),
    configurable: true,
  })
}

/** Each name is an export of `module`. @param {string} module @param {string[]} names */
export function lazyGlobals(module, names) {
  for (const name of names) lazyGlobal(name, () => native.load(module)[name])
}
