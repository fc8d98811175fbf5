// The files that the script read last, so that a parser's error can name the one that it is about.

const KEPT_CHARS = 500_000
const KEPT_FILES = 500

/** By path, the latest last. A text that is too long to keep is absent. @type {Map<string, string | undefined>} */
export const recentFiles = new Map()
let chars = 0

/** @param {string} path */
function forget(path) {
  chars -= recentFiles.get(path)?.length ?? 0
  recentFiles.delete(path)
}

/** @param {string} path @param {string} text */
export function noteFile(path, text) {
  const kept = text.length > KEPT_CHARS ? undefined : text
  forget(path)
  recentFiles.set(path, kept)
  chars += kept?.length ?? 0
  while (chars > KEPT_CHARS || recentFiles.size > KEPT_FILES) forget(recentFiles.keys().next().value ?? '')
}
