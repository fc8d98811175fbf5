//! A fresh listing may show that the items which were done are gone, and so that a new call is for another item.
//!
//! `ls` gave `a b c`, and `rm a` and `rm b` were done. A fresh `ls` gives `c`. The record's own listing has `c` beside
//! `a` and `b`, so `rm c` is neither of those, changed. That does not hold for a `d` that only the fresh one has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::Replay;
use super::facts::Facts;
use crate::wrapped::opened;

/// Each listing that has lost items is compared with the whole record, so only this many are.
const MOST_LISTINGS: usize = 8;
const NAMING_FIELDS: [&str; 6] = ["number", "id", "key", "path", "name", "url"];

/// What a read that was made anew has shown.
#[derive(Default)]
pub struct Gone {
    /// The names of the items that both listings have.
    kept: HashSet<String>,
    /// Those of the items that only one has.
    changed: HashSet<String>,
    /// The places of the side effects whose items are gone.
    effects: Vec<usize>,
    /// The first of those in each loop.
    firsts: Vec<usize>,
    is_set_aside: bool,
    listings: usize,
}

/// The names of each item of a listing: a line, or what names an element of the longest list.
fn items(text: &str) -> HashSet<Vec<String>> {
    let lines = |text: &str| {
        // As in `[FILE] notes.txt`.
        let bare = text.lines().map(|line| line.split_once("] ").map_or(line, |(_, name)| name).trim());
        bare.filter(|line| !line.is_empty()).map(|line| vec![line.to_owned()]).collect()
    };
    let list = match serde_json::from_str(text).map(opened) {
        Ok(Value::Array(list)) => list,
        Ok(Value::Object(fields)) => {
            fields.values().filter_map(Value::as_array).max_by_key(|list| list.len()).cloned().unwrap_or_default()
        }
        Ok(Value::String(inner)) if inner.starts_with("[{") => return items(&inner),
        Ok(Value::String(inner)) => return lines(&inner),
        _ => return lines(text),
    };
    let spelt = |name: &Value| name.as_str().map(str::to_owned).or_else(|| name.as_number().map(ToString::to_string));
    let names = |item: &Value| NAMING_FIELDS.iter().map(|field| &item[field]).chain([item]).filter_map(spelt).collect();
    list.iter().map(names).collect()
}

impl Replay {
    /// The read at `at` has been made anew, and gave `fresh`.
    pub(super) fn compare_listing(&mut self, at: usize, fresh: &str) {
        let listing = &self.entries[at].call;
        if !self.gone.effects.is_empty() || self.gone.listings == MOST_LISTINGS || listing.answer.text == fresh {
            return;
        }
        let (old, new) = (items(&listing.answer.text), items(fresh));
        if old.is_subset(&new) || old.is_disjoint(&new) {
            return;
        }
        self.gone.listings += 1;
        let waiting = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_waiting());
        // The next item would be given the times and random values of one that is gone.
        if waiting().any(|(_, entry)| entry.call.trace.seed.is_some() || !entry.call.trace.clock.is_empty()) {
            return;
        }
        let kept: HashSet<_> = old.intersection(&new).flatten().cloned().collect();
        // Each name with its item's number. One that two items share tells of neither.
        let mut lost = HashMap::new();
        for (item, names) in old.difference(&new).enumerate() {
            for name in names.iter().filter(|&name| !kept.contains(name)) {
                lost.entry(name)
                    .and_modify(|it: &mut Option<usize>| *it = it.filter(|&it| it == item))
                    .or_insert(Some(item));
            }
        }
        let lost_of = |facts: &Facts| -> BTreeSet<usize> {
            facts.sure_names().iter().filter_map(|name| *lost.get(name)?).collect()
        };
        let mut loops: BTreeMap<usize, Vec<(usize, BTreeSet<usize>)>> = BTreeMap::new();
        for (place, entry) in waiting()
            .filter(|(_, entry)| entry.is_side_effect() && entry.named.is_none() && !entry.facts.names_any(&kept))
        {
            let items = lost_of(&entry.facts);
            // An earlier resume has put its own listing in the place of the one that had this call's item.
            if !items.is_empty() || entry.call.run < listing.run {
                loops.entry(self.loops.group(place)).or_default().push((place, items));
            }
        }
        // A call may name an item without being for it, as `post("starting at a")` and `mail(to, template: 1)` do.
        loops.retain(|_, calls| calls.iter().any(|(_, items)| *items != calls[0].1));
        // After `close(b)`, no listing leads to a `notify(b)` that failed or was never reached.
        let mut begun = BTreeSet::new();
        for calls in loops.values() {
            let covered: BTreeSet<usize> = calls.iter().flat_map(|(_, items)| items).copied().collect();
            if !begun.is_subset(&covered) {
                return;
            }
            begun = covered;
        }
        let mut failures = waiting().filter(|(_, entry)| entry.did_not_happen() && !entry.was_retried);
        if failures.any(|(_, entry)| !lost_of(&entry.facts).is_disjoint(&begun)) {
            return;
        }
        self.gone.firsts = loops.values().map(|calls| calls[0].0).collect();
        self.gone.effects = loops.into_values().flatten().map(|(place, _)| place).collect();
        self.gone.changed =
            old.symmetric_difference(&new).flatten().filter(|&name| !kept.contains(name)).cloned().collect();
        // Nor does a name that a gone item had too show that a call is for one that is left.
        self.gone.kept = &kept - &old.difference(&new).flatten().cloned().collect::<HashSet<_>>();
    }

    /// From the first side effect for an item that is left, those of the gone items are in nobody's way. They are
    /// again once a call may be a done one under a new name: it names an item that has come or gone, or is like a done
    /// one and names none that is left.
    pub(super) fn weigh_gone_items(&mut self, facts: &Facts) {
        if self.gone.effects.is_empty() {
            return;
        }
        let is_for_kept = facts.sure_names().iter().any(|name| self.gone.kept.contains(name));
        let is_like_done = || self.gone.firsts.iter().any(|&at| self.may_be_changed(at, facts));
        if facts.names_any(&self.gone.changed) || (!is_for_kept && is_like_done()) {
            for at in std::mem::take(&mut self.gone.effects) {
                if std::mem::take(&mut self.entries[at].is_gone) {
                    self.unreached.add(&self.entries[at], at);
                }
            }
            self.gone.is_set_aside = false;
        } else if !self.gone.is_set_aside && is_for_kept && !self.is_holding() {
            self.gone.is_set_aside = true;
            for &at in &self.gone.effects {
                self.unreached.remove(&self.entries[at], at);
                self.entries[at].is_gone = true;
            }
        }
    }
}
