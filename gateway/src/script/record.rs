//! The calls of the last failed run, kept so that `resume` need not make them again.

use std::collections::BTreeSet;

use codemode::limits::{MIB, RECORD_BYTES};
use codemode::protocol::{Answer, CallState, Recorded};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NoRecord {
    #[error("There is no failed run to resume, so nothing ran. Run the script without resume.")]
    Missing,
    #[error(
        "The failed run passed the limit of {} MiB on what is recorded for resume, so nothing ran. \
         Leave out the calls that were done, and run the script without resume.",
        RECORD_BYTES / MIB
    )]
    TooLarge,
}

/// What one run adds to a record.
#[derive(Default)]
pub struct Trace {
    /// In the order they were made.
    pub calls: Vec<Recorded>,
    /// Positions in the record that the run was resumed from.
    pub recalled: BTreeSet<usize>,
    /// Whether results were dropped from `calls` to bound memory.
    pub is_partial: bool,
}

struct Record {
    calls: Result<Vec<Recorded>, NoRecord>,
    has_side_effects: bool,
}

#[derive(Default)]
pub struct Records(Option<Record>);

pub fn answer_bytes(answer: &Answer) -> usize {
    let blocks: usize = answer.content.iter().flatten().map(|block| block.to_string().len()).sum();
    answer.text.len() + answer.structured.as_ref().map_or(0, String::len) + blocks
}

impl Records {
    /// Takes the record away for the run, so that two resumes at once cannot both make the calls that remain.
    pub fn lend(&mut self) -> Result<Vec<Recorded>, NoRecord> {
        self.0.take_if(|record| record.calls.is_ok()).map_or_else(
            || Err(if self.0.is_some() { NoRecord::TooLarge } else { NoRecord::Missing }),
            |record| record.calls,
        )
    }

    /// `lent` is the record that the run was resumed from.
    pub fn note_run(&mut self, lent: Option<Vec<Recorded>>, trace: Trace, succeeded: bool) {
        let is_fresh = lent.is_none();
        // An unknown call is refused once, with a warning. Leaving it out lets the next resume make it.
        let was_warned =
            |(at, call): &(usize, Recorded)| call.answer.state == CallState::Unknown && trace.recalled.contains(at);
        let (warned, kept): (Vec<_>, Vec<_>) = lent.into_iter().flatten().enumerate().partition(was_warned);
        if succeeded && warned.is_empty() {
            return;
        }
        let new =
            trace.calls.into_iter().filter(|call| matches!(call.answer.state, CallState::Done | CallState::Unknown));
        let calls: Vec<_> = kept.into_iter().map(|(_, call)| call).chain(new).collect();
        let has_side_effects = calls.iter().any(|call| !call.answer.is_read_only());
        if is_fresh && !has_side_effects && self.0.as_ref().is_some_and(|record| record.has_side_effects) {
            return;
        }
        let bytes: usize = calls.iter().map(|call| call.input.get().len() + answer_bytes(&call.answer)).sum();
        let calls = if trace.is_partial || bytes > RECORD_BYTES { Err(NoRecord::TooLarge) } else { Ok(calls) };
        self.0 = Some(Record { calls, has_side_effects });
    }
}

#[cfg(test)]
mod tests {
    use CallState::{Denied, Done, Failed, Unknown};
    use serde_json::value::RawValue;

    use super::*;

    /// A tool named `read` is read-only.
    fn trace(calls: &[(&str, CallState)], recalled: &[usize]) -> Trace {
        let call = |&(tool, state): &(&str, CallState)| Recorded {
            tool: tool.to_owned(),
            input: RawValue::from_string("{}".into()).unwrap(),
            answer: Answer { read_only: Some(tool == "read"), ..Answer::new(state, "") },
        };
        Trace {
            calls: calls.iter().map(call).collect(),
            recalled: recalled.iter().copied().collect(),
            is_partial: false,
        }
    }

    fn after_failure(calls: &[(&str, CallState)]) -> Records {
        let mut records = Records::default();
        records.note_run(None, trace(calls, &[]), false);
        records
    }

    fn resume(records: &mut Records, trace: Trace, succeeded: bool) {
        let lent = records.lend().unwrap();
        assert_eq!(records.lend().unwrap_err(), NoRecord::Missing);
        records.note_run(Some(lent), trace, succeeded);
    }

    fn tools(mut records: Records) -> Vec<String> {
        records.lend().unwrap().into_iter().map(|call| call.tool).collect()
    }

    #[test]
    fn a_failed_resume_adds_to_the_record_and_drops_only_the_unknown_calls_it_warned_of() {
        let mut records = after_failure(&[("a", Done), ("no", Failed), ("b", Unknown), ("no", Denied), ("c", Unknown)]);
        resume(&mut records, trace(&[("d", Done)], &[0, 1]), false);
        assert_eq!(tools(records), ["a", "c", "d"]);
    }

    #[test]
    fn a_successful_resume_ends_the_record_unless_it_met_an_unknown_call() {
        let mut records = after_failure(&[("a", Done), ("b", Unknown)]);
        resume(&mut records, trace(&[], &[0, 1]), true);
        resume(&mut records, trace(&[("b", Done)], &[0]), true);
        assert_eq!(records.lend().unwrap_err(), NoRecord::Missing);
    }

    #[test]
    fn only_a_failure_with_side_effects_displaces_one() {
        for (tool, succeeded, left) in [("read", false, "a"), ("b", true, "a"), ("b", false, "b")] {
            let mut records = after_failure(&[("a", Done)]);
            records.note_run(None, trace(&[(tool, Done)], &[]), succeeded);
            assert_eq!(tools(records), [left]);
        }
    }

    #[test]
    fn a_record_past_its_limit_is_refused_every_time() {
        let mut large = trace(&[("a", Done)], &[]);
        large.calls[0].answer.text = "x".repeat(RECORD_BYTES);
        let mut records = Records::default();
        records.note_run(None, large, false);
        assert_eq!(
            [records.lend().unwrap_err(), records.lend().unwrap_err()],
            [NoRecord::TooLarge, NoRecord::TooLarge]
        );
    }
}
