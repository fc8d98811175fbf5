//! Decides from the user's lists how each MCP tool is shown, and which tools scripts may not call.

mod entries;
pub mod plan;

use globset::{Glob, GlobMatcher};
use serde_json::Value;

use crate::catalog::names;
use crate::text::quoted;

pub(crate) const OWN_TOOL: &str = "mcp__codemode__codemode";

crate::channel! {
    /// The settings, as the host gave them.
    #[derive(Default)]
    #[serde(default)]
    pub struct Lists {
        /// What neither the model nor a script may see.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub mcp_hidden: Value,
        /// What is listed as signatures, for scripts.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub mcp_codemode: Value,
        /// What waits for tool search.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub mcp_deferred: Value,
        /// What is sent whole in every request.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub mcp_direct: Value,
        /// What the model may call and a script may not.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub script_denied: Value,
    }

    /// In the order that decides between patterns.
    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Mode {
        /// Neither the model nor a script sees it.
        Hidden,
        /// It is listed as a signature, for scripts.
        Codemode,
        /// It waits for tool search.
        Deferred,
        /// It is sent whole in every request.
        Direct,
    }

    /// Where one tool goes, and why.
    #[derive(PartialEq)]
    pub struct Placement {
        /// Where it goes.
        pub mode: Mode,
        /// The entry that decided it, as it was typed.
        pub entry: String,
    }
}

/// What keeps the settings from being applied.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Mistake {
    /// An entry, and the two lists that both have it.
    #[error("{} is listed twice: in {} and in {}. Keep one.", quoted(.0), .1, .2)]
    Twice(String, &'static str, &'static str),
    /// An entry, its list, and why it does not parse.
    #[error("{} in {} is not a valid pattern: {}.", quoted(.0), .1, .2)]
    Pattern(String, &'static str, String),
}

/// How an entry matched a tool, strongest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Tool,
    Pattern,
    Server,
}

struct Rule {
    typed: String,
    list: &'static str,
    /// `None` for `scriptDenied`.
    mode: Option<Mode>,
    name: String,
    pattern: Option<GlobMatcher>,
}

/// A tool's name and its server's, as entries spell them.
struct Subject {
    name: String,
    server: Option<String>,
}

impl Subject {
    fn new(tool: &str) -> Self {
        Self { name: entries::normalize(tool), server: names::server_of(tool).map(entries::normalize) }
    }
}

impl Rule {
    fn new(typed: String, list: &'static str, mode: Option<Mode>) -> Result<Self, Mistake> {
        let name = entries::normalize(&typed);
        if mode.is_none() && typed.contains('(') {
            return Err(Mistake::Pattern(
                typed,
                list,
                "it takes whole tools; use a permission rule for arguments".into(),
            ));
        }
        match name.contains(['*', '?', '[', ']', '{', '}']).then(|| Glob::new(&name)).transpose() {
            Ok(glob) => Ok(Self { typed, list, mode, name, pattern: glob.map(|glob| glob.compile_matcher()) }),
            Err(error) => Err(Mistake::Pattern(typed, list, error.kind().to_string())),
        }
    }

    fn matches(&self, subject: &Subject) -> Option<Match> {
        match &self.pattern {
            Some(pattern) => subject
                .server
                .iter()
                .chain([&subject.name])
                .any(|name| pattern.is_match(name))
                .then_some(Match::Pattern),
            None if self.name == subject.name => Some(Match::Tool),
            None => (subject.server.as_ref() == Some(&self.name)).then_some(Match::Server),
        }
    }
}

/// The settings, compiled.
pub struct Rules(Vec<Rule>);

impl Rules {
    /// Gives every mistake, so that the user can mend them at once.
    pub fn new(lists: &Lists) -> Result<Self, Vec<Mistake>> {
        let lists = [
            ("mcpHidden", Some(Mode::Hidden), &lists.mcp_hidden),
            ("mcpCodemode", Some(Mode::Codemode), &lists.mcp_codemode),
            ("mcpDeferred", Some(Mode::Deferred), &lists.mcp_deferred),
            ("mcpDirect", Some(Mode::Direct), &lists.mcp_direct),
            ("scriptDenied", None, &lists.script_denied),
        ];
        let (mut rules, mut mistakes) = (Vec::<Rule>::new(), Vec::new());
        for (list, mode, value) in lists {
            for rule in entries::split(value).into_iter().map(|typed| Rule::new(typed, list, mode)) {
                match rule {
                    Ok(rule) => match rules
                        .iter()
                        .find(|other| other.name == rule.name && other.mode.is_some() == mode.is_some())
                    {
                        Some(other) => mistakes.push(Mistake::Twice(rule.typed, other.list, list)),
                        None => rules.push(rule),
                    },
                    Err(mistake) => mistakes.push(mistake),
                }
            }
        }
        if mistakes.is_empty() { Ok(Self(rules)) } else { Err(mistakes) }
    }

    /// `None` leaves the tool where the host puts it.
    pub fn place(&self, tool: &str) -> Option<Placement> {
        let subject = Some(Subject::new(tool)).filter(|subject| subject.server.is_some() && tool != OWN_TOOL)?;
        let matching = self.0.iter().filter_map(|rule| Some((rule.matches(&subject)?, rule.mode?, &rule.typed)));
        matching.min().map(|(_, mode, entry)| Placement { mode, entry: entry.clone() })
    }

    /// Whether scripts may not call `tool`.
    pub fn denies_scripts(&self, tool: &str) -> bool {
        let subject = Subject::new(tool);
        self.0.iter().any(|rule| rule.mode.is_none() && rule.matches(&subject).is_some())
    }

    /// Whether all of a server is hidden. One without tools is, if any tool that it gained would be.
    pub fn hides_server(&self, server: &str, tools: &[&str]) -> bool {
        let server = entries::normalize(server);
        let is_hidden = |tool: &str| self.place(tool).is_some_and(|placement| placement.mode == Mode::Hidden);
        let mut own = tools.iter().filter(|tool| Subject::new(tool).server.as_ref() == Some(&server)).peekable();
        if own.peek().is_none() { is_hidden(&names::join(&server, "0")) } else { own.all(|tool| is_hidden(tool)) }
    }

    /// A warning for each entry that matches none of `tools`.
    pub fn unmatched(&self, tools: &[&str]) -> Vec<String> {
        let subjects: Vec<_> = tools.iter().filter(|&&tool| tool != OWN_TOOL).map(|tool| Subject::new(tool)).collect();
        let applies = |rule: &Rule, subject: &Subject| {
            (rule.mode.is_none() || subject.server.is_some()) && rule.matches(subject).is_some()
        };
        let unused = self.0.iter().filter(|rule| !subjects.iter().any(|subject| applies(rule, subject)));
        unused.map(|rule| format!("{} in {} matches no connected tool.", quoted(&rule.typed), rule.list)).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rules(lists: Value) -> Result<Rules, Vec<Mistake>> {
        Rules::new(&serde_json::from_value(lists).unwrap())
    }

    #[test]
    fn a_tool_beats_a_pattern_which_beats_a_server() {
        let lists = json!({ "mcpHidden": "mail, mail__trash_*", "mcpDirect": "mail__trash_draft, mail__*_all", "mcpDeferred": "*_prod" });
        let rules = rules(lists).unwrap();
        let cases = [
            ("mcp__mail__send", Some(Mode::Hidden)),
            ("mcp__mail__list_all", Some(Mode::Direct)),
            ("mcp__mail__trash_all", Some(Mode::Hidden)),
            ("mcp__mail__trash_draft", Some(Mode::Direct)),
            ("mcp__db_prod__query", Some(Mode::Deferred)),
            ("mcp__mailer__send", None),
        ];
        for (tool, mode) in cases {
            assert_eq!(rules.place(tool).map(|placement| placement.mode), mode, "{tool}");
        }
        assert!(!rules.hides_server("mail", &["mcp__mail__send", "mcp__mail__list_all"]));
        assert!(rules.hides_server("mail", &[]));
    }

    #[test]
    fn a_star_spares_codemode_and_the_hosts_own_tools() {
        let rules = rules(json!({ "mcpHidden": "*", "scriptDenied": "Web*" })).unwrap();
        assert_eq!((rules.place(OWN_TOOL), rules.place("Read")), (None, None));
        assert!(rules.denies_scripts("WebFetch") && !rules.denies_scripts("Read"));
        assert_eq!(rules.unmatched(&[OWN_TOOL, "WebFetch"]), [r#""*" in mcpHidden matches no connected tool."#]);
    }

    #[test]
    fn mistakes_name_the_entry_and_its_lists() {
        let mistakes =
            rules(json!({ "mcpHidden": "db", "mcpDirect": "mcp__db, x[", "scriptDenied": "db, Bash(rm *)" }))
                .err()
                .unwrap();
        insta::assert_snapshot!(mistakes.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"), @r#"
        "mcp__db" is listed twice: in mcpHidden and in mcpDirect. Keep one.
        "x[" in mcpDirect is not a valid pattern: unclosed character class; missing ']'.
        "Bash(rm *)" in scriptDenied is not a valid pattern: it takes whole tools; use a permission rule for arguments.
        "#);
    }
}
