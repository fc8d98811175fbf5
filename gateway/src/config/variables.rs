//! Fills in the placeholders in a server's entry, as the entry's own client would.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::file;
use super::locations::Client;
use crate::environment::Environment;

#[derive(Debug, thiserror::Error)]
pub enum Unfilled {
    #[error("the environment variable {0} is not set")]
    Unset(String),
    #[error("only its client can fill in ${{{0}}}; use an environment variable")]
    Prompt(String),
    #[error("a !command value is not supported; put the value in an environment variable")]
    Command,
    #[error("cannot read {}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
}

/// Where in an entry a text stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Program,
    /// An argument, a URL or a path.
    Word,
    /// The value of a variable, a header or a sign-in setting.
    Value,
}

/// What becomes of a placeholder whose variable is not set.
#[derive(Clone, Copy)]
enum WhenUnset {
    Fail,
    Keep,
    Drop,
}

/// Other uses of `${…}`, such as those in an `sh -c` argument, are left as they are.
const BRACED: &str = r"\$\{(?:env:)?(?<braced>[A-Za-z_]\w*|/)(?::-(?<default>[^}]*))?\}";
const BARE: &str = r"\$(?<bare>[A-Za-z_]\w*)";
const PROMPT: &str = r"\$\{(?<prompt>(?:input|command|config):[^}]*)\}";
const OPENCODE: &str = r"\{env:(?<opencode>\w+)\}|\{file:(?<file>[^}]+)\}";
const ESCAPE: &str = r"\$(?<escaped>[$!])";

fn any_of(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|")).expect("the pattern is valid")
}

/// The placeholders that a client reads at a place, or `None` if it takes the text as it is.
fn syntax(client: Option<Client>, place: Place) -> Option<(&'static Regex, WhenUnset)> {
    static OF_ANY: LazyLock<Regex> = LazyLock::new(|| any_of(&[BRACED, PROMPT, OPENCODE]));
    static OF_CLAUDE_CODE: LazyLock<Regex> = LazyLock::new(|| any_of(&[BRACED]));
    static OF_GEMINI: LazyLock<Regex> = LazyLock::new(|| any_of(&[BRACED, BARE]));
    static OF_OPENCODE: LazyLock<Regex> = LazyLock::new(|| any_of(&[OPENCODE]));
    static OF_PI: LazyLock<Regex> = LazyLock::new(|| any_of(&[ESCAPE, BRACED, BARE]));
    Some(match (client, place) {
        (Some(Client::Gemini), Place::Value) => (&OF_GEMINI, WhenUnset::Drop),
        (Some(Client::Gemini), _) => (&OF_GEMINI, WhenUnset::Keep),
        // No program is really named `${…}`, so to fill that in takes no meaning away.
        (None | Some(Client::Cursor | Client::All), _) | (_, Place::Program) => (&OF_ANY, WhenUnset::Fail),
        (Some(Client::ClaudeCode), _) => (&OF_CLAUDE_CODE, WhenUnset::Keep),
        (Some(Client::Opencode), _) => (&OF_OPENCODE, WhenUnset::Drop),
        (Some(Client::Pi), Place::Value) => (&OF_PI, WhenUnset::Fail),
        (Some(Client::ClaudeDesktop | Client::Codex | Client::Pi), _) => return None,
    })
}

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

/// Fills in one entry.
pub struct Variables<'a> {
    pub environment: &'a Environment,
    pub client: Option<Client>,
    /// `{file:…}` is relative to this.
    config_folder: &'a Path,
    unset: RefCell<BTreeSet<String>>,
}

impl<'a> Variables<'a> {
    pub fn new(client: Option<Client>, config: &'a Path, environment: &'a Environment) -> Self {
        Self { environment, client, config_folder: config.parent().unwrap_or(config), unset: RefCell::default() }
    }

    /// The variables that were not set, where the client goes on without them.
    pub fn into_unset(self) -> BTreeSet<String> {
        self.unset.into_inner()
    }

    pub fn get(&self, name: &str) -> Result<String, Unfilled> {
        let value = editor_variable(name, self.environment).or_else(|| self.environment.variables.get(name).cloned());
        value.ok_or_else(|| Unfilled::Unset(name.to_owned()))
    }

    pub fn fill(&self, text: &str, place: Place) -> Result<String, Unfilled> {
        if self.client == Some(Client::Pi) && place == Place::Value && text.starts_with('!') {
            return Err(Unfilled::Command);
        }
        let Some((pattern, when_unset)) = syntax(self.client, place) else { return Ok(text.to_owned()) };
        let mut filled = String::new();
        let mut copied = 0;
        for found in pattern.captures_iter(text) {
            let whole = found.get(0).expect("a match has a group 0");
            filled += &text[copied..whole.start()];
            filled += &self.value_of(&found, when_unset)?;
            copied = whole.end();
        }
        Ok(filled + &text[copied..])
    }

    fn value_of(&self, found: &Captures<'_>, when_unset: WhenUnset) -> Result<String, Unfilled> {
        let part = |name| found.name(name).map(|part| part.as_str());
        if let Some(path) = part("file").map(|path| self.config_folder.join(self.environment.expand_home(path))) {
            return Ok(file::read_text(&path).map_err(|error| Unfilled::File(path, error))?.trim().to_owned());
        }
        let Some(name) = part("braced").or(part("bare")).or(part("opencode")) else {
            let prompt = || Unfilled::Prompt(found["prompt"].to_owned());
            return part("escaped").map(str::to_owned).ok_or_else(prompt);
        };
        let stand_in = match (self.get(name), part("default"), when_unset) {
            (Ok(value), ..) if !value.is_empty() => return Ok(value),
            (_, Some(default), _) => return Ok(default.to_owned()),
            (Err(_), None, WhenUnset::Keep) => &found[0],
            (Err(_), None, WhenUnset::Drop) => "",
            (empty_or_unset, None, _) => return empty_or_unset,
        };
        self.unset.borrow_mut().insert(name.to_owned());
        Ok(stand_in.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::environment::with_variables;

    fn fill(text: &str, environment: &Environment) -> Result<String, Unfilled> {
        Variables::new(None, Path::new("/c/servers.json"), environment).fill(text, Place::Word)
    }

    #[test]
    fn a_client_reads_its_own_spelling_and_no_other() {
        let environment = with_variables(&[("A", "1")]);
        for (client, place, text, expected) in [
            (Client::ClaudeCode, Place::Word, "${A} $A {env:A} ${B} ${B:-2}", "1 $A {env:A} ${B} 2"),
            (Client::Codex, Place::Value, "${A} $A {env:A} ${B}", "${A} $A {env:A} ${B}"),
            (Client::Gemini, Place::Word, "${A} $A {env:A} $B", "1 1 {env:A} $B"),
            (Client::Gemini, Place::Value, "$A<$B>", "1<>"),
            (Client::Opencode, Place::Value, "${A} {env:A} <{env:B}>", "${A} 1 <>"),
            (Client::Pi, Place::Value, "$! ${A} $A $${A}", "! 1 1 ${A}"),
            (Client::Pi, Place::Word, "!${A} $A", "!${A} $A"),
        ] {
            let variables = Variables::new(Some(client), Path::new("/c/a.json"), &environment);
            assert_eq!(variables.fill(text, place).unwrap(), expected, "{client:?}");
        }
    }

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
            ("{file:key}", "cannot read /c/key: No such file or directory (os error 2)"),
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
