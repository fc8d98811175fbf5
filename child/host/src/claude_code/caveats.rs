//! What a result that is fit for use says about its own gaps. A model would read that, and a script does not.

use std::collections::BTreeMap;

use memchr::memmem;
use serde_json::Value;
use serde_json::value::RawValue;

use super::search::GREP;
use super::tools::{READ, is_mcp};
use crate::pattern;

/// `text` is what the script gets.
pub fn of(tool: &str, result: &Value, text: &str) -> Option<String> {
    match tool {
        READ => shrunk(&result["file"]["dimensions"]),
        GREP => ["[Omitted long matching line]", "[Omitted long context line]"]
            .iter()
            .any(|mark| text.contains(mark))
            .then(|| {
                "Grep gave a mark in place of a long line. For whole lines, use tools.grep({ pattern, path })."
                    .to_owned()
            }),
        _ if is_mcp(tool) => {
            cut_flag(text).map(|flag| format!("A result of {tool} has {flag}: true, so it is not whole."))
        }
        _ => None,
    }
}

fn shrunk(sizes: &Value) -> Option<String> {
    let size = |kind| Some(format!("{}×{}", sizes[format!("{kind}Width")].as_u64()?, sizes[format!("{kind}Height")]));
    let (original, given) = (size("original")?, size("display")?);
    (original != given)
        .then(|| format!("Read gave a picture of {original} at {given}. For the file itself, use readBytes(path)."))
}

/// A page that names the next one is left to `paginate`.
fn cut_flag(text: &str) -> Option<&'static str> {
    let is_named = |flag: &&str| memmem::find(text.as_bytes(), format!("\"{flag}\"").as_bytes()).is_some();
    let mut named = ["truncated", "incomplete_results"].into_iter().filter(is_named).peekable();
    named.peek()?;
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let leads_on = fields
        .iter()
        .any(|(name, value)| pattern!("(?i)next|cursor|^(page|offset)$").is_match(name) && value.get() != "null");
    named.find(|flag| !leads_on && fields.get(*flag).is_some_and(|value| value.get() == "true"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_flag_at_the_top_with_no_way_on_counts() {
        for (text, flag) in [
            (r##"{"markdown":"# a","truncated": true}"##, Some("truncated")),
            (r#"{"truncated":false,"incomplete_results":true,"next":null}"#, Some("incomplete_results")),
            (r#"{"truncated":true,"next_cursor":"b"}"#, None),
            (r#"{"posts":[{"truncated":true}]}"#, None),
        ] {
            assert_eq!(cut_flag(text), flag, "{text}");
        }
    }
}
