//! A fresh listing may show that the items which were done are gone, and so that a new call is for another item.
//!
//! `ls` gave `a b c`, and `rm a` and `rm b` were done. A fresh `ls` gives `c`. The record's own listing has `c` beside
//! `a` and `b`, so `rm c` is neither of those, changed. That does not hold for a `d` that only the fresh one has.

use std::collections::{HashMap, HashSet};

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
    /// The items that both listings have.
    kept: HashSet<String>,
    /// Those that only one has.
    changed: HashSet<String>,
    /// The places of the side effects whose items are gone.
    effects: Vec<usize>,
    is_set_aside: bool,
    listings: usize,
}

/// What each item of a listing is called: a line, or what names an element of the longest list.
fn items(text: &str) -> HashSet<String> {
    let lines = |text: &str| {
        // As in `[FILE] notes.txt`.
        let bare = text.lines().map(|line| line.split_once("] ").map_or(line, |(_, name)| name).trim());
        bare.filter(|line| !line.is_empty()).map(str::to_owned).collect()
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
    let names = list.iter().flat_map(|item| NAMING_FIELDS.iter().map(move |field| &item[field]).chain([item]));
    let spelt = |name: &Value| name.as_str().map(str::to_owned).or_else(|| name.as_number().map(ToString::to_string));
    names.filter_map(spelt).collect()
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
        let (kept, lost) = (&old & &new, &old - &new);
        let mut loops: HashMap<usize, Vec<usize>> = HashMap::new();
        for (place, entry) in waiting()
            .filter(|(_, entry)| entry.is_side_effect() && entry.named.is_none() && !entry.facts.names_any(&kept))
        {
            // An earlier resume has put its own listing in the place of the one that had this call's item.
            if entry.facts.names_any(&lost) || entry.call.run < listing.run {
                loops.entry(self.loops.group(place)).or_default().push(place);
            }
        }
        // A call that is made once, as `post("starting at a")` is, names an item without being for it.
        let is_for_items = |places: &Vec<usize>| {
            let calls = || places.iter().map(|&place| &self.entries[place].facts);
            calls().any(|call| call.identity != self.entries[places[0]].facts.identity)
                && calls().any(|call| call.names_any(&lost))
        };
        self.gone.effects = loops.into_values().filter(is_for_items).flatten().collect();
        (self.gone.kept, self.gone.changed) = (kept, &old ^ &new);
    }

    /// From the first side effect for an item that is left, those of the gone items are in nobody's way. They are
    /// again once a call names an item that has come or gone, which may be a done one under a new name.
    pub(super) fn weigh_gone_items(&mut self, facts: &Facts) {
        if self.gone.effects.is_empty() {
            return;
        }
        if facts.names_any(&self.gone.changed) {
            for at in std::mem::take(&mut self.gone.effects) {
                if std::mem::take(&mut self.entries[at].is_gone) {
                    self.unreached.add(&self.entries[at], at);
                }
            }
            self.gone.is_set_aside = false;
        } else if !self.gone.is_set_aside && facts.names_any(&self.gone.kept) && !self.is_holding() {
            self.gone.is_set_aside = true;
            for &at in &self.gone.effects {
                self.unreached.remove(&self.entries[at], at);
                self.entries[at].is_gone = true;
            }
        }
    }
}
