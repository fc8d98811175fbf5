//! What the child is told of Claude Code and its tools.

use std::sync::LazyLock;

use serde_json::json;

use crate::protocol::host::Host;

/// Claude Code puts a short preview in place of a result past 50,000 characters.
pub const RESULT_CHARS: u32 = 49_000;

pub static CLAUDE_CODE: LazyLock<Host> = LazyLock::new(|| {
    let description = json!({
        "limitNames": {
            "timeoutSeconds": "the timeoutSeconds setting",
            "heapMib": "the heapMib setting",
            "maxCalls": "the maxCalls setting",
        },
        "resultChars": RESULT_CHARS,
        "tools": {
            "Read": { "effect": "reads", "file": "file_path" },
            "Write": { "effect": "overwrites", "file": "file_path" },
            "Edit": { "file": "file_path" },
            "NotebookEdit": { "file": "notebook_path" },
            "Bash": { "command": "command", "ignored": ["timeout", "description"] },
            "Agent": { "ignored": ["description"] },
            "WebFetch": { "effect": "reads" },
            "WebSearch": { "effect": "reads" },
            "ask": { "effect": "computes" },
        },
    });
    serde_json::from_value(description).expect("it has the form of a Host")
});
