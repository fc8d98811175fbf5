//! All that the host knows of Claude Code: its wording, the shapes of its results and the names of its tools.

pub mod answers;
pub mod caveats;
pub mod changes;
pub mod description;
pub mod edits;
pub mod foreground;
pub mod instructions;
mod mcp;
pub mod mcp_log;
pub mod permission;
pub mod plugin_files;
pub mod refusals;
pub mod search;
mod shell;
pub mod shown;
pub mod tasks;
pub mod tools;
pub mod web;
pub mod whole;

use serde_json::Value;

use crate::protocol::{Answer, CallState};

/// In the answer to a command that was stopped.
pub const OUTPUT_SO_FAR: &str = " Its output so far:\n";
const CUT: &str = "Claude Code cut this result and kept no whole copy. Ask for less at a time.";

crate::wire! {
    /// What Claude Code gives for a call.
    #[derive(Default)]
    #[serde(default)]
    pub struct Ran {
        /// Present if it was refused.
        pub deny: Option<String>,
        pub is_error: bool,
        /// As the model would read it.
        pub text: Option<String>,
        /// Each tool has a shape of its own.
        pub result: Value,
        /// What the user's hooks had to say.
        pub context: Vec<String>,
        pub is_read_only: bool,
    }
}

impl Ran {
    pub fn refused(why: impl Into<String>) -> Self {
        Self { deny: Some(why.into()), ..Self::default() }
    }

    pub fn has_result(&self) -> bool {
        self.deny.is_none() && !self.is_error
    }

    fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }
}

pub fn done(text: impl Into<String>) -> Answer {
    Answer::new(CallState::Done, text)
}

pub fn failed(text: impl Into<String>) -> Answer {
    Answer::new(CallState::Failed, text)
}

pub fn denied(text: impl Into<String>) -> Answer {
    Answer::new(CallState::Denied, text)
}

/// Also for a call that ran but whose result cannot be given, so that a resume does not repeat it unasked.
pub fn unknown(text: impl Into<String>) -> Answer {
    Answer::new(CallState::Unknown, text)
}

/// A string as it is, and any other value as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// As JavaScript has it.
fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || value == false || value == 0 || value == "")
}

/// The first of the fields that is present.
fn first<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    names.iter().map(|name| &object[name]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Enough of a text for a pattern that looks at its start.
fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(2000)]
}
