//! One recorded call, as a resumed run sees it.

use std::collections::{HashMap, HashSet};

use super::facts::Facts;
use crate::host::{Effect, Host};
use crate::protocol::{CallState, Record, Recorded};

/// What the model has said of a recorded call.
#[derive(Clone, Copy, PartialEq)]
pub enum Named {
    /// Make it anew.
    Redo,
    /// Take it as done.
    Done,
}

/// A recorded call, and where this run stands with it.
pub struct PastCall {
    /// As the record has it.
    pub call: Recorded,
    /// What its arguments tell.
    pub facts: Facts,
    /// Absent unless it is in `redo` or `done`.
    pub named: Option<Named>,
    /// What the model gave with `done`.
    pub result: Option<String>,
    /// Whether a changed version of it was made since.
    pub is_replaced: bool,
    /// Whether this run has come to it, or to a changed version of it.
    pub is_reached: bool,
    /// Whether it failed, and the same call got further later.
    pub was_retried: bool,
    /// Whether it failed, and the script went on to mend the cause.
    pub was_mended: bool,
    /// Whether the script may correct it or leave it out, though it is unknown. See [`crate::refused`].
    pub was_refused: bool,
    /// Whether it was for an item that a fresh listing no longer has.
    pub is_gone: bool,
}

impl PastCall {
    /// Takes the calls out of `record`.
    pub fn all(host: &Host, record: &mut Record) -> Vec<Self> {
        let redo: HashSet<_> = record.redo.drain(..).collect();
        let mut done: HashMap<_, _> = record.done.drain(..).collect();
        let read = |call: Recorded| {
            let (facts, given) = (Facts::of(host, &call.tool, &call.input), done.remove(&call.id));
            let (is_replaced, is_reached, was_retried, was_mended, was_refused, is_gone) = Default::default();
            let mut entry = Self {
                call,
                facts,
                named: None,
                result: None,
                is_replaced,
                is_reached,
                was_retried,
                was_mended,
                was_refused,
                is_gone,
            };
            if let Some(result) = given {
                (entry.named, entry.result) = (Some(Named::Done), result);
            } else if redo.contains(&entry.call.id)
                || (record.redoes_reads && entry.is_plain_read() && !entry.starts_edit())
            {
                entry.named = Some(Named::Redo);
            }
            entry
        };
        std::mem::take(&mut record.calls).into_iter().map(read).collect()
    }

    /// The Read of an `editData`. Made anew after that edit was done, it would lead to the same edit a second time.
    pub fn starts_edit(&self) -> bool {
        self.facts.arguments.contains_key("$exact")
    }

    /// Whether it changed nothing, going by its arguments or by what the host said.
    pub fn only_reads(&self) -> bool {
        self.facts.only_reads() || self.call.answer.is_read_only()
    }

    /// Whether it changed nothing and cost nothing.
    pub fn is_plain_read(&self) -> bool {
        self.only_reads() && self.facts.effect != Some(Effect::Computes)
    }

    /// Whether it is the call of `facts`, and changed nothing.
    pub fn has_read(&self, facts: &Facts) -> bool {
        self.only_reads() && self.facts.identity == facts.identity
    }

    /// Failed, denied or undone, so that making it again repeats nothing.
    pub fn did_not_happen(&self) -> bool {
        matches!(self.call.answer.state, CallState::Failed | CallState::Denied)
    }

    /// Whether it failed, and the script itself saw to that.
    pub fn has_been_dealt_with(&self) -> bool {
        self.was_retried || self.was_mended
    }

    /// Whether it changed something, or may have.
    pub fn is_side_effect(&self) -> bool {
        !self.only_reads() && !self.did_not_happen()
    }

    /// Whether some other call began or ended while this one ran.
    pub fn had_company(&self) -> bool {
        self.call.answered_line > self.call.made_line + 1
    }

    /// Whether the script may still come to it.
    pub fn is_waiting(&self) -> bool {
        !self.is_reached && !self.is_replaced && !self.is_gone
    }
}
