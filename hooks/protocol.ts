// Generated from child/host/src/plugin/channel.rs by scripts/protocol.sh. Internal; do not edit.

export type * from './protocol-types.d.ts'

export const VERSION = '0.3.0'
export const PROTOCOL_VERSION = 7
export const MAX_TIMEOUT_MS = 7200000
export const RESULT_CHARS = 49000
export const LABEL_COLUMNS = 13
export const CHARS_PER_TOKEN = 4
