//! The internal line protocol between a host and its child, and the limits that both hold to.
//!
//! The host writes one [`Request`] to stdin. The child writes one [`Event`] a line to stdout. The
//! host sends [`Message`] lines as the bodies of HTTP POSTs to the child's socket; the bodies form
//! one stream, so a POST may hold many lines or part of one.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

pub mod flags;
pub mod framing;
pub mod host;
pub mod limits;
mod resume;
pub mod shape;
pub mod store;
pub mod text;
mod wire;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::resume::{Guard, Note, OtherCall, OtherRun, Record, Recorded, Trace, digest};
use crate::host::Host;
use crate::limits::Limits;
use crate::shape::Shape;

/// Raised on any change that an older host or child would misread.
pub const VERSION: u32 = 7;

/// The tool that a script's `ask` calls. It is in no list of tools, and its host answers it from a model.
pub const ASK: &str = "ask";

wire! {
    /// All that a child needs to run one script.
    pub struct Request {
        /// Sent back as the `authorization` header of each POST.
        pub token: String,
        /// The script as the model wrote it.
        pub code: String,
        /// The script's `args`, as JSON.
        #[serde(default)]
        pub args: Option<String>,
        /// The user's limits.
        pub limits: Limits,
        /// What the host says of itself and its tools.
        pub host: Host,
        /// Takes the place of the time limit in `limits`, as `// @options` does.
        pub timeout_ms: Option<u32>,
        /// The names of the tools that the script can call.
        pub tools: Vec<String>,
        /// Names that are not listed, but are passed on so that the host can say why it refuses them.
        pub unlisted: Vec<String>,
        /// Servers that are also globals, and have `resources` and `prompts`.
        pub servers: Vec<String>,
        /// Where the host will save [`Report::spill`].
        pub spill_path: String,
        /// What the model calls this run's record, should it fail.
        #[serde(default)]
        pub record_id: String,
        /// Present when resuming.
        pub record: Option<Record>,
        /// What differs with where the script runs.
        #[serde(default)]
        pub terms: Terms,
    }

    /// What a host asks of one run, besides the user's limits.
    #[derive(Default)]
    #[serde(default)]
    pub struct Terms {
        /// With no limit set, how long the run may take, in place of [`limits::FOREGROUND_MS`].
        pub whole_ms: Option<u32>,
        /// And how long it may compute, in place of [`limits::COMPUTING_MS`].
        pub computing_ms: Option<u32>,
        /// A program reads the result, so the report has [`Parts`].
        pub wants_parts: bool,
    }

    /// A result for a program. Nothing in it is cut.
    #[derive(Default)]
    pub struct Parts {
        /// What the script printed.
        pub output: String,
        /// What it returned, as JSON.
        pub value: Option<String>,
        /// All that follows the output in a report.
        pub ending: String,
    }

    /// What a script asks of `undo()`.
    #[derive(Default)]
    #[serde(default)]
    pub struct UndoWish {
        /// The id of an earlier run. Without it, the script means itself.
        pub run: Option<String>,
        /// Whether to put back what can be, even if that is not all.
        pub partial: bool,
    }

    /// What became of a call.
    #[derive(Copy, Default, PartialEq, Eq)]
    pub enum CallState {
        /// It ran, and the answer is its whole result.
        #[default]
        Done,
        /// The tool itself said that it failed.
        Failed,
        /// It was refused, and never ran.
        Denied,
        /// Cut or never answered: it may have taken effect.
        Unknown,
    }

    /// A host's answer to one call.
    #[derive(Default)]
    pub struct Answer {
        /// What became of the call.
        pub state: CallState,
        /// The whole result, or the reason that there is none.
        pub text: String,
        /// The call is known to change nothing.
        pub read_only: Option<bool>,
        /// MCP content blocks, when some are media.
        pub content: Option<Vec<Value>>,
        /// `structuredContent` as JSON, when it is not the text. Of a failure, its `ToolError.data`.
        pub structured: Option<String>,
        /// How many MCP content blocks were joined to make `text`.
        pub text_blocks: Option<u32>,
        /// Of a command that ran to its end; `text` is then its output.
        pub exit_code: Option<i32>,
        /// The host cut a failure's text.
        pub truncated: Option<bool>,
        /// Where the shell is after a command that could have moved it.
        pub folder: Option<String>,
        /// The host has rounded the integers in `text` that are past 2^53.
        pub rounded: Option<bool>,
        /// The tool sent this failure as a success, so `text` and `structured` are its result.
        pub is_disguised: Option<bool>,
        /// Each character of `text` stands for one byte of a command's output.
        pub is_latin1: Option<bool>,
        /// Blanks at the ends of a command's output may be missing from `text`.
        pub is_trimmed: Option<bool>,
        /// The line ends that were taken off the end of a command's output.
        pub line_ends: Option<String>,
    }

    /// What a host needs to know of a command, besides its text, to run it and to judge its end.
    pub struct Command {
        /// It comes from `$`, so it gives its whole output and its time limit ends it.
        pub is_template: bool,
        /// It has a `cd` that would move the shell that runs it.
        pub has_cd: bool,
        /// That move is its purpose, so it must run in the session's own shell.
        pub ends_in_cd: bool,
        /// Present if exit 1 means "no match", "differs" or "false", unless the shell or one of these programs complains.
        pub excused_unless: Option<Vec<String>>,
        /// The text before `.cwd()` and `.env()` added to it, since a rule may match only that.
        pub bare: Option<String>,
        /// Where `.cwd()` or a first `cd` takes it, as the script spelled that.
        #[serde(default)]
        pub folder: Option<String>,
        /// Its output is wanted byte for byte.
        #[serde(default)]
        pub is_exact: bool,
        /// It runs beside the script, and its answer is the file of its output.
        #[serde(default)]
        pub is_beside: bool,
        /// Input that is too long for the text. No record keeps it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stdin: Option<Box<Stdin>>,
    }

    /// What a command reads from a file, which the host makes.
    pub struct Stdin {
        /// Stands for that file in the text. It differs with the content, so a resume can tell two calls apart.
        pub name: String,
        /// The content.
        pub base64: String,
    }

    /// A script's request to run a tool. The host decides whether it may.
    pub struct Call {
        /// Its number within the run, or within the record that is resumed.
        pub id: u32,
        /// How long it waited for its turn, since the script made it.
        #[serde(default)]
        pub queued_ms: u32,
        /// Present for a shell command.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub command: Option<Command>,
        /// The host's name for the tool.
        pub tool: String,
        /// Its arguments, as one JSON object.
        pub input: Box<RawValue>,
        /// For the record. Absent from a call that a resume makes by itself.
        pub trace: Option<Trace>,
        /// Present where the call could overwrite what a replayed read did not show.
        pub guard: Option<Guard>,
    }

    /// A call that waits for its turn.
    pub struct Queued {
        /// As in [`Call`].
        pub id: u32,
        /// The tool's name.
        pub tool: String,
        /// From the child, only the short arguments.
        pub input: Value,
        /// As in [`Command`].
        #[serde(skip_serializing_if = "Option::is_none")]
        pub folder: Option<String>,
    }

    /// What has changed among the calls that take turns.
    #[derive(Default)]
    pub struct Moves {
        /// Those whose answer the script has seen. Until then one keeps its turn, since its failure may end the script.
        pub leaving: Vec<u32>,
        /// In the order made.
        pub joining: Vec<(Queued, Standing)>,
    }

    /// How a call stands to those around it.
    #[derive(Copy, Default)]
    pub struct Standing {
        /// The same for the calls of one `Promise.all`.
        pub batch: Option<u32>,
        /// For a call on one file, the first call of its batch on that file.
        pub file: Option<u32>,
        /// The `parallel()` that made it.
        pub group: Option<u32>,
        /// Tells apart the items that a `parallel()` starts in one batch.
        pub item: u32,
        /// As in [`Command`].
        pub is_beside: bool,
    }

    /// An answer, with the call that it belongs to.
    pub struct Answered {
        /// The call's id.
        pub id: u32,
        /// Its answer.
        pub answer: Answer,
    }

    /// What a script needs only now and then, so the child asks for it.
    pub enum Query {
        /// Replied to with a `Catalog`.
        Catalog {
            /// Whether it needs the tools' types, which a host may have to learn first.
            schemas: bool,
        },
        /// Replied to with a `Catalog` of this tool alone. `fresh` doubts a schema that the host kept.
        Schema {
            /// The host's name for it.
            tool: String,
            /// Whether to learn it anew, since it may have changed.
            fresh: bool,
        },
        /// Replied to with a map from key to JSON text.
        Store,
        /// Replied to with those of the paths that no rule keeps from being read.
        Readable(Vec<String>),
        /// Replied to with the tool that this spelling means by now, or null. Asked only for [`Request::servers`].
        Tool(String),
        /// Replied to with why this server has no tools now, or null.
        Absence(String),
        /// Replied to with each `Saved` that may be read, and the text of the one with this name.
        Scripts(String),
        /// Replied to with the ids of the calls whose turn has now come.
        Turns(Moves),
        /// Replied to with whether this call is known to change nothing.
        Reads(Queued),
        /// Has the script's changes to files put back. Replied to with what that came to.
        Undo(UndoWish),
        /// Replied to with how the command whose output is in this file stands, after stopping it if the flag says so.
        Beside(String, bool),
        /// Replied to with the scripts in the background, or else with the result of stopping this one.
        Jobs(Option<String>),
    }

    /// What an undo came to.
    #[derive(Default)]
    pub struct Undone {
        /// The files that are as they were.
        pub restored: Vec<String>,
        /// The files that the script had created.
        pub removed: Vec<String>,
        /// The files that were left alone, each with why.
        pub skipped: BTreeMap<String, String>,
        /// Where commands have or may have changed what undo does not cover, each with why. These stop no undo.
        pub uncovered: BTreeMap<String, String>,
        /// The calls of which nothing remains.
        pub calls: Vec<u32>,
        /// The calls of which some effect has been taken back, and some may remain.
        pub doubted: Vec<u32>,
        /// For a person and for the model.
        pub text: String,
    }

    /// What `codemode probe` found that the confinement prevents.
    pub struct Probe {
        /// Whether Landlock is in force.
        pub landlock: bool,
        /// Whether seccomp is.
        pub seccomp: bool,
        /// What was tried, on both threads.
        pub attempts: Vec<String>,
        /// The attempts that the system let through.
        pub escapes: Vec<String>,
    }

    /// The child's first line. It comes before any script code runs, so it can be trusted.
    pub struct Listening {
        /// The child's [`VERSION`].
        pub version: u32,
        /// So that the host can kill a child that is stuck.
        pub pid: u32,
        /// Where the host posts its messages.
        pub socket: String,
        /// The socket's folder; the host removes it should the child be killed.
        pub folder: Option<String>,
        /// The script's time limit, in milliseconds.
        pub timeout: u32,
    }

    /// A picture for the model.
    pub struct Image {
        /// In base64.
        pub data: String,
        /// As found in its first bytes.
        pub mime_type: String,
    }

    /// How a run ended.
    #[derive(Default)]
    pub struct Report {
        /// Whether the script succeeded.
        pub ok: bool,
        /// What the model reads.
        pub text: String,
        /// Pictures that go with `text`.
        pub images: Vec<Image>,
        /// The whole of what `text` had to cut.
        pub spill: Option<String>,
        /// Empty unless the run succeeded.
        pub stored: crate::store::Changes,
        /// What was seen of the results of each MCP tool that the script used.
        pub shapes: BTreeMap<String, Shape>,
        /// Present if [`Terms::wants_parts`].
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub parts: Option<Box<Parts>>,
    }

    /// A line from the child.
    pub enum Event {
        /// It is ready for messages.
        Listening(Listening),
        /// The script calls a tool.
        Call(Call),
        /// The calls that have begun to wait since the last such event. Each comes as a call later.
        Queued(Vec<Queued>),
        /// A call that waits while a later one starts. The record needs it, to keep the script's order.
        Overtaken(Call),
        /// For the record.
        Note(Note),
        /// The script waits for a reply.
        Query(Query),
        /// Printed text, for the host to show or to fall back on.
        Output(String),
        /// How many items of a loop are done, and how many it has if that is known.
        Progress(u64, Option<u64>),
        /// The last line.
        Done(Report),
    }

    /// A line from the host.
    pub enum Message {
        /// A call has ended.
        Answer(Answered),
        /// JSON text that answers the open [`Query`].
        Reply(String),
        /// Why the open [`Query`] has no answer.
        NoReply(String),
        /// Whether the clock stands still, as it does while a person decides.
        Paused(bool),
        /// Ends the script. Of the open calls, those not in `answers` never ran.
        Stop {
            /// For the model to read.
            reason: String,
            /// Those that the script must not act on.
            answers: Vec<Answered>,
        },
    }
}

impl Answer {
    /// An answer that has only text.
    pub fn new(state: CallState, text: impl Into<String>) -> Self {
        Self { state, text: text.into(), ..Self::default() }
    }

    /// Whether the call is known to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.read_only == Some(true)
    }

    /// Whether the call changed something, or may have.
    pub fn is_side_effect(&self) -> bool {
        !self.is_read_only() && matches!(self.state, CallState::Done | CallState::Unknown)
    }
}

/// One line of either stream.
pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(value).expect("protocol types have only string keys");
    bytes.push(b'\n');
    bytes
}

/// Reads one line of either stream.
pub fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> serde_json::Result<T> {
    serde_json::from_slice(line)
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
