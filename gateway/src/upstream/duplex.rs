//! The transports on which all of a server's messages come in one stream: stdio, and the legacy HTTP with SSE.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, Stream, StreamExt};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::streamable_http_client::StreamableHttpClient;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::fault::{Fault, TransportError};
use super::wire::Wire;
use crate::lines::{self, MESSAGE_BYTES};

type Sending = BoxFuture<'static, Result<(), TransportError>>;

/// Clones share the streams, so that a second handshake can follow one that failed. Dropping the last closes them.
#[derive(Clone)]
pub struct Duplex {
    send: Arc<dyn Fn(ClientJsonRpcMessage) -> Sending + Send + Sync>,
    incoming: Arc<Mutex<BoxStream<'static, ServerJsonRpcMessage>>>,
    /// Cancelled when the server's stream ends.
    ended: CancellationToken,
}

impl Duplex {
    fn new(
        send: impl Fn(ClientJsonRpcMessage) -> Sending + Send + Sync + 'static,
        incoming: impl Stream<Item = ServerJsonRpcMessage> + Send + 'static,
        ended: CancellationToken,
    ) -> Self {
        Self { send: Arc::new(send), incoming: Arc::new(Mutex::new(incoming.fuse().boxed())), ended }
    }

    pub fn stdio(output: ChildStdout, input: ChildStdin, ended: CancellationToken) -> Self {
        let (wire, input) = (Arc::new(Wire::default()), Arc::new(Mutex::new(input)));
        let decoder = Arc::clone(&wire);
        let incoming = lines::of(BufReader::with_capacity(64 * 1024, output), MESSAGE_BYTES)
            .flat_map(move |line| stream::iter(decoder.decode(&line.unwrap_or_default(), None)));
        let send = move |message| {
            let (line, input) = (wire.encode(&message) + "\n", Arc::clone(&input));
            async move {
                let written = input.lock().await.write_all(line.as_bytes()).await;
                written.map_err(|error| Fault::Unreachable(format!("its input is closed ({error})")).into())
            }
            .boxed()
        };
        Self::new(send, incoming, ended)
    }

    /// The transport of MCP 2024-11-05: the first event of a GET says where to POST, and the rest are messages.
    pub async fn legacy_sse(
        client: impl StreamableHttpClient<Error = Fault> + Sync,
        url: &str,
        headers: HashMap<HeaderName, HeaderValue>,
        ended: CancellationToken,
    ) -> Result<Self, Fault> {
        let events = client.get_stream(url.into(), None, None, None, headers.clone()).await?;
        let mut events = events.take_while(|event| std::future::ready(event.is_ok())).flat_map(stream::iter).boxed();
        let endpoint: Arc<str> = loop {
            let event = events.next().await.ok_or_else(|| Fault::Lost("its event stream ended".into()))?;
            if event.event.as_deref() == Some("endpoint") {
                break endpoint_within(url, &event.data.unwrap_or_default())?.as_str().into();
            }
        };
        let incoming =
            events.flat_map(|event| stream::iter(event.data.and_then(|data| serde_json::from_str(&data).ok())));
        let send = move |message| {
            let (client, endpoint, headers) = (client.clone(), Arc::clone(&endpoint), headers.clone());
            async move { client.post_message(endpoint, message, None, None, headers).await.map(drop) }.boxed()
        };
        Ok(Self::new(send, incoming, ended))
    }
}

/// Headers hold credentials, so they go only to the server's own origin.
fn endpoint_within(url: &str, named: &str) -> Result<Url, Fault> {
    let endpoint =
        Url::parse(url).ok().and_then(|url| url.join(named.trim()).ok().filter(|to| to.origin() == url.origin()));
    endpoint.ok_or_else(|| Fault::Unreachable("its event stream names an endpoint on another origin".into()))
}

impl Transport<RoleClient> for Duplex {
    type Error = TransportError;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        (self.send)(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.incoming.lock().await.next().await;
        if message.is_none() {
            self.ended.cancel();
        }
        message
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_stays_within_the_servers_origin() {
        let endpoint = |named| endpoint_within("http://127.0.0.1:1/a/sse", named).ok().map(String::from);
        assert_eq!(endpoint("post?s=1").as_deref(), Some("http://127.0.0.1:1/a/post?s=1"));
        assert_eq!([endpoint("http://127.0.0.1:2/post"), endpoint("//localhost:1/post")], [None, None]);
    }
}
