//! Grep and Glob stop at a number of entries, and say so only in words for the model.

use serde_json::{Value, json};

use super::{done, failed, items, plain};
use crate::protocol::Answer;

pub const GREP: &str = "Grep";
pub const GLOB: &str = "Glob";
/// Claude Code stops reading ripgrep's output at some size, and tells nobody. That was seen at 70,000 short lines.
const TRUSTED_ENTRIES: u64 = 10_000;

/// A Grep that asks for no page gets every match.
pub fn lift_limit(input: &mut Value) {
    if input["head_limit"].is_null() && input["offset"].is_null() {
        input["head_limit"] = 0.into();
    }
}

pub fn cut_glob(found: &Value) -> Answer {
    let why = format!(
        "It gave only {} of the files that match. For all, use tools.find({{ pattern, path }}).",
        found["numFiles"]
    );
    Answer { structured: Some(json!({ "filenames": found["filenames"] }).to_string()), ..failed(why) }
}

/// In the words of a short result. Claude Code has moved a long one's text to a file, and left its fields whole.
pub fn long_grep(found: &Value) -> Answer {
    let is_large = ["numLines", "numFiles"].iter().any(|name| found[name].as_u64() > Some(TRUSTED_ENTRIES));
    if is_large && found["appliedLimit"].is_null() {
        return failed("It may have missed some of so many matches. For all, use tools.grep({ pattern, path }).");
    }
    let (content, files) = (plain(&found["content"]), &found["numFiles"]);
    let mut text = match found["mode"].as_str() {
        Some("content") => content,
        Some("count") => format!("{content}\n\nFound {} total occurrences across {files} files.", found["numMatches"]),
        _ => {
            format!("Found {files} files\n{}", Vec::from_iter(items(&found["filenames"]).iter().map(plain)).join("\n"))
        }
    };
    if let Some(limit) = found["appliedLimit"].as_u64() {
        text += &format!("\n\n[Showing results with pagination = limit: {limit}]");
    }
    done(text)
}
