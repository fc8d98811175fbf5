//! Keeps credentials out of everything that comes back from a server.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;
use url::Url;

use crate::config::Transport;
use crate::environment::Environment;
use crate::wording::HIDDEN;

/// Shorter values turn up in ordinary text by chance.
const SHORTEST_IN_ERRORS: usize = 4;
const SHORTEST_IN_DATA: usize = 8;
/// Lower-case letters up to this many are taken for a word, such as the password `postgres`.
const LONGEST_WORD: usize = 15;

/// Hiding too much would spoil data but only blurs an error, so errors lose more.
#[derive(Default)]
pub struct Secrets {
    in_data: Vec<String>,
    in_errors: Vec<String>,
}

fn names_a_credential(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let anywhere = "token|secret|passw|passphrase|credential|cookie|authorization";
        Regex::new(&format!(r"(?i){anywhere}|key$|(^|[-_])(pat|pass|auth|sig)$|[-_]pwd$"))
            .expect("the pattern is valid")
    });
    NAME.is_match(name)
}

fn is_distinctive(value: &str) -> bool {
    let is_word = value.len() <= LONGEST_WORD && value.bytes().all(|byte| byte.is_ascii_lowercase());
    value.len() >= SHORTEST_IN_DATA && !is_word
}

impl Secrets {
    /// Servers inherit the gateway's environment, so its credentials count too.
    pub fn new<'a>(transports: impl Iterator<Item = &'a Transport>, environment: &Environment) -> Self {
        let mut secrets = Self::default();
        environment.variables.iter().for_each(|(name, value)| secrets.inspect(name, value));
        for transport in transports {
            let values = match transport {
                Transport::Stdio { args, env, .. } => {
                    secrets.inspect_arguments(args);
                    env
                }
                Transport::Http { url, headers } => {
                    secrets.inspect("", url);
                    // Some hosts put the credential in the path.
                    let after_host = url.split(['/', '?', '&', '=']).skip(3);
                    after_host.chain([url.as_str()]).for_each(|part| secrets.add(part, false));
                    headers
                }
            };
            for (name, value) in values {
                secrets.inspect(name, value);
                secrets.add(value, false);
            }
        }
        for list in [&mut secrets.in_data, &mut secrets.in_errors] {
            // Longest first, so that a secret that holds another goes whole.
            list.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
            list.dedup();
        }
        secrets
    }

    /// `--token X`, `--token=X`, `-e TOKEN=X` and `--header "Authorization: X"`.
    fn inspect_arguments(&mut self, args: &[String]) {
        let mut flag = "";
        for arg in args {
            self.inspect(flag, arg);
            let pair = arg.split_once(['=', ':']);
            if let Some((name, value)) = pair {
                self.inspect(name, value);
            }
            flag = if arg.starts_with('-') && pair.is_none() { arg } else { "" };
        }
    }

    fn inspect(&mut self, name: &str, value: &str) {
        if let Ok(url) = Url::parse(value)
            && url.has_host()
        {
            self.add(url.password().unwrap_or_default(), true);
            url.query_pairs()
                .filter(|(name, _)| names_a_credential(name))
                .for_each(|(_, value)| self.add(&value, true));
        } else if names_a_credential(name) {
            let scheme = ["Bearer ", "bearer ", "Basic ", "Token ", "token "];
            self.add(scheme.iter().find_map(|scheme| value.trim().strip_prefix(scheme)).unwrap_or(value), true);
        }
    }

    fn add(&mut self, value: &str, is_credential: bool) {
        let value = value.trim();
        if value.starts_with('/') && Path::new(value).parent().is_some_and(|up| up != "/" && up.exists()) {
            return;
        }
        // Many servers answer with JSON inside their text.
        let json = Value::from(value).to_string();
        let forms = [value.to_owned(), json[1..json.len() - 1].to_owned()];
        if is_credential && is_distinctive(value) {
            self.in_data.extend(forms.clone());
        }
        if is_distinctive(value) || (is_credential && value.len() >= SHORTEST_IN_ERRORS) {
            self.in_errors.extend(forms);
        }
    }

    pub fn hide_in_error(&self, text: &str) -> String {
        hide(text, &self.in_errors).unwrap_or_else(|| text.to_owned())
    }

    pub fn hide_in_data(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Some(hidden) = hide(text, &self.in_data) {
                    *text = hidden;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_data(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.hide_in_data(field));
                if fields.keys().any(|key| hide(key, &self.in_data).is_some()) {
                    let renamed = |(key, field): (String, Value)| (hide(&key, &self.in_data).unwrap_or(key), field);
                    *fields = std::mem::take(fields).into_iter().map(renamed).collect();
                }
            }
            _ => {}
        }
    }
}

/// `None` if there was nothing to hide. The text is split first, so that no secret is sought inside a marker.
fn hide(text: &str, secrets: &[String]) -> Option<String> {
    let at = secrets.iter().position(|secret| text.contains(secret))?;
    let rest = |piece: &str| hide(piece, &secrets[at + 1..]).unwrap_or_else(|| piece.to_owned());
    Some(text.split(&secrets[at]).map(rest).collect::<Vec<_>>().join(HIDDEN))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::environment::with_variables;

    fn stdio(args: &[&str], env: &[(&str, &str)]) -> Secrets {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        let transport = Transport::Stdio { command: "x".into(), args, env: with_variables(env).variables, cwd: None };
        Secrets::new([&transport].into_iter(), &Environment::default())
    }

    fn in_data(secrets: &Secrets, mut value: Value) -> Value {
        secrets.hide_in_data(&mut value);
        value
    }

    #[test]
    fn a_credential_is_found_wherever_a_config_can_hold_one() {
        let http = |url: &str, headers| {
            let transport = Transport::Http { url: url.into(), headers: with_variables(headers).variables };
            Secrets::new([&transport].into_iter(), &Environment::default())
        };
        let places = [
            stdio(&[], &[("GITHUB_PAT", "s3cr3t-value")]),
            stdio(&[], &[("DATABASE_URL", "postgres://me:s3cr3t-value@localhost/db")]),
            stdio(&["--api-key", "s3cr3t-value"], &[]),
            stdio(&["--token=s3cr3t-value"], &[]),
            stdio(&["--header", "Authorization: Bearer s3cr3t-value"], &[]),
            http("http://localhost/mcp?apiKey=s3cr3t-value", &[]),
            http("http://localhost/mcp", &[("Authorization", "Bearer s3cr3t-value")]),
            Secrets::new([].into_iter(), &with_variables(&[("SOME_TOKEN", "s3cr3t-value")])),
        ];
        for (at, secrets) in places.iter().enumerate() {
            assert_eq!(
                in_data(secrets, json!({ "s3cr3t-value": ["s3cr3t-value"] })),
                json!({ HIDDEN: [HIDDEN] }),
                "{at}"
            );
        }
    }

    #[test]
    fn settings_paths_and_plain_words_stay_in_data() {
        let secrets =
            stdio(&[], &[("REGION", "eu-west-1"), ("PASSWORD", "postgres"), ("TOKEN_FILE", "/tmp/token.txt")]);
        let text = "eu-west-1 postgres /tmp/token.txt";
        assert_eq!(in_data(&secrets, json!(text)), json!(text));
        assert_eq!(secrets.hide_in_error(text), format!("{HIDDEN} {HIDDEN} /tmp/token.txt"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_credential_goes_whole_also_from_json_text(secret in r#"[A-Z][A-Z0-9"\\é]{7,20}"#, around in "[a-z ]{0,9}") {
            let secrets = stdio(&[], &[("A_KEY", &secret), ("B_KEY", &secret[..1].repeat(30)), ("C_KEY", "hidden")]);
            let text = json!([format!("{around}{secret}{around}")]).to_string();
            prop_assert_eq!(in_data(&secrets, json!(text)), json!(format!("[\"{around}{HIDDEN}{around}\"]")));
            prop_assert_eq!(secrets.hide_in_error(&secret), HIDDEN);
        }
    }
}
