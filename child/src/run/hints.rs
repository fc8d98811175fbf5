//! What to write instead. All the advice that the supervisor gives a model is here.

use crate::catalog::names;
use crate::failure::{Failure, Kind};
use crate::host::Host;
use crate::limits::{MAX_TIMEOUT_MS, MIB, STACK_BYTES};

const NO_MODULES: &str = "There are no modules. For files use await tools.Read({ file_path }) and \
    tools.Write({ file_path, content }); for commands, await tools.Bash({ command }).";
const NO_NETWORK: &str =
    "There is no network. Use await tools.WebFetch({ url, prompt }), or curl in tools.Bash({ command }).";
const NO_PROCESS: &str = "There is no process. Print with text(value) and end with exit(). \
    For the folder or a variable: await tools.Bash({ command: 'pwd' }).";
const SHELL_TEXT: &str = "A script is JavaScript, not shell. Run a command with await tools.Bash({ command: '…' }).";
const TOOLS_ALONE: &str = "A script is plain JavaScript, with no modules, files, network, process or shell. \
    It acts only through tools: find one with searchTools('what it should do').";
const PYTHON_TEXT: &str = "A script is JavaScript, not Python. Print with text(value).";

const HOST_TOOLS: &str = "Read Write Edit Bash WebFetch WebSearch Agent NotebookEdit read write edit bash grep find ls";
const NODE_NAMES: &str =
    "require module exports fs path os child_process readFileSync readFile writeFileSync execSync Deno Bun";
const COMMANDS: &str = "awk cargo cat cd cp curl echo export find gh git grep head jq ls make mkdir mv node npm npx \
    printf pwd python python3 rg rm sed sort tail touch wc";

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

/// Empty where the error says it all.
pub fn next_step(failure: &Failure, code: &str, host: &Host) -> String {
    let advice = advice(failure, code, host);
    let names_host_tool = [NO_MODULES, NO_NETWORK, NO_PROCESS, SHELL_TEXT].contains(&advice.as_str());
    if names_host_tool && !host.has_shell() { TOOLS_ALONE.to_owned() } else { advice }
}

fn advice(failure: &Failure, code: &str, host: &Host) -> String {
    let line = failure.at.and_then(|at| code.lines().nth(at.line - 1)).unwrap_or_default().trim();
    match &failure.kind {
        Kind::Syntax(_) => other_language(line).unwrap_or_else(|| syntax(line)).to_owned(),
        Kind::Import(_) => NO_MODULES.to_owned(),
        Kind::Options(_) => {
            r#"Write it on line 1 as: // @options: {"timeout_ms": 300000, "max_output_tokens": 20000}"#.to_owned()
        }
        Kind::Thrown(message) => exception(message, line),
        Kind::Unhandled(message) => {
            format!("Nothing awaited the promise that failed: await it, or catch it. {}", exception(message, line))
                .trim()
                .to_owned()
        }
        Kind::Stalled => "Check that each new Promise calls resolve or reject.".to_owned(),
        Kind::Timeout(_) => format!(
            r#"Raise it with a first line of // @options: {{"timeout_ms": N}} (up to {MAX_TIMEOUT_MS}), or with {}."#,
            host.limit_names.timeout_seconds
        ),
        Kind::Heap(_) => format!("Hold less data at once, or raise {}.", host.limit_names.heap_mib),
        Kind::Calls(_) => format!("Do more in each call, or raise {}.", host.limit_names.max_calls),
        Kind::Output => "Print less: filter or count in the script, or save the data in a file.".to_owned(),
        Kind::Timers => "Await each timer before starting the next.".to_owned(),
        Kind::SourceSize | Kind::Nesting(_) => "Keep data in a file, and read it from the script.".to_owned(),
        Kind::Stopped(_) | Kind::Resume(_) | Kind::Internal(_) => String::new(),
    }
}

fn other_language(line: &str) -> Option<&'static str> {
    let mut words = line.trim_start_matches("$ ").split_whitespace();
    let (first, second) = (words.next()?, words.next().unwrap_or_default());
    if is_among(first, "def elif from import") && !line.contains(['\'', '"', '{'])
        || line.ends_with(':') && is_among(first, "for if with")
    {
        return Some(PYTHON_TEXT);
    }
    let is_command = is_among(first, COMMANDS) && !second.starts_with(['=', '(']) || first.starts_with("./");
    (is_command || line.contains("; do") || line.contains("; then")).then_some(SHELL_TEXT)
}

fn syntax(line: &str) -> &'static str {
    if line.contains("${") && line.contains('`') {
        r"In a template, ${…} is JavaScript. For the shell's own, write \${…}."
    } else {
        "Nothing ran. Correct that line and send the script again."
    }
}

fn exception(message: &str, line: &str) -> String {
    if let Some(name) = message.strip_prefix("ReferenceError: ").and_then(|rest| rest.strip_suffix(" is not defined")) {
        return undefined_name(name, line);
    }
    if message.ends_with("' is read-only") {
        return "If it is a const, declare it with let.".to_owned();
    }
    if message.contains("A script cannot import") {
        return NO_MODULES.to_owned();
    }
    if message.contains("call stack size exceeded") || message.contains("stack overflow") {
        return format!(
            "The stack limit is {} MiB. Use a loop in place of deep recursion, or less nested data.",
            STACK_BYTES / MIB
        );
    }
    String::new()
}

fn undefined_name(name: &str, line: &str) -> String {
    let is_shell_variable = line.contains(&format!("${{{name}}}")) && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_called = line.contains(&format!("{name}("));
    match name {
        _ if is_shell_variable => format!(
            r"In a template, ${{{name}}} is JavaScript. For the shell's variable, write ${name} or \${{{name}}}."
        ),
        _ if is_called && (is_among(name, HOST_TOOLS) || names::split(name).is_some()) => {
            format!("Write await tools.{name}({{ … }}).")
        }
        "Grep" | "Glob" => "Write await tools.grep({ pattern }) or await tools.find({ pattern }).".to_owned(),
        _ if is_among(name, NODE_NAMES) && (is_called || line.contains(&format!("{name}."))) => NO_MODULES.to_owned(),
        "fetch" | "XMLHttpRequest" | "WebSocket" => NO_NETWORK.to_owned(),
        "process" | "__dirname" | "__filename" => NO_PROCESS.to_owned(),
        "print" | "len" | "True" | "False" | "None" => PYTHON_TEXT.to_owned(),
        "sleep" => "Write await new Promise(resolve => setTimeout(resolve, ms)).".to_owned(),
        _ => other_language(line)
            .unwrap_or("Declare it first. Variables do not last between scripts; store(key, value) and load(key) do.")
            .to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_has_its_advice() {
        let undefined = |name: &str| Kind::Thrown(format!("ReferenceError: {name} is not defined"));
        let syntax = || Kind::Syntax(String::new());
        let cases = [
            (syntax(), "git log --oneline"),
            (syntax(), "for row in rows:"),
            (syntax(), "await $`echo ${x:-y}`"),
            (syntax(), "let a = ("),
            (undefined("pwd"), "pwd"),
            (undefined("HOME"), "await $`ls ${HOME}`"),
            (undefined("Read"), "await Read({})"),
            (undefined("fs"), "fs.readFileSync(a)"),
            (undefined("path"), "text(path)"),
            (undefined("fetch"), "fetch(url)"),
            (undefined("process"), "process.cwd()"),
            (Kind::Timeout(1), "limit"),
            (Kind::Heap(1), "limit"),
            (Kind::Calls(1), "limit"),
        ];
        let advice =
            cases.map(|(kind, code)| format!("{code}\n  {}\n", next_step(&kind.at(code, 0), code, &Host::example())));
        insta::assert_snapshot!(advice.concat());
    }
}
