//! What is known of Claude Code's tools by their names.

use serde_json::Value;

use crate::catalog::names;
use crate::pattern;

pub const SHELL: &str = "Bash";
pub const READ: &str = "Read";
pub const WRITE: &str = "Write";
pub const EDIT: &str = "Edit";
pub const AGENT: &str = "Agent";

/// Each takes a `file_path`, or a `notebook_path`.
pub fn is_for_files(tool: &str) -> bool {
    tool == READ || is_for_edits(tool)
}

pub fn is_for_edits(tool: &str) -> bool {
    matches!(tool, WRITE | EDIT | "NotebookEdit")
}

/// Claude Code marks these read-only, though what they send leaves the machine.
pub fn is_for_the_web(tool: &str) -> bool {
    matches!(tool, "WebFetch" | "WebSearch")
}

/// These hand work to an agent, so auto mode judges each of their calls.
pub fn is_always_judged(tool: &str) -> bool {
    matches!(tool, AGENT | "SendMessage")
}

pub fn is_mcp(tool: &str) -> bool {
    names::split(tool).is_some()
}

/// A rule that denies a tool whole removes it, and a script should be told that it was denied.
pub fn maybe_removed(deny_rules: &Value) -> impl Iterator<Item = String> {
    let is_name = |rule: &&str| names::split(rule).is_some_and(|(_, tool)| pattern!(r"^[\w-]+$").is_match(tool));
    let named = super::items(deny_rules).iter().filter_map(Value::as_str).filter(is_name);
    [AGENT, SHELL, EDIT, "NotebookEdit", READ, "WebFetch", "WebSearch", WRITE]
        .into_iter()
        .chain(named)
        .map(str::to_owned)
}

pub fn file_path<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    input["file_path"].as_str().or(input["notebook_path"].as_str()).filter(|_| is_for_files(tool))
}

/// A server's name as Claude Code spells it within a tool's name.
pub fn spelled(server: &str) -> String {
    let legal = |unit: u16| u8::try_from(unit).ok().filter(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    server.encode_utf16().map(|unit| legal(unit).map_or('_', char::from)).collect()
}

/// Claude Code's own tools take private arguments that start with an underscore.
pub fn private_argument<'a>(tool: &str, input: &'a Value) -> Option<&'a String> {
    input.as_object()?.keys().find(|key| key.starts_with('_') && !is_mcp(tool))
}

/// The path pattern of a permission rule that may cover Read. It is empty if the rule may cover any path.
pub fn read_pattern(rule: &str) -> Option<&str> {
    let may_cover = !rule.trim().starts_with("mcp__") && pattern!(r"^(Read(\(|$)|\w*\*)").is_match(rule.trim());
    may_cover.then(|| rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')).unwrap_or_default())
}

/// Folds `.` and `..` by their spelling, as Claude Code does before it checks a path.
pub fn absolute(given: &str, cwd: &str, home: &str) -> String {
    let given = given.trim();
    let (base, rest) = match given.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => (home, rest),
        _ => (if given.starts_with('/') { "" } else { cwd }, given),
    };
    let mut kept = Vec::new();
    for part in base.split('/').chain(rest.split('/')) {
        match part {
            ".." => drop(kept.pop()),
            "" | "." => {}
            name => kept.push(name),
        }
    }
    format!("/{}", kept.join("/"))
}

/// One word of a command.
pub fn shell_word(word: &str) -> String {
    if pattern!(r"^[\w./-]+$").is_match(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
