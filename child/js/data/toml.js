import { Speller } from '../edit/spell.js'
import { underMark } from '../edit/text.js'
import { changeToml, writeToml } from '../edit/toml.js'
import { textOf } from './arguments.js'
import { data } from './native.js'
import { noteOrigins, originOf } from './origins.js'
import { parseToml, plainToml } from './toml-values.js'

export const TOML = {
  /** @param {unknown} input */
  parse(input) {
    const text = textOf('TOML.parse', input)
    const value = parseToml(text)
    noteOrigins('toml', text, [value])
    return value
  },

  /** @param {unknown} value @param {{ forceQuotes?: boolean }} [options] */
  stringify(value, options) {
    const caller = 'TOML.stringify'
    const [plain, origin] = [plainToml(caller, value), originOf('toml', value)]
    if (!origin) return writeToml(plain, new Speller(options?.forceQuotes ? undefined : data.tomlSpellings))
    return underMark(origin.source.text, text => changeToml(caller, text, plain))
  },
}
