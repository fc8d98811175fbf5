// The engine fills `functions` before any other module runs. native.d.ts says what is in it.

/** @type {Record<string, any>} */
export const functions = Object.create(null)

/** @type {Record<string, object>} */
const loaded = Object.create(null)

functions.load = (/** @type {string} */ name) => (loaded[name] ??= functions.exportsOf(name))

export { functions as native }
