//! What a script costs, and what its calls would have cost had the model made them directly.
//!
//! The unit is the price of one token of the main model's plain input. The benchmark reads `rates.json` too.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::claude_code::tools::is_mcp;
use crate::limits::CHARS_PER_TOKEN;
use crate::pattern;
use crate::text::{counted, utf16_len};

/// The ids and the like that a call and its result bring into the conversation.
const FRAME_CHARS: usize = 120;
/// Claude Code's words when it has a call judged.
const CHECK_CHARS: usize = 600;
/// A conversation would be compacted before direct calls had added more than this.
const ADDED_TOKENS: f64 = 150_000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rates {
    cached_input: f64,
    new_input: f64,
    output: f64,
    small_model: f64,
}

static RATES: LazyLock<Rates> =
    LazyLock::new(|| serde_json::from_str(include_str!("rates.json")).expect("it has the form of Rates"));

pub fn tokens(chars: usize) -> f64 {
    chars as f64 / CHARS_PER_TOKEN as f64
}

/// The size of an estimate, without its sign.
pub fn about(tokens: f64) -> String {
    let count = tokens.abs().round();
    let (scaled, unit) = match count {
        ..1000.0 => return format!("≈{}", counted(count as usize, "token")),
        ..999_500.0 => (count / 1e3, "k"),
        _ => (count / 1e6, "M"),
    };
    format!("≈{}{unit} tokens", if scaled < 10.0 { (scaled * 10.0).round() / 10.0 } else { scaled.round() })
}

pub fn less_or_more(saved: f64) -> String {
    match saved.round() {
        0.0 => "cost no more".to_owned(),
        _ => format!("cost {} {}", about(saved), if saved < 0.0 { "more" } else { "less" }),
    }
}

pub fn call_chars(tool: &str, input: &Value) -> usize {
    r#"{"name":"","input":}"#.len() + tool.len() + utf16_len(&input.to_string())
}

/// What one reply of the model adds to the conversation.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// Its calls, in tokens.
    written: f64,
    /// Those and their results.
    added: f64,
}

impl Step {
    pub fn new(call_chars: usize, result_chars: usize) -> Self {
        Self { written: tokens(call_chars), added: tokens(call_chars + FRAME_CHARS + result_chars) }
    }
}

/// Each step takes a request, which reads the conversation from the cache. `context` is its size before the first.
pub fn of_steps(steps: &[Step], context: u64) -> f64 {
    let (mut price, mut earlier) = (0.0, 0.0);
    for Step { written, added } in steps {
        price += RATES.cached_input * (context as f64 + earlier) + RATES.output * written + RATES.new_input * added;
        earlier = ADDED_TOKENS.min(earlier + added);
    }
    price
}

/// Auto mode has the model repeat the call.
pub fn of_check(call_chars: usize, context: u64) -> f64 {
    of_steps(&[Step::new(call_chars, CHECK_CHARS)], context)
}

/// Any model but the small one counts as the main one.
pub fn of_ask(input: u64, output: u64, is_small: bool) -> f64 {
    (input as f64 + RATES.output * output as f64) * if is_small { RATES.small_model } else { 1.0 }
}

/// Text that comes into the conversation with no request of its own.
pub fn of_reading(chars: usize) -> f64 {
    RATES.new_input * tokens(chars)
}

/// Text that is in every request is new only in the first.
pub fn of_standing(tokens: f64, requests: u32) -> f64 {
    requests.checked_sub(1).map_or(0.0, |later| tokens * (RATES.new_input + RATES.cached_input * f64::from(later)))
}

/// The latest page of one list.
struct Page {
    place: u64,
    step: usize,
    ended_at: Instant,
}

/// A script's calls, as the model would have made them. Nothing shows which call needed another's result, so all count as
/// one step, apart from a list's next page. That errs against the script.
pub struct Direct {
    pub steps: Vec<Step>,
    /// A model would find a shorter way than to type out an input that is longer than the script which made it.
    typed_chars: usize,
    /// By the hash of a tool and of the arguments that do not say which page.
    lists: HashMap<u64, Page>,
}

impl Direct {
    pub fn new(code: &str) -> Self {
        Self { steps: Vec::new(), typed_chars: call_chars("", &json!({ "code": code })), lists: HashMap::new() }
    }

    /// Call it as each ends.
    pub fn add(&mut self, tool: &str, input: &Value, made_at: Instant, result_chars: usize) {
        let at = if is_mcp(tool) { self.step_of(tool, input, made_at) } else { 0 };
        self.steps.resize(self.steps.len().max(at + 1), Step::default());
        let own = Step::new(call_chars(tool, input).min(self.typed_chars), result_chars);
        self.steps[at].written += own.written;
        self.steps[at].added += own.added;
    }

    fn step_of(&mut self, tool: &str, input: &Value, made_at: Instant) -> usize {
        let paging = pattern!(r"(?i)^page(_?(number|num|no))?$|(cursor|offset|after|skip|marker|(page|next)_?token)$");
        let (place, rest): (Vec<_>, Vec<_>) =
            input.as_object().into_iter().flatten().partition(|(name, _)| paging.is_match(name));
        let (list, place) = (self.lists.hasher().hash_one((tool, rest)), self.lists.hasher().hash_one(place));
        let is_next = |last: &Page| last.place != place && last.ended_at <= made_at;
        let step = self.lists.get(&list).map_or(0, |last| last.step + usize::from(is_next(last)));
        self.lists.insert(list, Page { place, step, ended_at: Instant::now() });
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_next_page_that_waited_for_the_last_takes_a_request_of_its_own() {
        let steps = |tool, input: fn(u32) -> Value, is_in_turn: bool| {
            let (mut direct, start) = (Direct::new(""), Instant::now() - std::time::Duration::from_millis(1));
            (0..4).for_each(|n| direct.add(tool, &input(n), if is_in_turn { Instant::now() } else { start }, 0));
            direct.steps.len()
        };
        assert_eq!(steps("mcp__a__list", |n| json!({ "q": "x", "pageToken": n }), true), 4);
        assert_eq!(steps("mcp__a__list", |n| json!({ "page": n }), false), 1);
        assert_eq!(steps("mcp__a__list", |n| json!({ "q": n, "page": n }), true), 1);
        assert_eq!(steps("mcp__a__get", |n| json!({ "page_id": n }), true), 1);
        assert_eq!(steps("mcp__a__poll", |_| json!({ "page": 1 }), true), 1);
        assert_eq!(steps("Read", |n| json!({ "offset": n }), true), 1);
    }

    #[test]
    fn a_long_input_counts_only_if_the_script_is_as_long() {
        let written = |code: &str| {
            let mut direct = Direct::new(code);
            direct.add("Write", &json!({ "content": "x".repeat(8000) }), Instant::now(), 0);
            direct.steps[0].written
        };
        assert!(written("") < 10.0 && written(&"x".repeat(9000)) > 2000.0);
    }

    #[test]
    fn an_estimate_claims_few_digits() {
        assert_eq!(
            [1.0, 999.0, 1000.0, -1540.0, 14_200.0, 999_600.0].map(about),
            ["≈1 token", "≈999 tokens", "≈1k tokens", "≈1.5k tokens", "≈14k tokens", "≈1M tokens"]
        );
    }
}
