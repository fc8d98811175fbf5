// What the modules that print need to know of each other.

export const printed = {
  /** A script that has printed does not show its last expression. */
  anything: false,
  /** A tool has given media, so a string may be the JSON of a picture. */
  mayHoldPictures: false,
  /** Is shown the script's result, once an MCP tool has given an object. @type {((result: object) => void) | undefined} */
  afterResult: undefined,
  /** These add a line to the output where data may not be what the script takes it for. @type {Set<Watcher>} */
  watchers: new Set(),
}

/**
 * Is shown what the script prints and what it sends to a tool, and hears of its end. It gives true once it is done.
 * To refuse a call, it throws.
 * @typedef {(moment: 'print' | 'call' | 'end', text: string, tool?: string) => boolean} Watcher
 */

/** @param {Parameters<Watcher>[0]} moment @param {string} [tool] */
export function tellWatchers(moment, text = '', tool) {
  for (const watcher of printed.watchers) if (watcher(moment, text, tool)) printed.watchers.delete(watcher)
}
