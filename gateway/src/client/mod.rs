//! The gateway's own client, as something to ask: for roots, for a model's reply, and for a person's answer.

mod approval;
mod caller;
pub mod input;
mod rounds;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rmcp::Peer;
use rmcp::RoleServer;
use rmcp::model::{ClientCapabilities, CustomNotification, ServerNotification};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;
use url::Url;

use self::caller::Way;
pub use self::caller::{Caller, ELICIT, ROOTS, SAMPLE};
pub use self::rounds::Rounds;

/// How long servers wait for a client that has started the gateway and says nothing.
const INTRODUCTION_PATIENCE: Duration = Duration::from_secs(10);
const ROOTS_PATIENCE: Duration = Duration::from_secs(5);
/// How long servers get to ask for roots that have changed and take them in, since they do not say when they have.
const TAKING_IN_NEW_ROOTS: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
struct Introduction {
    offers: ClientCapabilities,
    /// Absent from MCP 2026-07-28, in which a client can be asked only in the course of its own request.
    peer: Option<Peer<RoleServer>>,
}

pub struct Client {
    working_folder: PathBuf,
    introduction: watch::Sender<Option<Introduction>>,
    root_changes: watch::Sender<()>,
    /// Of a client that takes no requests, once a script has given the chance to ask.
    learned_roots: Mutex<Option<Vec<Value>>>,
    were_roots_given: AtomicBool,
}

/// The folders at the end of a server's arguments, as in `server-filesystem ~/notes ~/work`. A flag's value is none.
/// One that is missing counts too, or the working folder would take the place of them all.
pub fn folders_in(args: &[String], cwd: Option<&Path>) -> Vec<PathBuf> {
    let args: Vec<_> = match args {
        [.., flag, line] if matches!(flag.as_str(), "-c" | "-lc") => shlex::split(line).unwrap_or_default(),
        _ => args.to_vec(),
    };
    let folder = |arg: &String| {
        let in_home = Path::new(arg).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = in_home.unwrap_or_else(|| cwd.unwrap_or(Path::new("")).join(arg));
        match path.canonicalize() {
            Ok(path) => path.is_dir().then_some(path),
            Err(_) => std::path::absolute(path).ok().filter(|_| arg.starts_with(['/', '~', '.'])),
        }
    };
    let mut folders: Vec<_> = args.iter().rev().map_while(folder).collect();
    if args.iter().rev().nth(folders.len()).is_some_and(|before| before.starts_with('-') && before != "--") {
        folders.pop();
    }
    folders.reverse();
    folders
}

fn root_of(folder: &Path) -> Option<Value> {
    // Desktop clients start their servers in `/`, which is nobody's project.
    let name = folder.file_name()?.to_string_lossy();
    Some(json!({ "uri": Url::from_file_path(folder).ok()?.as_str(), "name": name }))
}

async fn ask_for_roots(caller: &Caller) -> Vec<Value> {
    let listed = timeout(ROOTS_PATIENCE, caller.roots()).await.ok().and_then(Result::ok).unwrap_or_default();
    listed["roots"].as_array().cloned().unwrap_or_default()
}

impl Client {
    /// Without `is_expected`, as for `run`, there is never a client to ask.
    pub fn new(working_folder: &Path, is_expected: bool) -> Self {
        let introduction = watch::Sender::new((!is_expected).then(Introduction::default));
        Self {
            working_folder: working_folder.to_owned(),
            introduction,
            root_changes: watch::Sender::default(),
            learned_roots: Mutex::default(),
            were_roots_given: AtomicBool::new(false),
        }
    }

    /// Only the first introduction counts.
    pub fn introduce(&self, offers: impl FnOnce() -> Option<ClientCapabilities>, peer: &Peer<RoleServer>) {
        if self.introduction.borrow().is_none() {
            let takes_requests = peer.peer_info().is_some_and(|info| info.protocol_version.has_initialize());
            let introduction =
                Introduction { offers: offers().unwrap_or_default(), peer: takes_requests.then(|| peer.clone()) };
            self.introduction.send_replace(Some(introduction));
        }
    }

    pub async fn introduced(&self) {
        let _ = timeout(INTRODUCTION_PATIENCE, self.introduction.subscribe().wait_for(Option::is_some)).await;
    }

    fn peer(&self) -> Option<Peer<RoleServer>> {
        self.introduction.borrow().as_ref()?.peer.clone()
    }

    pub fn takes_requests(&self) -> bool {
        self.peer().is_some()
    }

    /// A new way to the client, which shares no approvals with any other.
    pub fn caller(&self) -> Caller {
        let Introduction { offers, peer } = self.introduction.borrow().clone().unwrap_or_default();
        Caller::new(offers, peer.map_or(Way::None, Way::Direct))
    }

    pub async fn notify(&self, notice: CustomNotification) {
        if let Some(peer) = self.peer() {
            let _ = peer.send_notification(ServerNotification::CustomNotification(notice)).await;
        }
    }

    fn learned_roots(&self) -> MutexGuard<'_, Option<Vec<Value>>> {
        self.learned_roots.lock().expect("no holder panics")
    }

    /// Asks a client that takes no requests for its roots, ahead of its first script, and tells the servers.
    pub async fn learn_roots(&self, caller: &Caller) {
        if self.takes_requests() || caller.offers.roots.is_none() || self.learned_roots().is_some() {
            return;
        }
        let roots = ask_for_roots(caller).await;
        *self.learned_roots() = Some(roots);
        if self.were_roots_given.load(Ordering::Relaxed) {
            self.root_changes.send_replace(());
            tokio::time::sleep(TAKING_IN_NEW_ROOTS).await;
        }
    }

    pub fn note_roots_changed(&self) {
        *self.learned_roots() = None;
        self.root_changes.send_replace(());
    }

    pub fn root_changes(&self) -> watch::Receiver<()> {
        self.root_changes.subscribe()
    }

    /// The client's roots, or else the working folder. Roots take the place of the `folders` that a server was
    /// started with, so those are among them, and are enough.
    pub async fn roots(&self, caller: &Caller, folders: &[PathBuf]) -> Vec<Value> {
        self.were_roots_given.store(true, Ordering::Relaxed);
        let learned = self.learned_roots().clone();
        let mut roots = match learned {
            Some(roots) => roots,
            None => ask_for_roots(caller).await,
        };
        for root in folders.iter().filter_map(|folder| root_of(folder)) {
            if roots.iter().all(|known| known["uri"] != root["uri"]) {
                roots.push(root);
            }
        }
        if roots.is_empty() && folders.is_empty() {
            roots.extend(root_of(&self.working_folder));
        }
        roots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_that_end_the_arguments_count() {
        let temporary = tempfile::tempdir().unwrap();
        let cwd = temporary.path().canonicalize().unwrap();
        ["a", "b"].iter().for_each(|name| std::fs::create_dir(cwd.join(name)).unwrap());
        for (args, folders) in [
            ("-y server a b", "a b"),
            ("--directory a run server", ""),
            ("server --profile a", ""),
            ("server -- a", "a"),
            ("server a ./gone", "a gone"),
            ("-c server\ta", "a"),
        ] {
            let args: Vec<_> = args.split(' ').map(String::from).collect();
            let expected: Vec<_> = folders.split_whitespace().map(|name| cwd.join(name)).collect();
            assert_eq!(folders_in(&args, Some(&cwd)), expected, "{args:?}");
        }
    }

    #[tokio::test]
    async fn the_top_of_the_disk_is_no_root() {
        let client = Client::new(Path::new("/"), false);
        assert!(client.roots(&client.caller(), &[]).await.is_empty());
    }
}
