//! Turns the user's choice of config files into one list of servers.

mod entry;
mod file;
mod locations;
mod variables;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

pub use self::entry::{ToolFilter, Transport, Unusable};
pub use self::locations::Client;
use self::locations::Location;
use crate::environment::Environment;

#[derive(Debug, Default, clap::Args)]
pub struct Sources {
    /// Use the servers in this JSON or TOML file (repeatable)
    #[arg(long, value_name = "FILE")]
    config: Vec<String>,
    /// Use the servers in this client's user-level config, without its per-tool rules (repeatable)
    #[arg(long, value_name = "CLIENT", value_delimiter = ',', ignore_case = true)]
    from: Vec<Client>,
    /// Use the servers in this folder's project files, which can start any command
    #[arg(long)]
    project: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{}:{line}: {problem}", path.display())]
    Broken { path: PathBuf, line: usize, problem: String },
    #[error("--from {}: there is no config at {}", client.name(), paths(looked))]
    NoFile { client: Client, looked: Vec<Location> },
    #[error("{} has no servers: put them under \"mcpServers\", or [mcp_servers.NAME] in TOML", .0.display())]
    NoServers(PathBuf),
    #[error(
        "say which servers to use, with --config FILE or --from CLIENT. A client's config is read only when you name \
         it, because its per-tool rules do not apply here.\n{}",
        if found.is_empty() { "No client's config has any servers.".to_owned() } else { found.join("\n") }
    )]
    NothingChosen { found: Vec<String> },
}

pub struct Server {
    /// As scripts spell it.
    pub name: String,
    pub origin: PathBuf,
    pub transport: Result<Transport, Unusable>,
    pub filter: ToolFilter,
}

pub struct Config {
    pub servers: Vec<Server>,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
}

fn paths(locations: &[Location]) -> String {
    locations.iter().map(|location| location.path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}

/// A name that can stand in `mcp__server__tool` and `server.tool`.
fn script_name(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "server".to_owned() } else { words.join("_") }
}

/// One line for each file that has servers, with the flag that would read it.
fn survey(environment: &Environment) -> Vec<String> {
    let of_client = |client: Client| {
        client.locations(environment).into_iter().map(move |location| (format!("--from {}", client.name()), location))
    };
    let of_project = locations::in_project(environment).into_iter().map(|location| ("--project".to_owned(), location));
    (Client::each().flat_map(of_client).chain(of_project))
        .filter(|(_, location)| location.path.exists())
        .filter_map(|(flag, Location { path, .. })| match file::read(&path, &environment.cwd) {
            Ok(entries) if entries.is_empty() => None,
            Ok(entries) => {
                let names: Vec<_> = entries.into_keys().collect();
                Some(format!("  {flag}: {} in {}", names.join(", "), path.display()))
            }
            Err(error) => Some(format!("  {flag}: {error}")),
        })
        .collect()
}

impl Sources {
    fn locations(&self, environment: &Environment) -> Result<Vec<Location>, ConfigError> {
        if self.config.is_empty() && self.from.is_empty() && !self.project {
            return Err(ConfigError::NothingChosen { found: survey(environment) });
        }
        let mut chosen = Vec::new();
        for &client in &self.from {
            let (found, looked): (Vec<_>, _) =
                client.locations(environment).into_iter().partition(|at| at.path.exists());
            if found.is_empty() {
                return Err(ConfigError::NoFile { client, looked });
            }
            chosen.extend(found);
        }
        if self.project {
            chosen.extend(locations::in_project(environment));
        }
        chosen.extend(self.files(environment).map(|path| Location { path, client: None }));
        Ok(chosen)
    }

    fn files(&self, environment: &Environment) -> impl Iterator<Item = PathBuf> {
        self.config.iter().map(|path| environment.path(path))
    }

    pub fn load(&self, environment: &Environment) -> Result<Config, ConfigError> {
        let chosen = self.locations(environment)?;
        let mut notes = Vec::new();
        let mut servers = BTreeMap::new();
        for Location { path, client } in &chosen {
            let entries = file::read(path, &environment.cwd)?;
            if entries.is_empty() && self.files(environment).any(|named| named == *path) {
                return Err(ConfigError::NoServers(path.clone()));
            }
            for (written, entry) in entries {
                let name = script_name(&written);
                let transport = entry.transport(*client, environment);
                let server = Server { name: name.clone(), origin: path.clone(), transport, filter: entry.filter() };
                if let Some((earlier, _)) = servers.insert(name.clone(), (written.clone(), server))
                    && earlier != written
                {
                    notes.push(format!("{written:?} replaces {earlier:?}, since scripts spell both as {name}"));
                }
            }
        }
        let mut passed_over = locations::in_project(environment);
        passed_over.retain(|location| chosen.iter().all(|read| read.path != location.path));
        if !passed_over.is_empty() {
            notes.push(format!("passed over {}; add --project if you trust this project", paths(&passed_over)));
        }
        if servers.is_empty() {
            notes.push("the chosen configs have no servers".to_owned());
        }
        Ok(Config { servers: servers.into_values().map(|(_, server)| server).collect(), notes })
    }
}

#[cfg(test)]
mod tests {
    use codemode::catalog::names;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_server_name_survives_in_a_tool_name(written in "[-_. aé1/]{0,8}", tool in "[_a]{1,4}") {
            let name = script_name(&written);
            let joined = names::join(&name, &tool);
            prop_assert_eq!(names::split(&joined), Some((name.as_str(), tool.as_str())));
        }
    }
}
