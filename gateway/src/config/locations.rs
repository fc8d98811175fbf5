//! Where each client keeps its servers.

use std::iter;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::environment::Environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    Pi,
    All,
}

impl Client {
    pub fn each() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied().filter(|&client| client != Self::All)
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("no client is skipped").get_name().to_owned()
    }

    /// The user-level files, whether or not they exist. A later one wins.
    pub fn user_files(self, environment: &Environment) -> Vec<PathBuf> {
        let config = environment.folder("XDG_CONFIG_HOME", ".config");
        match self {
            Self::ClaudeCode => vec![environment.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")],
            Self::ClaudeDesktop => {
                let macos = environment.home.join("Library/Application Support");
                vec![if cfg!(target_os = "macos") { macos } else { config }.join("Claude/claude_desktop_config.json")]
            }
            Self::Codex => vec![environment.folder("CODEX_HOME", ".codex").join("config.toml")],
            Self::Cursor => vec![environment.home.join(".cursor/mcp.json")],
            Self::Gemini => vec![gemini_folder(environment).join("settings.json")],
            Self::Opencode => {
                let named = |variable| environment.filled(variable).map(|path| environment.path(path));
                let pair = |folder: PathBuf| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
                (iter::once(config.join("opencode/config.json")).chain(pair(config.join("opencode"))))
                    .chain(named("OPENCODE_CONFIG"))
                    .chain(pair(environment.home.join(".opencode")))
                    .chain(named("OPENCODE_CONFIG_DIR").into_iter().flat_map(pair))
                    .collect()
            }
            Self::Pi => vec![environment.folder("PI_CODING_AGENT_DIR", ".pi/agent").join("mcp.json")],
            Self::All => Self::each().flat_map(|client| client.user_files(environment)).collect(),
        }
    }

    /// The client that a file belongs to, by its place. A file of the user's own has none.
    pub fn owning(path: &Path, environment: &Environment) -> Option<Self> {
        let by_name = PROJECT_FILES.into_iter().find(|(name, _)| path.ends_with(name)).and_then(|(_, client)| client);
        Self::each().find(|client| client.user_files(environment).iter().any(|own| own == path)).or(by_name)
    }
}

pub fn gemini_folder(environment: &Environment) -> PathBuf {
    environment.folder("GEMINI_CLI_HOME", "").join(".gemini")
}

/// The root of the repository, or else the current folder.
pub fn project_root(environment: &Environment) -> &Path {
    environment.cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&environment.cwd)
}

/// For a project in a linked git worktree. Claude Code keeps the user's choices for it under the main checkout.
pub fn main_checkout(environment: &Environment) -> Option<PathBuf> {
    let root = project_root(environment);
    let own = root.join(std::fs::read_to_string(root.join(".git")).ok()?.strip_prefix("gitdir:")?.trim());
    let common = own.join(std::fs::read_to_string(own.join("commondir")).ok()?.trim()).canonicalize().ok()?;
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}

/// From the project's root down to the current folder.
pub fn project_folders(environment: &Environment) -> Vec<&Path> {
    let root = project_root(environment);
    let mut folders: Vec<_> = environment.cwd.ancestors().take_while(|folder| folder.starts_with(root)).collect();
    folders.reverse();
    folders
}

/// VS Code has no client here, since it takes every spelling that a file of the user's own does.
const PROJECT_FILES: [(&str, Option<Client>); 10] = [
    (".mcp.json", Some(Client::ClaudeCode)),
    (".cursor/mcp.json", Some(Client::Cursor)),
    (".vscode/mcp.json", None),
    (".codex/config.toml", Some(Client::Codex)),
    (".gemini/settings.json", Some(Client::Gemini)),
    ("opencode.json", Some(Client::Opencode)),
    ("opencode.jsonc", Some(Client::Opencode)),
    (".opencode/opencode.json", Some(Client::Opencode)),
    (".opencode/opencode.jsonc", Some(Client::Opencode)),
    (".pi/mcp.json", Some(Client::Pi)),
];

/// Each client that can have project files, once. A later one wins.
pub fn project_clients() -> Vec<Option<Client>> {
    let mut clients = PROJECT_FILES.map(|(_, client)| client).to_vec();
    clients.dedup();
    clients
}

/// A client's project files that exist. In the home folder, some of these names are user-level files instead.
pub fn project_files(client: Option<Client>, environment: &Environment) -> Vec<PathBuf> {
    let looks_upward = matches!(client, Some(Client::ClaudeCode | Client::Codex | Client::Opencode));
    let folders = if looks_upward { project_folders(environment) } else { vec![environment.cwd.as_path()] };
    let names = || PROJECT_FILES.into_iter().filter(|&(_, owner)| owner == client).map(|(name, _)| name);
    let user_level = Client::All.user_files(environment);
    let all = folders.into_iter().flat_map(|folder| names().map(|name| folder.join(name)));
    all.filter(|path| path.is_file() && !user_level.contains(path)).collect()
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
            (Client::Opencode, "XDG_CONFIG_HOME", "/h/.config/opencode/config.json", "/h/x/opencode/config.json"),
            (Client::Gemini, "GEMINI_CLI_HOME", "/h/.gemini/settings.json", "/h/x/.gemini/settings.json"),
            (Client::Pi, "PI_CODING_AGENT_DIR", "/h/.pi/agent/mcp.json", "/h/x/mcp.json"),
        ];
        for (client, variable, usual, moved) in cases {
            for (value, expected) in [("", usual), ("~/x", moved)] {
                assert_eq!(client.user_files(&with_variables(&[(variable, value)]))[0], PathBuf::from(expected));
            }
        }
    }
}
