//! Which of a server's tools its config leaves on.

use regex_lite::Regex;

#[derive(Clone, Debug)]
pub enum Pattern {
    Exact(String),
    Wild(Regex),
}

impl Pattern {
    /// `*` stands for any text, and `?` for one character.
    pub fn wild(text: &str) -> Self {
        let source = regex_lite::escape(text).replace(r"\*", ".*").replace(r"\?", ".");
        let regex = text.contains(['*', '?']).then(|| Regex::new(&format!("(?s)^{source}$")).ok());
        regex.flatten().map_or_else(|| Self::Exact(text.to_owned()), Self::Wild)
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(text) => text == name,
            Self::Wild(regex) => regex.is_match(name),
        }
    }
}

/// A name as Claude Code and OpenCode spell it in their rules.
pub fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// Patterns that turn tools on (`true`) or off. The last that matches decides, and a tool that none matches is on.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Where it is set, the patterns are about this prefix and then the tool's [`plain`] name.
    pub prefix: Option<String>,
    pub list: Vec<(Pattern, bool)>,
}

impl Rules {
    fn keep(&self, tool: &str) -> bool {
        let name = self.prefix.as_ref().map_or_else(|| tool.to_owned(), |prefix| format!("{prefix}{}", plain(tool)));
        self.list.iter().rev().find(|(pattern, _)| pattern.matches(&name)).is_none_or(|&(_, is_on)| is_on)
    }

    /// Whether a pattern such as `*` turns every tool off, with no exception after it.
    fn keep_none(&self) -> bool {
        let prefix = self.prefix.as_deref().unwrap_or_default();
        let covers_all = |pattern: &Pattern| matches!(pattern, Pattern::Wild(regex) if regex.as_str().ends_with(".*$") && regex.is_match(prefix));
        self.list.iter().rev().take_while(|(_, is_on)| !is_on).any(|(pattern, _)| covers_all(pattern))
    }
}

/// A tool is on only if every set of rules leaves it on.
#[derive(Clone, Debug, Default)]
pub struct ToolFilter(Vec<Rules>);

impl ToolFilter {
    pub fn keeps(&self, tool: &str) -> bool {
        self.0.iter().all(|rules| rules.keep(tool))
    }

    pub(super) fn keeps_none(&self) -> bool {
        self.0.iter().any(Rules::keep_none)
    }

    pub(super) fn narrow(&mut self, more: impl IntoIterator<Item = Rules>) {
        self.0.extend(more.into_iter().filter(|rules| !rules.list.is_empty()));
    }
}
