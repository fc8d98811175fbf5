// The functions that `tools` and `mcp` have handed out.

/** The name of the tool that each calls. @type {WeakMap<object, string>} */
export const toolBehind = new WeakMap()
