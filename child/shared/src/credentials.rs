//! Tells a credential from a setting, by its name and by how its value looks.

use std::ops::Range;

use crate::pattern;

/// Shorter values turn up in ordinary text by chance.
pub const SHORTEST_IN_ERRORS: usize = 4;
const SHORTEST_IN_DATA: usize = 8;
/// Up to this many lower-case letters, or digits, are taken for a word or a number, such as the password `postgres`.
const LONGEST_WORD: usize = 15;
const MARKER: &str = "[hidden]";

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

fn suspicion(name: &str) -> Suspicion {
    const WORDS: &str = "token|secret|password|passwd|passphrase|credentials?|cookies?|authorization";
    const DATA: &str = "project|space|issue|partition|sort|primary|foreign|cache|object|row|routing|public|publishable";
    const ABOUT: &str = "file|path|dir|url|uri|endpoint|name|id|arn|type|mode|method|header|env|var|limit|ttl|sock";
    const KINDS: &str = "api|access|secret|private|license|master|signing|encryption|auth|subscription|admin";
    let setting = pattern!(&format!("(^|_)({DATA})_?key$|_({ABOUT})$"));
    let certain = pattern!(&format!("({WORDS}|({KINDS})_?key|(^|_)(pat|pass|sig|signature)|_pwd)(_?[0-9]+)?$"));
    let possible = pattern!(&format!("({WORDS}|key|auth|(^|_)pat)s?(_|$)"));
    let words = pattern!("([a-z0-9])([A-Z])|[^A-Za-z0-9]").replace_all(name, "${1}_${2}").to_lowercase();
    match words.trim_matches('_') {
        words if !possible.is_match(words) && !certain.is_match(words) || setting.is_match(words) => Suspicion::None,
        words if certain.is_match(words) => Suspicion::Certain,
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

/// `is_configured` is whether a server's entry holds the value.
pub fn judge(name: &str, value: &str, is_configured: bool) -> Hidden {
    match suspicion(name) {
        _ if value.len() < SHORTEST_IN_ERRORS => Hidden::Nowhere,
        Suspicion::Certain if could_be_data(value) => Hidden::InErrors,
        Suspicion::Certain => Hidden::Everywhere,
        Suspicion::Possible if looks_generated(value) => Hidden::Everywhere,
        _ if is_configured && looks_generated(value) => Hidden::InErrors,
        _ => Hidden::Nowhere,
    }
}

/// Finds a password in a URL, and `name=value`, `name: value` or `--name value` as in a query, a command, a header or
/// JSON. Gives the name and the place of each, in order.
pub fn in_text(text: &str, judge: impl Fn(&str, &str) -> Hidden) -> Vec<(&str, Range<usize>)> {
    let lead = pattern!(concat!(
        r#"\w*://[^\s:/?#"']*:(?<password>[^\s/?#"]+)@|(?:-u|--user) '?[^\s:'"]+:(?<login>[^\s'"]+)"#,
        r#"|(?:(?<name>[\w-]+)\\?["']?[:=] ?|(?<flag>--[\w-]+) )\\?["']?(?i:(?:bearer|basic|token) )?"#,
    ));
    let ends_value = |c: char| c.is_whitespace() || "\"'\\&;,".contains(c);
    let (mut found, mut end) = (Vec::<(_, Range<usize>)>::new(), 0);
    for lead in lead.captures_iter(text) {
        let (name, place, least) = match lead.name("password").or(lead.name("login")) {
            Some(password) => ("password", password.range(), Hidden::InErrors),
            None => {
                let start = lead.get(0).map_or(0, |lead| lead.end());
                if end <= start {
                    end = text[start..].find(ends_value).map_or(text.len(), |length| start + length);
                }
                let name = lead.name("name").or(lead.name("flag")).map_or("", |name| name.as_str());
                // In `token: string`, a plain word is no credential.
                (name, start..end, Hidden::Everywhere)
            }
        };
        let is_new = found.last().is_none_or(|(_, last)| place.start >= last.end);
        if is_new && [least, Hidden::Everywhere].contains(&judge(name, &text[place.clone()])) {
            found.push((name, place));
        }
    }
    found
}

/// For the short form of a call that is shown to the model, which a script may have kept a token from.
pub fn hidden_in(call: &str) -> String {
    let mut text = call.to_owned();
    for (_, place) in in_text(call, |name, value| judge(name, value, false)).into_iter().rev() {
        text.replace_range(place, MARKER);
    }
    let by_prefix = pattern!(r"\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k[-_]|npm_|AKIA|eyJ)[\w.-]{16,}");
    by_prefix.replace_all(&text, MARKER).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_goes_from_a_call_and_the_rest_stays() {
        for call in [
            r#"{"command":"sh login.sh --token @ --user me"}"#,
            r#"{"command":"curl -H 'Authorization: Bearer @' localhost:8080/a"}"#,
            r#"{"command":"curl -u me:@ localhost"}"#,
            r#"{"content":"A=1\nAPI_KEY=@\nB=2"}"#,
            r#"{"api_key":"@","id":"9f8e7d6c5b4a3210"}"#,
        ] {
            assert_eq!(hidden_in(&call.replace('@', "a-S3CRET-1")), call.replace('@', MARKER));
        }
        assert_eq!(hidden_in(&format!("login ghp_{} now", "a1".repeat(10))), "login [hidden] now");
        for call in
            ["curl http://localhost:8080 --max-tokens 4096", "git push --force origin", "id -u a; token: string"]
        {
            assert_eq!(hidden_in(call), call);
        }
    }
}
