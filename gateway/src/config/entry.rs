//! One server's entry, in any client's spelling, and how to reach the server that it describes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Client;
use super::variables::{self, Unfilled};
use crate::environment::Environment;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Transport {
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String>, cwd: Option<PathBuf> },
    Http { url: String, headers: BTreeMap<String, String> },
}

/// Why the gateway does not connect to an entry's server.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("disabled")]
    Disabled,
    #[error("skipped, since it is this gateway")]
    Gateway,
    #[error("the {0} transport is not supported, only stdio, streamable HTTP and SSE")]
    Transport(String),
    #[error("its entry has no {0}")]
    Missing(&'static str),
    #[error("its url is not valid: {0}")]
    Url(#[from] url::ParseError),
    #[error("{0} is not supported; put the value in an environment variable")]
    Helper(&'static str),
    #[error("its envFile {} is missing or has a line that is not NAME=value", .0.display())]
    EnvFile(PathBuf),
    #[error(transparent)]
    Unfilled(#[from] Unfilled),
}

impl Unusable {
    pub fn is_intended(&self) -> bool {
        matches!(self, Self::Disabled | Self::Gateway)
    }
}

/// Which of a server's tools its entry leaves on.
#[derive(Clone, Debug, Default)]
pub struct ToolFilter {
    only: Option<Vec<String>>,
    never: Vec<String>,
}

impl ToolFilter {
    pub fn keeps(&self, tool: &str) -> bool {
        let names = |list: &Vec<String>| list.iter().any(|name| name.trim() == tool);
        self.only.as_ref().is_none_or(names) && !names(&self.never)
    }
}

/// People leave the quotes off ports and flags.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string")]
enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Flag(bool),
}

impl Scalar {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a command: a string, or a list of strings")]
enum Command {
    Program(String),
    Words(Vec<Scalar>),
}

type Values = BTreeMap<String, Option<Scalar>>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a server's settings")]
pub struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<Command>,
    args: Option<Vec<Scalar>>,
    #[serde(alias = "environment")]
    env: Option<Values>,
    #[serde(rename = "envFile")]
    env_file: Option<String>,
    cwd: Option<String>,
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: Option<Values>,
    env_http_headers: BTreeMap<String, String>,
    bearer_token_env_var: Option<String>,
    #[serde(rename = "headersHelper", alias = "http_headers_helper")]
    headers_helper: Option<serde::de::IgnoredAny>,
    enabled: Option<bool>,
    pub disabled: Option<bool>,
    #[serde(alias = "enabledTools")]
    enabled_tools: Option<Vec<String>>,
    #[serde(alias = "disabledTools")]
    disabled_tools: Option<Vec<String>>,
}

fn written(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Entry {
    pub fn filter(&self) -> ToolFilter {
        ToolFilter { only: self.enabled_tools.clone(), never: self.disabled_tools.clone().unwrap_or_default() }
    }

    pub fn transport(&self, client: Option<Client>, environment: &Environment) -> Result<Transport, Unusable> {
        if self.enabled == Some(false) || self.disabled == Some(true) {
            return Err(Unusable::Disabled);
        }
        let kind = written(&self.kind).map(|kind| kind.to_lowercase().replace(['-', '_'], ""));
        match kind.as_deref() {
            None if written(&self.url).is_some() => self.http(client, environment),
            None if self.command.is_none() => Err(Unusable::Missing("command or url")),
            None | Some("stdio" | "local") => self.stdio(client, environment),
            Some("http" | "streamablehttp" | "remote" | "sse") => self.http(client, environment),
            Some(_) => Err(Unusable::Transport(self.kind.clone().unwrap_or_default())),
        }
    }

    fn stdio(&self, client: Option<Client>, environment: &Environment) -> Result<Transport, Unusable> {
        let mut words = match &self.command {
            Some(Command::Program(program)) => vec![program.trim().to_owned()],
            Some(Command::Words(words)) => words.iter().map(Scalar::text).collect(),
            None => Vec::new(),
        };
        if words.first().is_none_or(String::is_empty) {
            return Err(Unusable::Missing("command"));
        }
        words.extend(self.args.iter().flatten().map(Scalar::text));
        if starts_the_gateway(&words) {
            return Err(Unusable::Gateway);
        }
        let fill = |text: &str| variables::fill(text, environment).map(|text| environment.expand_home(&text));
        let mut args = words.iter().map(|word| fill(word)).collect::<Result<Vec<_>, _>>()?;
        let mut env = match written(&self.env_file) {
            Some(path) => read_env_file(environment.path(&fill(path)?))?,
            None => BTreeMap::new(),
        };
        env.extend(fill_values(&self.env, client, environment)?);
        let cwd = written(&self.cwd).map(fill).transpose()?.map(|folder| environment.path(&folder));
        Ok(Transport::Stdio { command: args.remove(0), args, env, cwd })
    }

    fn http(&self, client: Option<Client>, environment: &Environment) -> Result<Transport, Unusable> {
        let url = Url::parse(&variables::fill(written(&self.url).ok_or(Unusable::Missing("url"))?, environment)?)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Unusable::Transport(url.scheme().to_owned()));
        }
        if self.headers_helper.is_some() {
            return Err(Unusable::Helper("a command that makes headers"));
        }
        let mut headers = fill_values(&self.headers, client, environment)?;
        // As in Codex, such a header is left out when its variable is empty.
        for (header, variable) in &self.env_http_headers {
            headers.extend(environment.filled(variable).map(|value| (header.clone(), value.to_owned())));
        }
        if let Some(variable) = written(&self.bearer_token_env_var) {
            headers.insert("Authorization".into(), format!("Bearer {}", variables::variable(variable, environment)?));
        }
        Ok(Transport::Http { url: url.into(), headers })
    }
}

/// Also behind `sh -c` or another launcher.
fn starts_the_gateway(words: &[String]) -> bool {
    let is_gateway = |word: &str| Path::new(word.trim_matches(['"', '\''])).ends_with(crate::NAME);
    let split: Vec<_> = words.iter().flat_map(|word| word.split_whitespace()).collect();
    is_gateway(&words[0]) || split.windows(2).any(|pair| is_gateway(pair[0]) && pair[1] == "serve")
}

fn read_env_file(path: PathBuf) -> Result<BTreeMap<String, String>, Unusable> {
    // The library's errors quote the line, which may hold a credential.
    let text = super::file::read_text(&path).ok();
    text.and_then(|text| dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().ok())
        .ok_or(Unusable::EnvFile(path))
}

fn fill_values(
    values: &Option<Values>,
    client: Option<Client>,
    environment: &Environment,
) -> Result<BTreeMap<String, String>, Unusable> {
    let given = values.iter().flatten().filter_map(|(name, value)| Some((name.trim(), value.as_ref()?.text())));
    (given.filter(|(name, _)| !name.is_empty()))
        .map(|(name, value)| {
            let value = if client == Some(Client::Pi) { from_pi(&value)? } else { value };
            Ok((name.to_owned(), variables::fill(&value, environment)?))
        })
        .collect()
}

/// Pi also reads `$NAME`, takes `$$` and `$!` as escapes, and runs a value that starts with `!`.
fn from_pi(value: &str) -> Result<String, Unusable> {
    static BARE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$([$!]|[A-Za-z_]\w*)").expect("the pattern is valid"));
    if value.starts_with('!') {
        return Err(Unusable::Helper("a !command value"));
    }
    let braced = |found: &Captures<'_>| match &found[1] {
        escaped @ ("$" | "!") => escaped.to_owned(),
        name => format!("${{{name}}}"),
    };
    Ok(BARE.replace_all(value, braced).into_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::environment::with_variables;

    fn transport(entry: Value, client: Option<Client>) -> Result<Value, String> {
        let entry: Entry = serde_json::from_value(entry).unwrap();
        let transport = entry.transport(client, &with_variables(&[("T", "t0k")]));
        transport.map(|transport| json!(transport)).map_err(|why| why.to_string())
    }

    #[test]
    fn every_spelling_of_a_local_server_means_the_same() {
        let expected =
            json!({ "Stdio": { "command": "/h/run", "args": ["-p", "80"], "env": { "K": "t0k" }, "cwd": null } });
        for entry in [
            json!({ "command": " ~/run ", "args": ["-p", 80], "env": { "K": "${T}", "GONE": null, "": "" }, "cwd": "" }),
            json!({ "type": "stdio", "command": "${userHome}/run", "args": ["-p", "80"], "env": { "K": "${env:T}" } }),
            json!({ "type": "local", "command": ["/h/run", "-p", "80"], "environment": { "K": "{env:T}" }, "enabled": true }),
        ] {
            assert_eq!(transport(entry, None), Ok(expected.clone()));
        }
    }

    #[test]
    fn every_spelling_of_a_remote_server_means_the_same() {
        let url = "http://localhost/mcp";
        let expected = json!({ "Http": { "url": url, "headers": { "Authorization": "Bearer t0k" } } });
        for (entry, client) in [
            (json!({ "type": "streamable-http", "url": url, "headers": { "Authorization": "Bearer ${T}" } }), None),
            (json!({ "type": "remote", "url": url, "headers": { "Authorization": "Bearer {env:T}" } }), None),
            (json!({ "url": url, "bearer_token_env_var": "T", "env_http_headers": { "X": "UNSET" } }), None),
            (json!({ "url": url, "http_headers": { "Authorization": "Bearer t0k" } }), None),
            (json!({ "url": url, "headers": { "Authorization": "Bearer $T" } }), Some(Client::Pi)),
        ] {
            assert_eq!(transport(entry, client), Ok(expected.clone()));
        }
    }

    #[test]
    fn an_entry_that_cannot_be_used_says_why() {
        for (entry, why) in [
            (json!({ "enabled": false }), "disabled"),
            (json!({ "command": "${UNSET}", "disabled": true }), "disabled"),
            (json!({}), "no command or url"),
            (json!({ "command": [] }), "no command"),
            (json!({ "type": "ws", "url": "http://localhost/ws" }), "the ws transport is not supported"),
            (json!({ "url": "ws://localhost" }), "the ws transport is not supported"),
            (json!({ "url": "/mcp" }), "url is not valid"),
            (json!({ "url": "http://localhost", "headersHelper": "x" }), "makes headers"),
            (json!({ "url": "http://localhost", "bearer_token_env_var": "UNSET" }), "UNSET is not set"),
            (json!({ "command": "x", "envFile": ".env" }), "envFile /w/app/.env"),
            (json!({ "command": "x", "env": { "K": "!pass show" } }), "!command"),
            (json!({ "command": "/opt/my tools/codemode-mcp" }), "this gateway"),
            (json!({ "command": "sh", "args": ["-c", "exec codemode-mcp serve --from all"] }), "this gateway"),
        ] {
            let said = transport(entry, Some(Client::Pi)).unwrap_err();
            assert!(said.contains(why), "{said}");
        }
        assert!(transport(json!({ "command": "files", "args": ["/src/codemode-mcp"] }), None).is_ok());
    }

    #[test]
    fn a_disabled_tool_stays_off_even_if_it_is_also_enabled() {
        let entry: Entry =
            serde_json::from_value(json!({ "enabled_tools": ["a", "b"], "disabled_tools": ["b "] })).unwrap();
        assert_eq!(["a", "b", "c"].map(|tool| entry.filter().keeps(tool)), [true, false, false]);
    }
}
