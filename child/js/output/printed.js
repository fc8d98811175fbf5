// What the modules that print need to know of each other.

export const printed = {
  /** A script that has printed does not show its last expression. */
  anything: false,
  /** A tool has given media, so a string may be the JSON of a picture. */
  mayHoldPictures: false,
  /** Is shown what the script prints and what it sends to a tool. @type {((text: string) => void) | undefined} */
  inspect: undefined,
  /** Runs before each call of a tool. @type {(() => void) | undefined} */
  beforeCall: undefined,
}
