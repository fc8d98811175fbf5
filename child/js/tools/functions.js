// The functions and servers that `tools` and `mcp` have handed out.

/** The name of the tool or the server that each stands for. @type {WeakMap<object, string>} */
export const toolBehind = new WeakMap()
