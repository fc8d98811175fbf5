//! What a person and the model are told of an undo.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::log::{Gap, Log, now};
use super::plan::Plan;
use crate::protocol::Undone;
use crate::text::{counted, excerpt};

const TITLE_CHARS: usize = 60;
/// More than this would bury the rest of a result. A script gets them all.
const FILES_NAMED: usize = 20;
/// Of those that share a reason.
const GAPS_NAMED: usize = 5;
const LATER: &str = "git ignores it, so no copy was kept, and it changed during the later script";
pub const FURTHER_BACK: &str = "/codemode undo again goes on to the script before it.";

/// A name from a script or a command must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

fn within(project: &str, path: &str) -> String {
    printable(path.strip_prefix(project).and_then(|path| path.strip_prefix('/')).unwrap_or(path))
}

/// A line for the files that were put back, and one for those that were removed.
pub fn listing(Undone { restored, removed, .. }: &Undone, project: &str) -> String {
    let line = |(label, paths): (&str, &Vec<String>)| {
        let names = Vec::from_iter(paths.iter().take(FILES_NAMED).map(|path| within(project, path)));
        format!("\n{label}: {}{}", names.join(", "), if paths.len() > FILES_NAMED { ", …" } else { "" })
    };
    [("Put back", restored), ("Removed", removed)]
        .into_iter()
        .filter(|(_, paths)| !paths.is_empty())
        .map(line)
        .collect()
}

/// The start of a script, without its options.
pub fn title(code: &str) -> String {
    let lines = code.lines().map(str::trim).filter(|line| !line.starts_with("// @options") && !line.starts_with("```"));
    printable(&excerpt(&lines.take(10).collect::<Vec<_>>().join(" "), TITLE_CHARS))
}

pub(super) fn name(log: &Log) -> String {
    let id = log.heading.of.clone().unwrap_or_else(|| log.id());
    format!("{id} ({})", log.heading.title)
}

/// A line for each reason.
fn of_gaps(gaps: &BTreeSet<Gap>, done: &str) -> Vec<String> {
    let line = |alike: &[&Gap]| {
        let mut names = Vec::from_iter(alike.iter().take(GAPS_NAMED).map(|gap| gap.path.as_str())).join(", ");
        names.extend((alike.len() > GAPS_NAMED).then(|| format!(" and {} more", alike.len() - GAPS_NAMED)));
        printable(&format!("Not {done}: {names}: {}", alike[0].why))
    };
    Vec::from_iter(gaps).chunk_by(|one, next| one.why == next.why).take(FILES_NAMED).map(line).collect()
}

/// For the outermost of the folders that are not as they were.
pub(super) fn of_folders(left: &[PathBuf]) -> impl Iterator<Item = Gap> {
    left.iter().filter(|folder| !left.iter().any(|other| folder.parent() == Some(other))).map(|folder| {
        let holds_more = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let how = if holds_more { "stays, with files that undo does not cover" } else { "is not as it was" };
        Gap::new(folder, format!("the folder {how}"))
    })
}

pub(super) fn unseen(logs: &[Log], earlier: Option<&Log>) -> String {
    let mut lines = vec!["Nothing was undone.".to_owned()];
    let about = |log: &Log| format!("Script {}:\n{}", name(log), of_gaps(&log.gaps, "undone").join("\n"));
    lines.extend(logs.iter().take(FILES_NAMED).map(about));
    lines.extend(earlier.map(|log| format!("/codemode undo again goes on to {}.", name(log))));
    lines.join("\n")
}

/// The ignored files that a script changed, for the undo of one before it.
pub(super) fn as_later(log: &Log) -> impl Iterator<Item = Gap> {
    log.gaps.iter().map(|gap| Gap { why: format!("{LATER} {}", name(log)), ..gap.clone() })
}

pub(super) fn question(plan: &Plan, project: &str, rows: usize) -> String {
    let (files, minutes) = (plan.originals(), now().saturating_sub(plan.source.at) / 60_000);
    let (verb, done) = if plan.is_redo() { ("Redo", "undone") } else { ("Undo", "run") };
    let mut lines = vec![format!("{verb} script {}, {done} {minutes} min ago?", name(&plan.source))];
    // The person may mean that script, and must see that it is not the one.
    let later = plan.source.gaps.iter().filter(|gap| gap.why.starts_with(LATER));
    let later = later.map(|gap| Gap { path: within(project, &gap.path), ..gap.clone() }).collect();
    lines.extend(of_gaps(&later, "undone").into_iter().take(rows / 4));
    let rows = rows.saturating_sub(2 * (lines.len() - 1));
    for file in files.iter().take(rows) {
        lines.push(format!("{} {}", if file.is_removed { "Remove" } else { "Put back" }, within(project, &file.path)));
    }
    lines.extend((files.len() > rows).then(|| format!("… and {}", counted(files.len() - rows, "more file"))));
    lines.join("\n")
}

/// A person who saved a file while a command ran must hear that their change is gone.
fn by_time<'a>(plan: &Plan, project: &str, undone: impl Iterator<Item = &'a String>) -> Option<String> {
    let during = plan.changed_during_commands();
    let names = Vec::from_iter(undone.filter(|path| during.contains(path)).map(|path| within(project, path)));
    let shown = names[..names.len().min(FILES_NAMED)].join(", ");
    let more = if names.len() > FILES_NAMED { ", …" } else { "" };
    (!plan.is_redo() && !names.is_empty()).then(|| {
        format!(
            "These changed while a command ran, so any edit that the user saved then is undone too: {shown}{more}. \
             /codemode redo brings it all back."
        )
    })
}

pub(super) fn outcome(
    plan: &Plan,
    project: &str,
    Undone { restored, removed, skipped, .. }: &Undone,
    gaps: &BTreeSet<Gap>,
) -> String {
    let (verb, done) = if plan.is_redo() { ("Redo", "redone") } else { ("Undo", "undone") };
    let mut summary = match (restored.len(), removed.len()) {
        (0, 0) if skipped.is_empty() && gaps.is_empty() => "There is no change to a file to undo.".to_owned(),
        (0, 0) => format!("Nothing was {done}."),
        (restored, 0) => format!("{verb} put back {}.", counted(restored, "file")),
        (0, removed) => format!("{verb} removed {}.", counted(removed, "new file")),
        (restored, removed) => {
            format!("{verb} put back {} and removed {}.", counted(restored, "file"), counted(removed, "new file"))
        }
    };
    if !plan.is_redo() && restored.len() + removed.len() > 0 {
        summary += " Other effects stay, such as those of MCP calls and of commands on ignored files.";
    }
    let mut lines = vec![summary];
    lines.extend(by_time(plan, project, restored.iter().chain(removed)));
    lines.extend(of_gaps(gaps, done));
    lines.extend(skipped.iter().take(FILES_NAMED).map(|(path, why)| printable(&format!("Not {done}: {path}: {why}"))));
    let unnamed = skipped.len().saturating_sub(FILES_NAMED);
    lines.extend((unnamed > 0).then(|| format!("Not {done}: {}", counted(unnamed, "more file"))));
    lines.join("\n")
}
