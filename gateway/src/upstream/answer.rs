//! Turns what a server said, or failed to say, into the answer that a script gets.

use std::error::Error;
use std::sync::Arc;

use codemode::limits::{MIB, RESULT_BYTES};
use codemode::protocol::{Answer, CallState};
use rmcp::ServiceError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde_json::Value;

use super::connection::explain;
use crate::secrets::Secrets;
use crate::wording;

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("{}", wording::withheld(.0))]
    Withheld(String),
    #[error(
        "The input holds {}, which stands for a credential. Sending it could overwrite the real one.",
        wording::HIDDEN
    )]
    HoldsMarker,
    #[error("The input is not valid: {0}")]
    Input(serde_json::Error),
    #[error("The server is not available: {0}")]
    Unavailable(Arc<str>),
    #[error("The server no longer has this tool.")]
    Withdrawn,
    #[error("{0}")]
    Refused(String),
    #[error("The call ran, but its result passes the limit of {} MiB for one tool result.", RESULT_BYTES / MIB)]
    TooLarge,
    #[error("The server did not take the call: {0}")]
    Undelivered(String),
    #[error("The server went away before it answered ({0}). The next call reconnects.")]
    Lost(String),
    #[error("The server's answer cannot be read: {0}")]
    Unreadable(String),
}

fn http_error(error: &DynamicTransportError) -> Option<&StreamableHttpError<reqwest::Error>> {
    error.error.downcast_ref()
}

/// rmcp's wrapper drops the HTTP client's own causes, such as a refused connection or a bad certificate.
pub fn cause_of(error: DynamicTransportError) -> Box<dyn Error + Send + Sync> {
    match error.error.downcast::<StreamableHttpError<reqwest::Error>>().map(|http| *http) {
        Ok(StreamableHttpError::Client(cause)) => cause.without_url().into(),
        Ok(http) => http.into(),
        Err(other) => other,
    }
}

pub fn http_status(error: &DynamicTransportError) -> Option<u16> {
    match http_error(error)? {
        StreamableHttpError::HttpStatus(error) => Some(error.status),
        // rmcp gives most statuses only as text.
        StreamableHttpError::UnexpectedServerResponse(text) => text.strip_prefix("HTTP ")?.get(..3)?.parse().ok(),
        StreamableHttpError::AuthRequired(_) => Some(401),
        StreamableHttpError::InsufficientScope(_) => Some(403),
        StreamableHttpError::SessionExpired => Some(404),
        _ => None,
    }
}

impl From<ServiceError> for CallError {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) => Self::Refused(error.message.into_owned()),
            ServiceError::ResponseTooLarge { .. } => Self::TooLarge,
            ServiceError::TransportSend(error) => match http_error(&error) {
                Some(StreamableHttpError::ResponseBodyTooLarge { .. }) => Self::TooLarge,
                Some(StreamableHttpError::Client(cause)) if cause.is_connect() => {
                    Self::Undelivered(explain(&*cause_of(error)))
                }
                _ if matches!(http_status(&error), Some(400..500)) => Self::Undelivered(explain(&*cause_of(error))),
                _ => Self::Lost(explain(&*cause_of(error))),
            },
            ServiceError::TransportClosed => Self::Lost("its connection closed".to_owned()),
            other => Self::Unreadable(explain(&other)),
        }
    }
}

impl CallError {
    pub fn spoils_the_connection(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Undelivered(_))
    }

    pub fn into_answer(self, read_only: bool, secrets: &Secrets) -> Answer {
        let state = match self {
            Self::Withheld(_) | Self::HoldsMarker => CallState::Denied,
            Self::Lost(_) => CallState::Unknown,
            // A resumed script repeats a failed call unasked, so one that may have had its effect is not "failed".
            Self::TooLarge | Self::Unreadable(_) if !read_only => CallState::Unknown,
            _ => CallState::Failed,
        };
        Answer::new(state, secrets.hide_in_error(&self.to_string()))
    }
}

fn within_limit(answer: Answer) -> Result<Answer, CallError> {
    let media: usize = answer.content.iter().flatten().map(|block| block.to_string().len()).sum();
    let largest = answer.text.len().max(media).max(answer.structured.as_ref().map_or(0, String::len));
    if largest > RESULT_BYTES { Err(CallError::TooLarge) } else { Ok(answer) }
}

pub fn of_data(data: &Value) -> Result<Answer, CallError> {
    within_limit(Answer::new(CallState::Done, data.to_string()))
}

pub fn of_tool_result(mut result: Value) -> Result<Answer, CallError> {
    let blocks = match result["content"].take() {
        Value::Array(blocks) => blocks,
        _ => Vec::new(),
    };
    let texts: Vec<_> =
        blocks.iter().filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str())).collect();
    let structured = Some(&result["structuredContent"]).filter(|data| !data.is_null()).map(Value::to_string);
    let text = if texts.is_empty() { structured.clone().unwrap_or_default() } else { texts.join("\n") };
    if result["isError"] == true {
        let text = if text.is_empty() { "The tool failed without saying why.".to_owned() } else { text };
        return Err(if text.len() > RESULT_BYTES { CallError::TooLarge } else { CallError::Refused(text) });
    }
    let content = blocks.iter().any(|block| block["type"] != "text").then_some(blocks);
    within_limit(Answer { content, structured, ..Answer::new(CallState::Done, text) })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn blocks_are_passed_on_only_when_some_are_not_text() {
        let text = json!({ "type": "text", "text": "a" });
        let plain = of_tool_result(json!({ "content": [text, text] })).unwrap();
        assert_eq!((plain.text.as_str(), plain.content), ("a\na", None));
        for other in [json!({ "type": "image", "data": "AA==" }), json!({ "type": "resource_link", "uri": "x:y" })] {
            let mixed = of_tool_result(json!({ "content": [text, other] })).unwrap();
            assert_eq!((mixed.text.as_str(), mixed.content), ("a", Some(vec![text.clone(), other])));
        }
    }

    #[test]
    fn structured_content_stands_in_for_missing_text() {
        assert_eq!(of_tool_result(json!({ "structuredContent": { "id": 1 } })).unwrap().text, r#"{"id":1}"#);
    }

    #[test]
    fn a_write_whose_result_is_too_large_is_not_called_failed() {
        let state = |read_only| {
            let error = of_data(&json!("x".repeat(RESULT_BYTES))).unwrap_err();
            error.into_answer(read_only, &Secrets::default()).state
        };
        assert_eq!([state(true), state(false)], [CallState::Failed, CallState::Unknown]);
    }
}
