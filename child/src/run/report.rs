//! Puts the end of a run into the words that a model reads.

use std::collections::BTreeMap;

use super::hints;
use super::output::Output;
use crate::catalog::Shape;
use crate::cut::head_and_tail;
use crate::ending::{FAILURE_CHARS, LEDGER_BYTES, how_to_resume, joined};
use crate::failure::{Failure, Kind, Position};
use crate::ledger::Ledger;
use crate::protocol::{Image, Note, Parts, Report, Request};
use crate::replay::SharedReplay;
use crate::text::{counted, excerpt, utf16_len};

const ERROR_CHARS: usize = 2_000;
const SOURCE_LINE_CHARS: usize = 160;
const UNREACHED_NAMED: usize = 5;
const IF_MENDED: &str = r#" If you mend data that it read, add redo: ["reads"]."#;

pub struct Outcome {
    pub(super) request: Request,
    pub(super) output: Output,
    pub(super) ledger: Ledger,
    pub(super) replay: Option<SharedReplay>,
    pub(super) images: Vec<Image>,
    pub(super) stored: crate::store::Changes,
    pub(super) shapes: BTreeMap<String, Shape>,
    /// How many errors the script was given as results, and the first.
    pub(super) unheeded: Option<(usize, String)>,
    /// What the script returned, as JSON, if a program reads the result.
    pub(super) value: Option<String>,
    pub(super) failure: Option<Failure>,
}

impl Outcome {
    pub fn whole_output(&self) -> String {
        self.output.text(if self.failure.is_none() { "[a promise that had not settled at exit()]\n" } else { "" })
    }

    pub fn whole_error(&self) -> Option<String> {
        self.failure.as_ref().map(|failure| self.error(failure, usize::MAX))
    }

    fn error(&self, failure: &Failure, budget: usize) -> String {
        let Request { code, host, spill_path, .. } = &self.request;
        let message = failure.to_string();
        let (code, place) =
            failure.file.as_ref().map_or((code, "line ".to_owned()), |file| (&file.code, format!("{}:", file.path)));
        let line = failure.at.and_then(|at| Some(format!("  at {place}{}: {}", at.line, source_line(code, at)?)));
        let hint = hints::next_step(failure, code, host);
        let parts = [&*head_and_tail(&message, budget, spill_path), &line.unwrap_or_default(), &failure.clue, &hint];
        joined(&parts, "\n")
    }

    /// All that follows the output: within its budgets, or else whole.
    fn ending(&self, is_whole: bool) -> String {
        let path = &self.request.spill_path;
        let within = |budget| if is_whole { usize::MAX } else { budget };
        let replay = self.replay.as_ref().map(SharedReplay::lock);
        let has_stopped = self.failure.as_ref().is_some_and(|failure| matches!(failure.kind, Kind::Resume(_)));
        let summary = replay.as_ref().map(|replay| replay.summary(within(UNREACHED_NAMED), path, has_stopped));
        let resumed = summary.unwrap_or_default();
        let unheeded = self.unheeded.as_ref().map(|(count, first)| {
            let (count, first) = (counted(*count, "result"), excerpt(first, SOURCE_LINE_CHARS));
            format!(
                "[{count} of tools.mcp__… read as an error, where mcp.server.tool() would throw. The first: {first}]"
            )
        });
        let resumed = joined(&[&unheeded.unwrap_or_default(), &resumed], "\n");
        let Some(failure) = &self.failure else { return resumed };

        let can_resume =
            self.ledger.is_worth_resuming() || replay.as_ref().is_some_and(|replay| replay.is_worth_resuming());
        let has_reads = self.ledger.has_reads() || replay.as_ref().is_some_and(|replay| replay.has_replayed_reads());
        let if_mended = if has_reads { IF_MENDED } else { "" };
        let way_on = match failure.kind {
            Kind::Resume(_) => None,
            _ => replay
                .and_then(|replay| replay.says_nothing_changed(&gist(failure)))
                .or_else(|| can_resume.then(|| how_to_resume(&self.request.record_id) + if_mended)),
        };
        let dropped = format!("[{} dropped, since an error is text only.]", counted(self.images.len(), "image"));
        let waiting = self.ledger.describe_waiting();
        let is_held_up = matches!(failure.kind, Kind::Timeout(_)) && !waiting.is_empty();
        let notes: [&str; _] = [
            &self.ledger.describe_within(within(LEDGER_BYTES), path),
            &waiting,
            if is_held_up { hints::OVERLAP } else { "" },
            &resumed,
            if self.images.is_empty() { "" } else { &dropped },
            &way_on.unwrap_or_default(),
            &if has_stopped { String::new() } else { hints::for_resume(&self.ledger, &gist(failure)) },
        ];
        joined(&[&self.error(failure, within(ERROR_CHARS)), &joined(&notes, "\n")], "\n\n")
    }

    /// What the record must know of how the run ended.
    pub(super) fn last_note(&self) -> Option<Note> {
        match &self.failure {
            Some(failure) if matches!(failure.kind, Kind::Thrown(_) | Kind::Unhandled(_)) => {
                Some(Note::Threw(gist(failure)))
            }
            Some(failure) => Some(Note::Failed(gist(failure))),
            None => self.replay.as_ref().filter(|replay| replay.lock().is_finished()).map(|_| Note::Finished),
        }
    }

    pub fn into_report(self) -> Report {
        let ok = self.failure.is_none();
        let (output, ending) = (self.whole_output(), self.ending(false));
        let room = if ok { usize::MAX } else { FAILURE_CHARS.saturating_sub(utf16_len(&ending)) };
        let gap = if ok { "\n" } else { "\n\n" };
        let text =
            joined(&[&head_and_tail(&output, self.output.budget.min(room), &self.request.spill_path), &ending], gap);
        let spill = Some(joined(&[&output, &self.ending(true)], gap)).filter(|whole| *whole != text);
        let parts = self
            .request
            .terms
            .wants_parts
            .then(|| Box::new(Parts { output, ending: self.ending(true), value: self.value.clone() }));
        let (images, stored) = if ok { (self.images, self.stored) } else { Default::default() };
        Report { ok, text, images, spill, stored, parts, shapes: self.shapes }
    }
}

/// Enough of an error to tell whether the next run fails the same way.
fn gist(failure: &Failure) -> String {
    excerpt(&failure.to_string(), ERROR_CHARS)
}

/// Of a long line, the part round the column.
fn source_line(code: &str, at: Position) -> Option<String> {
    let line = code.lines().nth(at.line - 1)?;
    let skipped = at
        .column
        .saturating_sub(SOURCE_LINE_CHARS / 2)
        .min(line.trim().chars().count().saturating_sub(SOURCE_LINE_CHARS));
    let rest: String = line.chars().skip(skipped).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, excerpt(&rest, SOURCE_LINE_CHARS)))
}
