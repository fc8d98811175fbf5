// A file's bytes, through Read and Write. host/src/plugin/bytes.rs is the other end.
import { binaryOf } from '../data/arguments.js'
import { native } from '../engine/native.js'
import { call, errorFrom, lastSite, onBehalf } from '../tools/calls.js'
import { asOneRead } from '../tools/helpers.js'
import { Buffer } from '../web/buffer.js'
import { checkFile } from './check.js'

/** For a file that Read turns down by its name. @param {string} path @param {ReturnType<typeof lastSite>} site */
async function throughCommand(path, site) {
  checkFile('readBytes', path, 'Bash')
  const { attemptCommand, command } = native.load('shell/shell.js')
  const answer = await attemptCommand(command`cat ${path}`, { isExact: true, site })
  if (!answer.ok) throw errorFrom('Bash', answer)
  return Buffer.from(answer.text, answer.isLatin1 ? 'latin1' : 'utf8')
}

/** @param {string} path */
async function bytesOf(path) {
  checkFile('readBytes', path, 'Read')
  const site = lastSite()
  const { text } = await call('Read', { file_path: path, $bytes: true })
  const form = text.slice(0, text.indexOf('\n'))
  const content = text.slice(form.length + 1)
  return form === 'path' ? throughCommand(content, site) : Buffer.from(content, form)
}

/** @param {string} path */
export const readBytes = path => onBehalf('readBytes', () => asOneRead(() => bytesOf(path)))

/** @param {string} path @param {unknown} bytes */
export const writeBytes = (path, bytes) =>
  onBehalf('writeBytes', async () => {
    checkFile('writeBytes', path, 'Write')
    const $bytes = Buffer.from(binaryOf('writeBytes', bytes)).toString('base64')
    await call('Write', { file_path: path, content: '', $bytes })
  })
