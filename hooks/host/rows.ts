// What Claude Code puts around the text of a row in the transcript.

export const isCommandOutput = (text: string): boolean => text.startsWith('<local-command-stdout>')

export const withoutPluginLabel = (shown: string): string => shown.replace(/^codemode: ?/, '')

export const withoutErrorLabel = (shown: string): string => shown.replace(/^Error: /, '')
