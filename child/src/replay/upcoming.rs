//! Which recorded call the script will make next, and so which it is reading the clock or drawing random values for.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Replay;
use super::facts::Facts;
use super::loops::{Loops, Site, is_same_site};
use super::past_call::PastCall;
use crate::protocol::Trace;

/// Some of the recorded calls that the script has not come to.
struct Ahead {
    /// The script has left these out once it is past them.
    alone: BTreeSet<usize>,
    /// These ran side by side, and may come in another order now.
    together: BTreeSet<usize>,
}

impl Ahead {
    fn of(entries: &[PastCall], counts: impl Fn(&PastCall) -> bool, is_pooled: impl Fn(usize) -> bool) -> Self {
        let places = (0..entries.len()).filter(|&at| entries[at].is_waiting() && counts(&entries[at]));
        let (together, alone) = places.partition(|&at| entries[at].had_company() || is_pooled(at));
        Self { alone, together }
    }

    fn first(&self, position: usize) -> Option<usize> {
        self.alone.range(position..).next().into_iter().chain(self.together.first()).min().copied()
    }
}

pub struct Upcoming {
    /// The place after the last call that the script came to.
    pub position: usize,
    /// Whether the script has gone on past all the side effects in the record.
    is_used_up: bool,
    not_reads: Ahead,
    effects: Ahead,
    /// The calls that have such values, and the side effects that must come before any later values are due.
    clock: Ahead,
    seeds: Ahead,
    /// Where this script draws the values for each group of calls.
    draws: HashMap<usize, Site>,
    has_seeds: bool,
    /// The side effects for which the clock was read, by what they are without their times.
    timed: HashMap<String, Vec<usize>>,
}

impl Upcoming {
    pub fn of(entries: &[PastCall], loops: &Loops) -> Self {
        // A call of a pool of workers may begin and end with no other between, and still change places with them.
        let overlaps_next = |&at: &usize| {
            loops.next_item(at).is_some_and(|next| {
                let (own, next) = (&entries[at].call, &entries[next].call);
                own.run == next.run && (own.made_line..own.answered_line).contains(&next.made_line)
            })
        };
        let pools: HashSet<_> = (0..entries.len()).filter(overlaps_next).map(|at| loops.group(at)).collect();
        let with = |has_values: fn(&Trace) -> bool| {
            let counts =
                |entry: &PastCall| has_values(&entry.call.trace) || (entry.is_side_effect() && !entry.had_company());
            Ahead::of(entries, counts, |at| has_values(&entries[at].call.trace) && pools.contains(&loops.group(at)))
        };
        let mut timed = HashMap::<_, Vec<_>>::new();
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.is_side_effect()) {
            if let Some(&(now, _)) = entry.call.trace.clock.first() {
                timed.entry(entry.facts.timeless(now)).or_default().push(at);
            }
        }
        Self {
            timed,
            position: 0,
            is_used_up: false,
            not_reads: Ahead::of(
                entries,
                |entry| !entry.only_reads() && (entry.was_mended || !entry.was_retried),
                |_| false,
            ),
            effects: Ahead::of(entries, PastCall::is_side_effect, |_| false),
            clock: with(|trace| !trace.clock.is_empty()),
            seeds: with(|trace| trace.seed.is_some()),
            draws: HashMap::new(),
            has_seeds: entries.iter().any(|entry| entry.call.trace.seed.is_some()),
        }
    }

    pub fn pass(&mut self, at: usize) {
        self.position = at + 1;
        for ahead in [&mut self.not_reads, &mut self.effects, &mut self.clock, &mut self.seeds] {
            ahead.alone.remove(&at);
            ahead.together.remove(&at);
        }
    }

    /// The script makes a call that is not in the record.
    pub fn go_on(&mut self) {
        self.is_used_up |= self.effects.first(self.position).is_none();
    }

    /// The next recorded call that is not a read.
    pub fn due(&self) -> Option<usize> {
        self.not_reads.first(self.position)
    }

    fn next(&self, ahead: &Ahead) -> Option<usize> {
        ahead.first(self.position).filter(|_| !self.is_used_up)
    }
}

impl Replay {
    /// The call's id, and the times that were read for it.
    pub fn upcoming_times(&self) -> Option<(u32, Vec<(f64, u32)>)> {
        let call = &self.entries[self.upcoming.next(&self.upcoming.clock)?].call;
        (!call.trace.clock.is_empty()).then(|| (call.id, call.trace.clock.clone()))
    }

    /// The done call whose values a new one may have been given. Values go by order, so once `send(ann, key)` is left
    /// out, `send(bob, key)` gets Ann's key: it repeats that, and no longer matches its own recorded call.
    pub(super) fn lender_of_values(&self, facts: &Facts, trace: &Trace, in_the_way: usize) -> Option<usize> {
        let (upcoming, of) = (&self.upcoming, |at: usize| &self.entries[at].call.trace);
        let by_seed = upcoming.next(&upcoming.seeds).filter(|&at| trace.seed.is_some() && trace.seed == of(at).seed);
        // The values may have been drawn before some earlier call.
        let shares_uuid = |&at: &usize| {
            let uuids = |at: usize| self.entries[at].facts.uuids().collect::<HashSet<_>>();
            // One that another item has too is meant for them all.
            let common = self.loops.items(at).iter().find(|&&other| other != at).map(|&other| uuids(other));
            let theirs = &uuids(at) - &common.unwrap_or_default();
            facts.uuids().any(|uuid| theirs.contains(uuid))
        };
        let by_uuid = Some(in_the_way).filter(|_| upcoming.has_seeds).filter(shares_uuid);
        // A time may come twice. The harm is to a later item that was done, which `new` alone would stop at.
        let hides_later_item = |&at: &usize| {
            let first_time = |trace: &Trace| trace.clock.first().map(|(time, _)| time.to_bits());
            let next = self.loops.next_item(at).filter(|&next| self.entries[next].is_side_effect());
            self.makes_all_new && next.is_some() && !trace.clock.is_empty() && first_time(trace) == first_time(of(at))
        };
        let by_clock = upcoming.next(&upcoming.clock).filter(hides_later_item);
        // A pool's items may come in another order, and so get each other's times.
        let alike = trace.clock.first().and_then(|&(now, _)| upcoming.timed.get(&facts.timeless(now)));
        let but_for_time = alike.into_iter().flatten().copied().find(|&at| self.entries[at].is_waiting());
        let mut lenders = [but_for_time, by_seed, by_uuid, by_clock].into_iter().flatten();
        lenders.find(|&at| self.entries[at].is_side_effect() && self.may_be_changed(at, facts))
    }

    /// The seed for a draw at `site`.
    ///
    /// `send(bob, key)` is retried, and the script draws a key for `tag(bob, key)`, which it never got to before.
    /// The next recorded seed is that of `send(cyd, key)`, so this draw gets none.
    pub fn upcoming_seed(&mut self, site: Site) -> Option<[u32; 8]> {
        let at = self.upcoming.next(&self.upcoming.seeds)?;
        let (seed, group) = (self.entries[at].call.trace.seed?, self.loops.group(at));
        if let Some(retried) = self.retrying.filter(|_| !self.entries[at].had_company()) {
            let is_skipped = |item: usize| item < at && item >= self.upcoming.position;
            let is_drawn_elsewhere = self.upcoming.draws.get(&group).is_some_and(|known| !is_same_site(known, &site));
            if is_drawn_elsewhere || self.loops.next_item(retried).is_some_and(is_skipped) {
                return None;
            }
        }
        self.upcoming.draws.entry(group).or_insert(site);
        Some(seed)
    }
}
