//! What a model is told of a resumed run: why it stopped and what to send, and what was replayed.
//!
//! Arguments that are ready to send get sent, so none has a `redo` of a side effect. That is left to be written by hand.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::facts::Facts;
use super::past_call::{Named, PastCall};
use super::{NOW, Replay, Step};
use crate::credentials::hidden_in;
use crate::protocol::CallState;
use crate::text::{counted, excerpt};

const ARGUMENT_CHARS: usize = 100;
/// How much that two texts share is shown ahead of their first difference.
const CONTEXT_CHARS: usize = 30;
/// How far into an argument credentials are looked for.
const SEARCHED_BYTES: usize = 4096;
const DIFFERENCES_SHOWN: usize = 3;
const REPLAYED_SHOWN: usize = 5;
/// More reads than this are offered as `"reads"`.
const READS_NUMBERED: usize = 10;
const IF_NEW: &str = "If it is another call, as for another item, resume with the word \"new\" in redo.";
const IF_LEFT_OUT: &str = "The word is \"all-new\" if the script now leaves out done calls, and changes none.";

pub(super) fn call(facts: &Facts) -> String {
    format!("{} {}", facts.tool, hidden_in(&excerpt(&json!(facts.arguments).to_string(), ARGUMENT_CHARS)))
}

fn numbered(entry: &PastCall) -> String {
    format!("#{} {}", entry.call.id, call(&entry.facts))
}

/// As the tool's input takes them, such as `[1,2,"5-90"]`.
pub fn id_list(ids: impl IntoIterator<Item = u32>) -> Value {
    let ids: Vec<_> = ids.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    let items = ids.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, _, _, .., last] => vec![json!(format!("{first}-{last}"))],
        _ => run.iter().map(|id| json!(id)).collect(),
    });
    items.collect()
}

fn differences(recorded: &Facts, now: &Facts) -> String {
    let names: BTreeSet<_> = recorded.arguments.keys().chain(now.arguments.keys()).collect();
    let changed = names.into_iter().filter(|&name| recorded.arguments.get(name) != now.arguments.get(name));
    let describe = |name: &String| {
        let [was, is] = [recorded, now].map(|facts| {
            let text = facts.arguments.get(name).map_or("absent".into(), Value::to_string);
            let (start, rest) = text.split_at(text.floor_char_boundary(SEARCHED_BYTES));
            let label = format!("{name}: ");
            hidden_in(&format!("{label}{start}")).replacen(&label, "", 1) + rest
        });
        let skipped = was.chars().zip(is.chars()).take_while(|(a, b)| a == b).count().saturating_sub(CONTEXT_CHARS);
        let [was, is] = [was, is].map(|text| {
            let rest: String = text.chars().skip(skipped).take(ARGUMENT_CHARS + 1).collect();
            format!("{}{}", if skipped > 0 { "…" } else { "" }, excerpt(&rest, ARGUMENT_CHARS))
        });
        format!("  {} was {was} and is now {is}", excerpt(name, CONTEXT_CHARS))
    };
    changed.take(DIFFERENCES_SHOWN).map(describe).collect::<Vec<_>>().join("\n")
}

fn fate(entry: &PastCall) -> &'static str {
    if entry.call.answer.state == CallState::Done { "was done" } else { "may have been done" }
}

/// Follows the name of a file. `read` is the oldest call that may have shown it.
pub(super) fn changed_since_read(read: &PastCall, is_the_only: bool) -> String {
    let id = read.call.id;
    let way_on = match (read.only_reads(), is_the_only) {
        (true, true) => format!("To read it afresh, resume with redo: [{id}]"),
        (true, false) => r#"To read it afresh, resume with redo: ["reads"]"#.to_owned(),
        (false, _) => format!("It may have come from #{id}. If that is safe to run twice, name it in redo"),
    };
    format!(
        "has changed since the Read or command that was replayed, so this Write could lose newer content. {way_on}."
    )
}

impl Replay {
    /// The arguments that take the call at `at` as done, and all that the model named so and the script has not come to.
    fn with_done(&self, at: usize) -> Value {
        let standing = self.entries.iter().filter(|entry| entry.named == Some(Named::Done) && !entry.is_reached);
        let (bare, given): (Vec<_>, Vec<_>) = standing.partition(|entry| entry.result.is_none());
        let mut done = id_list(bare.iter().map(|entry| entry.call.id).chain([self.entries[at].call.id]));
        if let Value::Array(items) = &mut done {
            items.extend(given.iter().map(|entry| json!({ "id": entry.call.id, "result": entry.result })));
        }
        json!({ "resume": self.record_id, "done": done })
    }

    /// How to take the call at `at` as done, if `done_if`, and how to make it, if `redo_if`.
    fn choices(&self, at: usize, done_if: &str, redo_if: &str, is_next: impl Fn(usize) -> bool) -> String {
        let (skip, others) = (self.how_to_skip(at, done_if), self.others_to_name(is_next));
        format!("{skip}\n{redo_if}, resume with its number in redo.{others}")
    }

    fn how_to_skip(&self, at: usize, done_if: &str) -> String {
        let PastCall { call, .. } = &self.entries[at];
        let mut text = format!("{done_if}, send the script again with:\n  {}", self.with_done(at));
        if call.answer.state != CallState::Done {
            text += &format!(
                "\nThe call has no result, so the script gets empty text. If you have its result, write \
                 {{\"id\":{},\"result\":…}} in place of the number.",
                call.id
            );
        }
        text
    }

    /// `is_next` picks the calls that are likely to be in the way after this one.
    fn others_to_name(&self, is_next: impl Fn(usize) -> bool) -> String {
        let mut text = String::new();
        let waiting = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_waiting() && !entry.only_reads());
        let next =
            waiting().filter(|&(other, entry)| entry.is_side_effect() && entry.named.is_none() && is_next(other));
        let next: Vec<_> = next.map(|(_, entry)| entry.call.id).collect();
        if next.len() > 1 {
            text += &format!("\nThe same may go for each of {}, and one resume can name them all.", id_list(next));
        }
        let standing = waiting().filter(|(_, entry)| entry.named == Some(Named::Redo));
        let standing: Vec<_> = standing.map(|(_, entry)| entry.call.id).collect();
        if !standing.is_empty() {
            text += &format!("\nThe script did not get to {}. Name that again if it still holds.", id_list(standing));
        }
        text
    }

    pub(super) fn says_in_doubt(&self, at: usize) -> String {
        let is_in_doubt = |other: usize| self.entries[other].call.answer.state == CallState::Unknown;
        format!(
            "The resume stopped before {}: in an earlier run it was cut or never answered, was undone, or ran beside the \
             script and ended with it. It may have taken effect. Check whether it did. {}",
            numbered(&self.entries[at]),
            self.choices(at, "If it did", "If it did not", is_in_doubt)
        )
    }

    pub(super) fn says_outdated(&self, at: usize, step: &Step) -> String {
        let why = match step.only_reads {
            true => "was read since, so the script has seen its effect too early",
            false => "has been made since, so its effect and its result may be out of date",
        };
        let is_next = |other: usize| {
            let (own, others) = (&step.facts, &self.entries[other].facts);
            other >= at
                && if step.only_reads { own.files().meets(others.files()) } else { own.reach.meets(&others.reach) }
        };
        format!(
            "The resume stopped before {}. It was done, but #{} {} comes before it and {why}. {}",
            numbered(&self.entries[at]),
            step.id,
            call(&step.facts),
            self.choices(at, "To go on with its recorded result", "If it must happen a second time", is_next)
        )
    }

    pub(super) fn says_would_lose(&self, now: &Facts, lost: usize) -> String {
        let is_next = |other: usize| self.entries[other].facts.file == now.file;
        format!(
            "The resume stopped before {}. It builds on the file as it was before {}, and would drop that change. To add to \
             the file as it is now, send a script that leaves out the done calls, with no resume. To replace the change, \
             resume with its number in redo.{}",
            call(now),
            numbered(&self.entries[lost]),
            self.others_to_name(is_next),
        )
    }

    pub(super) fn says_built_on_old(&self, now: &Facts) -> String {
        let old = || self.old_results.iter().map(|&at| &self.entries[at]);
        let line = |entry: &PastCall| format!("{} is older than {}.", numbered(entry), self.outdated[&entry.call.id]);
        let ids = id_list(old().map(|entry| entry.call.id));
        let anew = match old().all(PastCall::only_reads) {
            true => format!(
                "To read afresh, send the script again with:\n  {}",
                json!({ "resume": self.record_id, "redo": ids })
            ),
            false => format!("For new results, resume with those of {ids} in redo that are safe to run twice."),
        };
        format!(
            "The resume stopped before {}, which would build on results from before a file changed:\n{}\n{anew}\n\
             To go on with a recorded result, resume with its number in done.",
            call(now),
            Vec::from_iter(old().take(REPLAYED_SHOWN).map(line)).join("\n"),
        )
    }

    /// For a script that can get no further while a call is held.
    pub fn says_held(&self) -> String {
        let Some((now, first)) = self.first_held() else { return String::new() };
        let is_rival = |&at: &usize| {
            let entry = &self.entries[at];
            entry.is_waiting() && entry.is_side_effect() && self.may_be_changed(at, now)
        };
        let likeness = |&at: &usize| (now.subject().shared_with(self.entries[at].facts.subject()), Reverse(at));
        let likest = (first..self.entries.len()).filter(is_rival).max_by_key(likeness);
        let entry = &self.entries[likest.unwrap_or(first)];
        // `done` and `redo` apply to changed calls in order, so they are offered only for the first.
        if likest != Some(first) {
            return format!(
                "The resume stopped before a new call, {}. It could repeat or alter {}, which {} and which the script \
                 has not come to. If it would repeat it, take it out.\n{IF_NEW} A script that leaves out the done \
                 calls needs no resume.",
                call(now),
                numbered(entry),
                fate(entry),
            );
        }
        let is_next = |other: usize| self.loops.group(other) == self.loops.group(first);
        let skip = self.how_to_skip(first, &format!("If it is that call, and {} is never to be made", call(now)));
        let another = format!("{IF_NEW} {IF_LEFT_OUT}");
        // To skip the call may lose a row, so that comes last.
        let [likelier, other] = match entry.call.answer.state {
            CallState::Done => {
                [&another, "If it is that call and must happen a second time, resume with its number in redo."]
            }
            _ => {
                ["If the recorded call had no effect, resume with its number in redo, and this one is made.", &another]
            }
        };
        format!(
            "The resume stopped before a call that may be a changed {}, which {}:\n{}\n{likelier}\n{other}\n{skip}{}",
            numbered(entry),
            fate(entry),
            differences(&entry.facts, now),
            self.others_to_name(is_next),
        )
    }

    pub(super) fn says_mistaken(&self, at: usize) -> String {
        format!(
            "The resume stopped before {}. Since it is named in done, an earlier call that is not in the record was taken \
             for it, and was not made. It now counts as done, so leave it out of done, and resume again.",
            numbered(&self.entries[at])
        )
    }

    pub(super) fn says_belongs_to(&self, older: &str) -> String {
        format!("The script's calls are those of an older run. Send it again with {}.", json!({ "resume": older }))
    }

    pub(super) fn says_done_elsewhere(&self, now: &Facts, other: &str) -> String {
        format!(
            "The resume of {} stopped before {}, since the failed run {other} has made that call. To go on from that run, \
             send the script again with:\n  {}\nIf its calls must happen a second time, resume with its id in redo.",
            self.record_id,
            call(now),
            json!({ "resume": other }),
        )
    }

    pub(super) fn says_which_run(&self, now: &Facts, other: &str) -> String {
        format!(
            "The resume stopped before {}. The latest failed run, {}, changed nothing, but the earlier {other} made calls \
             of that tool. In place of true, give the id of the run that this script corrects.",
            call(now),
            self.record_id,
        )
    }

    pub(super) fn says_finished(&self, before: &str) -> String {
        format!(
            "The resume stopped before {before}. The latest failed run, {}, has been resumed to its end, and sending its \
             script without resume would make its calls again. To go on from an older run, give its id: {}.",
            self.record_id,
            excerpt(&self.others.ids.join(", "), ARGUMENT_CHARS)
        )
    }

    /// Whether the script was given a recorded read, whose data could be mended.
    pub fn has_replayed_reads(&self) -> bool {
        self.replayed().any(PastCall::is_plain_read)
    }

    fn replayed(&self) -> impl DoubleEndedIterator<Item = &PastCall> {
        self.steps.iter().filter_map(|step| Some(&self.entries[step.replayed?]))
    }

    pub(super) fn says_borrowed(&self, now: &Facts, lender: usize) -> String {
        format!(
            "The resume stopped before a new call, {}. It may have been given the random values or the time of {}, which \
             {}, since a resume gives those out in order. Send a script that leaves out all the done calls, with no resume.",
            call(now),
            numbered(&self.entries[lender]),
            fate(&self.entries[lender]),
        )
    }

    /// One line. It names at most `named` of the calls that were not reached, and none if the resume `has_stopped`.
    pub fn summary(&self, named: usize, whole_at: &str, has_stopped: bool) -> String {
        let mut text = format!("[Resumed: {} replayed.", counted(self.replayed().count(), "call"));
        if let Some(folder) = self.first_folder.as_ref().filter(|_| self.has_gone_back) {
            text += &format!(" It started in {folder}, as the recorded script did.");
        }
        if self.reads_afresh && self.steps.iter().any(|step| step.only_reads && step.made_line == NOW) {
            text += " The script is unchanged, so it read afresh.";
        }
        for (has_result, how) in [(true, ""), (false, ", with no result")] {
            let ids: Vec<_> = self.accepted.iter().filter(|(_, has)| *has == has_result).map(|&(id, _)| id).collect();
            if !ids.is_empty() {
                text += &format!(" Skipped{how}, as named in done: {}.", id_list(ids));
            }
        }
        for (id, call) in self.skipped.iter().take(named) {
            text += &format!(" {call} was taken for #{id}, and was not made.");
        }
        if has_stopped {
            return text + "]";
        }
        for entry in self.entries.iter().filter(|entry| entry.was_refused && entry.is_reached) {
            text += &format!(" #{} was taken as failed.", entry.call.id);
        }
        let old = self.steps.iter().filter(|step| step.replayed.is_some());
        let old =
            Vec::from_iter(old.filter_map(|step| Some(format!("#{} ({})", step.id, self.outdated.get(&step.id)?))));
        if !old.is_empty() {
            let (shown, more) = (old[..old.len().min(named)].join(", "), if old.len() > named { ", …" } else { "" });
            text += &format!(" These results are old, since their files have changed: {shown}{more}.");
        }
        let gone = self.entries.iter().filter(|entry| entry.is_gone).count();
        if gone > 0 {
            text += &format!(" Left as done, for items that are no longer listed: {}.", counted(gone, "call"));
        }
        let missed: Vec<_> = self.entries.iter().filter(|entry| entry.is_waiting() && entry.is_side_effect()).collect();
        let name = |entry: &&PastCall| {
            let doubt = if entry.call.answer.state == CallState::Unknown { " (unknown)" } else { "" };
            format!("{}{doubt}", numbered(entry))
        };
        let mut names: Vec<_> = missed.iter().take(named).map(name).collect();
        names
            .extend((missed.len() > named).then(|| format!("and {} more, listed in {whole_at}", missed.len() - named)));
        if !names.is_empty() {
            text += &format!(" Recorded but not reached: {}.", names.join("; "));
        }
        text + "]"
    }

    /// For a run that was told nothing new, and failed with the same error as the one before.
    pub fn says_nothing_changed(&self, error: &str) -> Option<String> {
        let is_old = |step: &Step| step.made_line != NOW || (step.only_reads && self.reads_afresh);
        self.replayed()
            .next()
            .filter(|_| self.last_error.as_deref() == Some(error) && self.steps.iter().all(is_old))?;
        let mut text = match self.steps.iter().all(|step| step.replayed.is_some()) {
            true => "No call was made: every answer came from the record, so the script failed the same way.",
            false => "Only reads were made, and the script failed the same way.",
        }
        .to_owned();
        let (reads, others): (Vec<_>, Vec<_>) = self.replayed().partition(|entry| entry.is_plain_read());
        if !reads.is_empty() {
            let ids = reads.iter().map(|entry| entry.call.id);
            let redo = if reads.len() > READS_NUMBERED { json!(["reads"]) } else { id_list(ids) };
            let arguments = json!({ "resume": self.record_id, "redo": redo });
            text += &format!(" If what it read has changed since, send it again with:\n  {arguments}");
        }
        // One call of each loop, or the payments of a long one would hide the read before them.
        let mut groups = HashSet::new();
        let is_first = |entry: &&PastCall| groups.insert(self.loops.group(self.place_of[&entry.call.id]));
        let firsts: Vec<_> = others.into_iter().filter(is_first).map(numbered).collect();
        if !firsts.is_empty() {
            text += &format!(
                "\nCalls such as these are not known to be reads. If one only reads or checks, resume with its number \
                 in redo. Any other would happen twice.\n{}",
                firsts[firsts.len().saturating_sub(REPLAYED_SHOWN)..].join("\n")
            );
        }
        Some(text)
    }
}
