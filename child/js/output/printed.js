// Whether the script has printed, which decides if its last expression is shown.

export const printed = { anything: false }
