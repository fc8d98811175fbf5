//! Sees through what MCP servers put round their data and their errors. `js/data/wrappers.js` opens a script's own values.

use serde_json::{Map, Value};

use crate::pattern;

/// The opening of a text is judged by this much of it.
const OPENING_BYTES: usize = 200;

fn has_only(fields: &Map<String, Value>, names: &[&str]) -> bool {
    fields.keys().all(|name| names.contains(&&**name))
}

/// A row of data may have a `type` and a `text` too, but beside other fields.
fn is_block(block: &Value) -> bool {
    block["type"] == "text"
        && block.as_object().is_some_and(|fields| has_only(fields, &["type", "text", "annotations", "_meta", "meta"]))
}

/// A whole MCP result that is no error, as a proxy passes one on.
fn is_envelope(fields: &Map<String, Value>) -> bool {
    has_only(fields, &["content", "isError", "structuredContent", "_meta"])
        && fields.get("content").is_some_and(|blocks| is_block(&blocks[0]))
        && fields.get("isError").is_none_or(|flag| flag == false)
}

/// What is left once `{ result }`, `{ content }` and lists of text blocks have been taken off.
pub fn opened(mut value: Value) -> Value {
    loop {
        value = match value {
            Value::Object(fields)
                if fields.len() == 1 && fields.keys().all(|key| key == "result" || key == "content") =>
            {
                fields.into_values().next().unwrap_or_default()
            }
            Value::Object(mut fields) if is_envelope(&fields) => {
                fields.shift_remove("structuredContent").unwrap_or_else(|| fields["content"].take())
            }
            Value::Array(ref blocks) if !blocks.is_empty() => {
                let texts = blocks.iter().map(|block| block["text"].as_str().filter(|_| is_block(block)));
                return texts.collect::<Option<Vec<_>>>().map(|texts| texts.join("\n").into()).unwrap_or(value);
            }
            _ => return value,
        }
    }
}

/// Whether the first words of a text announce an error, as `Database error:` does and `Error handling in Go` does not.
pub fn opens_as_error(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "❌⚠\u{fe0f}🚫".contains(c));
    pattern!(concat!(
        r"^(?i:((an?|unexpected|unknown|fatal|internal|server|database|sql|sqlite|query|syntax|runtime|execution|tool|mcp",
        r"|request|http|connection|network|validation|authentication|authorization|permission|(\w+ )?api) ){0,3}",
        r"(error|exception)( -?\d+| \([^)\n]*\)| (occurred|while|during|in|from|[a-z]+ing)\b[^:\n]*)?:)",
        r"|^[\w.]+(Error|Exception):\s|^(Failed|Unable) to [a-z]|^Traceback \(most recent call last\)",
        r"|^(fatal|FATAL): ",
        r"|^(?i:rate limit (exceeded|reached)|(HTTP )?429\W+too many requests|too many requests\W*($|\n|please|retry|try))",
    ))
    .is_match(&text[..text.floor_char_boundary(OPENING_BYTES)])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn wrappers_come_off_one_inside_another() {
        let blocks = json!([{ "type": "text", "text": "a" }, { "type": "text", "text": "b" }]);
        assert_eq!(opened(json!({ "result": { "content": blocks } })), "a\nb");
        for data in [json!({ "result": 1, "next": 2 }), json!([{ "text": "a" }]), json!([]), json!({})] {
            assert_eq!(opened(data.clone()), data);
        }
    }

    #[test]
    fn only_an_announcement_opens_as_an_error() {
        for text in [
            "Error: relation \"a\" does not exist",
            "Database error: no such table: people",
            "\n❌ Error executing tool read_query: bad",
            "GitHub API error (403): no",
            "An unexpected error occurred: x",
            "sqlite3.OperationalError: locked",
            "Failed to fetch robots.txt",
            "fatal: not a git repository",
            "FATAL:  role \"a\" does not exist",
            "Rate limit exceeded. Try again in 2 s",
        ] {
            assert!(opens_as_error(text), "{text}");
        }
        for text in [
            "Error handling in Go",
            "No error: all well",
            "Errors: 0",
            "line 3: Error: x",
            "error_count: 1",
            "ValueError",
        ] {
            assert!(!opens_as_error(text), "{text}");
        }
    }
}
