//! Reads the entries in one config file, whichever client it was written for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use regex_lite::Regex;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::ConfigError;
use super::entry::Entry;

type Entries = BTreeMap<String, Option<Entry>>;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with mcpServers")]
struct File {
    #[serde(rename = "mcpServers")]
    common: Option<Entries>,
    #[serde(rename = "mcp_servers")]
    codex: Option<Entries>,
    #[serde(rename = "servers")]
    vs_code: Option<Entries>,
    #[serde(rename = "mcp")]
    opencode: Option<OpenCodeEntries>,
    /// Claude Code's "local" scope, which is where `claude mcp add` writes.
    projects: BTreeMap<PathBuf, Project>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    mcp_servers: Option<Entries>,
    disabled_mcp_servers: Vec<String>,
}

/// OpenCode 1 keeps servers directly under `mcp`, and OpenCode 2 under `mcp.servers`.
#[derive(Default)]
struct OpenCodeEntries(Entries);

impl<'de> Deserialize<'de> for OpenCodeEntries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

// `#[serde(flatten)]` would do this too, but would lose the line of a mistake.
impl<'de> Visitor<'de> for OpenCodeEntries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("servers by name")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "servers" => self.0.extend(map.next_value::<Entries>()?),
                "timeout" => _ = map.next_value::<IgnoredAny>()?,
                _ => _ = self.0.insert(key, map.next_value()?),
            }
        }
        Ok(self)
    }
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_start_matches('\u{feff}').to_owned())
}

pub fn read(path: &Path, cwd: &Path) -> Result<BTreeMap<String, Entry>, ConfigError> {
    let text = read_text(path).map_err(|source| ConfigError::Unreadable { path: path.to_owned(), source })?;
    Ok(entries(parse(path, &text)?, cwd))
}

fn parse(path: &Path, text: &str) -> Result<File, ConfigError> {
    let broken = |line, problem: &str| {
        // A misplaced value may be a credential, so it is not quoted.
        let quoted = Regex::new(r#"(?s)string ".*""#).expect("the pattern is valid");
        ConfigError::Broken { path: path.to_owned(), line, problem: quoted.replace(problem, "a string").into_owned() }
    };
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            broken(before.split(|&byte| byte == b'\n').count(), error.message())
        });
    }
    let file: Option<File> = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| broken(error.line_display(), &error.kind().to_string()))?;
    Ok(file.unwrap_or_default())
}

fn entries(mut file: File, cwd: &Path) -> BTreeMap<String, Entry> {
    let repository = cwd.ancestors().find(|folder| folder.join(".git").exists());
    let project = file.projects.remove(cwd).or_else(|| file.projects.remove(repository?)).unwrap_or_default();
    let sections = [file.common, file.codex, file.vs_code, file.opencode.map(|section| section.0), project.mcp_servers];
    let mut entries: BTreeMap<_, _> =
        sections.into_iter().flatten().flatten().filter_map(|(name, entry)| Some((name, entry?))).collect();
    for name in project.disabled_mcp_servers {
        entries.entry(name).and_modify(|entry| entry.disabled = Some(true));
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_as(name: &str, text: &str) -> Result<BTreeMap<String, Entry>, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        read(&path, Path::new("/w")).map_err(|error| error.to_string().replace(folder.path().to_str().unwrap(), ""))
    }

    #[test]
    fn each_layout_opens_with_a_bom_crlf_and_comments() {
        for (name, text) in [
            ("a.json", "// mine\n{ \"mcpServers\": { \"s\": { \"command\": \"x\", }, /* gone */ \"t\": null },\n}"),
            ("a.json", r#"{ "inputs": [], "servers": { "s": { "type": "stdio", "command": "x" } } }"#),
            ("a.jsonc", r#"{ "mcp": { "s": { "type": "local", "command": ["x"] } } }"#),
            ("a.jsonc", r#"{ "mcp": { "timeout": {}, "servers": { "s": { "type": "local", "command": ["x"] } } } }"#),
            (
                "a.json",
                r#"{ "projects": { "/w": { "mcpServers": { "s": {} } }, "/x": { "mcpServers": { "t": {} } } } }"#,
            ),
            (
                "a.toml",
                "# mine\n[projects.\"/w\"]\ntrust_level = \"trusted\"\n[mcp_servers.s]\ncommand = \"x\"\nargs = [1]\n",
            ),
        ] {
            let entries = read_as(name, &format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
            assert_eq!(entries.keys().collect::<Vec<_>>(), ["s"], "{text}");
        }
        assert!(read_as("a.json", "\n").unwrap().is_empty());
    }

    #[test]
    fn a_server_turned_off_for_this_project_is_disabled() {
        let text = r#"{ "mcpServers": { "s": {} }, "projects": { "/w": { "disabledMcpServers": ["s", "other"] } } }"#;
        assert_eq!(read_as("a.json", text).unwrap()["s"].disabled, Some(true));
    }

    #[test]
    fn a_mistake_is_placed_but_not_quoted() {
        for (name, text) in [
            ("a.json", "{ \"mcpServers\": {\n\"s\": {\n\"env\": \"SECRET\" } } }"),
            ("a.json", "{ \"mcpServers\": {\n\"s\": {\n\"url\": SECRET } } }"),
            ("a.json", "{ \"mcp\": {\n\"s\": {\n\"enabled\": \"SECRET\" } } }"),
            ("a.toml", "[mcp_servers.s]\ncommand = \"x\"\nenv = \"SECRET\"\n"),
            ("a.toml", "[mcp_servers.s]\ncommand = \"x\"\nurl = SECRET\n"),
        ] {
            let said = read_as(name, text).unwrap_err();
            assert!(said.starts_with(&format!("/{name}:3: ")) && !said.contains("SECRET"), "{said}");
        }
    }
}
