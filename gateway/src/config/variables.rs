//! Fills in the placeholders that clients allow in a server's entry.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{fs, io};

use regex_lite::Regex;

use crate::environment::Environment;

#[derive(Debug, thiserror::Error)]
pub enum Unfilled {
    #[error("the environment variable {0} is not set")]
    Unset(String),
    #[error("only its client can fill in ${{{0}}}; use an environment variable")]
    Prompt(String),
    #[error("cannot read {}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
}

/// Other uses of `${…}`, such as those in an `sh -c` argument, are left as they are.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\$\{(?:env:)?(?<name>[A-Za-z_]\w*|/)(?::-(?<default>[^}]*))?\}",
        r"\$\{(?<prompt>(?:input|command|config):[^}]*)\}",
        r"\{env:(?<opencode>\w+)\}",
        r"\{file:(?<file>[^}]+)\}",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

/// The names that Cursor and VS Code define.
fn editor_variable(name: &str, environment: &Environment) -> Option<String> {
    let value = match name {
        "userHome" => environment.home.as_os_str(),
        "workspaceFolder" => environment.cwd.as_os_str(),
        "workspaceFolderBasename" => environment.cwd.file_name()?,
        "pathSeparator" | "/" => "/".as_ref(),
        _ => return None,
    };
    Some(value.to_string_lossy().into_owned())
}

pub fn variable(name: &str, environment: &Environment) -> Result<String, Unfilled> {
    let value = editor_variable(name, environment).or_else(|| environment.variables.get(name).cloned());
    value.ok_or_else(|| Unfilled::Unset(name.to_owned()))
}

pub fn fill(text: &str, environment: &Environment) -> Result<String, Unfilled> {
    let mut filled = String::new();
    let mut copied = 0;
    for found in PLACEHOLDER.captures_iter(text) {
        let part = |name| found.name(name).map(|part| part.as_str());
        let whole = found.get(0).expect("a match has a group 0");
        filled += &text[copied..whole.start()];
        copied = whole.end();
        filled += &if let Some(name) = part("name").or(part("opencode")) {
            match (variable(name, environment), part("default")) {
                (Ok(value), _) if !value.is_empty() => value,
                (_, Some(default)) => default.to_owned(),
                (empty_or_unset, None) => empty_or_unset?,
            }
        } else if let Some(path) = part("file").map(|path| environment.path(path)) {
            fs::read_to_string(&path).map_err(|error| Unfilled::File(path, error))?.trim().to_owned()
        } else {
            return Err(Unfilled::Prompt(part("prompt").unwrap_or_default().to_owned()));
        };
    }
    Ok(filled + &text[copied..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::environment::with_variables;

    #[test]
    fn each_clients_spelling_is_filled_or_named() {
        let environment = with_variables(&[("A", "1"), ("EMPTY", "")]);
        let cases = [
            ("${A}-${env:A}-{env:A}", "1-1-1"),
            ("${A:-x} ${B:-http://x:1} ${EMPTY:-y} <${EMPTY}${B:-}>", "1 http://x:1 y <>"),
            ("${userHome}${/}${workspaceFolderBasename} ${workspaceFolder}", "/h/app /w/app"),
            ("$A ${1} ${A%x} {\"a\":1} ${", "$A ${1} ${A%x} {\"a\":1} ${"),
            ("${B}", "the environment variable B is not set"),
            ("${input:key}", "only its client can fill in ${input:key}; use an environment variable"),
            ("{file:~/key}", "cannot read /h/key: No such file or directory (os error 2)"),
        ];
        for (text, expected) in cases {
            assert_eq!(fill(text, &environment).unwrap_or_else(|error| error.to_string()), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_goes_in_as_it_is(before in "[^${]{0,9}", value in r"(\$\{A\}|\$1|\{file:x\}|.){0,6}", after in "[^${]{0,9}") {
            let filled = fill(&format!("{before}${{A}}{after}"), &with_variables(&[("A", &value)])).unwrap();
            prop_assert_eq!(filled, format!("{before}{value}{after}"));
        }
    }
}
