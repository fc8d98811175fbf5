//! `login` and `logout`.

use std::process::{ExitCode, Stdio};
use std::sync::Arc;

use clap::Parser;
use codemode_protocol::text::counted;
use url::Url;

use super::error::CommandError;
use super::process::{interruption, print, status, warn};
use crate::client::Client;
use crate::config::{Server, Sources, Transport, script_name};
use crate::environment::Environment;
use crate::policy::Policy;
use crate::secrets::{SecretNames, Secrets};
use crate::servers::Servers;
use crate::sign_in::store::{Start, Store};
use crate::sign_in::{Accounts, flow};
use crate::upstream::Connecting;
use crate::upstream::explain;

#[derive(clap::Args)]
pub struct Login {
    /// The server's name, as `list` shows it
    server: String,
    #[command(flatten)]
    sources: Sources,
    /// Only print the address to open
    #[arg(long)]
    no_browser: bool,
}

#[derive(clap::Args)]
pub struct Logout {
    /// The server's name, as `list` shows it
    server: String,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Parser)]
struct EarlierFlags {
    #[command(flatten)]
    sources: Sources,
}

/// The config of the gateway that the server last refused.
fn earlier_choice(name: &str, environment: &Environment) -> Option<(Sources, Environment)> {
    let store = Store::all_named(&environment.sign_in_folder(), name).into_iter().max_by_key(Store::refused_at)?;
    let Start { flags, folder } = store.refusal()?.start;
    let earlier = EarlierFlags::try_parse_from([crate::NAME.to_owned()].into_iter().chain(flags)).ok()?;
    Some((earlier.sources, Environment { cwd: folder, ..environment.clone() }))
}

fn find(name: &str, sources: &Sources, environment: &Environment) -> Result<Server, CommandError> {
    let mut servers = sources.load(environment)?.servers;
    let as_in_scripts = |server: &Server| codemode_shared::catalog::names::identifier(&server.name) == name;
    match servers.iter().position(|server| server.name == name).or_else(|| servers.iter().position(as_in_scripts)) {
        Some(at) => Ok(servers.swap_remove(at)),
        None => Err(CommandError::NoServer(name.to_owned(), servers.into_iter().map(|server| server.name).collect())),
    }
}

fn open_browser(page: &Url, environment: &Environment) {
    let has_screen = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| environment.filled(name).is_some());
    let usual = if cfg!(target_os = "macos") { Some("open") } else { has_screen.then_some("xdg-open") };
    if let Some(browser) = environment.filled("BROWSER").or(usual) {
        let mut command = tokio::process::Command::new(browser);
        // The address is printed as well, for when this fails.
        let _ = command.arg(page.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

/// Connects once, and gives the number of tools or why there are none.
async fn try_out(server: Server, accounts: &Arc<Accounts>, environment: &Environment) -> Result<usize, String> {
    let client = Client::new(&environment.cwd, false);
    let servers = Servers::start(
        vec![server],
        Policy::default(),
        Arc::clone(accounts),
        Connecting::default(),
        client,
        environment,
    );
    servers.attempted().await;
    let member = &servers.members[0];
    let tools = member.upstream.iter().filter_map(|upstream| upstream.tools()).map(|tools| tools.len()).sum();
    let outcome = member.problem().map_or(Ok(tools), Err);
    servers.stop().await;
    outcome
}

impl Login {
    pub async fn run(self, environment: &Environment) -> Result<ExitCode, CommandError> {
        let name = script_name(&self.server);
        let earlier = self.sources.is_empty().then(|| earlier_choice(&name, environment)).flatten();
        let (sources, environment) = earlier.unwrap_or((self.sources, environment.clone()));
        let server = || find(&name, &sources, &environment);
        let Server { name, transport, oauth, .. } = server()?;
        let no_sign_in = |why: String| CommandError::NoSignIn(name.clone(), why);
        let transport = transport.map_err(|why| no_sign_in(why.to_string()))?;
        let secrets = Secrets::new([&transport].into_iter(), SecretNames::default(), &environment);
        let accounts = Accounts::new(&sources, secrets, &environment);
        let account = accounts.of(&name, &transport, &oauth).ok_or_else(|| {
            no_sign_in("it is a local server, or its entry has an Authorization header or \"oauth\": false".to_owned())
        })?;
        let show = |page: &Url| {
            let _ = print(&format!(
                "To sign in to {name}, open:\n\n{page}\n\nIf the browser is on another machine, it ends on a page that \
                 does not load. Paste that page's address here."
            ));
            if !self.no_browser {
                open_browser(page, &environment);
            }
        };
        let (before, after) = (server()?, server()?);
        let attempt = async {
            // The server's refusal says where to sign in, and for which scopes.
            let refused_at = account.store.refused_at();
            if let Err(problem) = try_out(before, &accounts, &environment).await
                && account.store.refused_at() == refused_at
                && account.store.granted_at().is_none()
            {
                return Err(format!("cannot sign in to {name}: {problem}"));
            }
            let signed_in = flow::sign_in(&account, &oauth, show, |text| warn(text)).await;
            signed_in.map_err(|error| format!("cannot sign in to {name}: {}", explain(&error)))?;
            let tools = try_out(after, &accounts, &environment).await;
            tools.map_err(|problem| format!("signed in, but {name} is still not available: {problem}"))
        };
        let outcome = interruption()?.run_until_cancelled(attempt).await.unwrap_or(Err("cancelled".to_owned()));
        match &outcome {
            Ok(tools) => print(&format!("Signed in to {name}, which has {}.", counted(*tools, "tool")))?,
            // A provider's words must not steer the terminal.
            Err(problem) => warn(accounts.secrets.hide_in_error(problem).replace(char::is_control, " ")),
        }
        Ok(status(outcome.is_ok()))
    }
}

impl Logout {
    /// With no flags it needs no config, so it also works for a server whose entry is gone.
    pub async fn run(self, environment: &Environment) -> Result<ExitCode, CommandError> {
        let (name, folder) = (script_name(&self.server), environment.sign_in_folder());
        let server = (!self.sources.is_empty()).then(|| find(&name, &self.sources, environment)).transpose()?;
        let stores = match server {
            Some(Server { name, transport: Ok(Transport::Http { url, .. }), .. }) => {
                vec![Store::new(&folder, &name, &url)]
            }
            other => Store::all_named(&folder, &other.map_or_else(|| name.clone(), |server| server.name)),
        };
        let mut was_signed_in = false;
        for store in stores.iter().filter(|store| store.granted_at().is_some()) {
            was_signed_in |= store.lock().await?.remove()?;
        }
        print(&if was_signed_in { format!("Signed out of {name}.") } else { format!("Not signed in to {name}.") })?;
        Ok(ExitCode::SUCCESS)
    }
}
