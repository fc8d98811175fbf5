//! `codemode question`: words the dialog in which a person can answer for the rest of a script.
//!
//! Whatever comes from the script stands behind a margin, with its invisible characters spelled out, so that it cannot
//! pass for a line of the dialog's own.

use std::fs;
use std::path::Path;

use serde_json::Value;
use similar::TextDiff;

use crate::catalog::names;
use crate::limits::RESULT_BYTES;
use crate::protocol::Queued;
use crate::text::{counted, excerpt, utf16_len};
use crate::wire::wire;

/// Claude Code takes a question of 2,000 characters. The rest is for the lines around the call.
const CALL_CHARS: usize = 1200;
const COMMANDS_CHARS: usize = 1700;
const CALL_LINES: usize = 14;
/// The rows that the dialog needs beside its list of commands.
const FRAME_ROWS: usize = 12;
const TARGETS_NAMED: usize = 4;
const TARGET_CHARS: usize = 60;

wire! {
    /// What one grant covers.
    #[derive(Copy, PartialEq)]
    pub enum Scope {
        /// Every edit of a file.
        Edits,
        /// Every call of one MCP tool.
        Tool,
        /// The commands that the dialog lists.
        Commands,
    }

    /// A call that needs a person's answer.
    pub struct Asking {
        /// What a grant would cover.
        pub scope: Scope,
        /// The call, with its whole input.
        pub call: Queued,
        /// The script's other calls in that scope that have not run.
        pub others: Vec<Queued>,
        /// Paths are shown relative to it.
        pub folder: String,
        /// Who makes the call, as a sentence's subject.
        pub caller: String,
        /// Whether the file is removed once it has been written.
        pub removes: bool,
        /// The terminal's height. A command is listed only if it would be in view.
        pub rows: usize,
    }

    /// A dialog.
    pub struct Dialog {
        /// Plain text.
        pub question: String,
        /// The label of the answer that grants.
        pub all: String,
        /// The commands that stand in it in full.
        pub listed: Vec<u32>,
        /// Whether some of the call is not shown.
        pub is_cut: bool,
    }
}

/// `None` where Claude Code's own dialog serves as well.
pub(super) fn dialog(asking: &Asking) -> Option<Dialog> {
    let Asking { call, others, caller, .. } = asking;
    let (action, body, all) = match asking.scope {
        Scope::Commands => return commands(asking),
        Scope::Edits => {
            let (verb, body) = change(asking);
            (format!("{verb} {}", visible(path_of(call, &asking.folder)?)), body, "edits".to_owned())
        }
        Scope::Tool => {
            let (server, tool) = names::split(&call.tool)?;
            let name = visible(&format!("{server}.{tool}"));
            (format!("call {name}"), format!("{:#}", call.input), format!("calls of {name}"))
        }
    };
    let mut room = CALL_CHARS.checked_sub(utf16_len(&action))?;
    let fits = |line: &String| room.checked_sub(utf16_len(line) + 1).map(|left| room = left).is_some();
    let shown: Vec<_> = body.lines().take(CALL_LINES).map(|line| margin("  ", line)).take_while(fits).collect();
    let left_out = body.lines().count() - shown.len();

    let mut lines = vec![format!("{caller} wants to {action}")];
    lines.extend(shown);
    lines.extend((left_out > 0).then(|| format!("… and {} not shown", counted(left_out, "line"))));
    if !others.is_empty() {
        let target = |other: &Queued| {
            let target = path_of(other, &asking.folder).filter(|_| asking.scope == Scope::Edits);
            let target = visible(&target.map_or_else(|| other.input.to_string(), str::to_owned));
            format!("  {}", excerpt(&target, TARGET_CHARS))
        };
        lines.push(format!("{} more queued:", others.len()));
        lines.extend(others.iter().take(TARGETS_NAMED).map(target));
        lines.extend((others.len() > TARGETS_NAMED).then(|| format!("  … and {} more", others.len() - TARGETS_NAMED)));
    }
    lines.push("Allow it?".to_owned());
    let all = format!("Yes to all {all} in this script");
    Some(Dialog { question: lines.join("\n"), all, listed: Vec::new(), is_cut: left_out > 0 })
}

fn commands(Asking { call, others, caller, rows, .. }: &Asking) -> Option<Dialog> {
    let (mut lines, mut listed) = (vec![format!("{caller} wants to run these commands")], Vec::new());
    for Queued { id, input, .. } in [call].into_iter().chain(others) {
        let Some(command) = input["command"].as_str() else { break };
        let number = format!("{:>3}. ", listed.len() + 1);
        let own =
            command.split('\n').enumerate().map(|(at, line)| margin(if at == 0 { &number } else { "   ┆ " }, line));
        let longer: Vec<_> = lines.iter().cloned().chain(own).collect();
        if longer.len() + FRAME_ROWS > *rows || utf16_len(&longer.join("\n")) > COMMANDS_CHARS {
            break;
        }
        lines = longer;
        listed.push(*id);
    }
    let later = others.len() + 1 - listed.len();
    lines.extend((later > 0).then(|| format!("{later} more queued, to be asked about later")));
    lines.push("Allow the first?".to_owned());
    let all = format!("Yes to the {} commands listed", listed.len());
    (listed.len() > 1).then(|| Dialog { question: lines.join("\n"), all, listed, is_cut: false })
}

/// What the call does to its file, as a verb and as the lines of a diff.
fn change(Asking { call: Queued { input, .. }, removes, .. }: &Asking) -> (&'static str, String) {
    let text = |key: &str| input[key].as_str();
    if let (Some(old), Some(new)) = (text("old_string"), text("new_string")) {
        return (
            if input["replace_all"] == Value::Bool(true) { "edit every match in" } else { "edit" },
            diff(old, new),
        );
    }
    let (Some(path), Some(content)) = (text("file_path"), text("content")) else {
        return ("edit", format!("{input:#}"));
    };
    let Ok(file) = fs::metadata(path) else { return ("create", diff("", content)) };
    let bytes = (file.is_file() && file.len() <= RESULT_BYTES as u64).then(|| fs::read(path).ok()).flatten();
    (if *removes { "remove" } else { "overwrite" }, diff(&String::from_utf8_lossy(&bytes.unwrap_or_default()), content))
}

fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_slices(&old, &new);
    let hunk = |group: &Vec<similar::DiffOp>| {
        let changes = group.iter().flat_map(|step| diff.iter_changes(step));
        changes.map(|change| format!("{} {}\n", change.tag(), change.value())).collect::<String>()
    };
    diff.grouped_ops(1).iter().map(hunk).collect::<Vec<_>>().join("⋮\n")
}

fn path_of<'a>(Queued { input, .. }: &'a Queued, folder: &str) -> Option<&'a str> {
    let path = input["file_path"].as_str().or(input["notebook_path"].as_str())?;
    Path::new(path).strip_prefix(folder).map_or(Some(path), Path::to_str)
}

fn margin(margin: &str, line: &str) -> String {
    format!("{margin}{}", visible(line))
}

fn visible(text: &str) -> String {
    let show = |c: char| match c {
        '\t' => "  ".to_owned(),
        // After a letter, an accent counts as printable.
        _ if c.is_ascii_graphic() || format!("a{c}").escape_debug().count() == 2 => c.to_string(),
        _ => c.escape_default().to_string(),
    };
    text.chars().map(show).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn ask(scope: Scope, tool: &str, inputs: impl IntoIterator<Item = Value>) -> Option<Dialog> {
        let mut calls = (1..).zip(inputs).map(|(id, input)| Queued { id, tool: tool.to_owned(), input });
        let (call, caller) = (calls.next()?, "The script".to_owned());
        dialog(&Asking {
            scope,
            call,
            others: calls.collect(),
            folder: "/work".to_owned(),
            caller,
            removes: false,
            rows: 24,
        })
    }

    #[test]
    fn a_scripts_text_stays_text() {
        let commands = ["echo é\u{1b}[2K\rls\u{202e}", "true\n  3. ls"].map(|command| json!({ "command": command }));
        insta::assert_snapshot!(ask(Scope::Commands, "Bash", commands).unwrap().question, @r"
        The script wants to run these commands
          1. echo é\u{1b}[2K\rls\u{202e}
          2. true
           ┆   3. ls
        Allow the first?
        ");
    }

    #[test]
    fn a_command_is_listed_whole_or_not_at_all() {
        let commands = |sizes: [usize; 3]| sizes.map(|size| json!({ "command": "x".repeat(size) }));
        assert_eq!(ask(Scope::Commands, "Bash", commands([800, 800, 800])).unwrap().listed, [1, 2]);
        assert_eq!(ask(Scope::Commands, "Bash", vec![json!({ "command": "x" }); 40]).unwrap().listed.len(), 11);
        assert!(ask(Scope::Commands, "Bash", commands([5000, 1, 1])).is_none());
    }

    #[test]
    fn a_large_call_fits_and_says_that_it_is_cut() {
        let input = json!({ "file_path": "/work/\u{1}".repeat(40), "content": "😀\u{1}".repeat(30).repeat(3) + &"\nx".repeat(99) });
        let dialog = ask(Scope::Edits, "Write", vec![input; 30]).unwrap();
        assert!(dialog.is_cut && utf16_len(&dialog.question) < 2000 && dialog.question.contains("29 more queued"));
    }
}
