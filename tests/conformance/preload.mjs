// Preloaded into the conformance suite, which imports `globSync` from Node 22 for a command that is not used here.
import fs from 'node:fs'
import { register } from 'node:module'
import '../servers/loopback.mjs'

const asUrl = source => `data:text/javascript,${encodeURIComponent(source)}`
const withGlob = asUrl('export * from "node:fs"; export { default } from "node:fs"; export const globSync = undefined')
const hook = `export const resolve = (name, context, next) =>
  next(name === 'fs' && context.parentURL.includes('/conformance/dist/') ? ${JSON.stringify(withGlob)} : name, context)`
if (!fs.globSync) register(asUrl(hook))
