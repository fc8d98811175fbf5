//! The first rule: a call that is not in the record must not do over what a recorded one did.
//!
//! The record has `post(margaret)` as done, and the corrected script starts with `post(U01)`. Nothing tells whether that
//! is Margaret again, so it does not run while `post(margaret)` is unreached. It is *held*, since in a `Promise.all`
//! the script may yet come to that call, and the script stops once it can get no further.

use std::collections::VecDeque;

use serde_json::value::RawValue;

use super::facts::Facts;
use super::past_call::{Named, PastCall};
use super::topics::Index;
use super::{Decision, Replay, is_plain_read};
use crate::host::Effect;
use crate::protocol::{Note, Trace};

/// The recorded side effects that the script has not come to, and what waits for them.
#[derive(Default)]
pub struct Unreached {
    by_kind: Index,
    /// Only those that the model has not named.
    by_subject: Index,
    /// The numbers of the steps that are held.
    held: VecDeque<usize>,
    /// The tool of the call that `redo: ["new"]` was said of.
    new_tool: Option<String>,
}

impl Unreached {
    pub fn of(entries: &[PastCall]) -> Self {
        let mut unreached = Self::default();
        entries.iter().enumerate().for_each(|(at, entry)| unreached.add(entry, at));
        unreached
    }

    pub fn add(&mut self, entry: &PastCall, at: usize) {
        if entry.is_waiting() && entry.is_side_effect() && !entry.was_refused {
            self.by_kind.add(&entry.facts.kind(), (at as u64, at));
            if entry.named.is_none() {
                self.by_subject.add(entry.facts.subject(), (0, at));
            }
        }
    }

    pub fn remove(&mut self, entry: &PastCall, at: usize) {
        if entry.is_side_effect() {
            self.by_kind.remove(&entry.facts.kind(), (at as u64, at));
            self.by_subject.remove(entry.facts.subject(), (0, at));
        }
    }

    pub fn changes_file_of(&self, facts: &Facts) -> bool {
        self.by_subject.first(facts.files(), 0).is_some()
    }

    /// The first of the call's own kind, or else the first on its subject: `mail annika` could repeat `send(annika)`.
    fn in_the_way_of(&self, facts: &Facts) -> Option<usize> {
        let (_, at) = self.by_kind.first(&facts.kind(), 0).or_else(|| self.by_subject.first(facts.subject(), 0))?;
        Some(at)
    }
}

impl Replay {
    pub(super) fn decide_unmatched(&mut self, facts: Facts, input: &RawValue, trace: &mut Trace) -> Decision {
        // The script is back at the top of the loop, with an item that the record does not have.
        self.retrying.take_if(|retried| self.loops.has_site(&self.entries, *retried, &trace.site));
        if is_plain_read(&facts, &self.readers) {
            return self.make_new(facts, None, trace);
        }
        if let Some(older) = self.others.followed() {
            self.notes.push(Note::BelongsTo(older.to_owned()));
            return Decision::Stop(self.says_belongs_to(older));
        }
        if facts.only_reads() {
            return self.make_new(facts, None, trace);
        }
        if let Some(refusal) = self.refusal_by_others(&facts) {
            return Decision::Stop(refusal);
        }
        self.weigh_gone_items(&facts);
        let Some(at) = self.unreached.in_the_way_of(&facts) else { return self.make_new(facts, None, trace) };

        // Changed calls stand for recorded ones in order: with `done: [1], redo: [2]`, the first is skipped and the second made.
        let named = self.entries[at].named.filter(|_| self.may_be_changed(at, &facts));
        // A Write repeats nothing, unless its content may be built on what the recorded one put there.
        let writes_anew = facts.effect == Some(Effect::Overwrites)
            && self.may_be_changed(at, &facts)
            && !self.history.may_have_seen(&self.entries[at]);
        if named == Some(Named::Done) {
            self.reach(at, trace);
            return self.accept(at, facts, input);
        }
        let replaced = (named == Some(Named::Redo) || writes_anew).then_some(at);
        if let Some(lost) = self.write_lost_by(&facts, replaced) {
            return Decision::Stop(self.says_would_lose(&facts, lost));
        }
        if replaced.is_some() {
            self.reach(at, trace);
            self.entries[at].named = None;
            trace.replaces = Some(self.entries[at].call.id);
            return self.make(None, facts, Some(at), trace);
        }

        if self.makes_all_new || (self.makes_new && !self.is_suspect(&facts, at)) {
            if let Some(lender) = self.lender_of_values(&facts, trace, at) {
                return Decision::Stop(self.says_borrowed(&facts, lender));
            }
            self.unreached.new_tool.get_or_insert_with(|| facts.tool.clone());
            let beside = self.due_from_site(&facts, trace);
            return self.make_new(facts, beside, trace);
        }
        self.unreached.held.push_back(self.steps.len());
        self.make_new(facts, None, trace)
    }

    /// A done Write whose work this one would drop, since it builds on a replayed Read from before that.
    ///
    /// A loop has added ann and bob to `all.json`, and the corrected script starts at cyd. Its Read is replayed as empty.
    fn write_lost_by(&self, write: &Facts, replaced: Option<usize>) -> Option<usize> {
        self.guard_for(write).filter(|guard| guard.was_read)?;
        let is_left = |entry: &PastCall| entry.facts.file == write.file && entry.is_waiting() && entry.named.is_none();
        let mut left = self.entries.iter().enumerate().filter(|(_, entry)| is_left(entry));
        let (first, _) = left.find(|(_, entry)| entry.is_side_effect())?;
        // It may correct a lone Write, but not one that a further edit has followed.
        let is_followed = left.any(|(_, entry)| entry.is_side_effect() || entry.starts_edit());
        (replaced != Some(first) || is_followed).then_some(first)
    }

    /// `redo: ["new"]` is for the call that the model was shown, and for those that follow. But one that comes while a
    /// side effect like it lies ahead, as `send(cyd, count: 2)` for `send(cyd, count: 1)`, is shown to the model first.
    /// The rest of a retried item is not: `tag(bob)` comes before the script has started on `cyd`.
    ///
    /// Nor does a word on a new command cover `post(U01)`, once the script has gone past `post(margaret)` at `in_the_way`.
    fn is_suspect(&self, facts: &Facts, in_the_way: usize) -> bool {
        let Some(new_tool) = &self.unreached.new_tool else { return false };
        if *new_tool != facts.tool && in_the_way < self.upcoming.position && self.may_be_changed(in_the_way, facts) {
            return true;
        }
        let retried = self.retrying.filter(|&at| self.entries[at].did_not_happen());
        let next_item = retried.and_then(|at| self.loops.next_item(at));
        let due = self.upcoming.due().filter(|&due| self.may_be_changed(due, facts));
        let ahead = self.unreached.by_kind.first(&facts.kind(), self.upcoming.position as u64).map(|(_, at)| at);
        let like = due.or(ahead.filter(|&at| self.may_be_changed(at, facts)));
        like.is_some_and(|at| self.entries[at].is_side_effect())
            && next_item.is_none_or(|next| !self.entries[next].is_waiting())
    }

    /// Whether some call must still wait for recorded ones. So must all that the script has made after it.
    pub fn is_holding(&mut self) -> bool {
        while !self.unreached.held.is_empty() && self.first_held().is_none() {
            self.unreached.held.pop_front();
        }
        !self.unreached.held.is_empty()
    }

    /// The call, and the place of the recorded one that it waits for.
    pub(super) fn first_held(&self) -> Option<(&Facts, usize)> {
        let facts = &self.steps[*self.unreached.held.front()?].facts;
        Some((facts, self.unreached.in_the_way_of(facts)?))
    }

    /// Whether the model can say that this call is the recorded one at `at`, changed.
    pub(super) fn may_be_changed(&self, at: usize, facts: &Facts) -> bool {
        let recorded = &self.entries[at].facts;
        facts.tool == recorded.tool && facts.program() == recorded.program() && facts.reach.meets(&recorded.reach)
    }

    fn due_from_site(&self, facts: &Facts, trace: &Trace) -> Option<usize> {
        let due = self.upcoming.due().filter(|&due| self.entries[due].facts.tool == facts.tool)?;
        self.loops.has_site(&self.entries, due, &trace.site).then_some(due)
    }

    /// A call that comes where a failed one is due is its correction, and takes its number. `beside` is an item of the
    /// loop that the call adds an item to.
    fn make_new(&mut self, facts: Facts, beside: Option<usize>, trace: &mut Trace) -> Decision {
        let due = if self.retrying.is_some() { self.due_from_site(&facts, trace) } else { self.upcoming.due() };
        // The refused call stays in the record, so that the very same one still stops the script.
        if let Some(at) = due.filter(|&at| self.entries[at].was_refused && self.may_be_changed(at, &facts)) {
            self.reach(at, trace);
            trace.replaces = Some(self.entries[at].call.id);
            return self.make(None, facts, Some(at), trace);
        }
        let corrects = |&at: &usize| {
            let PastCall { facts: failed, named, was_mended, .. } = &self.entries[at];
            let is_alike = failed.tool == facts.tool && failed.reach.meets(&facts.reach);
            self.entries[at].did_not_happen() && named.is_none() && !was_mended && is_alike && !facts.only_reads()
        };
        let Some(failed) = due.filter(corrects) else {
            self.upcoming.go_on();
            self.loops.sites_after_retry.extend(self.retrying.map(|_| trace.site.clone()));
            return self.make(None, facts, self.retrying.or(beside), trace);
        };
        self.unused.remove(&self.entries[failed], failed);
        self.reach(failed, trace);
        self.make(Some(failed), facts, Some(failed), trace)
    }
}
