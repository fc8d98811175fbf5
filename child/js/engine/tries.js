// Which try of a `retry` the running code belongs to, so that it knows the calls that a repeat would make again.
// All the code that runs after an answer or a timer, up to the next one, belongs to the try that asked for it.

/** @typedef {{ calls: Promise<{ tool: string, answer: import('./native.js').Answer, command?: string } | undefined>[], outer: Try | undefined, isOver: boolean, gate?: Gate }} Try */
/** Holds the steps of a `retry` until its turn has come. @typedef {{ early?: import('../tools/order.js').Step[] }} Gate */

/** @type {{ current: Try | undefined }} */
export const tries = { current: undefined }

/** Makes `call` a part of this try and of those around it. @param {Try | undefined} made @param {() => Try['calls'][number]} call */
export function joinTry(made, call) {
  for (let open = made; open; open = open.outer) if (!open.isOver) open.calls.push(call())
}
