//! What to write instead. All the advice that the supervisor gives a model is here.

use crate::catalog::{globals, names};
use crate::failure::{Failure, Kind};
use crate::host::Host;
use crate::ledger::Ledger;
use crate::limits::{MAX_TIMEOUT_MS, MIB, STACK_BYTES};
use crate::shell::Syntax;
use crate::source::quoting::{self, Quoting};

const NO_MODULES: &str = "There are no modules. For files use await tools.Read({ file_path }) and \
    tools.Write({ file_path, content }); for commands, await tools.Bash({ command }). \
    CSV, YAML, TOML, HTML, XML, XLSX, gunzip, path, crypto and Buffer are globals.";
const NO_NETWORK: &str =
    "There is no network. Use await tools.WebFetch({ url, prompt }), or curl in tools.Bash({ command }).";
const NO_PROCESS: &str = "There is no process. Print with text(value) and end with exit(). \
    For the folder or a variable: await tools.Bash({ command: 'pwd' }).";
const SHELL_TEXT: &str = "A script is JavaScript, not shell. Run a command with await tools.Bash({ command: '…' }).";
const TOOLS_ALONE: &str = "A script is plain JavaScript, with no modules, files, network, process or shell. \
    It acts only through tools: find one with searchTools('what it should do').";
const SEARCH_TOOLS: &str = "Write await tools.grep({ pattern }) or await tools.find({ pattern }).";
const CORRECT_THE_LINE: &str = "Nothing ran. Correct that line and send the script again.";
/// For a script that ran out of time with calls waiting.
pub const OVERLAP: &str = "Changes take turns on each MCP server, commands in each folder, and the calls of a Promise.all. \
    Where they can safely overlap, or must, write await parallel(items, fn, { limit }).";
const PYTHON_TEXT: &str = "A script is JavaScript, not Python. Print with text(value).";

const HOST_TOOLS: &str = "Read Write Edit Bash WebFetch WebSearch Agent NotebookEdit read write edit bash grep find ls";
const NODE_NAMES: &str =
    "require module exports fs os child_process readFileSync readFile writeFileSync execSync Deno Bun";
/// Globals that share a name with other libraries, whose methods a model may write.
const GUESSED_AT: &str = "CSV YAML TOML HTML XML XLSX store sql diff";
const COMMANDS: &str = "awk cargo cat cd cp curl echo export find gh git grep head jq ls make mkdir mv node npm npx \
    printf pwd python python3 rg rm sed sort tail touch wc";

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

/// Empty where the error says it all.
pub fn next_step(failure: &Failure, code: &str, host: &Host) -> String {
    let advice = advice(failure, code, host);
    let names_host_tool = [NO_MODULES, NO_NETWORK, NO_PROCESS, SHELL_TEXT, SEARCH_TOOLS].contains(&advice.as_str());
    let advice = if names_host_tool && !host.has_shell() { TOOLS_ALONE.to_owned() } else { advice };
    match failure.kind {
        Kind::Unhandled(_) => {
            format!("Nothing awaited the promise that failed: await it, or catch it. {advice}").trim_end().to_owned()
        }
        _ => advice,
    }
}

/// What a resume will need to be told, so that the first one does not stop to ask. `error` is the gist of the run's.
pub fn for_resume(ledger: &Ledger, error: &str) -> String {
    let list = |ids: &[u32]| crate::replay::id_list(ids.iter().copied());
    let mut lines = Vec::new();
    let (refused, mut doubted) = (ledger.refused(error), ledger.errors_as_results());
    doubted.retain(|&id| Some(id) != refused);
    lines.extend(refused.map(|id| {
        format!(
            "If you correct #{id} or leave it out, a resume takes it as failed and goes on. To make it unchanged, \
             resume with its number in redo, or if it did take effect, keep it and name it in done."
        )
    }));
    if !doubted.is_empty() {
        lines.push(format!(
            "An error that comes as a result may follow some of the work. Check {0}: resume with redo: {0} for what \
             had no effect, even if you correct it or leave it out, or with done: {0} for what had and is still in the script.",
            list(&doubted)
        ));
    }
    let halves = ledger.maybe_half_done();
    lines.extend((!halves.is_empty()).then(|| {
        format!(
            "{} failed, but may have done its first steps or rows. Take those out before you send it again.",
            list(&halves)
        )
    }));
    let (beside, later) = ledger.started_beside();
    if !beside.is_empty() {
        let rest = match later.is_empty() {
            true => String::new(),
            false => {
                format!(" Name each of {} too: in redo to make it again, or in done to keep its result.", list(&later))
            }
        };
        lines.push(format!(
            "What .start() ran has ended with the script. If it is safe to start again, resume with redo: {}.{rest}",
            list(&beside)
        ));
    }
    lines.join("\n")
}

fn advice(failure: &Failure, code: &str, host: &Host) -> String {
    let line = failure.at.and_then(|at| code.lines().nth(at.line - 1)).unwrap_or_default().trim();
    match &failure.kind {
        Kind::Syntax(_) => {
            let mistake = failure.at.and_then(|at| quoting::behind_syntax_error(code, at)).map(requote);
            let foreign = other_language(line);
            // A line of shell has quotes of its own, so only a template's mistakes come before its language.
            let in_template = mistake.filter(|&advice| advice != requote(Quoting::Quote));
            in_template.or(foreign).or(mistake).unwrap_or(CORRECT_THE_LINE).to_owned()
        }
        Kind::NoStart(_) => "End the script with the call that you mean, as in return await main(). \
            If nothing is to be called, end it with return."
            .to_owned(),
        Kind::Import(_) => NO_MODULES.to_owned(),
        Kind::Options(_) => {
            r#"Write it on line 1 as: // @options: {"timeout_ms": 300000, "max_output_tokens": 20000}"#.to_owned()
        }
        Kind::Thrown(message) | Kind::Unhandled(message) => match undefined_name(message) {
            Some(name) if failure.at.is_some_and(|at| quoting::is_substituted(code, at.line, name)) => format!(
                r"In a template, ${{{name}}} is JavaScript. Declare it, or for the shell's variable write \${{{name}}}."
            ),
            Some(name) => for_undefined_name(name, line, host),
            None => exception(message, code),
        },
        Kind::Stalled => "Check that each new Promise calls resolve or reject.".to_owned(),
        Kind::Timeout(MAX_TIMEOUT_MS) => "That is the longest limit. Split the work between scripts.".to_owned(),
        Kind::Timeout(_) | Kind::Computing(_) => format!(
            r#"Raise it with a first line of // @options: {{"timeout_ms": N}} (up to {MAX_TIMEOUT_MS}), or with {}."#,
            host.limit_names.timeout_seconds
        ),
        Kind::Heap(_) if host.has_shell() => format!(
            "Hold less data at once, as for await (const line of lines(path)) does, or raise {}.",
            host.limit_names.heap_mib
        ),
        Kind::Heap(_) => format!("Hold less data at once, or raise {}.", host.limit_names.heap_mib),
        Kind::Calls(_) => format!("Do more in each call, or raise {}.", host.limit_names.max_calls),
        Kind::Output => "Print less: filter or count in the script, or look at a sample with peek(value).".to_owned(),
        Kind::Timers => "Await each timer before starting the next.".to_owned(),
        Kind::SourceSize | Kind::Nesting(_) => "Keep data in a file, and read it from the script.".to_owned(),
        Kind::Stopped(_) | Kind::Resume(_) | Kind::Internal(_) => String::new(),
    }
}

fn other_language(line: &str) -> Option<&'static str> {
    let line = line.trim_start_matches("$ ");
    let syntax = Syntax::of_start(line);
    let first = syntax.first_words().next().unwrap_or_default();
    // In `find(x)`, `head = 1` and `tail;` the word is a name of the script's own.
    let rest = line.strip_prefix(first).filter(|rest| rest.chars().next().is_none_or(char::is_whitespace));
    let starts_with = |words: &str| rest.is_some() && is_among(first, words);
    if starts_with("def elif from import") && !line.contains(['\'', '"', '{'])
        || line.ends_with(':') && starts_with("for if with")
    {
        return Some(PYTHON_TEXT);
    }
    let is_command = starts_with(COMMANDS) && !rest.unwrap_or_default().trim_start().starts_with(['=', '(']);
    (is_command || line.starts_with("./") || syntax.has_block()).then_some(SHELL_TEXT)
}

fn requote(mistake: Quoting) -> &'static str {
    match mistake {
        Quoting::Substitution => r"In a template, ${…} is JavaScript. For the shell's own, write \${…}.",
        Quoting::Backtick => r"A backtick ends a template. Inside one, write \` or, in a command, $(…).",
        Quoting::Escape => r"A plain template takes a backslash as an escape. Write \\ for each, or String.raw`…`.",
        Quoting::Quote => "A quote of the same kind ends a string. Put a backslash before the inner ones.",
    }
}

fn undefined_name(message: &str) -> Option<&str> {
    message.strip_prefix("ReferenceError: ")?.strip_suffix(" is not defined").filter(|name| !name.contains(' '))
}

/// Only the engine's own errors are known, each by its class and whole form. A tool's words never match.
fn exception(message: &str, code: &str) -> String {
    match message.split_once(": ").unwrap_or_default() {
        ("TypeError", said) if said.starts_with('\'') && said.ends_with("' is read-only") => {
            "If it is a const, declare it with let.".to_owned()
        }
        ("TypeError", said) if said.starts_with("`…`") && said.ends_with(" is not a function") => {
            requote(Quoting::Backtick).to_owned()
        }
        ("TypeError", said)
            if let Some((global, _)) =
                said.strip_suffix(" is not a function").and_then(|name| name.split_once('.'))
                && is_among(global, GUESSED_AT)
                && !code.contains(&format!("{global} =")) =>
        {
            format!("Use it as:\n{}", globals::declare(&[global]).trim_end())
        }
        ("Error", said) if said.starts_with("A script cannot import '") => NO_MODULES.to_owned(),
        ("RangeError", "Maximum call stack size exceeded") | ("InternalError" | "SyntaxError", "stack overflow") => {
            format!(
                "The stack limit is {} MiB. Use a loop in place of deep recursion, or less nested data.",
                STACK_BYTES / MIB
            )
        }
        _ => String::new(),
    }
}

fn for_undefined_name(name: &str, line: &str, host: &Host) -> String {
    let is_called = line.contains(&format!("{name}("));
    match name {
        _ if is_called && is_among(name, HOST_TOOLS) && !host.has_shell() => TOOLS_ALONE.to_owned(),
        _ if is_called && (is_among(name, HOST_TOOLS) || names::split(name).is_some()) => {
            format!("Write await tools.{name}({{ … }}).")
        }
        "Grep" | "Glob" => SEARCH_TOOLS.to_owned(),
        _ if is_among(name, NODE_NAMES) && (is_called || line.contains(&format!("{name}."))) => NO_MODULES.to_owned(),
        "fetch" | "XMLHttpRequest" | "WebSocket" => NO_NETWORK.to_owned(),
        "process" | "__dirname" | "__filename" => NO_PROCESS.to_owned(),
        "print" | "len" | "True" | "False" | "None" => PYTHON_TEXT.to_owned(),
        _ => other_language(line)
            .unwrap_or("Declare it first. Variables do not last between scripts; store(key, value) and load(key) do.")
            .to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_told_from_javascript_by_its_syntax() {
        let shell = [
            "$ ls -l | wc",
            "cd src && make",
            "export A=1",
            "./run.sh",
            "echo \"open",
            "cat <<E > a",
            "for f in *.js; do",
            "for f in $(ls); do wc $f; done",
            "while read line; do",
            "if [ -f a ]; then",
        ];
        let python = ["def main():", "import os", "from a import b", "elif a > 1:", "if a == 1:", "with open(a) as f:"];
        let javascript =
            ["", "find(x", "head = (", "tail;", "node[0] +", "import { a", "a(); done(", "do {", "x.then(a => {"];
        for (lines, advice) in [(&shell[..], Some(SHELL_TEXT)), (&python, Some(PYTHON_TEXT)), (&javascript, None)] {
            let wrong: Vec<_> = lines.iter().filter(|line| other_language(line) != advice).collect();
            assert!(wrong.is_empty(), "{wrong:?}");
        }
    }

    #[test]
    fn each_mistake_has_its_advice() {
        let undefined = |name: &str| Kind::Thrown(format!("ReferenceError: {name} is not defined"));
        let syntax = || Kind::Syntax(String::new());
        let cases = [
            (syntax(), "git log --oneline"),
            (syntax(), "for row in rows:"),
            (syntax(), "let a = ("),
            (undefined("pwd"), "pwd"),
            (undefined("HOME"), "await $`ls ${HOME}`"),
            (undefined("Read"), "await Read({})"),
            (undefined("fs"), "fs.readFileSync(a)"),
            (undefined("os"), "text(os)"),
            (undefined("fetch"), "fetch(url)"),
            (undefined("process"), "process.cwd()"),
            (Kind::Thrown("ToolError: Bash exited with code 2.\nstack overflow".into()), "a tool's words"),
            (Kind::Timeout(1), "limit"),
            (Kind::Heap(1), "limit"),
            (Kind::Calls(1), "limit"),
        ];
        let advice =
            cases.map(|(kind, code)| format!("{code}\n  {}\n", next_step(&kind.at(code, 0), code, &Host::example())));
        insta::assert_snapshot!(advice.concat());
    }
}
