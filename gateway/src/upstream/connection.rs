//! Opens and closes one connection to a server, over either transport.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;
use std::{future, io, iter};

use codemode::limits::{MIB, RESULT_BYTES};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, NotificationContext, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError, ServiceExt};

use super::answer::{cause_of, http_status};
use super::process::Process;
use crate::config::Transport;

/// Room for the largest result as both text and structured content, with its escapes.
const MESSAGE_BYTES: usize = 3 * RESULT_BYTES + MIB;
/// How long an HTTP server has to hear that its session is over.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("cannot start {program:?}{}", if program.contains(' ') { " (arguments belong in args)" } else { "" })]
    Start { program: String, source: io::Error },
    #[error("its cwd {} is not a folder", .0.display())]
    Folder(PathBuf),
    #[error("its header {0:?} has a character that HTTP does not allow")]
    Header(String),
    #[error("cannot set up HTTP")]
    HttpClient(#[source] reqwest::Error),
    #[error("it wants a credential, or refused the one in its headers; OAuth sign-in is not supported")]
    Unauthorized,
    #[error("it seems to use the sse transport, which is not supported; try its streamable HTTP url, often /mcp")]
    Sse,
    #[error("it did not answer within {0} s (--connect-timeout-seconds)")]
    Timeout(u64),
    #[error("the handshake failed")]
    Handshake(#[source] Box<dyn Error + Send + Sync>),
    #[error("it did not list its tools")]
    Listing(#[from] ServiceError),
    #[error("it exited ({0})")]
    Exited(ExitStatus),
    #[error("the gateway is shutting down")]
    ShuttingDown,
}

/// An error and its causes on one line.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let causes = iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
}

/// The gateway as a server's client.
#[derive(Clone)]
pub struct Listener {
    pub on_tools_changed: Arc<dyn Fn() + Send + Sync>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info.client_info = Implementation::new(crate::NAME, env!("CARGO_PKG_VERSION"));
        info
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        (self.on_tools_changed)();
    }
}

/// Holds whatever was started, so that a connection abandoned halfway can still be closed.
#[derive(Default)]
pub struct Connection {
    service: Option<RunningService<RoleClient, Listener>>,
    process: Option<Process>,
}

fn http_transport(
    url: &str,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, ConnectError> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url);
    config.max_sse_event_size = MESSAGE_BYTES;
    config.max_json_response_size = MESSAGE_BYTES;
    for (name, value) in headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
        config.custom_headers.extend([header.ok_or_else(|| ConnectError::Header(name.clone()))?]);
    }
    // Fails only if a provider is already installed.
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // Headers hold credentials, so they follow a redirect only within the server's own origin.
    let same_origin = reqwest::redirect::Policy::custom(|next| {
        let is_same = next.previous().first().is_some_and(|first| first.origin() == next.url().origin());
        if is_same { reqwest::redirect::Policy::default().redirect(next) } else { next.stop() }
    });
    let mut client = reqwest::Client::builder().redirect(same_origin);
    if url.starts_with("http:") {
        // Plain HTTP should work on a system with no certificates, and start without reading them.
        client = client.tls_certs_only([]);
    }
    Ok(StreamableHttpClientTransport::with_client(client.build().map_err(ConnectError::HttpClient)?, config))
}

fn handshake_error(error: ClientInitializeError, transport: &Transport) -> ConnectError {
    let is_sse = matches!(transport, Transport::Http { url, .. }
        if url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse")));
    match error {
        error if error.is_authorization_required() => ConnectError::Unauthorized,
        ClientInitializeError::TransportError { error, .. } => match http_status(&error) {
            Some(401) => ConnectError::Unauthorized,
            Some(400 | 404 | 405) if is_sse => ConnectError::Sse,
            _ => ConnectError::Handshake(cause_of(error)),
        },
        error => ConnectError::Handshake(error.into()),
    }
}

impl Connection {
    pub async fn open(&mut self, transport: &Transport, listener: Listener) -> Result<Peer<RoleClient>, ConnectError> {
        let service = match transport {
            Transport::Stdio { cwd: Some(cwd), .. } if !cwd.is_dir() => return Err(ConnectError::Folder(cwd.clone())),
            Transport::Stdio { command, args, env, cwd } => {
                let (process, output, input) = Process::start(command, args, env, cwd.as_deref())
                    .map_err(|source| ConnectError::Start { program: command.clone(), source })?;
                self.process = Some(process);
                listener.serve(AsyncRwTransport::new_client(output, input).with_max_line_length(MESSAGE_BYTES)).await
            }
            Transport::Http { url, headers } => listener.serve(http_transport(url, headers)?).await,
        };
        Ok(self.service.insert(service.map_err(|error| handshake_error(error, transport))?).peer().clone())
    }

    /// Never, for a remote server.
    pub async fn exited(&mut self) {
        match &mut self.process {
            Some(process) => process.exited().await,
            None => future::pending().await,
        }
    }

    /// Gives a local server's exit status, if it exited unasked, and the end of its stderr.
    pub async fn close(self) -> (Option<ExitStatus>, String) {
        if let Some(mut service) = self.service {
            let _ = service.close_with_timeout(FAREWELL).await;
        }
        match self.process {
            Some(process) => process.stop().await,
            None => Default::default(),
        }
    }
}
