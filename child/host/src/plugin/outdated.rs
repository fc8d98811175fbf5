//! Finds the recorded results that are older than a change which the model or the user made after the failed run.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use crate::claude_code::tools::{READ, SHELL};
use crate::protocol::{Record, Recorded};
use crate::shell;

/// The words of a call that may name a file which its result tells of.
fn names(call: &Recorded) -> Vec<String> {
    let input: Value = serde_json::from_str(call.input.get()).unwrap_or_default();
    match &*call.tool {
        READ => Vec::from_iter(input["file_path"].as_str().map(str::to_owned)),
        SHELL if call.answer.is_read_only() || call.is_exit_accepted => {
            let command = input["command"].as_str().unwrap_or_default();
            let folder = shell::describe(command, true).folder.map(|folder| folder + "/").unwrap_or_default();
            let within = |word: String| if word.starts_with('/') { word } else { format!("{folder}{word}") };
            shlex::split(command).unwrap_or_default().into_iter().map(within).collect()
        }
        _ => Vec::new(),
    }
}

fn changed_at(path: &Path, is_read: bool) -> Option<u64> {
    // Only its folder shows when a file went.
    let gone = || path.parent().filter(|_| is_read)?.metadata().ok();
    let file = path.metadata().map_or_else(|_| gone(), |file| Some(file).filter(|file| file.is_file()))?;
    millis(file.modified().ok()?)
}

fn millis(time: SystemTime) -> Option<u64> {
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64)
}

/// Fills in [`Record::outdated`]. `cwd` is for a record that names no folder.
pub fn mark(record: &mut Record, cwd: &str) {
    let folder = Path::new(record.first_folder.as_deref().unwrap_or(cwd));
    let last_answer = record.calls.iter().map(|call| call.answered_at).max().unwrap_or_default();
    let now = millis(SystemTime::now()).unwrap_or_default();
    for place in 0..record.calls.len() {
        let [call, later @ ..] = &mut record.calls[place..] else { continue };
        let is_read = call.tool == READ;
        let times = names(call).into_iter().filter_map(|name| Some((changed_at(&folder.join(&name), is_read)?, name)));
        let Some((at, name)) = times.max().filter(|&(at, _)| at > call.answered_at) else { continue };
        let is_same = |text: String| text == call.answer.text || text.replace("\r\n", "\n") == call.answer.text;
        if !(is_read && std::fs::read_to_string(folder.join(&name)).is_ok_and(is_same)) {
            record.outdated.extend((at > last_answer).then_some((call.id, name)));
            continue;
        }
        // An undo has put back the very text, so a Write may build on this Read as on one made just now. If a change
        // to the file still counts as done, someone else took it back, and a Write must not bring it in again.
        let file = name.rsplit('/').next().unwrap_or_default();
        if at <= now && !later.iter().any(|other| other.answer.is_side_effect() && other.input.get().contains(file)) {
            let shift = at + 1 - call.answered_at;
            (call.trace.at, call.answered_at) = (call.trace.at + shift, call.answered_at + shift);
        }
    }
}
