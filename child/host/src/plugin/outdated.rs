//! Finds the recorded results that are older than a change which the model or the user made after the failed run.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::project_checks::{is_check, runs_program};
use crate::claude_code::tools::{EDIT, READ, SHELL, WRITE};
use crate::protocol::{CallState, Record, Recorded};
use crate::shell;
use crate::undo::{is_remade, real_path};

/// The host does nothing else meanwhile.
const LONGEST_LOOK: Duration = Duration::from_secs(2);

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

/// Which of the project's files may bear on a command's result.
#[derive(PartialEq)]
enum Inputs {
    None,
    /// Those that are not known to be a later call's.
    Unclaimed,
    All,
}

/// One of a loop's commands is about its item. `is_alone` says that the script made no other at that place.
fn inputs(call: &Recorded, is_alone: bool) -> Inputs {
    let input: Value = serde_json::from_str(call.input.get()).unwrap_or_default();
    match input["command"].as_str().filter(|_| call.tool == SHELL && !call.answer.is_read_only()) {
        Some(command) if is_check(command) => Inputs::All,
        Some(command) if is_alone && runs_program(command) => Inputs::Unclaimed,
        _ => Inputs::None,
    }
}

/// Whether it is a Read or a command that has the file's name as a word.
fn mentions(call: &Recorded, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    [READ, SHELL].contains(&&*call.tool)
        && call.input.get().split([' ', '/', '"', '\'', ';', '\\']).any(|word| word == name)
}

/// The project's files that have changed since then, as far as it looks, each with its time.
fn changed_since(project: &Path, time: u64) -> Vec<(u64, String)> {
    let counts = |entry: &DirEntry| {
        let is_own = [".git", ".claude", "logs"].iter().any(|name| entry.file_name() == *name);
        !(is_own || is_remade(entry.path(), project) || entry.path().extension().is_some_and(|end| end == "log"))
    };
    let started = Instant::now();
    let entries = WalkDir::new(project).into_iter().filter_entry(counts).flatten();
    let changed = entries.take_while(|_| started.elapsed() < LONGEST_LOOK).filter_map(|entry| {
        let at = changed_at(entry.path(), false).filter(|&at| at > time)?;
        Some((at, entry.path().strip_prefix(project).ok()?.to_string_lossy().into_owned()))
    });
    changed.collect()
}

/// The file that it has changed, if it is a file tool's call.
fn edited(call: &Recorded, folder: &Path) -> Option<PathBuf> {
    let has_changed = [EDIT, WRITE].contains(&&*call.tool) && call.answer.state != CallState::Failed;
    let input: Value = serde_json::from_str(has_changed.then(|| call.input.get())?).ok()?;
    Some(real_path(folder.join(input["file_path"].as_str()?)))
}

/// Fills in [`Record::outdated`]. `cwd` is for a record that names no folder.
pub fn mark(record: &mut Record, cwd: &str, project: &str) {
    let folder = Path::new(record.first_folder.as_deref().unwrap_or(cwd));
    // What changed before this may be the script's own work.
    let effects = record.calls.iter().filter(|call| !call.answer.is_read_only());
    let last_effect = effects.map(|call| call.answered_at.max(call.trace.at)).max().unwrap_or_default();
    let changed = LazyCell::new(|| changed_since(project.as_ref(), last_effect));
    // A result from before the script's own change to a file is old by design.
    let edits = record.calls.iter().enumerate().filter_map(|(place, call)| Some((edited(call, folder)?, place)));
    let last_edits = HashMap::<_, _>::from_iter(edits);
    let mut at_site = HashMap::<_, u32>::new();
    record.calls.iter().for_each(|call| *at_site.entry(call.trace.site.clone()).or_default() += 1);
    let now = millis(SystemTime::now()).unwrap_or_default();
    for place in 0..record.calls.len() {
        let [call, later @ ..] = &mut record.calls[place..] else { continue };
        let is_read = call.tool == READ;
        let times = names(call).into_iter().filter_map(|name| Some((changed_at(&folder.join(&name), is_read)?, name)));
        let is_own = |path: &Path| last_edits.get(&real_path(path)).is_some_and(|&edit| edit > place);
        let inputs = inputs(call, at_site[&call.trace.site] == 1);
        let is_claimed = |name: &str| !mentions(call, name) && later.iter().any(|other| mentions(other, name));
        let bears = |(_, name): &&(u64, String)| {
            !is_own(&Path::new(project).join(name)) && (inputs == Inputs::All || !is_claimed(name))
        };
        let times = times.chain((inputs != Inputs::None).then(|| changed.iter().find(bears)).flatten().cloned());
        let Some((at, name)) = times.max().filter(|&(at, _)| at > call.answered_at) else { continue };
        let is_same = |text: String| text == call.answer.text || text.replace("\r\n", "\n") == call.answer.text;
        if !(is_read && std::fs::read_to_string(folder.join(&name)).is_ok_and(is_same)) {
            record.outdated.extend((at > last_effect && !is_own(&folder.join(&name))).then_some((call.id, name)));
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
