// Using a promise as if it were its value would give `undefined`, `{}` or "[object Promise]" in silence.

/** @param {string} use */
function refuse(use) {
  throw new TypeError(
    `${use} a promise. Put await before the call, as in (await tools.Read({ file_path })).length; for a list, await Promise.all(list).`,
  )
}

const guard = new Proxy(
  {},
  {
    get(target, key, promise) {
      if (key === Symbol.toPrimitive || key === 'toJSON') refuse('Cannot make text from')
      if (key === Symbol.iterator) refuse('Cannot iterate over')
      if (typeof key === 'string' && !(key in target)) refuse(`Cannot read "${key}" of`)
      return Reflect.get(target, key, promise)
    },
  },
)

Object.setPrototypeOf(Promise.prototype, guard)
