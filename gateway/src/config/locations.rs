//! Where each client keeps its servers.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::environment::Environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Opencode,
    Pi,
    All,
}

/// A config file, and the client that it was written for where that changes its meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub path: PathBuf,
    pub client: Option<Client>,
}

impl Client {
    pub fn each() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied().filter(|&client| client != Self::All)
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("no client is skipped").get_name().to_owned()
    }

    /// The user-level files, whether or not they exist. A later one wins.
    pub fn locations(self, environment: &Environment) -> Vec<Location> {
        let config = environment.folder("XDG_CONFIG_HOME", ".config");
        let paths = match self {
            Self::ClaudeCode => vec![environment.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")],
            Self::ClaudeDesktop => {
                let macos = environment.home.join("Library/Application Support");
                vec![if cfg!(target_os = "macos") { macos } else { config }.join("Claude/claude_desktop_config.json")]
            }
            Self::Codex => vec![environment.folder("CODEX_HOME", ".codex").join("config.toml")],
            Self::Cursor => vec![environment.home.join(".cursor/mcp.json")],
            Self::Opencode => {
                let usual = ["opencode/opencode.json", "opencode/opencode.jsonc"].map(|name| config.join(name));
                usual
                    .into_iter()
                    .chain(environment.filled("OPENCODE_CONFIG").map(|path| environment.path(path)))
                    .collect()
            }
            Self::Pi => vec![environment.folder("PI_CODING_AGENT_DIR", ".pi/agent").join("mcp.json")],
            Self::All => return Self::each().flat_map(|client| client.locations(environment)).collect(),
        };
        paths.into_iter().map(|path| Location { path, client: Some(self) }).collect()
    }
}

const PROJECT_FILES: [(&str, Option<Client>); 7] = [
    (".mcp.json", None),
    (".cursor/mcp.json", Some(Client::Cursor)),
    (".vscode/mcp.json", None),
    (".codex/config.toml", Some(Client::Codex)),
    ("opencode.json", Some(Client::Opencode)),
    ("opencode.jsonc", Some(Client::Opencode)),
    (".pi/mcp.json", Some(Client::Pi)),
];

/// The project files that exist. In the home folder, some of these names are user-level files instead.
pub fn in_project(environment: &Environment) -> Vec<Location> {
    let user_level = Client::All.locations(environment);
    let all = PROJECT_FILES.into_iter().map(|(name, client)| Location { path: environment.cwd.join(name), client });
    all.filter(|location| location.path.is_file() && !user_level.contains(location)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::with_variables;

    #[test]
    fn each_client_follows_its_own_variable_unless_that_is_empty() {
        let cases = [
            (Client::ClaudeCode, "CLAUDE_CONFIG_DIR", "/h/.claude.json", "/h/x/.claude.json"),
            (Client::Codex, "CODEX_HOME", "/h/.codex/config.toml", "/h/x/config.toml"),
            (Client::Opencode, "XDG_CONFIG_HOME", "/h/.config/opencode/opencode.json", "/h/x/opencode/opencode.json"),
            (Client::Pi, "PI_CODING_AGENT_DIR", "/h/.pi/agent/mcp.json", "/h/x/mcp.json"),
        ];
        for (client, variable, usual, moved) in cases {
            for (value, expected) in [("", usual), ("~/x", moved)] {
                assert_eq!(client.locations(&with_variables(&[(variable, value)]))[0].path, PathBuf::from(expected));
            }
        }
    }
}
