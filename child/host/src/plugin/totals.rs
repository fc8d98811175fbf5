//! Adds up a conversation's scripts, and keeps their rows within their share of Claude Code's 256 values and 400,000
//! characters a plugin. The rest is room for the store's state, and for runs that have ended and are not yet counted.

use serde_json::{Value, json};

use super::channel::{Json, Keeping};
use super::price;
use crate::limits::CHARS_PER_TOKEN;
use crate::text::utf16_len;

/// Of a row, and of the totals.
pub const FORMAT: u32 = 2;
const RUNS_KEPT: usize = 200;
const ALL_RUNS_CHARS: usize = 240_000;
const RUN_CHARS: usize = 32_000;
/// A run of this size has no rows to give up.
const BARE_CHARS: usize = 200;

crate::wire! {
    /// What a conversation's scripts add up to.
    #[derive(Default)]
    #[serde(default)]
    pub struct Totals {
        pub version: u32,
        pub scripts: usize,
        pub calls: usize,
        /// Negative if they cost more than direct calls. The requests below are counted in it.
        pub saved_price: i64,
        /// What the scripts of format 1 kept out of the context. They have no price.
        pub saved_chars: i64,
        pub model_calls: usize,
        pub model_tokens: i64,
        pub model_price: i64,
        /// The requests with which auto mode judged calls.
        pub verdicts: usize,
        pub verdict_price: i64,
        /// The runs that are kept, oldest first: each one's id and its size as JSON.
        pub kept: Vec<(String, usize)>,
    }
}

impl Totals {
    /// Whoever can edit the transcript can change them, so damaged ones start again.
    pub fn read(kept: Value) -> Self {
        let read = serde_json::from_value(kept).ok().filter(|totals: &Self| matches!(totals.version, 1 | FORMAT));
        Self { version: FORMAT, ..read.unwrap_or_default() }
    }
}

/// The figure of format 1.
pub fn unpriced(saved_chars: f64) -> String {
    let tokens = price::about(saved_chars / CHARS_PER_TOKEN as f64);
    if saved_chars < 0.0 {
        format!("cost {tokens} more than it saved")
    } else {
        format!("{tokens} kept out of context")
    }
}

crate::channel! {
    pub struct Eviction {
        #[cfg_attr(test, ts(type = "import('./transcript.d.ts').CodemodeTotals"))]
        pub totals: Totals,
        /// The runs that give up their rows.
        pub to_strip: Vec<String>,
        /// Those that give up their summaries too.
        pub to_drop: Vec<String>,
    }
}

fn size_of(row: &Value) -> usize {
    utf16_len(&row.to_string())
}

pub fn fitted(mut row: Value) -> Value {
    if size_of(&row) > RUN_CHARS {
        for file in row["files"].as_array_mut().into_iter().flatten() {
            (file["diff"], file["isCut"]) = ("".into(), true.into());
        }
    }
    if size_of(&row) > RUN_CHARS {
        (row["calls"], row["files"], row["printed"]) = (json!([]), json!([]), "".into());
    }
    row
}

/// The oldest runs give up their rows first, and only past `RUNS_KEPT` their summaries.
pub fn with_row(Keeping { totals, id, row: Json(row) }: Keeping) -> Eviction {
    let mut totals = Totals::read(totals.map(|Json(kept)| kept).unwrap_or_default());
    let kept = &mut totals.kept;
    kept.retain(|(other, _)| *other != id);
    kept.push((id, size_of(&row)));
    let to_drop = kept.drain(..kept.len().saturating_sub(RUNS_KEPT)).map(|(old, _)| old).collect();
    let mut excess = kept.iter().map(|(_, chars)| chars).sum::<usize>().saturating_sub(ALL_RUNS_CHARS);
    let mut to_strip = Vec::new();
    for (old, chars) in kept.iter_mut().filter(|(_, chars)| *chars > BARE_CHARS) {
        if excess > 0 {
            excess = excess.saturating_sub(std::mem::replace(chars, BARE_CHARS) - BARE_CHARS);
            to_strip.push(old.clone());
        }
    }
    let count = |name: &str| row[name].as_i64().unwrap_or(0);
    totals.scripts += 1;
    totals.calls += count("callCount") as usize;
    totals.saved_price += count("savedPrice");
    totals.model_price += count("modelPrice");
    totals.model_calls += count("modelCalls") as usize;
    totals.model_tokens += count("modelTokens");
    totals.verdicts += count("verdicts") as usize;
    totals.verdict_price += count("verdictPrice");
    Eviction { totals, to_strip, to_drop }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn row_with(diff: String) -> Value {
        json!({ "callCount": 2, "savedPrice": -10, "files": [{ "path": "/a", "diff": diff, "isCut": false }] })
    }

    #[test]
    fn a_run_too_large_to_keep_loses_its_diffs_first() {
        assert_eq!(
            fitted(row_with("\u{1}".repeat(16_000)))["files"],
            json!([{ "path": "/a", "diff": "", "isCut": true }])
        );
    }

    #[test]
    fn damaged_totals_and_those_of_an_unknown_format_start_again() {
        let scripts = |version, kept| Totals::read(json!({ "version": version, "scripts": 3, "kept": [kept] })).scripts;
        assert_eq!([scripts(1, json!(["a", 7])), scripts(1, json!([7, 7])), scripts(3, json!(["a", 7]))], [3, 0, 0]);
    }

    #[test]
    fn what_is_kept_never_passes_the_budget_and_the_totals_miss_nothing() {
        let (row, mut totals, mut sizes) = (row_with("x".repeat(20_000)), Totals::read(Value::Null), HashMap::new());
        for id in (0..300).map(|at| format!("id{at}")) {
            let eviction =
                with_row(Keeping { totals: Some(Json(json!(totals))), id: id.clone(), row: Json(row.clone()) });
            totals = eviction.totals;
            sizes.insert(id.clone(), size_of(&row));
            sizes.extend(eviction.to_strip.into_iter().map(|id| (id, BARE_CHARS)));
            sizes.retain(|id, _| !eviction.to_drop.contains(id));
            assert!(sizes.values().sum::<usize>() <= ALL_RUNS_CHARS && sizes[&id] == size_of(&row));
        }
        assert_eq!((sizes.len(), totals.scripts, totals.calls, totals.saved_price), (RUNS_KEPT, 300, 600, -3000));
    }
}
