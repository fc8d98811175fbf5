//! Finds the recorded results that are older than a change which the model or the user made after the failed run.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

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

/// Fills in [`Record::outdated`]. `cwd` is for a record that names no folder.
pub fn mark(record: &mut Record, cwd: &str) {
    let folder = Path::new(record.first_folder.as_deref().unwrap_or(cwd));
    let last_answer = record.calls.iter().map(|call| call.answered_at).max().unwrap_or_default();
    let has_changed = |call: &Recorded, name: &str| {
        let path = folder.join(name);
        // Only its folder shows when a file went.
        let gone = || path.parent().filter(|_| call.tool == READ)?.metadata().ok();
        let file = path.metadata().map_or_else(|_| gone(), |file| Some(file).filter(|file| file.is_file()));
        let changed_at = file.and_then(|file| file.modified().ok());
        // An undo may have put back the very text.
        let is_same = |text: String| text.lines().eq(call.answer.text.lines());
        changed_at.is_some_and(|at| at > UNIX_EPOCH + Duration::from_millis(last_answer + 1))
            && !(call.tool == READ && std::fs::read_to_string(path).is_ok_and(is_same))
    };
    let changed = |call: &Recorded| Some((call.id, names(call).into_iter().find(|name| has_changed(call, name))?));
    record.outdated = record.calls.iter().filter_map(changed).collect();
}
