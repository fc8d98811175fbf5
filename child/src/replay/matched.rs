//! A call that is in the record.

use std::collections::{BTreeSet, HashMap};

use serde_json::value::RawValue;

use super::facts::Facts;
use super::loops::Loops;
use super::past_call::{Named, PastCall};
use super::topics::Index;
use super::{Decision, Replay};
use crate::protocol::{CallState, Note, Trace};

/// The recorded calls that the script has not made yet.
#[derive(Default)]
pub struct Unused {
    by_identity: HashMap<String, BTreeSet<usize>>,
    /// For each place, a number that it shares with the same call in the same folder.
    series: Vec<usize>,
    /// The series and place of those that happened.
    happened: BTreeSet<(usize, usize)>,
}

impl Unused {
    /// Also marks the failures that the script itself saw to.
    pub fn of(entries: &mut [PastCall], loops: &Loops, first_folder: Option<&str>) -> Self {
        let (mut unused, mut folder, mut known) = (Self::default(), first_folder, HashMap::new());
        for (at, entry) in entries.iter().enumerate() {
            let key = (&entry.facts.identity, folder.filter(|_| entry.facts.command.is_some()));
            unused.series.push(*known.entry(key).or_insert(at));
            if entry.call.moved_folder {
                folder = entry.call.answer.folder.as_deref();
            }
            if !entry.is_replaced {
                unused.add(entry, at);
            }
        }
        unused.mark_failures(entries, loops);
        unused
    }

    /// A failure is replayed if the script mended its cause, since the call would now see that mended too early:
    ///
    /// - `Read notes` fails, and `Write notes` follows.
    /// - `npm test` fails, an Edit follows, and `npm test` passes.
    fn mark_failures(&self, entries: &mut [PastCall], loops: &Loops) {
        let (mut next_attempts, mut next_change, mut written) = (HashMap::new(), usize::MAX, Index::default());
        for at in (0..entries.len()).rev() {
            let entry = &entries[at];
            if entry.did_not_happen() {
                let again = next_attempts.get(&self.series[at]).copied();
                let passes_after_change = again.is_some_and(|again: usize| {
                    entries[again].call.answer.state == CallState::Done
                        && (loops.group(again) != loops.group(at) || (!entry.had_company() && next_change < again))
                });
                let gets_its_file = entry.only_reads() && written.first(entry.facts.files(), 0).is_some();
                let was_mended = entry.call.answer.state == CallState::Failed && (passes_after_change || gets_its_file);
                (entries[at].was_retried, entries[at].was_mended) = (again.is_some(), was_mended);
                continue;
            }
            next_attempts.insert(self.series[at], at);
            if entry.is_side_effect() || entry.call.moved_folder {
                next_change = at;
            }
            if entry.is_side_effect() && entry.facts.file.is_some() {
                written.add(entry.facts.files(), (0, at));
            }
        }
    }

    fn add(&mut self, entry: &PastCall, at: usize) {
        self.by_identity.entry(entry.facts.identity.clone()).or_default().insert(at);
        self.happened.extend((!entry.did_not_happen()).then_some((self.series[at], at)));
    }

    pub fn remove(&mut self, entry: &PastCall, at: usize) {
        if let Some(places) = self.by_identity.get_mut(&entry.facts.identity) {
            places.remove(&at);
        }
        self.happened.remove(&(self.series[at], at));
    }

    /// The place of the recorded call that stands for this one: the nth for the nth.
    ///
    /// If `send(ann)` failed as #1 and the script's own second try was done as #2, that is #2. To retry #1 would send twice.
    pub fn take(&mut self, entries: &[PastCall], facts: &Facts) -> Option<usize> {
        let first = *self.by_identity.get(&facts.identity)?.first()?;
        let series = self.series[first];
        let got_further = self.happened.range((series, first)..(series + 1, 0)).next().map(|&(_, at)| at);
        let taken = got_further.filter(|_| !entries[first].was_mended).unwrap_or(first);
        self.remove(&entries[taken], taken);
        Some(taken)
    }
}

impl Replay {
    pub(super) fn decide_matched(&mut self, at: usize, facts: Facts, input: &RawValue, trace: &mut Trace) -> Decision {
        self.loops.learn_site(at, &trace.site);
        let entry = &self.entries[at];
        let (id, named, state) = (entry.call.id, entry.named, entry.call.answer.state);
        // `done: [1]` was for `send(ann)` itself, but a new `send(bob)` came first and was taken for it.
        if named == Some(Named::Done) && entry.is_reached && !entry.is_replaced {
            self.notes.push(Note::Accepted { id, input: input.to_owned(), result: None });
            return Decision::Stop(self.says_mistaken(at));
        }
        let is_retry = entry.did_not_happen() && !entry.was_mended;
        let outdated_by = if named.is_some() || is_retry { None } else { self.outdated_by(at) };
        if named.is_none() && entry.is_side_effect() {
            if state == CallState::Unknown {
                return Decision::Stop(self.says_in_doubt(at));
            }
            if let Some(step) = outdated_by {
                return Decision::Stop(self.says_outdated(at, step));
            }
        }
        // Not where the script goes on to change the file, since the read would see that change.
        let is_fresh = (self.reads_afresh || self.redoes_reads)
            && entry.is_plain_read()
            && !self.unreached.changes_file_of(&facts);
        let is_made = named == Some(Named::Redo)
            || state == CallState::Unknown
            || entry.call.digest.is_some()
            || is_retry
            || is_fresh
            || outdated_by.is_some();
        if let Some(other) = self.others.that_did(&facts).filter(|_| is_made && named.is_none() && !entry.only_reads())
        {
            return Decision::Stop(self.says_done_elsewhere(&facts, other));
        }
        trace.repeats = named == Some(Named::Redo) && state == CallState::Done;
        let retry_of = (is_retry || (state == CallState::Unknown && !entry.only_reads())).then_some(at);
        if let Some(&older) = entry.call.trace.replaces.and_then(|id| self.place_of.get(&id)) {
            // A script that makes only the old version has gone back to it, so that is replayed only after the new one.
            if self.entries[older].is_replaced && !self.entries[older].is_reached {
                self.unused.add(&self.entries[older], older);
            }
            self.reach(older, trace);
        }
        self.reach(at, trace);
        match named {
            Some(Named::Done) if self.entries[at].call.digest.is_none() => self.accept(at, facts, input),
            _ if is_made => self.make(Some(at), facts, retry_of, trace),
            _ => self.replay(at, facts),
        }
    }
}
