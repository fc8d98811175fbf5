//! How a message can fail on its way to a server or back, on any transport.

use std::error::Error;
use std::{fmt, iter};

use rmcp::ErrorData;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::exact::MARK;
use crate::sign_in::AccountError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    /// Nothing was sent.
    #[error("{0}")]
    Unreachable(String),
    /// HTTP 401, or a 403 that asks for more scope.
    #[error("it wants a credential, or refused the one that it got")]
    Unauthorized,
    #[error("{0}")]
    Status(Rejection),
    #[error("{0}")]
    Lost(String),
    #[error("{0}")]
    Garbled(String),
    #[error("its answer is too large")]
    TooLarge,
}

/// An HTTP response that is no success.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub status: u16,
    /// Whether the request named a session, which the server may have forgotten.
    pub had_session: bool,
    pub retry_after: Option<String>,
    /// The message of the JSON-RPC error in the body, or else the body's start.
    pub said: String,
    pub data: Option<Box<Value>>,
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = reqwest::StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        write!(formatter, "HTTP {}{}", self.status, reason.map(|reason| format!(" {reason}")).unwrap_or_default())?;
        if let Some(wait) = &self.retry_after {
            write!(formatter, " (Retry-After: {wait})")?;
        }
        if self.said.is_empty() { Ok(()) } else { write!(formatter, ": {}", self.said) }
    }
}

/// What every transport fails with.
pub type TransportError = StreamableHttpError<Fault>;

impl From<Fault> for TransportError {
    fn from(fault: Fault) -> Self {
        Self::Client(fault)
    }
}

/// An error and its causes on one line.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let causes = iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
}

impl Fault {
    /// The only way to end a request once it is sent is to give rmcp an error in the server's name.
    pub fn into_error(self) -> ErrorData {
        ErrorData::internal_error(self.to_string(), Some(json!({ MARK.as_str(): self })))
    }

    /// `None` for an error that the server itself sent.
    pub fn in_error(error: &ErrorData) -> Option<Self> {
        Self::deserialize(error.data.as_ref()?.get(&*MARK)?).ok()
    }
}

impl From<AccountError> for Fault {
    fn from(error: AccountError) -> Self {
        Self::Unreachable(error.to_string())
    }
}

impl From<TransportError> for Fault {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::Client(fault) => fault,
            TransportError::AuthRequired(_) | TransportError::InsufficientScope(_) => Self::Unauthorized,
            TransportError::Auth(error) => Self::Unreachable(explain(&error)),
            other => Self::Lost(explain(&other)),
        }
    }
}

impl From<DynamicTransportError> for Fault {
    fn from(error: DynamicTransportError) -> Self {
        error.error.downcast::<TransportError>().map_or_else(|other| Self::Lost(explain(&*other)), |own| (*own).into())
    }
}
