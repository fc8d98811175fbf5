//! Keeps credentials out of everything that comes back from a server.

mod arguments;
mod recognise;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::RwLock;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

pub use self::arguments::Found;
use self::recognise::Hidden;
pub use self::recognise::SecretNames;
use crate::config::Transport;
use crate::environment::Environment;
use crate::exact;
use crate::wording::HIDDEN;

struct Secret {
    text: String,
    marker: String,
    is_hidden_in_data: bool,
}

#[derive(Default)]
pub struct Secrets {
    names: SecretNames,
    /// Longest first, so that a secret that holds another goes whole.
    known: RwLock<Vec<Secret>>,
}

/// A marker may land inside JSON text, so the name in it has nothing that would need an escape.
fn marker(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric() && !" -_.".contains(c), "");
    format!("[{HIDDEN}: {name}]")
}

fn is_path(value: &str) -> bool {
    value.starts_with('/') && Path::new(value).parent().is_some_and(|up| up != "/" && up.exists())
}

/// As it is written, which is how a server repeats it. [`Url`] encodes it, and refuses a list of hosts.
fn password_in(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split(['/', '?', '#', ' ']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

impl Secrets {
    /// Servers inherit the gateway's environment, so its credentials count too.
    pub fn new<'a>(
        transports: impl Iterator<Item = &'a Transport>,
        names: SecretNames,
        environment: &Environment,
    ) -> Self {
        let secrets = Self { names, ..Self::default() };
        environment.variables.iter().for_each(|(name, value)| secrets.inspect(name, value, false));
        for transport in transports {
            let values = match transport {
                Transport::Stdio { args, env, .. } => {
                    secrets.inspect_arguments(args);
                    env
                }
                Transport::Http { url, headers } => {
                    secrets.inspect("url", url, false);
                    // Some hosts put the credential in the path.
                    url.split(['/', '?', '&', '=']).skip(3).for_each(|part| secrets.inspect("url", part, true));
                    headers
                }
            };
            values.iter().for_each(|(name, value)| secrets.inspect(name, value, true));
        }
        secrets
    }

    /// `--token X`, `--token=X`, `-e TOKEN=X` and `--header "Authorization: X"`.
    fn inspect_arguments(&self, args: &[String]) {
        let mut flag = "args";
        for arg in args {
            if !arg.starts_with("--") {
                self.inspect(flag, arg, false);
            }
            let pair = arg.split_once(['=', ':']);
            if let Some((name, value)) = pair {
                self.inspect(name, value, false);
            }
            flag = if arg.starts_with('-') && pair.is_none() { arg } else { "args" };
        }
    }

    fn inspect(&self, name: &str, value: &str, is_configured: bool) {
        let value = value.trim();
        if self.names.exempts(name) {
            return;
        }
        let url = Url::parse(value).ok().filter(Url::has_host);
        let written = password_in(value).unwrap_or_default();
        let encoded = url.as_ref().and_then(Url::password).unwrap_or_default();
        for password in [written, encoded, &percent_decode_str(written).decode_utf8_lossy()] {
            // Data names the user and the database, and on a developer's machine the password is often the same.
            let is_public =
                url.as_ref().is_some_and(|url| url.username() == password || url.path().get(1..) == Some(password));
            let hidden = self.names.judge("password", password, false);
            self.add(name, password, if is_public && hidden == Hidden::Everywhere { Hidden::InErrors } else { hidden });
        }
        if let Some(url) = &url {
            for (parameter, value) in url.query_pairs() {
                self.add(&parameter, &value, self.names.judge(&parameter, &value, false));
            }
        }
        if self.names.adds(name) || !is_path(value) {
            let schemes = ["Bearer ", "bearer ", "Basic ", "Token ", "token "];
            let value = schemes.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value).trim();
            // The name of a URL, such as `TOKEN_SERVER`, says nothing about the URL as a whole.
            let judged_as = if url.is_some() && !self.names.adds(name) { "" } else { name };
            self.add(name, value, self.names.judge(judged_as, value, is_configured));
        }
    }

    /// Adds a credential that turned up after the start, such as a token from a sign-in.
    pub fn learn(&self, name: &str, value: &str) {
        self.add(name, value, SecretNames::default().judge("token", value, false));
    }

    fn add(&self, name: &str, value: &str, hidden: Hidden) {
        if hidden == Hidden::Nowhere {
            return;
        }
        let mut known = self.known.write().expect("no holder panics");
        let is_hidden_in_data = hidden == Hidden::Everywhere;
        // Many servers answer with JSON inside their text.
        let json = Value::from(value).to_string();
        for text in [value, &json[1..json.len() - 1]] {
            if !known.iter().any(|secret| secret.text == text && secret.is_hidden_in_data >= is_hidden_in_data) {
                known.push(Secret { text: text.to_owned(), marker: marker(name), is_hidden_in_data });
            }
        }
        known.sort_by_key(|secret| Reverse(secret.text.len()));
    }

    pub fn hide_in_error(&self, text: &str) -> String {
        let known = self.known.read().expect("no holder panics");
        // An error may have been through here, or through `hide_in_data`, already.
        let markers = known.iter().map(|secret| (secret.marker.as_str(), secret.marker.as_str()));
        let all: Vec<_> = markers.chain(known.iter().map(Secret::replacement)).collect();
        hide(text, &all).unwrap_or_else(|| text.to_owned())
    }

    pub fn hide_in_error_data(&self, data: &mut Value) {
        self.hide_in_data(data);
        let mut unvisited = vec![data];
        while let Some(value) = unvisited.pop() {
            match value {
                Value::String(text) => exact::edit(text, |text| self.hide_in_error(text)),
                Value::Array(items) => unvisited.extend(items),
                Value::Object(fields) => unvisited.extend(fields.values_mut()),
                _ => {}
            }
        }
    }

    pub fn hide_in_data(&self, value: &mut Value) {
        let known = self.known.read().expect("no holder panics");
        let replacements: Vec<_> =
            known.iter().filter(|secret| secret.is_hidden_in_data).map(Secret::replacement).collect();
        if !replacements.is_empty() {
            hide_within(value, &replacements);
        }
    }
}

impl Secret {
    fn replacement(&self) -> (&str, &str) {
        (&self.text, &self.marker)
    }
}

fn hide_within(value: &mut Value, replacements: &[(&str, &str)]) {
    match value {
        Value::String(text) => {
            if let Some(hidden) = hide(text, replacements) {
                *text = hidden;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| hide_within(item, replacements)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| hide_within(field, replacements));
            if fields.keys().any(|key| hide(key, replacements).is_some()) {
                let renamed = |(key, field): (String, Value)| (hide(&key, replacements).unwrap_or(key), field);
                *fields = std::mem::take(fields).into_iter().map(renamed).collect();
            }
        }
        _ => {}
    }
}

/// `None` if there was nothing to hide. The text is split first, so that no secret is sought inside a marker.
fn hide(text: &str, replacements: &[(&str, &str)]) -> Option<String> {
    let at = replacements.iter().position(|(secret, _)| text.contains(secret))?;
    let (secret, marker) = replacements[at];
    let rest = |piece: &str| hide(piece, &replacements[at + 1..]).unwrap_or_else(|| piece.to_owned());
    Some(text.split(secret).map(rest).collect::<Vec<_>>().join(marker))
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
        Secrets::new([&transport].into_iter(), SecretNames::default(), &Environment::default())
    }

    fn in_data(secrets: &Secrets, mut value: Value) -> Value {
        secrets.hide_in_data(&mut value);
        value
    }

    #[test]
    fn a_password_that_is_also_the_users_name_stays_in_data() {
        let secrets = stdio(&[], &[("DATABASE_URL", "postgres://my_shop_1:my_shop_1@localhost/db")]);
        assert_eq!(in_data(&secrets, json!("my_shop_1")), "my_shop_1");
        assert!(!secrets.hide_in_error("bad password my_shop_1").contains("my_shop_1"));
    }

    #[test]
    fn a_credential_is_found_wherever_a_config_can_hold_one() {
        let http = |url: &str, headers| {
            let transport = Transport::Http { url: url.into(), headers: with_variables(headers).variables };
            Secrets::new([&transport].into_iter(), SecretNames::default(), &Environment::default())
        };
        let inherited = with_variables(&[("SOME_TOKEN", "s3cr3t-value")]);
        for (name, secrets) in [
            ("GITHUB_PAT", stdio(&[], &[("GITHUB_PAT", "s3cr3t-value")])),
            ("DATABASE_URL", stdio(&[], &[("DATABASE_URL", "postgres://me:s3cr3t-value@localhost/db")])),
            ("--api-key", stdio(&["--api-key", "s3cr3t-value"], &[])),
            ("--token", stdio(&["--token=s3cr3t-value"], &[])),
            ("Authorization", stdio(&["--header", "Authorization: Bearer s3cr3t-value"], &[])),
            ("apiKey", http("http://localhost/mcp?apiKey=s3cr3t-value", &[])),
            ("Authorization", http("http://localhost/mcp", &[("Authorization", "Bearer s3cr3t-value")])),
            ("SOME_TOKEN", Secrets::new([].into_iter(), SecretNames::default(), &inherited)),
        ] {
            let hidden = in_data(&secrets, json!({ "s3cr3t-value": ["s3cr3t-value"] }));
            assert_eq!(hidden, json!({ marker(name): [marker(name)] }));
        }
    }

    #[test]
    fn a_password_in_a_url_goes_however_it_is_spelled() {
        for (url, shown) in [
            ("rediss://:Zm9vYmFy1234=@localhost:6380", "Zm9vYmFy1234="),
            ("mongodb://me:s3cr3t-value@localhost:1,localhost:2/db", "s3cr3t-value"),
            ("postgres://me:s3cr3t%40value@localhost/db", "s3cr3t@value"),
        ] {
            assert_eq!(in_data(&stdio(&[], &[("URL", url)]), json!(shown)), json!(marker("URL")));
        }
    }

    #[test]
    fn settings_paths_and_plain_words_stay_in_data() {
        let secrets =
            stdio(&[], &[("REGION", "eu-west-1"), ("PASSWORD", "postgres"), ("TOKEN_FILE", "/tmp/token.txt")]);
        let text = "eu-west-1 postgres /tmp/token.txt";
        assert_eq!(in_data(&secrets, json!(text)), json!(text));
        assert_eq!(secrets.hide_in_error(text), format!("eu-west-1 {} /tmp/token.txt", marker("PASSWORD")));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_credential_goes_whole_also_from_json_text(secret in r#"[A-Z][A-Z0-9"\\é]{7,20}"#, around in "[a-z ]{0,9}") {
            let secrets = stdio(&[], &[("A_TOKEN", &secret), ("B_TOKEN", &secret[..1].repeat(30)), ("C_TOKEN", "hidden")]);
            let text = json!([format!("{around}{secret}{around}")]).to_string();
            prop_assert_eq!(in_data(&secrets, json!(text)), json!(format!("[\"{around}{}{around}\"]", marker("A_TOKEN"))));
            prop_assert_eq!(secrets.hide_in_error(&secrets.hide_in_error(&secret)), marker("A_TOKEN"));
        }
    }
}
