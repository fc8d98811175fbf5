//! The question that `--ask` puts to a person, and how their answer is read.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::exact;

const REST_OF_SCRIPT: &str = "allow_for_rest_of_script";
/// Each field is cut by itself, so that a long one cannot push another out of sight.
const FIELD_CHARS: usize = 2000;

#[derive(Debug, PartialEq)]
pub enum Decision {
    Once,
    ForTheScript,
    No,
}

/// Escapes the characters that could start a line, steer a terminal, hide or turn text round.
fn visible(text: &str) -> String {
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\x00-\x1f\x7f-\x9f\u{61c}\u{200b}\u{200e}\u{200f}\u{2028}-\u{202e}\u{2060}-\u{2069}\u{feff}\u{e0000}-\u{e007f}]")
            .expect("the pattern is valid")
    });
    UNSEEN.replace_all(text, |found: &Captures<'_>| found[0].escape_unicode().to_string()).into_owned()
}

fn field_line((name, value): (&String, &Value)) -> String {
    let line = format!("{}: {}", json!(name), exact::to_text(value));
    match line.char_indices().nth(FIELD_CHARS) {
        None => format!("\n{}", visible(&line)),
        Some((cut, _)) => {
            format!("\n{}… ({} more characters not shown)", visible(&line[..cut]), line[cut..].chars().count())
        }
    }
}

/// The parameters of an elicitation.
pub fn question(tool: &str, input: &JsonObject) -> Value {
    let tool = visible(tool);
    let fields: String = input.iter().map(field_line).collect();
    let input = if fields.is_empty() { "It has no input.".to_owned() } else { format!("Its input:{fields}") };
    json!({
        "message": format!("Allow a script to call {tool}? Declining stops the script.\n{input}"),
        "requestedSchema": {
            "type": "object",
            "properties": {
                REST_OF_SCRIPT: {
                    "type": "boolean",
                    "title": format!("Allow {tool} for the rest of this script"),
                    "default": false,
                },
            },
        },
    })
}

/// Whatever is not a plain Yes is a No.
pub fn decision(answer: &Value) -> Decision {
    match (answer["action"] == "accept", answer["content"][REST_OF_SCRIPT] == true) {
        (true, true) => Decision::ForTheScript,
        (true, false) => Decision::Once,
        (false, _) => Decision::No,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_is_shown_as_text_on_one_line() {
        let input = json!({ "body": "x".repeat(3000), "to\n": "a\u{1b}[2K\u{9b}\u{202e}\nb" });
        let asked = question("mail.send\n", input.as_object().unwrap());
        let lines: Vec<_> = asked["message"].as_str().unwrap().lines().collect();
        assert_eq!(lines[0], r"Allow a script to call mail.send\u{a}? Declining stops the script.");
        assert!(lines[2].ends_with("x… (1010 more characters not shown)"), "{}", lines[2]);
        assert_eq!(lines[3..], [r#""to\n": "a\u001b[2K\u{9b}\u{202e}\nb""#]);
    }

    #[test]
    fn only_accept_is_a_yes() {
        let content = json!({ REST_OF_SCRIPT: true });
        for answer in [json!({ "action": "decline", "content": content }), json!({ "action": "cancel" }), json!(true)] {
            assert_eq!(decision(&answer), Decision::No);
        }
        assert_eq!(decision(&json!({ "action": "accept" })), Decision::Once);
        assert_eq!(decision(&json!({ "action": "accept", "content": content })), Decision::ForTheScript);
    }
}
