//! Every limit on a script, each with its reason.

use serde::{Deserialize, Serialize};

/// Bytes in a mebibyte.
pub const MIB: usize = 1024 * 1024;

/// The longest that a script may run. Claude Code ends a command in the background then.
pub const MAX_TIMEOUT_MS: u32 = 2 * 60 * 60 * 1000;
/// With no limit set, this ends an endless loop. It is also how long a conversation waits before it goes on.
pub const COMPUTING_MS: u32 = 120 * 1000;
/// With no limit set, how long a script may take where it cannot move to the background.
pub const FOREGROUND_MS: u32 = 10 * 60 * 1000;
/// Enough to overlap slow tools without flooding a server or the dialog queue.
pub const CALLS_AT_ONCE: usize = 16;
/// Far more than a model writes; data belongs in files.
pub const SOURCE_BYTES: usize = MIB;
/// The engine's stack is sized before it is known which saved scripts it will parse, so they have a lower limit.
pub const SAVED_BYTES: usize = 256 * 1024;
/// What one `ask` may send, in UTF-16 units: about a quarter of a small model's context. It bounds a call's cost.
pub const ASK_CHARS: usize = 200_000;
/// Room for a long summary. Every current model can give this much in one reply.
pub const ASK_REPLY_TOKENS: usize = 8192;
/// The parser recurses, and backtracks, once for each open bracket.
pub const BRACKET_DEPTH: usize = 200;
/// Later passes recurse once for each level of the syntax tree, such as each `+` in a chain.
pub const TREE_DEPTH: usize = 2_000;
/// Half of the engine thread's stack, since QuickJS checks it only now and then.
pub const STACK_BYTES: usize = 8 * MIB;
/// A result is held several times over on its way in, and must leave the heap room to work.
pub const RESULT_BYTES: usize = 32 * MIB;
/// `lines()` makes one Read for this much of a file: few calls, and still a small part of the heap.
pub const LINES_PIECE_BYTES: usize = 2 * MIB;
/// One line and the rest of its piece must fit in one result.
pub const LINE_BYTES: usize = 16 * MIB;
/// What `readBytes()` takes. A byte may take two in a result.
pub const FILE_BYTES: usize = RESULT_BYTES / 2;
/// What is kept of the output, in memory and then in a file.
pub const OUTPUT_BYTES: usize = 16 * MIB;
/// Claude Code takes no more pictures in one result.
pub const IMAGES: usize = 15;
/// The Messages API refuses a picture whose base64 is longer.
pub const IMAGE_BASE64_BYTES: usize = 5 * MIB;
/// Pending timers live outside the heap, so they need a bound of their own.
pub const TIMERS: usize = 100_000;
/// Room for a fetched data set. A script that uses the store is sent all of it, so the whole has a limit too.
pub const STORE_VALUE_BYTES: usize = 8 * MIB;
/// Keys and values together, as JSON.
pub const STORE_BYTES: usize = 32 * MIB;
/// A resume reads the whole record of a failed run into memory.
pub const RECORD_BYTES: usize = 64 * MIB;
/// Long enough to go on after a weekend. A record holds results, so it should not stay for ever.
pub const RECORD_DAYS: u64 = 7;
/// The files that one script changed, as they were before.
pub const UNDO_BYTES: usize = 256 * MIB;
/// A file goes back as the input of one Write.
pub const UNDO_FILE_BYTES: usize = RESULT_BYTES;
/// Files that git does not hold are copied before a script's commands, so this bounds that wait.
pub const UNDO_UNCOMMITTED_BYTES: usize = 64 * MIB;
/// Each file is looked at before and after a script's commands, so this bounds that wait too.
pub const UNDO_TREE_FILES: usize = 50_000;
/// The same for the files that are in no repository, where undo can only say what changed.
pub const UNDO_LOOSE_FILES: usize = 5_000;
/// The repositories inside a project that are watched at a time. Each costs several runs of git.
pub const UNDO_REPOSITORIES: usize = 40;
/// How many of those are watched although no command names them.
pub const UNDO_UNNAMED_REPOSITORIES: usize = 10;
/// A script that has passed a limit ends soon, but its calls in flight get this long to show their fate.
pub const SETTLE_GRACE_MS: u32 = 3000;
/// The usual estimate, by which token budgets become character budgets.
pub const CHARS_PER_TOKEN: usize = 4;

/// The limits that a user can change.
#[derive(Clone, Debug, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// How long a script may run [default: 600, of which 120 for its own computing]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=7200))]
    #[serde(default)]
    pub timeout_seconds: Option<u32>,
    /// How much memory a script may use, in MiB
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(8..=16384))]
    pub heap_mib: u32,
    /// How many tool calls a script may make
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub max_calls: u32,
    /// How many characters of output a model is shown
    #[arg(long, value_name = "N", default_value_t = 40_000, value_parser = clap::value_parser!(u32).range(200..=1_000_000))]
    pub max_output_chars: u32,
}
