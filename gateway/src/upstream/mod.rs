//! One of the user's servers: kept connected, with its tool list up to date.

mod answer;
mod connection;
mod operation;
pub mod process;
mod tool_cache;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use codemode::protocol::Answer;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::answer::CallError;
use self::connection::{ConnectError, Connection, Listener, explain};
pub use self::operation::{Operation, PSEUDO_TOOLS};
pub use self::tool_cache::Tool;
use self::tool_cache::{Listing, ToolCache};
use crate::config::{ToolFilter, Transport};
use crate::policy::Policy;
use crate::secrets::Secrets;
use crate::wording;

/// A server that failed is tried again after this, even if nothing calls it.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// A server's last answer may still be in the pipe when it exits.
const LAST_ANSWERS: Duration = Duration::from_millis(100);
/// How much of a failed server's stderr is shown.
const STDERR_BYTES: usize = 600;

/// What all servers share.
pub struct Shared {
    pub policy: Policy,
    pub secrets: Secrets,
    pub cache_folder: PathBuf,
    pub connect_timeout: Duration,
    pub shutdown: CancellationToken,
    pub connections: TaskTracker,
}

#[derive(Clone)]
struct Live {
    peer: Peer<RoleClient>,
    /// Once cancelled, new calls go to a new connection.
    retired: CancellationToken,
    calls: TaskTracker,
}

enum Link {
    Connecting,
    Up(Live),
    Down { why: Arc<str>, since: Instant },
}

struct State {
    link: Link,
    /// From the cache until the server has listed them.
    listing: Option<Listing>,
    changes_announced: u64,
    changes_listed: u64,
}

pub struct Upstream {
    pub name: String,
    transport: Transport,
    filter: ToolFilter,
    cache: ToolCache,
    shared: Arc<Shared>,
    state: watch::Sender<State>,
}

impl Upstream {
    /// Begins to connect, and returns at once.
    pub fn start(
        name: String,
        origin: &Path,
        transport: Transport,
        filter: ToolFilter,
        shared: Arc<Shared>,
    ) -> Arc<Self> {
        let cache = ToolCache::new(&shared.cache_folder, origin, &transport);
        let listing = cache.read();
        let state =
            watch::Sender::new(State { link: Link::Connecting, listing, changes_announced: 0, changes_listed: 0 });
        let upstream = Arc::new(Self { name, transport, filter, cache, shared, state });
        upstream.shared.connections.spawn(Arc::clone(&upstream).attend());
        upstream
    }

    pub fn tools(&self) -> Option<Arc<[Tool]>> {
        self.state.borrow().listing.as_ref().map(|listing| Arc::clone(&listing.tools))
    }

    pub fn instructions(&self) -> Option<String> {
        self.state.borrow().listing.as_ref()?.instructions.clone()
    }

    /// Why the server cannot be used just now.
    pub fn problem(&self) -> Option<Arc<str>> {
        match &*self.state.borrow() {
            State { link: Link::Down { why, .. }, .. } => Some(Arc::clone(why)),
            State { listing: None, .. } => Some(wording::STILL_CONNECTING.into()),
            _ => None,
        }
    }

    async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// Resolves when the present attempt to connect has ended, either way.
    pub async fn attempted(&self) {
        self.until(|state| !matches!(state.link, Link::Connecting)).await;
    }

    /// As [`Self::attempted`], but content with a cached list.
    pub async fn known(&self) {
        self.until(|state| state.listing.is_some() || !matches!(state.link, Link::Connecting)).await;
    }

    /// Resolves when each change that the server has announced is in the list.
    pub async fn caught_up(&self) {
        self.until(|state| match &state.link {
            Link::Up(live) => state.changes_listed >= state.changes_announced || live.retired.is_cancelled(),
            _ => true,
        })
        .await;
    }

    pub fn retry_if_due(self: &Arc<Self>) {
        self.reconnect_if(|link| matches!(link, Link::Down { since, .. } if since.elapsed() > RETRY_AFTER));
    }

    fn reconnect_if(self: &Arc<Self>, is_needed: impl FnOnce(&Link) -> bool) {
        self.state.send_if_modified(|state| {
            let is_needed = is_needed(&state.link);
            if is_needed {
                state.link = Link::Connecting;
                self.shared.connections.spawn(Arc::clone(self).attend());
            }
            is_needed
        });
    }

    /// The whole life of one connection.
    async fn attend(self: Arc<Self>) {
        let Shared { shutdown, connect_timeout, .. } = &*self.shared;
        let mut connection = Connection::default();
        let opened = shutdown.run_until_cancelled(timeout(*connect_timeout, self.open(&mut connection))).await;
        let error = match opened {
            Some(Ok(Ok(peer))) => return self.stay_connected(connection, peer).await,
            Some(Ok(Err(error))) => error,
            Some(Err(_)) => ConnectError::Timeout(connect_timeout.as_secs()),
            None => ConnectError::ShuttingDown,
        };
        let (status, stderr) = connection.close().await;
        let error = match (error, status) {
            (ConnectError::Handshake(_), Some(status)) if !status.success() => ConnectError::Exited(status),
            (error, _) => error,
        };
        let why = self.account_of(&error, &stderr).into();
        self.state.send_modify(|state| state.link = Link::Down { why, since: Instant::now() });
    }

    fn account_of(&self, error: &ConnectError, stderr: &str) -> String {
        let on_one_line =
            |text: &str| self.shared.secrets.hide_in_error(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let (why, said) = (on_one_line(&explain(error)), on_one_line(stderr));
        let why = why[..why.floor_char_boundary(STDERR_BYTES)].trim_end_matches(':');
        match &said[said.ceil_char_boundary(said.len().saturating_sub(STDERR_BYTES))..] {
            "" => why.to_owned(),
            said => format!("{why}; its stderr ends: {said}"),
        }
    }

    async fn open(&self, connection: &mut Connection) -> Result<Peer<RoleClient>, ConnectError> {
        let state = self.state.clone();
        let on_tools_changed = Arc::new(move || state.send_modify(|state| state.changes_announced += 1));
        let peer = connection.open(&self.transport, Listener { on_tools_changed }).await?;
        self.list_tools(&peer).await?;
        Ok(peer)
    }

    async fn list_tools(&self, peer: &Peer<RoleClient>) -> Result<(), ServiceError> {
        let announced = self.state.borrow().changes_announced;
        let mut listed = json!({ "tools": operation::list_tools(peer).await?, "instructions": peer.peer_info().and_then(|info| info.instructions.clone()) });
        self.shared.secrets.hide_in_data(&mut listed);
        let listing: Listing = serde_json::from_value(listed).map_err(|_| ServiceError::UnexpectedResponse)?;
        if self.state.borrow().listing.as_ref() != Some(&listing) {
            // Without the cache a restart is slower, and nothing worse.
            let _ = self.cache.write(&listing);
        }
        self.state.send_modify(|state| (state.listing, state.changes_listed) = (Some(listing), announced));
        Ok(())
    }

    async fn follow_changes(&self, peer: &Peer<RoleClient>) {
        loop {
            self.until(|state| state.changes_announced > state.changes_listed).await;
            if !matches!(timeout(self.shared.connect_timeout, self.list_tools(peer)).await, Ok(Ok(()))) {
                return;
            }
        }
    }

    async fn stay_connected(&self, mut connection: Connection, peer: Peer<RoleClient>) {
        let live = Live { peer, retired: CancellationToken::new(), calls: TaskTracker::new() };
        self.state.send_modify(|state| state.link = Link::Up(live.clone()));
        let retire = || self.state.send_modify(|_| live.retired.cancel());
        let serve_then_drain = async {
            // A list that cannot be refreshed may wrongly call a tool read-only, so that retires the connection too.
            live.retired.run_until_cancelled(self.follow_changes(&live.peer)).await;
            retire();
            live.calls.close();
            live.calls.wait().await;
        };
        tokio::select! {
            () = serve_then_drain => {}
            () = self.shared.shutdown.cancelled() => {}
            () = async { connection.exited().await; retire(); sleep(LAST_ANSWERS).await } => {}
        }
        connection.close().await;
    }

    async fn live(self: &Arc<Self>) -> Result<Live, CallError> {
        self.reconnect_if(|link| match link {
            Link::Connecting => false,
            Link::Up(live) => live.retired.is_cancelled() || live.peer.is_transport_closed(),
            Link::Down { .. } => true,
        });
        loop {
            self.attempted().await;
            self.caught_up().await;
            match &self.state.borrow().link {
                Link::Up(live) if live.retired.is_cancelled() => {
                    return Err(CallError::Unavailable("it went away".into()));
                }
                Link::Up(live) => return Ok(live.clone()),
                Link::Down { why, .. } => return Err(CallError::Unavailable(Arc::clone(why))),
                Link::Connecting => {}
            }
        }
    }

    /// Whether the server's entry leaves the tool on.
    pub fn offers(&self, tool: &Tool) -> bool {
        self.filter.keeps(&tool.name)
    }

    pub fn permits(&self, tool: &Tool) -> bool {
        self.shared.policy.permits(&self.name, &tool.name, tool.read_only)
    }

    /// Whether the operation only reads, or why it may not run, by the latest list.
    fn vet(&self, operation: &Operation) -> Result<bool, CallError> {
        let Operation::CallTool(name) = operation else { return Ok(true) };
        let tools = self.tools().unwrap_or_default();
        let tool = tools.iter().find(|tool| tool.name == *name && self.offers(tool)).ok_or(CallError::Withdrawn)?;
        if self.permits(tool) { Ok(tool.read_only) } else { Err(CallError::Withheld(format!("{}.{name}", self.name))) }
    }

    pub fn only_reads(&self, operation: &Operation) -> bool {
        self.vet(operation).unwrap_or(false)
    }

    async fn try_call(self: &Arc<Self>, operation: &Operation, input: &str) -> Result<Answer, CallError> {
        if input.contains(wording::HIDDEN) {
            return Err(CallError::HoldsMarker);
        }
        let input = serde_json::from_str(input).map_err(CallError::Input)?;
        let live = self.live().await?;
        // Only now, since the script may have been started from a cached list that is out of date.
        self.vet(operation)?;
        let performed = live.calls.track_future(operation.perform(&live.peer, input)).await;
        let mut result = performed.inspect_err(|error| {
            if error.spoils_the_connection() {
                live.retired.cancel();
            }
        })?;
        self.shared.secrets.hide_in_data(&mut result);
        if matches!(operation, Operation::CallTool(_)) {
            answer::of_tool_result(result)
        } else {
            answer::of_data(&result)
        }
    }

    /// Dropping the future cancels the call.
    pub async fn call(self: &Arc<Self>, operation: &Operation, input: &str) -> Answer {
        let outcome = self.try_call(operation, input).await;
        let read_only = self.only_reads(operation);
        let answer = outcome.unwrap_or_else(|error| error.into_answer(read_only, &self.shared.secrets));
        Answer { read_only: Some(read_only), ..answer }
    }
}
