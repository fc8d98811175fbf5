//! One request to a client or a server.

use rmcp::service::{PeerRequestOptions, RequestHandle, ServiceRole};
use rmcp::{Peer, ServiceError};

struct Unanswered<R: ServiceRole>(Option<RequestHandle<R>>);

impl<R: ServiceRole> Drop for Unanswered<R> {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            tokio::spawn(handle.cancel(None));
        }
    }
}

/// Dropping the future cancels the request at the peer, as rmcp does for its typed requests only.
pub async fn request<R: ServiceRole>(peer: &Peer<R>, request: R::Req) -> Result<R::PeerResp, ServiceError> {
    let handle = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
    let mut unanswered = Unanswered(None);
    let answer = (&mut unanswered.0.insert(handle).rx).await;
    unanswered.0 = None;
    answer.unwrap_or(Err(ServiceError::TransportClosed))
}
