// What the plugin keeps with a conversation. Internal; each value carries its format's version.

export type CodemodeStoreRef = { version: 1; file: string }

declare module 'claude-code' {
  interface PluginState {
    codemode: {
      store: CodemodeStoreRef
    }
  }
}
