//! What a direct call would have shown the model, and a script may not see. Each is one line after the script's output.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use codemode_protocol::{Answer, CallState};
use codemode_shared::json::is_copy;
use serde_json::value::RawValue;

use crate::client::Caller;
use crate::subcommands::warn;
use crate::upstream::Upstream;
use crate::wording;

/// The first of each kind.
#[derive(Default)]
pub struct Notes {
    not_utf8: OnceLock<String>,
    longer_text: OnceLock<String>,
    hidden: OnceLock<String>,
}

/// Structured content must be an object, so a server may put under one key the list that its text gives bare.
fn repeats(text: &str, data: &str) -> bool {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(data).unwrap_or_default();
    is_copy(text, data) || fields.values().any(|field| is_copy(text, field.get()))
}

impl Notes {
    pub fn inspect(&self, tool: &str, answer: &Answer, upstream: &Upstream) {
        if answer.structured.iter().chain([&answer.text]).any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            self.not_utf8.get_or_init(|| wording::not_utf8(tool));
        }
        if answer.structured.iter().chain([&answer.text]).any(|text| text.contains(wording::HIDDEN)) {
            self.hidden.get_or_init(|| wording::had_credential(tool));
        }
        let has_more = answer.state == CallState::Done
            && answer
                .structured
                .as_ref()
                .is_some_and(|data| answer.text.len() > data.len() && !repeats(&answer.text, data));
        if has_more && self.longer_text.get().is_none() && upstream.is_first_remark_on(tool) {
            self.longer_text.get_or_init(|| wording::longer_text(tool));
        }
    }

    /// With no client, the output may be another program's input, so they go to stderr.
    pub fn add_to(&self, output: &mut String, caller: &Caller) {
        let hidden = self.hidden.get().filter(|_| !output.contains(wording::HIDDEN));
        for note in [self.not_utf8.get(), self.longer_text.get(), hidden].into_iter().flatten() {
            if caller.has_client() {
                output.extend((!output.is_empty()).then_some('\n'));
                output.push_str(note);
            } else {
                warn(note);
            }
        }
    }
}
