//! What follows a script's end: the roll-back, the writes that outlast it, and the result that the model reads.

use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::auto::verdicts;
use super::changes::{Change, FILES_DIFFED};
use super::channel::{Ended, Json};
use super::run::Run;
use super::{history, notes, put_back, queries, rolled_back, tally};
use crate::ending::joined;
use crate::files::write_private;
use crate::limits::OUTPUT_BYTES;
use crate::nightly;
use crate::protocol::store::NOT_STORED;
use crate::protocol::{Image, Report, Request, UndoWish};
use crate::record::Crash;
use crate::text::{counted, utf16_len};
use crate::undo::QUIET;

/// For the commands to be stopped, and the changes that have begun to be made.
const LAST_CHANGES: Duration = Duration::from_secs(10);

pub struct Outcome {
    pub ok: bool,
    ends_turn: bool,
    pub text: String,
    /// What the user's hooks had to say.
    pub context: Vec<String>,
    pub images: Vec<Image>,
    pub row: Value,
}

pub async fn close(run: &Rc<Run>, mut ran: Result<Report, Crash>, request: &Request) -> Outcome {
    let was_cut = run.undo.borrow().has_running_commands() || run.cancel.is_cancelled();
    run.abandon_calls();
    run.changing.close();
    let _ = timeout(LAST_CHANGES, run.changing.wait()).await;
    // Claude Code only signals a command, which may still write as it clears up.
    if was_cut && run.undo.borrow().is_watching() {
        sleep(QUIET).await;
    }
    run.undo.borrow_mut().settle();
    ran.iter_mut().for_each(|report| report.ok &= run.halt.borrow().is_none());
    let mut notes = notes::of(run).await;
    notes.extend(verdicts::note(run));
    // While the record is open, so that a failure here leaves the calls on record.
    if let Ok(report) = &mut ran
        && report.ok
        && !report.stored.values.is_empty()
        && let Err(why) = queries::change_store(run, &report.stored).await
    {
        report.ok = false;
        notes.push(format!("\n{NOT_STORED} {why}"));
    }
    if !ran.as_ref().is_ok_and(|report| report.ok) {
        notes.extend(after_failure(run, request).await);
    }
    let mut report = run.journal.close(ran);
    rolled_back::amend(run, &mut report);
    notes.extend(keep(run, &mut report, &request.spill_path).await);
    run.job.get().iter().for_each(|job| job.conclude(&mut report));
    let context = run.feedback.take();
    if request.terms.wants_parts {
        let text = nightly::as_json(&report, Some(&run.id), &[notes, context].concat());
        return outcome(run, Report { text, images: Vec::new(), ..report }, Vec::new()).await;
    }
    report.text = joined(&[&report.text, &notes.join("\n")], "\n");
    outcome(run, report, context).await
}

async fn after_failure(run: &Rc<Run>, request: &Request) -> Option<String> {
    if !run.is_atomic.get() {
        return how_to_undo(run, "");
    }
    if request.record.is_none() || run.undo.borrow().has_begun() {
        return Some(roll_back(run).await);
    }
    // The resume may have stopped because the record is that of another script, whose changes must stay.
    run.undo.borrow_mut().read_log();
    how_to_undo(run, "").map(|how| format!("[The run that this one resumed was not rolled back.]\n{how}"))
}

fn how_to_undo(run: &Run, more: &str) -> Option<String> {
    let files = counted(Some(run.undo.borrow().file_count()).filter(|&count| count > 0)?, "file");
    Some(match (run.is_by_person(), more) {
        (true, "") => format!("[/codemode undo takes back its changes to {files}.]"),
        (true, _) => "[/codemode undo --partial takes back what it can.]".to_owned(),
        (false, _) => format!(
            "[To take back its changes to {files}, send a script with await undo({{ run: \"{}\"{more} }}).]",
            run.id
        ),
    })
}

async fn roll_back(run: &Rc<Run>) -> String {
    let (successor, key) = (run.successor(), run.hooks.within.unwrap_or_default());
    run.session.runs.borrow_mut().insert(key, successor.clone());
    successor.tally.swap(&run.tally);
    let undone = put_back::undo(&successor, UndoWish::default()).await;
    successor.tally.swap(&run.tally);
    match undone {
        Ok(undone) if undone.skipped.is_empty() && undone.uncovered.is_empty() => {
            format!("[Rolled back, since the script is atomic. {}]", undone.text)
        }
        Ok(undone) if undone.skipped.is_empty() => {
            format!("[The script is atomic. Rolled back, except for what is named here. {}]", undone.text)
        }
        Ok(undone) => {
            let way_on = how_to_undo(run, ", partial: true").unwrap_or_default();
            joined(&[&format!("[The script is atomic, but could not be rolled back. {}]", undone.text), &way_on], "\n")
        }
        Err(why) => format!("[The script is atomic, but could not be rolled back. {why}]"),
    }
}

/// Makes the writes that outlast the run, and gives a note for each that failed.
async fn keep(run: &Run, report: &mut Report, spill_path: &str) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(spill) = report.spill.take()
        && let Err(error) =
            write_private(spill_path.as_ref(), &spill.as_bytes()[..spill.floor_char_boundary(2 * OUTPUT_BYTES)])
    {
        notes.push(format!("[That file could not be saved: {error}]"));
    }
    // It is only a cache, so a failure costs the run nothing.
    let _ = queries::note_used(run, std::mem::take(&mut report.shapes)).await;
    notes
}

async fn outcome(run: &Run, Report { ok, text, images, .. }: Report, context: Vec<String>) -> Outcome {
    let result_chars = [&text].into_iter().chain(&context).map(|text| utf16_len(text)).sum();
    let saved = tally::saved_by(run, result_chars).await;
    let ends_turn = run.halt.borrow().as_ref().is_some_and(|halt| halt.ends_turn);
    let state = match () {
        () if run.interrupted.is_cancelled() => "interrupted",
        () if ends_turn => "stopped",
        () if ok => "done",
        () => "failed",
    };
    let (by_commands, mut tally) = (run.undo.borrow().command_changes(), run.tally.borrow_mut());
    // Each of those is the whole of what became of its file.
    let paths: std::collections::HashSet<_> = by_commands.iter().map(|change| change.path.clone()).collect();
    tally.changes.retain(|change| !paths.contains(&change.path));
    tally
        .changes
        .extend(by_commands.into_iter().enumerate().map(|(at, change)| Change::by_command(change, at < FILES_DIFFED)));
    let row = tally.outcome(run, state, &text, saved);
    history::note(run, &row);
    Outcome { ok, ends_turn, text, context, images, row }
}

impl Outcome {
    pub fn into_ended(self) -> Ended {
        let Self { ok, ends_turn, text, context, images, row } = self;
        let result = match () {
            () if ends_turn => json!({ "result": text, "context": context, "isEnd": true }),
            // An error result is text only.
            () if !ok => json!({ "deny": Vec::from_iter([text].into_iter().chain(context)).join("\n\n") }),
            () if images.is_empty() => json!({ "result": text, "context": context }),
            () => {
                let picture = |Image { data, mime_type }| json!({ "type": "image", "source": { "type": "base64", "media_type": mime_type, "data": data } });
                let words = (!text.trim().is_empty()).then(|| json!({ "type": "text", "text": text }));
                let content: Vec<_> = words.into_iter().chain(images.into_iter().map(picture)).collect();
                json!({ "result": text, "context": context, "content": content })
            }
        };
        Ended { result: Json(result), row: Some(Json(row)) }
    }
}
