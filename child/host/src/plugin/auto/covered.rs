//! Which calls the verdict on a script covers. All others go to the classifier, so each doubt here is a no.

use serde_json::Value;

use super::written::Written;
use crate::claude_code::description::CLAUDE_CODE;
use crate::claude_code::permission::{Scope, reads_within_folders};
use crate::claude_code::tools::{SHELL, is_always_judged, is_for_the_web, is_mcp};

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub tool: &'a str,
    pub is_read_only: bool,
    /// Why Claude Code would prompt for it.
    pub reason: &'a str,
    pub scope: Option<Scope>,
    /// As the script gave it. Absent if a hook has changed it since, or no classifier has seen the script.
    pub input: Option<&'a Value>,
}

impl Candidate<'_> {
    /// Whatever the script's text says.
    pub fn is_always_covered(&self) -> bool {
        let is_local = !is_mcp(self.tool) && !is_for_the_web(self.tool) && !is_always_judged(self.tool);
        let stays_inside = self.tool != SHELL || reads_within_folders(self.reason);
        self.scope == Some(Scope::Edits) || (self.is_read_only && is_local && stays_inside)
    }

    pub fn is_covered_by(&self, written: &Written) -> bool {
        let is_written = |input| {
            written.calls.iter().any(|call| call.tool == self.tool && is_same_input(self.tool, &call.input, input))
        };
        (self.is_read_only && written.named.iter().any(|name| name == self.tool))
            || (!is_always_judged(self.tool) && self.input.is_some_and(is_written))
    }
}

/// The order of keys does not count, nor an argument that does not change what the call does.
pub fn is_same_input(tool: &str, one: &Value, other: &Value) -> bool {
    let ignored = CLAUDE_CODE.tools.get(tool).and_then(|traits| traits.ignored.as_deref()).unwrap_or_default();
    let (Some(one), Some(other)) = (one.as_object(), other.as_object()) else { return false };
    let mut names = one.keys().chain(other.keys()).filter(|name| !ignored.contains(name));
    names.all(|name| one.get(name).zip(other.get(name)).is_some_and(|(one, other)| is_same(one, other)))
}

/// As in JavaScript, 1 is 1.0.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(_), Value::Object(_)) => is_same_input("", one, other),
        _ => one == other,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn two_inputs_match_only_if_each_argument_that_matters_does() {
        for (tool, one, other, is_match) in [
            ("Bash", json!({ "command": "a" }), json!({ "timeout": 5, "command": "a" }), true),
            ("Bash", json!({ "command": "a" }), json!({ "command": "a", "dangerouslyDisableSandbox": true }), false),
            (
                "mcp__a__b",
                json!({ "n": [1.0], "o": { "p": 1, "q": 2 } }),
                json!({ "o": { "q": 2, "p": 1 }, "n": [1] }),
                true,
            ),
            ("mcp__a__b", json!({}), json!({ "timeout": 5 }), false),
            ("mcp__a__b", json!({}), json!({ "to": null }), false),
            ("mcp__a__b", json!({ "n": [1] }), json!({ "n": [1, 2] }), false),
        ] {
            assert_eq!(is_same_input(tool, &one, &other), is_match, "{one} {other}");
        }
    }
}
