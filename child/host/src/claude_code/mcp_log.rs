//! A call ends in the same words whether its server exited or sent too much. Claude Code's log for the server tells which.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use serde_json::Value;

pub const WHY_CLOSED: &str =
    "The server has exited, or its reply passed Claude Code's limit of 16 MB. If it may have, ask for less at a time.";
const TOO_MUCH: &str = "A reply passed Claude Code's limit of 16 MB. Ask for less at a time.";
const EXITED: &str = "The server exited during the call.";

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The folders of a server's logs, in any project.
pub fn folders(home: &Path, is_server: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let cache = match std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()) {
        _ if cfg!(target_os = "macos") => home.join("Library/Caches"),
        Some(path) => path.into(),
        None => home.join(".cache"),
    };
    let is_wanted = |folder: &Path| Some(is_server(folder.file_name()?.to_str()?.strip_prefix("mcp-logs-")?));
    let all = entries(&cache.join("claude-cli-nodejs")).flat_map(|project| entries(&project));
    all.filter(|folder| is_wanted(folder) == Some(true)).collect()
}

/// `None` while no log tells of a call that has failed since then.
pub fn why_closed(folders: &[PathBuf], session: &str, since: SystemTime) -> Option<&'static str> {
    let is_fresh = |file: &PathBuf| fs::metadata(file).and_then(|file| file.modified()).is_ok_and(|at| at >= since);
    let since = Timestamp::try_from(since).ok()?;
    let mut logs = folders.iter().flat_map(|folder| entries(folder)).filter(is_fresh);
    logs.find_map(|file| told_in(&fs::read_to_string(file).ok()?, session, since))
}

fn told_in(log: &str, session: &str, since: Timestamp) -> Option<&'static str> {
    let is_recent = |entry: &Value| {
        let at = entry["timestamp"].as_str().and_then(|at| at.parse::<Timestamp>().ok());
        at.is_some_and(|at| at.as_millisecond() >= since.as_millisecond())
    };
    let latest_first = log.lines().rev().filter_map(|line| serde_json::from_str(line).ok()).take_while(is_recent);
    let mut said = latest_first
        .filter(|entry| entry["sessionId"] == session)
        .filter_map(|entry| entry["debug"].as_str().map(str::to_owned));
    said.find(|line| line.starts_with("Tool '") && line.ends_with(": Connection closed"))?;
    let before: Vec<_> = said.take_while(|line| !line.starts_with("Successfully connected")).collect();
    let has = |start: &str| before.iter().any(|line| line.starts_with(start));
    let was_process = has("STDIO connection closed") || has("UNKNOWN connection closed");
    Some(match () {
        () if has("Closing transport (stdout overflow)") => TOO_MUCH,
        () if was_process && !has("Closing transport") && !has("Sending SIG") => EXITED,
        () => WHY_CLOSED,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_this_sessions_latest_connection_counts() {
        const OVERFLOW: &str = "Closing transport (stdout overflow)";
        const CLOSED: &str = "STDIO connection closed after 1s (cleanly)";
        const FAILED: &str = "Tool 'a' failed after 0s: Connection closed";
        let told = |lines: &[&str], session, since: &str| {
            let entry = |line| json!({ "debug": line, "timestamp": "2026-01-01T00:00:01.000Z", "sessionId": "s" });
            let log: Vec<_> = lines.iter().map(|line| entry(line).to_string()).collect();
            told_in(&log.join("\n"), session, format!("2026-01-01T00:00:{since}Z").parse().unwrap())
        };
        let cases: [(&[&str], _); 5] = [
            (&[OVERFLOW, CLOSED, FAILED], Some(TOO_MUCH)),
            (&[OVERFLOW, CLOSED, FAILED, "Successfully connected", CLOSED, FAILED], Some(EXITED)),
            (&["Sending SIGINT to MCP server process", CLOSED, FAILED], Some(WHY_CLOSED)),
            (&["HTTP connection closed after 1s (cleanly)", FAILED], Some(WHY_CLOSED)),
            (&[CLOSED], None),
        ];
        for (lines, why) in cases {
            assert_eq!([told(lines, "s", "01"), told(lines, "s", "02"), told(lines, "t", "01")], [why, None, None]);
        }
    }
}
