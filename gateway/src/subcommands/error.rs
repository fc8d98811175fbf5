//! Why a command could not start.

use std::io;
use std::path::PathBuf;

use rmcp::service::ServerInitializeError;

use crate::config::ConfigError;
use crate::sign_in::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("cannot read the script {}: {}", .0.display(), .1)]
    Script(PathBuf, io::Error),
    #[error("cannot open {} for --log: {}", .0.display(), .1)]
    Log(PathBuf, io::Error),
    #[error("{0}")]
    NoScript(String),
    #[error(transparent)]
    Argument(#[from] codemode_shared::saved::arguments::BadArgument),
    #[error("a gateway does not run behind another, since each would start the next")]
    Nested,
    #[error("the client's handshake failed: {0}")]
    Handshake(Box<ServerInitializeError>),
    #[error("there is no server named {}. The config has: {}", .0, .1.join(", "))]
    NoServer(String, Vec<String>),
    #[error("cannot sign in to {0}: {1}")]
    NoSignIn(String, String),
    #[error(transparent)]
    SignIn(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}
