//! Puts an account's token on each HTTP request.
//!
//! rmcp's `AuthClient` is tied to one registration, and renews a token that another gateway has just renewed.

use std::collections::HashMap;
use std::sync::Arc;

use futures::stream::BoxStream;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::Sse;

use super::account::{Account, AccountError, Want};

type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub struct Authorized<C> {
    pub client: C,
    pub account: Option<Arc<Account>>,
}

impl<C: StreamableHttpClient<Error: From<AccountError>> + Sync> Authorized<C> {
    /// A server does nothing for a request that it refuses with 401, so that one is sent once more with a new token.
    async fn send<T, F>(&self, request: impl Fn(Option<String>) -> F) -> Result<T, StreamableHttpError<C::Error>>
    where
        F: Future<Output = Result<T, StreamableHttpError<C::Error>>>,
    {
        let Some(account) = &self.account else { return request(None).await };
        let unsent = |error: AccountError| StreamableHttpError::Client(error.into());
        let token = account.token().await.map_err(unsent)?;
        let mut outcome = request(token.clone()).await;
        if matches!(outcome, Err(StreamableHttpError::AuthRequired(_)))
            && let Some(refused) = token
            && let Some(fresh) = account.replace(refused).await.map_err(unsent)?
        {
            outcome = request(Some(fresh)).await;
        }
        match &outcome {
            Err(StreamableHttpError::AuthRequired(error)) => {
                account.note_refusal(&error.www_authenticate_header, Want::SignIn)
            }
            Err(StreamableHttpError::InsufficientScope(error)) => {
                account.note_refusal(&error.www_authenticate_header, Want::MoreScope);
            }
            _ => {}
        }
        outcome
    }
}

impl<C: StreamableHttpClient<Error: From<AccountError>> + Sync> StreamableHttpClient for Authorized<C> {
    type Error = C::Error;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, StreamableHttpError<C::Error>> {
        if self.account.is_none() {
            return self.client.post_message(url, message, session, None, headers).await;
        }
        self.send(|token| {
            self.client.post_message(url.clone(), message.clone(), session.clone(), token, headers.clone())
        })
        .await
    }

    async fn get_stream(
        &self,
        url: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<BoxStream<'static, Result<Sse, SseError>>, StreamableHttpError<C::Error>> {
        self.send(|token| {
            self.client.get_stream(url.clone(), session.clone(), last_event.clone(), token, headers.clone())
        })
        .await
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), StreamableHttpError<C::Error>> {
        // A farewell is not worth a renewal, and its refusal must not displace the one that `login` is to answer.
        let grant = self.account.as_ref().and_then(|account| account.store.grant().ok().flatten());
        let token = grant.as_ref().and_then(|grant| grant.access_token()).map(str::to_owned);
        self.client.delete_session(url, session, token, headers).await
    }
}
