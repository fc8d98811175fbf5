//! The part of the protocol that is about records: what goes into one, and what a resumed script is given.

use std::hash::{DefaultHasher, Hasher};

use serde_json::value::RawValue;

use super::{Answer, Call, CallState};
use crate::wire;

wire! {
    /// How a script came to make a call. A host stores it with the call, and need not look inside.
    #[derive(Default)]
    #[serde(default)]
    pub struct Trace {
        /// When the script made the call, in milliseconds since 1970.
        pub at: u64,
        /// The places in the script that led to the call, innermost first. The calls of one loop share them.
        pub site: Vec<(u32, u32)>,
        /// The call that the script made just before.
        pub after: Option<u32>,
        /// A call of an earlier run, where this is that call again or the rest of its step.
        pub retry_of: Option<u32>,
        /// Whether it had been done, and is made anew because the model named it.
        pub repeats: bool,
        /// Whether it is a command whose exit code the script takes, even if it has ended before the answer comes.
        pub accepts_exit: bool,
        /// The recorded call that this is a changed version of.
        pub replaces: Option<u32>,
        /// What the clock showed since the call before: each time, and how often in a row.
        pub clock: Vec<(f64, u32)>,
        /// What the random values since the call before were drawn from.
        pub seed: Option<[u32; 8]>,
    }

    /// Keeps a call that overwrites a file from losing what a replayed read did not show.
    pub struct Guard {
        /// The host refuses the call if the file has changed after this time, in milliseconds since 1970.
        pub since: f64,
        /// What the host then answers.
        pub refusal: String,
        /// Whether the replayed read was by the host's own tool for reading files.
        pub was_read: bool,
    }

    /// What a child has to add to its record, apart from calls.
    pub enum Note {
        /// The model has said that this recorded call is done, and that it stands for a call with `input`.
        Accepted {
            /// The recorded call.
            id: u32,
            /// The arguments that the script has now.
            input: Box<RawValue>,
            /// Its result, if the model gave one.
            #[serde(default)]
            result: Option<String>,
        },
        /// The script went on from this command in spite of its exit code.
        ExitAccepted(u32),
        /// The script itself threw this error.
        Threw(String),
        /// The script failed in another way, with this error.
        Failed(String),
        /// The script has only read so far, and its calls are those of this other record. The host starts it over there.
        BelongsTo(String),
        /// A resumed script has succeeded, and left nothing in the record to come back to.
        Finished,
    }

    /// What the runs of one job have done so far.
    #[derive(Default)]
    pub struct Record {
        /// In the order in which the script makes them.
        pub calls: Vec<Recorded>,
        /// The calls that the model wants made anew.
        pub redo: Vec<u32>,
        /// Whether it wants every read made anew.
        pub redoes_reads: bool,
        /// Whether it says that the calls which are not in the record are new, and not changed.
        pub makes_new: bool,
        /// Whether it says so of every such call, however like a recorded one.
        #[serde(default)]
        pub makes_all_new: bool,
        /// The calls that the model says are done, each with any result that it gave.
        pub done: Vec<(u32, Option<String>)>,
        /// Whether the model asked for the latest record, and gave no id.
        pub is_latest: bool,
        /// Whether it has been resumed to its end. The script may then go on only from one of `others`.
        pub is_finished: bool,
        /// Whether the last run had this very script, and threw.
        pub has_thrown_unchanged: bool,
        /// What the last run failed with.
        pub last_error: Option<String>,
        /// The shell's folder now.
        pub folder: Option<String>,
        /// The folder that the script starts in.
        pub first_folder: Option<String>,
        /// The owner's other open records, latest first.
        pub others: Vec<OtherRun>,
        /// The calls that tell of a file which has changed since the last run, each with that file.
        pub outdated: Vec<(u32, String)>,
    }

    /// One call of an earlier run.
    pub struct Recorded {
        /// The number that the model knows it by, the same in every run of the record.
        pub id: u32,
        /// The tool's name.
        pub tool: String,
        /// The call's arguments.
        pub input: Box<RawValue>,
        /// How the script came to make it.
        pub trace: Trace,
        /// Unknown if there was none.
        pub answer: Answer,
        /// Whether it is a command that failed, and is done since the script accepted that.
        pub is_exit_accepted: bool,
        /// Stands for the text of a piece of a file, which no record keeps.
        pub digest: Option<String>,
        /// When the answer came, in milliseconds since 1970.
        pub answered_at: u64,
        /// Whether the shell was in another folder after it than before.
        pub moved_folder: bool,
        /// Which run made it, from 1.
        pub run: u32,
        /// The line of the record at which it was made. Lines tell what happened first.
        pub made_line: u32,
        /// The line at which it was answered.
        pub answered_line: u32,
        /// The last line at which its answer was known to hold.
        pub true_at_line: u32,
    }

    /// Another open record.
    pub struct OtherRun {
        /// That record's id.
        pub id: String,
        /// In the order in which its script makes them.
        pub calls: Vec<OtherCall>,
    }

    /// A call in another record.
    pub struct OtherCall {
        /// The tool's name.
        pub tool: String,
        /// The call's arguments.
        pub input: Box<RawValue>,
        /// As [`Answer::is_read_only`].
        pub only_reads: bool,
        /// As [`Answer::is_side_effect`].
        pub is_side_effect: bool,
    }
}

impl Call {
    /// As [`Trace::accepts_exit`].
    pub fn accepts_exit(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.accepts_exit)
    }
}

impl Answer {
    /// Whether a command has failed by its exit code alone.
    pub fn is_bad_exit(&self) -> bool {
        self.state == CallState::Failed && self.exit_code.is_some() && self.truncated != Some(true)
    }
}

impl Recorded {
    /// Whether it holds a model's answer.
    pub fn is_paid_for(&self) -> bool {
        self.tool == super::ASK && self.answer.state == CallState::Done
    }

    /// It keeps its own result, if it has one and the model gave none.
    pub fn take_as_done(&mut self, result: Option<String>) {
        if self.answer.state != CallState::Done || result.is_some() {
            let text = result.unwrap_or_default();
            self.answer = Answer { read_only: self.answer.read_only, ..Answer::new(CallState::Done, text) };
            self.is_exit_accepted = false;
        }
    }
}

/// Tells whether a text is what it was. Another build may give another digest, which only makes a resume more careful.
pub fn digest(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
