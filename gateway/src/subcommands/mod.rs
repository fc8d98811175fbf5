//! The command line.

mod error;
mod job;
mod login;
mod process;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use codemode_protocol::flags::RunFlags;
use codemode_protocol::limits::Limits;
use codemode_shared::saved;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

pub use self::error::CommandError;
use self::login::{Login, Logout};
pub use self::process::warn;
use self::process::{interruption, print, status};
use crate::call_log::CallLog;
use crate::client::{self, Client};
use crate::config::Sources;
use crate::environment::Environment;
use crate::policy::Policy;
use crate::script::{Runner, Script};
use crate::secrets::{SecretNames, Secrets};
use crate::server::Gateway;
use crate::servers::Servers;
use crate::sign_in::Accounts;
use crate::upstream::Connecting;
use crate::upstream::process::NESTING_MARK;
use crate::{declarations, listing};

/// Lets a model call your MCP servers from a script
#[derive(clap::Parser)]
#[command(name = crate::NAME, version)]
pub enum Command {
    /// Be an MCP server on stdio, with the tools search, describe and execute
    Serve {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        limits: Limits,
        /// How many times a script may ask the client's model; 0 turns ask() off
        #[arg(long, value_name = "N", default_value_t = 200)]
        max_model_calls: u32,
    },
    /// Show each server, where it came from, and its tools
    List {
        #[command(flatten)]
        choice: Choice,
    },
    /// Print a .d.ts of all that a script can use
    Types {
        #[command(flatten)]
        choice: Choice,
    },
    /// Run a script against the servers, with no model
    Run {
        /// The script's file, a saved script's name, or - for standard input
        file: PathBuf,
        /// The script's args
        #[arg(value_name = "KEY=VALUE")]
        args: Vec<String>,
        #[command(flatten)]
        flags: RunFlags,
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        limits: Limits,
    },
    /// Sign in to a remote server, with a browser
    Login(Login),
    /// Remove a server's sign-in from this machine
    Logout(Logout),
}

#[derive(clap::Args)]
pub struct Choice {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    secret_names: SecretNames,
    #[command(flatten)]
    connecting: Connecting,
    /// Append a line of JSON to this file for each call that a script makes
    #[arg(long, value_name = "FILE")]
    log: Option<String>,
}

fn read_script(file: &Path, words: &[String], folders: &[PathBuf]) -> Result<Script, CommandError> {
    let args = saved::arguments::from_words(words)?;
    if let Some(name) = file.to_str().filter(|name| saved::is_name(name) && !file.is_file()) {
        let scripts = saved::find(folders, name);
        if saved::pick(&scripts, name).is_none() {
            let unknown = saved::unknown(&scripts, name);
            return Err(CommandError::NoScript(format!("{unknown} A project's scripts need --project.")));
        }
        return Ok(Script { code: saved::caller(folders, name, &args), ..Script::default() });
    }
    let bytes = if file == "-" { io::stdin().lock().bytes().collect() } else { std::fs::read(file) };
    let text = bytes
        .and_then(codemode_shared::files::text_of)
        .map_err(|error| CommandError::Script(file.to_owned(), error))?;
    Ok(Script {
        code: text.trim_start_matches('\u{feff}').to_owned(),
        args: (!words.is_empty()).then_some(args),
        ..Script::default()
    })
}

impl Choice {
    /// Does `work` with the chosen servers, and stops them however it ends.
    async fn with_servers(
        self,
        environment: &Environment,
        client: Client,
        work: impl AsyncFnOnce(&Arc<Servers>, &CancellationToken) -> Result<ExitCode, CommandError>,
    ) -> Result<ExitCode, CommandError> {
        let config = self.sources.load(environment)?;
        config.notes.iter().for_each(warn);
        let names: Vec<_> = config.servers.iter().map(|server| server.name.clone()).collect();
        if let Some(name) = self.policy.unknown_server(&names) {
            return Err(CommandError::NoServer(format!("{name}, which --ask names"), names));
        }
        let interrupted = interruption()?;
        let transports = config.servers.iter().flat_map(|server| &server.transport);
        let accounts =
            Accounts::new(&self.sources, Secrets::new(transports, self.secret_names, environment), environment);
        let open_log = |path: PathBuf| {
            CallLog::open(&path, Arc::clone(&accounts.secrets)).map_err(|error| CommandError::Log(path, error))
        };
        let log = self.log.map(|path| open_log(environment.path(&path))).transpose()?;
        let mut servers = Servers::start(config.servers, self.policy, accounts, self.connecting, client, environment);
        servers.log = log.map(Arc::new);
        let servers = Arc::new(servers);
        let outcome = work(&servers, &interrupted).await;
        servers.stop().await;
        outcome
    }
}

async fn serve(
    servers: &Arc<Servers>,
    runner: Runner,
    interrupted: &CancellationToken,
) -> Result<ExitCode, CommandError> {
    let gateway = Gateway::new(Arc::clone(servers), runner);
    gateway.runner.warm_up();
    let watched = Arc::clone(servers);
    let log = tokio::spawn(async move {
        watched.attempted().await;
        watched.problems().iter().for_each(warn);
    });
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let outcome = match gateway.clone().serve_with_ct((client::input::mended(input), output), interrupted.clone()).await
    {
        Ok(service) => Ok(status(service.waiting().await.is_ok())),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(ExitCode::SUCCESS),
        Err(error) => Err(CommandError::Handshake(error.into())),
    };
    log.abort();
    interrupted.cancel();
    gateway.finish().await;
    outcome
}

async fn list(servers: &Arc<Servers>, interrupted: &CancellationToken) -> Result<ExitCode, CommandError> {
    interrupted.run_until_cancelled(async { (servers.attempted().await, servers.toolbox().await) }).await;
    print(&listing::of(servers))?;
    Ok(status(servers.problems().is_empty()))
}

async fn types(servers: &Servers, shapes: String, interrupted: &CancellationToken) -> Result<ExitCode, CommandError> {
    let Some(()) = interrupted.run_until_cancelled(servers.attempted()).await else { return Ok(ExitCode::FAILURE) };
    print(&declarations::of(&servers.toolbox().await, shapes))?;
    servers.problems().iter().for_each(warn);
    Ok(status(servers.problems().is_empty()))
}

async fn run(
    servers: &Servers,
    runner: Runner,
    script: Script,
    interrupted: &CancellationToken,
) -> Result<ExitCode, CommandError> {
    let Some(()) = interrupted.run_until_cancelled(servers.known()).await else { return Ok(ExitCode::FAILURE) };
    let report = runner.run(script, &servers.toolbox().await, &servers.client().caller(), interrupted).await;
    print(&report.text)?;
    if !report.images.is_empty() {
        warn(format_args!("images not shown: {}", report.images.len()));
    }
    servers.problems().iter().for_each(warn);
    Ok(status(report.ok))
}

impl Command {
    pub async fn run(self) -> Result<ExitCode, CommandError> {
        let environment = &Environment::of_this_process()?;
        let cache = environment.cache_folder();
        let client = Client::new(&environment.cwd, matches!(self, Self::Serve { .. }));
        match self {
            Self::Serve { .. } if environment.filled(NESTING_MARK).is_some() => Err(CommandError::Nested),
            Self::Serve { choice, limits, max_model_calls } => {
                let runner = Runner::new(
                    limits,
                    max_model_calls,
                    choice.sources.script_folders(environment),
                    &cache,
                    environment.data_folder(),
                );
                choice
                    .with_servers(environment, client, async |servers, interrupted| {
                        serve(servers, runner, interrupted).await
                    })
                    .await
            }
            Self::Login(login) => login.run(environment).await,
            Self::Logout(logout) => logout.run(environment).await,
            Self::List { choice } => choice.with_servers(environment, client, list).await,
            Self::Types { choice } => {
                let shapes = crate::script::shapes(&cache);
                choice
                    .with_servers(environment, client, async |servers, interrupted| {
                        types(servers, shapes, interrupted).await
                    })
                    .await
            }
            Self::Run { file, args, flags, choice, limits } => {
                let folders = choice.sources.script_folders(environment);
                let (script, gives_json) = (read_script(&file, &args, &folders)?, flags.json);
                let line = match job::take(environment, &file, &args, &folders, &script.code, flags) {
                    Ok(line) => line,
                    Err(why) => return job::refuse(why, gives_json),
                };
                let mut runner = Runner::new(limits, 0, folders, &cache, environment.data_folder());
                (runner.command_line, runner.gives_json) = (Some(line), gives_json);
                choice
                    .with_servers(environment, client, async |servers, interrupted| {
                        run(servers, runner, script, interrupted).await
                    })
                    .await
            }
        }
    }
}
