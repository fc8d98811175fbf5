//! Tells a credential from a setting, by its name and by how its value looks.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex_lite::Regex;

/// Shorter values turn up in ordinary text by chance.
const SHORTEST_IN_ERRORS: usize = 4;
const SHORTEST_IN_DATA: usize = 8;
/// Up to this many lower-case letters, or digits, are taken for a word or a number, such as the password `postgres`.
const LONGEST_WORD: usize = 15;

/// The user's own word on which names hold credentials.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SecretNames {
    /// Hide the value of this variable, header or flag in what servers send back (a glob; repeatable)
    #[arg(long, value_name = "NAME", value_parser = pattern)]
    secret: Vec<GlobMatcher>,
    /// Never hide the value of this variable, header or flag (a glob; repeatable)
    #[arg(long, value_name = "NAME", value_parser = pattern)]
    not_secret: Vec<GlobMatcher>,
}

fn pattern(text: &str) -> Result<GlobMatcher, globset::Error> {
    // People also write a list, as in `A,B`.
    let names: Vec<_> = text.split(',').map(|name| name.trim().trim_start_matches('-')).collect();
    let glob = if text.contains('{') { text.to_owned() } else { format!("{{{}}}", names.join(",")) };
    Ok(GlobBuilder::new(&glob).case_insensitive(true).build()?.compile_matcher())
}

/// Hiding too much would spoil data but only blurs an error, so errors lose more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hidden {
    Nowhere,
    InErrors,
    Everywhere,
}

enum Suspicion {
    None,
    /// The name may mean a credential, as `OPENAI_KEY` does, or not, as `DEFAULT_KEY`.
    Possible,
    Certain,
}

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn suspicion(name: &str) -> Suspicion {
    const WORDS: &str = "token|secret|password|passwd|passphrase|credentials?|cookies?|authorization";
    static HUMP: LazyLock<Regex> = LazyLock::new(|| regex("([a-z0-9])([A-Z])|[^A-Za-z0-9]"));
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let data = "project|space|issue|partition|sort|primary|foreign|cache|object|row|routing|public|publishable";
        let about = "file|path|dir|url|uri|endpoint|name|id|arn|type|mode|method|header|env|var|limit|ttl|sock";
        regex(&format!("(^|_)({data})_?key$|_({about})$"))
    });
    static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = "api|access|secret|private|license|master|signing|encryption|auth|subscription|admin";
        regex(&format!("({WORDS}|({kinds})_?key|(^|_)(pat|pass|sig|signature)|_pwd)(_?[0-9]+)?$"))
    });
    static POSSIBLE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("({WORDS}|key|auth|(^|_)pat)s?(_|$)")));
    let words = HUMP.replace_all(name, "${1}_${2}").to_lowercase();
    match words.trim_matches('_') {
        words if !POSSIBLE.is_match(words) && !CERTAIN.is_match(words) || SETTING.is_match(words) => Suspicion::None,
        words if CERTAIN.is_match(words) => Suspicion::Certain,
        _ => Suspicion::Possible,
    }
}

/// Whether a machine seems to have made the value up: it mixes letters with digits, or runs longer than any word.
fn looks_generated(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic);
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    value.len() >= 12 && runs.any(|run| run.len() >= 20 || (run.len() >= 6 && is_mixed(run)))
}

fn could_be_data(value: &str) -> bool {
    let is_plain =
        value.bytes().all(|byte| byte.is_ascii_lowercase()) || value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() < SHORTEST_IN_DATA || (value.len() <= LONGEST_WORD && is_plain)
}

impl SecretNames {
    pub fn exempts(&self, name: &str) -> bool {
        self.not_secret.iter().any(|pattern| pattern.is_match(name.trim_start_matches('-')))
    }

    pub fn adds(&self, name: &str) -> bool {
        self.secret.iter().any(|pattern| pattern.is_match(name.trim_start_matches('-')))
    }

    /// `is_configured` is whether a server's entry holds the value, and not just the gateway's environment.
    pub fn judge(&self, name: &str, value: &str, is_configured: bool) -> Hidden {
        if value.len() < SHORTEST_IN_ERRORS || self.exempts(name) {
            return Hidden::Nowhere;
        }
        match suspicion(name) {
            _ if self.adds(name) => Hidden::Everywhere,
            Suspicion::Certain if could_be_data(value) => Hidden::InErrors,
            Suspicion::Certain => Hidden::Everywhere,
            Suspicion::Possible if looks_generated(value) => Hidden::Everywhere,
            _ if is_configured && looks_generated(value) => Hidden::InErrors,
            _ => Hidden::Nowhere,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_told_from_a_credential() {
        const RANDOM: &str = "9f8e7d6c5b4a3210";
        for (name, value, hidden) in [
            ("JIRA_PROJECT_KEY", "PLATFORM", Hidden::Nowhere),
            ("DEFAULT_KEY", "customer_id", Hidden::Nowhere),
            ("MAX_TOKENS", "10000000", Hidden::Nowhere),
            ("TOKENIZER", "cl100k_base", Hidden::Nowhere),
            ("SECRET_NAME", "prod/database", Hidden::Nowhere),
            ("MCP_AUTH", "api_token", Hidden::Nowhere),
            ("AWS_REGION", "ap-southeast-2", Hidden::Nowhere),
            ("PWD", "some-Folder", Hidden::Nowhere),
            ("PASSWORD", "postgres", Hidden::InErrors),
            ("DB_PASS", "12345678", Hidden::InErrors),
            ("sortKey", RANDOM, Hidden::InErrors),
            ("WORKSPACE", RANDOM, Hidden::InErrors),
            ("PGPASSWORD", "correct horse", Hidden::Everywhere),
            ("X-Api-Key", "Plain-Words", Hidden::Everywhere),
            ("--apikey", "Plain-Words", Hidden::Everywhere),
            ("clientSecret2", "Plain-Words", Hidden::Everywhere),
            ("OPENAI_KEY", RANDOM, Hidden::Everywhere),
            ("GITHUB_TOKEN_WORK", RANDOM, Hidden::Everywhere),
        ] {
            assert_eq!(SecretNames::default().judge(name, value, true), hidden, "{name}");
        }
    }

    #[test]
    fn the_user_adds_and_exempts_names() {
        let [secret, not_secret] = ["pin, my_*", "MY_TOKEN"].map(|text| vec![pattern(text).unwrap()]);
        let names = SecretNames { secret, not_secret };
        let judged = ["--pin", "MY_WORD", "MY_TOKEN"].map(|name| names.judge(name, "word", false));
        assert_eq!(judged, [Hidden::Everywhere, Hidden::Everywhere, Hidden::Nowhere]);
    }
}
