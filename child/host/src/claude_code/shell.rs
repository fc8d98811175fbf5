//! Turns the end of a command into an answer.

use serde_json::Value;

use super::answers::Made;
use super::tasks::TaskEnd;
use super::{CUT, done, failed, first, is_truthy, plain, unknown};
use crate::pattern;
use crate::protocol::Answer;

fn from_exit(made: &Made<'_>, output: String, exit_code: i32) -> Answer {
    let is_complaint = |line: &str, programs: &[String]| {
        // Bash names itself, and zsh its `eval`.
        let is_shells = line.starts_with("(eval):") || pattern!(r"^(\S*/)?(ba|z)?sh: ").is_match(super::start(line));
        is_shells
            || programs.iter().any(|program| line.strip_prefix(program).is_some_and(|rest| rest.starts_with(": ")))
    };
    let unless = made.command.and_then(|command| command.excused_unless.as_ref()).filter(|_| exit_code == 1);
    let is_excused =
        unless.is_some_and(|programs| !output.split(['\n', '\r']).any(|line| is_complaint(line, programs)));
    Answer { exit_code: Some(exit_code), ..if exit_code == 0 || is_excused { done(output) } else { failed(output) } }
}

pub fn answer(made: &Made<'_>, result: &Value, note: &str) -> Answer {
    let stdout = plain(&result["stdout"]);
    match made.task_end {
        Some(TaskEnd::Exited(code)) => return from_exit(made, stdout, code),
        Some(TaskEnd::Killed) => {
            let why = match &made.input["timeout"] {
                Value::Null => "was stopped".to_owned(),
                ms => format!("timed out after {ms} ms, and was ended"),
            };
            let output = if stdout.is_empty() { stdout } else { [super::OUTPUT_SO_FAR, &stdout].concat() };
            return unknown(format!("The command {why}.{output}"));
        }
        None => {}
    }
    if let Some(task) = result["backgroundTaskId"].as_str() {
        if made.input["run_in_background"] == true {
            return done(note);
        }
        let why = match &result["timedOutAfterMs"] {
            Value::Null => "was moved aside".to_owned(),
            ms => format!("timed out after {ms} ms"),
        };
        return unknown(format!(
            "The command {why}, and goes on in the background as task {task}. Check on it before you run it again with a \
             larger timeout."
        ));
    }
    let is_reset = |said: &str| said.contains("Shell cwd was reset to ");
    if made.command.is_some_and(|command| command.ends_in_cd) && result["stderr"].as_str().is_some_and(is_reset) {
        return unknown(
            "The command ran, but Claude Code keeps the shell within the working folders, so its cd did not last. Give each \
             command its folder with .cwd(), or a cd in front.",
        );
    }
    if result["interrupted"] == true {
        return unknown("The command was interrupted.");
    }
    if result["isImage"] == true {
        return unknown(
            "The command ran, but Claude Code took its output for a picture and may have shrunk it. Send such output to a \
             file, and Read that.",
        );
    }
    if is_truthy(first(result, &["persistedOutputPath", "unsavedOutputNote"])) {
        return Answer { truncated: Some(true), ..unknown(CUT) };
    }
    // Claude Code judges an exit 1 by the last command of a list, whichever one failed.
    from_exit(made, stdout, is_truthy(first(result, &["exitMeaning", "returnCodeInterpretation"])).into())
}

/// For a failure that is about how the command ended.
pub fn error(text: &str) -> Option<Answer> {
    let (line, output) = text.split_once('\n').unwrap_or((text, ""));
    let exit_code = line.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
    let said = if exit_code.is_some() && !output.is_empty() { output } else { text };
    if said.starts_with("Command timed out after ")
        || said.ends_with("<error>Command was aborted before completion</error>")
    {
        return Some(unknown(text));
    }
    exit_code.map(|code| Answer { exit_code: Some(code), ..failed(output) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::CallState;

    #[test]
    fn a_failed_redirect_is_never_taken_for_no_match() {
        let command = crate::shell::describe("grep x < missing", true);
        let made = Made { tool: "Bash", input: &Value::Null, command: Some(&command), task_end: None };
        for (output, state) in [
            ("/bin/bash: line 1: missing: No such file or directory", CallState::Failed),
            ("/bin/bash: missing: No such file or directory", CallState::Failed),
            ("(eval):1: no such file or directory: missing", CallState::Failed),
            ("", CallState::Done),
        ] {
            assert_eq!(from_exit(&made, output.to_owned(), 1).state, state, "{output}");
        }
    }
}
