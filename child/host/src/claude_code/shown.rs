//! How much of a direct call's result Claude Code shows the model. `tests/e2e/transcript.test.mjs` holds it to these figures.

use serde_json::Value;

use super::tools::{READ, SHELL, is_mcp};
use crate::text::utf16_len;

/// The characters that the model would have read of `text`. Pictures count for nothing.
pub fn shown_chars(tool: &str, input: &Value, text: &str) -> usize {
    let chars = if text.is_ascii() { text.len() } else { utf16_len(text) };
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
        (SHELL, 30_001..) | (_, 50_001..) => 2000,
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
