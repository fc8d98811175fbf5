//! A project's recent runs, for `/codemode history`: a file for each, with its calls and none of their results.

use std::fs;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::channel::Script;
use super::run::Run;
use crate::catalog::names;
use crate::claude_code::{items, plain};
use crate::credentials::hidden_in;
use crate::files::write_private;
use crate::nightly::name_for;
use crate::text::{counted, excerpt};
use crate::undo::title;

const FORMAT: u32 = 1;
const RUNS_KEPT: usize = 200;
const RUNS_SHOWN: usize = 20;
const CALLS_SHOWN: usize = 10;
const TARGET_CHARS: usize = 80;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PastRun {
    version: u32,
    id: String,
    title: String,
    /// Its start, in seconds since 1970.
    at: u64,
    /// Absent if it has not ended.
    state: Option<String>,
    seconds: u64,
    call_count: usize,
    /// The latest, each with its tool, its main argument and its state.
    calls: Vec<[String; 3]>,
}

fn folder(script: &Script) -> PathBuf {
    format!("{}/history/{}", script.data_folder, name_for(&[&script.root])).into()
}

/// The oldest first.
fn files(script: &Script) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder(script)).into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.sort();
    files
}

/// `row` is null at the start of a run. A script that calls nothing has done nothing.
pub fn note(run: &Run, row: &Value) {
    let call_count = row["callCount"].as_u64().unwrap_or(0) as usize;
    if call_count == 0 && run.job.get().is_none() {
        return;
    }
    let started = run.started_on.duration_since(UNIX_EPOCH).unwrap_or_default();
    let past = PastRun {
        version: FORMAT,
        id: run.id.clone(),
        title: title(&run.script.code),
        at: started.as_secs(),
        state: row["state"].as_str().filter(|state| *state != "running").map(str::to_owned),
        seconds: row["ms"].as_u64().unwrap_or(0) / 1000,
        call_count,
        calls: items(&row["calls"])
            .iter()
            .map(|call| [plain(&call["tool"]), hidden_in(&plain(&call["target"])), plain(&call["state"])])
            .collect(),
    };
    let path = folder(&run.script).join(format!("{:015}-{}.json", started.as_millis(), run.id));
    // History is a convenience, so a failure costs the run nothing.
    let _ = write_private(&path, &crate::protocol::line(&past));
    if past.state.is_some() {
        files(&run.script).iter().rev().skip(RUNS_KEPT).for_each(|old| drop(fs::remove_file(old)));
    }
}

fn describe(past: &PastRun) -> String {
    let minutes = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().saturating_sub(past.at) / 60;
    let ago = if minutes < 60 { format!("{minutes} min") } else { format!("{} h {} min", minutes / 60, minutes % 60) };
    let end = match &past.state {
        Some(state) => format!("{state} after {} s, {}", past.seconds, counted(past.call_count, "call")),
        None => "still running, or killed".to_owned(),
    };
    let mut lines = vec![format!("{ago} ago, {}, {end}: {}", past.id, past.title)];
    let shown = &past.calls[past.calls.len().saturating_sub(CALLS_SHOWN)..];
    lines.extend(
        (past.call_count > shown.len())
            .then(|| format!("    … {}", counted(past.call_count - shown.len(), "earlier call"))),
    );
    for [tool, target, state] in shown {
        let label = names::split(tool).map_or(tool.clone(), |(server, name)| format!("{server}.{name}"));
        lines.push(format!("    {label} {} — {state}", excerpt(target, TARGET_CHARS)));
    }
    lines.join("\n")
}

/// The latest last, as in a log.
pub fn list(script: &Script) -> String {
    let read = |path: &PathBuf| {
        serde_json::from_slice::<PastRun>(&fs::read(path).ok()?).ok().filter(|past| past.version == FORMAT)
    };
    let mut runs =
        Vec::from_iter(files(script).iter().rev().filter_map(read).take(RUNS_SHOWN).map(|past| describe(&past)));
    runs.reverse();
    if runs.is_empty() { "No script has made a call in this project yet.".to_owned() } else { runs.join("\n") }
}
