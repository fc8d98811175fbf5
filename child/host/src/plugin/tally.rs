//! What is drawn of a script, in format 2 of the transcript's state. `hooks/transcript.d.ts` describes that.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Value, json};

use super::call::{NestedCall, Stage};
use super::changes::{self, Change};
use super::price::{self, Direct, Step};
use super::run::Run;
use super::totals;
use crate::claude_code::shown::shown_chars;
use crate::claude_code::tools::{file_path, is_mcp};
use crate::ending::{FAILURE_CHARS, joined};
use crate::exposure::OWN_TOOL;
use crate::protocol::{ASK, Answer, CallState};
use crate::text::{counted, quoted};

const DONE_KEPT: usize = 40;
const TROUBLES_KEPT: usize = 20;
const PRINTED_CHARS: usize = 2000;
const TARGET_CHARS: usize = 160;
const NOTE_CHARS: usize = 120;
/// The argument that says most about a built-in tool's call, best first.
const TARGET_KEYS: [&str; 6] = ["command", "url", "query", "pattern", "description", "prompt"];

/// The requests that a script has made for one purpose.
#[derive(Default)]
struct Cost {
    requests: u64,
    price: f64,
}

impl Cost {
    fn add(&mut self, price: f64) {
        *self = Self { requests: self.requests + 1, price: self.price + price };
    }
}

pub struct Tally {
    started_at: Instant,
    done: VecDeque<Value>,
    troubles: VecDeque<Value>,
    pub ended_count: usize,
    trouble_count: usize,
    printed: String,
    /// How far its latest loop has come. Empty once that is through.
    counted: String,
    direct: Direct,
    asked: Cost,
    asked_tokens: u64,
    judged: Cost,
    pub changes: Vec<Change>,
}

fn clipped(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_some() {
        text.chars().take(limit - 1).chain(['…']).collect()
    } else {
        text.to_owned()
    }
}

fn end_of(text: &str, limit: usize) -> &str {
    &text[text.char_indices().nth_back(limit - 1).map_or(0, |(at, _)| at)..]
}

fn target_of(tool: &str, input: &Value) -> String {
    if let Some(path) = file_path(tool, input) {
        // The end of a path says the most.
        return if end_of(path, TARGET_CHARS) == path {
            path.to_owned()
        } else {
            format!("…{}", end_of(path, TARGET_CHARS - 1))
        };
    }
    let brief = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {}", quoted(&clipped(text, TARGET_CHARS))),
        Value::Array(items) if !items.is_empty() => format!("{name}: […]"),
        Value::Object(_) => format!("{name}: {{…}}"),
        other => format!("{name}: {other}"),
    };
    match TARGET_KEYS.iter().find_map(|key| input[key].as_str()).filter(|_| !is_mcp(tool)) {
        Some(main) => clipped(main, TARGET_CHARS),
        None => clipped(
            &Vec::from_iter(input.as_object().into_iter().flatten().take(TARGET_CHARS).map(brief)).join(", "),
            TARGET_CHARS,
        ),
    }
}

fn note_of(answer: &Answer) -> String {
    let code = answer.exit_code.filter(|&code| code != 0).map(|code| format!("exit {code}"));
    let reason = answer.text.trim().lines().next().map(|line| clipped(line, NOTE_CHARS));
    clipped(&Vec::from_iter(code.into_iter().chain(reason)).join(": "), NOTE_CHARS)
}

fn row_of(call: &NestedCall) -> Value {
    // Whole seconds, so that a slow call is redrawn only once in each.
    let so_far = call.started_at.elapsed().as_secs() * 1000;
    let (state, ms) = match call.stage() {
        Stage::Ended { state, after } => {
            (state.map_or(json!("cancelled"), |state| json!(state)), after.as_millis() as u64)
        }
        Stage::AtPrompt | Stage::AtDialog => (json!("waiting"), so_far),
        Stage::Unsent | Stage::Sent | Stage::Started => (json!("running"), so_far),
    };
    let target = target_of(call.tool(), &call.found.borrow().sent);
    json!({ "id": call.order.id, "tool": clipped(call.tool(), TARGET_CHARS), "target": target, "state": state, "ms": ms })
}

impl Tally {
    pub fn new(code: &str) -> Self {
        let (done, troubles, ended_count, trouble_count, printed, asked, judged, changes) = Default::default();
        Self {
            started_at: Instant::now(),
            counted: String::new(),
            direct: Direct::new(code),
            asked_tokens: 0,
            done,
            troubles,
            ended_count,
            trouble_count,
            printed,
            asked,
            judged,
            changes,
        }
    }

    pub fn print(&mut self, text: &str) {
        self.printed = end_of(&[&self.printed, end_of(text, PRINTED_CHARS)].concat(), PRINTED_CHARS).to_owned();
    }

    pub fn count(&mut self, done: u64, total: Option<u64>) {
        self.counted = match total {
            Some(total) if done >= total => String::new(),
            Some(total) => format!("{done} of {total} done"),
            None => format!("{done} so far"),
        };
    }

    /// The end of its output, and how far it has come.
    pub fn latest(&self) -> String {
        if self.counted.is_empty() {
            self.printed.clone()
        } else {
            joined(&[self.printed.trim_end(), &self.counted], "\n")
        }
    }

    pub fn age(&self) -> std::time::Duration {
        self.started_at.elapsed()
    }

    pub fn add_verdict(&mut self, price: f64) {
        self.judged.add(price);
    }

    pub fn end(&mut self, call: &NestedCall, answer: Option<&Answer>) {
        self.ended_count += 1;
        let (found, order) = (call.found.borrow(), &call.order);
        if let Some(tokens) = found.tokens {
            self.asked.add(found.price);
            self.asked_tokens += tokens;
        }
        if let Some(answer) = answer.filter(|_| order.tool != ASK) {
            let made_at = call.started_at.checked_sub(order.queued).unwrap_or(call.started_at);
            self.direct.add(&order.tool, &order.input, made_at, shown_chars(&order.tool, &order.input, &answer.text));
        }
        let (mut row, is_done) = (row_of(call), answer.is_some_and(|answer| answer.state == CallState::Done));
        if let Some(note) = answer.filter(|_| !is_done).map(note_of).filter(|note| !note.is_empty()) {
            row["note"] = note.into();
        }
        self.trouble_count += usize::from(!is_done);
        let (rows, most) = if is_done { (&mut self.done, DONE_KEPT) } else { (&mut self.troubles, TROUBLES_KEPT) };
        rows.push_back(row);
        rows.drain(..rows.len().saturating_sub(most));
    }

    pub fn progress(&self, run: &Run) -> Value {
        let open = run.open.borrow();
        let mut calls: Vec<_> =
            self.done.iter().chain(&self.troubles).cloned().chain(open.values().map(|call| row_of(call))).collect();
        calls.sort_by_key(|row| row["id"].as_u64());
        json!({
            "version": totals::FORMAT,
            "state": "running",
            "ms": 0,
            "callCount": self.ended_count + open.len() + run.queued.borrow().len(),
            "printed": self.latest(),
            "troubleCount": self.trouble_count,
            "calls": calls,
            "fileCount": 0,
            "added": 0,
            "removed": 0,
            "files": [],
        })
    }

    /// `saved` is what [`saved_by`] gives.
    pub fn outcome(&mut self, run: &Run, state: &str, result: &str, saved: f64) -> Value {
        let mut row = self.progress(run);
        let printed = match state {
            "interrupted" => self.printed.clone(),
            // Its tool call has ended with other words.
            _ if run.is_in_background() && result.is_empty() => "(no output)".to_owned(),
            _ if run.is_in_background() => clipped(result, FAILURE_CHARS),
            _ => String::new(),
        };
        // The model may have to do it all again.
        let saved = if state == "done" { saved } else { saved.min(0.0) };
        let own = json!({
            "state": state,
            "ms": self.started_at.elapsed().as_millis() as u64,
            "callCount": self.ended_count,
            "printed": printed,
            "savedPrice": (saved - self.asked.price - self.judged.price).round() as i64,
        });
        let asked = (self.asked.requests > 0).then(|| {
            json!({ "modelCalls": self.asked.requests, "modelTokens": self.asked_tokens, "modelPrice": self.asked.price.round() as i64 })
        });
        let judged = (self.judged.requests > 0)
            .then(|| json!({ "verdicts": self.judged.requests, "verdictPrice": self.judged.price.round() as i64 }));
        let parts =
            [own, json!(changes::add_up(std::mem::take(&mut self.changes)))].into_iter().chain(asked).chain(judged);
        for (name, value) in parts.filter_map(|part| part.as_object().cloned()).flatten() {
            row[name] = value;
        }
        row["summary"] = summary(&row).into();
        totals::fitted(row)
    }
}

/// The price of the same calls made directly, less that of the script and its result.
pub async fn saved_by(run: &Run, result_chars: usize) -> f64 {
    let direct = run.tally.borrow().direct.steps.clone();
    let call_chars = price::call_chars(OWN_TOOL, &json!({ "code": run.script.code }));
    let (own, read) = match () {
        // The model only reads of it later.
        () if run.is_by_person() => (Vec::new(), price::of_reading(run.script.code.len() + result_chars)),
        () if run.is_in_background() => (vec![Step::new(call_chars, 0), Step::new(0, result_chars)], 0.0),
        () => (vec![Step::new(call_chars, result_chars)], 0.0),
    };
    // With as many requests on each side it drops out, and the result need not wait for it.
    let context = if direct.len() == own.len() { 0 } else { run.context_tokens().await };
    price::of_steps(&direct, context) - price::of_steps(&own, context) - read
}

/// As `hooks/view/words.ts` gives a call's.
fn duration(ms: u64) -> String {
    match (ms, (ms + 500) / 1000) {
        (..100, _) => format!("{ms} ms"),
        (..9950, _) => format!("{:.1} s", ms as f64 / 1000.0),
        (_, seconds @ ..60) => format!("{seconds} s"),
        (_, seconds) => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

/// The line under a script that has ended. A row of format 1 has no price, so it keeps the figure that it had.
pub fn summary(row: &Value) -> String {
    let count = |name: &str| row[name].as_u64().unwrap_or(0) as usize;
    let some = |name: &str, words: &dyn Fn(usize) -> String| Some(count(name)).filter(|&n| n > 0).map(words);
    let calls = some("callCount", &|n| counted(n, "call")).unwrap_or("no calls".to_owned());
    let figure = match (row["savedPrice"].as_f64(), row["savedChars"].as_f64()) {
        (Some(0.0), _) | (None, None) => None,
        (Some(saved), _) if row["callCount"] == 0 => Some(format!("cost {}", price::about(saved))),
        (Some(saved), _) => Some(format!("{} than direct calls", price::less_or_more(saved))),
        (None, Some(chars)) => Some(totals::unpriced(chars)),
    };
    let parts = [
        Some(calls + &some("troubleCount", &|n| format!(", {n} not done")).unwrap_or_default()),
        some("modelCalls", &|n| format!("{}, {}", counted(n, "model call"), counted(count("modelTokens"), "token"))),
        some("verdicts", &|n| counted(n, "auto mode check")),
        Some(duration(row["ms"].as_f64().unwrap_or(0.0) as u64)),
        figure,
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_the_argument_that_says_most() {
        assert_eq!(target_of("Bash", &json!({ "description": "List", "command": "ls" })), "ls");
        let path =
            target_of("Edit", &json!({ "old_string": "x", "file_path": format!("/{}a.txt", "deep/".repeat(99)) }));
        assert!(path.starts_with('…') && path.ends_with("/a.txt") && path.chars().count() == TARGET_CHARS);
        let input = json!({ "query": "a", "limit": 2, "tags": ["x"], "where": {} });
        assert_eq!(target_of("mcp__db__find", &input), r#"query: "a", limit: 2, tags: […], where: {…}"#);
    }

    #[test]
    fn a_loss_is_called_one() {
        let of = |saved| summary(&json!({ "callCount": 2, "troubleCount": 1, "ms": 59_600, "savedPrice": saved }));
        assert_eq!(of(1500), "2 calls, 1 not done · 1 min 0 s · cost ≈1.5k tokens less than direct calls");
        assert!(of(-7).ends_with(" s · cost ≈7 tokens more than direct calls") && of(0).ends_with(" s"));
    }

    #[test]
    fn a_note_is_the_exit_code_and_the_first_line() {
        let answer = Answer { exit_code: Some(2), ..Answer::new(CallState::Failed, "\nno such file\nmore") };
        assert_eq!(note_of(&answer), "exit 2: no such file");
    }
}
