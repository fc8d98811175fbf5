//! How much of a direct call's result Claude Code shows the model. `tests/e2e/transcript.test.mjs` holds it to these figures.

use serde_json::Value;

use super::tools::{READ, SHELL, is_mcp};
use crate::text::utf16_len;

/// `child/js/tools/search.js` prints it between the parts of a search's output.
const SEARCH_MARK: &str = "--codemode--";
const SHELL_CHARS: usize = 30_000;

/// What a plain command would have printed in place of `tools.grep`, `find` or `ls`, which print much that only they read.
fn plain_search_chars(text: &str) -> usize {
    let results = text.splitn(5, SEARCH_MARK).nth(4).unwrap_or(text);
    let row_chars = |row: &str| match serde_json::from_str::<Value>(row).ok().filter(Value::is_object) {
        Some(hit) if hit["data"]["lines"].is_object() => {
            let chars =
                |field: &str| hit["data"][field]["text"].as_str().map_or(0, |text| text.trim_start_matches("./").len());
            chars("path") + format!(":{}:", hit["data"]["line_number"]).len() + chars("lines")
        }
        Some(_) => 0,
        None => row.trim_start_matches("./").len() + 1,
    };
    let mut chars = 0;
    for row in results.lines().filter(|row| *row != SEARCH_MARK) {
        chars += row_chars(row);
        if chars > SHELL_CHARS {
            break;
        }
    }
    chars
}

/// The characters that the model would have read of `text`. Pictures and bytes count for nothing.
pub fn shown_chars(tool: &str, input: &Value, text: &str) -> usize {
    let chars = match () {
        () if tool == READ && !input["$bytes"].is_null() => 0,
        () if tool == SHELL && input["command"].as_str().is_some_and(|command| command.contains(SEARCH_MARK)) => {
            plain_search_chars(text)
        }
        () if text.is_ascii() => text.len(),
        () => utf16_len(text),
    };
    let is_range = !(input["offset"].is_null() && input["limit"].is_null());
    match (tool, chars) {
        (_, 0) => 0,
        // A number and a tab stand before each line.
        (READ, ..=100_000) => {
            chars + (1..=text.split('\n').count()).map(|line| line.ilog10() as usize + 2).sum::<usize>()
        }
        // Its first page, or else a refusal.
        (READ, ..=262_144) if !is_range => 85_000,
        (READ, _) => 350,
        // A note or a preview stands in for these.
        (_, 100_001..) if is_mcp(tool) => 1200,
        (SHELL, _) if chars > SHELL_CHARS => 2000,
        (_, 50_001..) => 2000,
        _ => chars,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_read_counts_with_its_line_numbers() {
        let numbered: Vec<_> = (1..=120).map(|line| format!("{line}\té")).collect();
        assert_eq!(shown_chars(READ, &json!({}), &["é"; 120].join("\n")), utf16_len(&numbered.join("\n")));
    }
}
