//! The allow rules with which calls like these would not go to the classifier.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use url::Url;

use crate::exposure::OWN_TOOL;
use crate::protocol::Queued;
use crate::shell::Syntax;

/// Auto mode ignores a rule that lets one of these run any code, so its rule must also name what is run.
const RUNNERS: [&str; 24] = [
    "bash", "bun run", "bunx", "deno", "env", "eval", "exec", "fish", "lua", "node", "npm run", "npx", "perl", "php",
    "pnpm run", "python", "python2", "python3", "ruby", "sh", "ssh", "sudo", "xargs", "yarn run",
];

/// Leaves out a call that no narrow rule covers.
pub fn covering(calls: &[Queued]) -> BTreeSet<String> {
    let (commands, others): (Vec<_>, Vec<_>) = calls.iter().partition(|call| call.tool == "Bash");
    let commands = commands.into_iter().filter_map(|call| call.input["command"].as_str());
    others.into_iter().filter_map(for_call).chain(for_commands(commands)).collect()
}

fn for_call(Queued { tool, input, .. }: &Queued) -> Option<String> {
    match tool.as_str() {
        "Agent" | "SendMessage" | OWN_TOOL => None,
        "WebFetch" => Some(format!("WebFetch(domain:{})", Url::parse(input["url"].as_str()?).ok()?.host_str()?)),
        "Write" | "Edit" | "NotebookEdit" => {
            let path = input["file_path"].as_str().or(input["notebook_path"].as_str())?;
            Some(format!("Edit(/{}/*)", Path::new(path).parent()?.display()))
        }
        _ => Some(tool.clone()),
    }
}

/// For each program, the words that all of its commands start with.
fn for_commands<'a>(commands: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let is_plain = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c));
    let mut starts: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
    for words in commands.filter_map(|command| Syntax::of(command).commands()).flatten() {
        let words: Vec<_> = words.into_iter().take_while(is_plain).collect();
        // `git add` and `git push` each get their own.
        let has_verbs = matches!(words[..], ["git" | "gh" | "npm" | "cargo" | "docker" | "kubectl", _, ..]);
        let key = words.iter().copied().take(1 + usize::from(has_verbs)).collect();
        let start = starts.entry(key).or_insert_with(|| words.clone());
        start.truncate(start.iter().zip(&words).take_while(|(known, word)| known == word).count());
    }
    let is_narrow = |start: &Vec<&str>| {
        let named: Vec<_> = start.iter().copied().take_while(|word| !word.starts_with('-')).collect();
        !named.is_empty() && !RUNNERS.contains(&named.join(" ").as_str())
    };
    starts.into_values().filter(is_narrow).map(|start| format!("Bash({}:*)", start.join(" ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_are_as_narrow_as_the_calls_allow() {
        let commands =
            ["git add a && git commit -m 'a b'", "git add b", "node run.js 1", "node run.js 2", "sh -c a", "$X"];
        let others = [
            ("mcp__mail__send", json!({})),
            ("WebFetch", json!({ "url": "https://example.com/a" })),
            ("Write", json!({ "file_path": "/srv/out/a.txt" })),
            ("Agent", json!({})),
        ];
        let calls = commands.map(|command| ("Bash", json!({ "command": command }))).into_iter().chain(others);
        let calls: Vec<_> =
            calls.map(|(tool, input)| Queued { id: 0, tool: tool.into(), input, folder: None }).collect();
        assert_eq!(
            Vec::from_iter(covering(&calls)).join(", "),
            "Bash(git add:*), Bash(git commit -m:*), Bash(node run.js:*), Edit(//srv/out/*), WebFetch(domain:example.com), \
             mcp__mail__send"
        );
    }
}
