// Built-ins that the host's runtime has, though its declarations stop at ES2023.

declare global {
  interface String {
    toWellFormed(): string
  }
  interface Uint8Array {
    toBase64(): string
    setFromBase64(base64: string): { read: number; written: number }
  }
  interface PromiseConstructor {
    withResolvers<T>(): { promise: Promise<T>; resolve: (value: T) => void; reject: (reason: unknown) => void }
  }
}

/** Throws on bytes that are not UTF-8. */
export const strictDecoder = (): TextDecoder => Reflect.construct(TextDecoder, ['utf-8', { fatal: true }])
