//! The user's word on which names hold credentials, before the usual judgement.

pub use codemode_shared::credentials::Hidden;
use codemode_shared::credentials::{SHORTEST_IN_ERRORS, judge};
use globset::{GlobBuilder, GlobMatcher};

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
        if self.adds(name) { Hidden::Everywhere } else { judge(name, value, is_configured) }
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
