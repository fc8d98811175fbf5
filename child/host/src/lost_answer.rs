//! Finds the errors in which an MCP server says that it lost touch with the service behind it, which may have done the work.

use crate::pattern;
use crate::protocol::{Answer, CallState};

const START_BYTES: usize = 4096;

fn tells_of_loss(error: &str) -> bool {
    // The same words may name an argument, a column or an item, or tell of a request that never began.
    let other_sense = pattern!(concat!(
        r"(?i)timeout\w*\W+(must|should|cannot|is not|is required)|(invalid|lock|lock wait)\W+timeout",
        r"|(column|field|argument|parameter|property)\W+\w*timeout|\b5(0[24]|2[04]) not found|fetch failed: connect ECONNREFUSED",
    ));
    let loss = pattern!(concat!(
        r"(?i)time[ds]?.?out|deadline.?exceeded|\b5(0[24]|2[04])\b|bad gateway|internal server error",
        r"|(^|status|code|HTTP|error)\W*500\b|: 500 [\[{]|ECONNRESET|EPIPE|broken pipe|disconnected|lost connection",
        r"|connection (\w+ )?(reset|closed|aborted|lost|dropped|terminat)",
        r"|hang up|(unexpected|:) EOF|fetch failed|network error|operation was aborted",
        // The server could not read or pass on the answer that it got.
        r"|unexpected token '<'|unexpected end of JSON|invalid json response|output validation|output schema",
    ));
    loss.is_match(&other_sense.replace_all(error, ""))
}

/// Such a call is unknown, so that no resume or `retry` makes it again. One that only reads stays failed.
pub fn doubt(answer: &mut Answer) {
    let start = &answer.text[..answer.text.floor_char_boundary(START_BYTES)];
    if answer.state == CallState::Failed && answer.read_only != Some(true) && tells_of_loss(start) {
        answer.state = CallState::Unknown;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state_of(text: &str, only_reads: bool) -> CallState {
        let mut answer = Answer { read_only: Some(only_reads), ..Answer::new(CallState::Failed, text) };
        doubt(&mut answer);
        answer.state
    }

    #[test]
    fn a_write_whose_answer_was_lost_is_unknown() {
        for text in [
            "504 Gateway Timeout",
            "context deadline exceeded",
            "connect ETIMEDOUT",
            "Error: timeout",
            "Failed to create issue: 502",
            "API error: 500 {}",
            "UND_ERR_HEADERS_TIMEOUT",
            "RemoteDisconnected",
            "GitHub API returned 504",
            "14 UNAVAILABLE: Connection dropped",
            "503 upstream connect error. reset reason: connection termination",
            "POST /issues: 502 []",
            "Post \"/issues\": EOF",
            "Timeout talking to the database",
            "Request failed with status code 500",
            "Request failed with status code 524",
            "Unexpected token '<', \"<html>\" is not valid JSON",
            "Output validation error: id is required",
            "Lost connection to MySQL server during query",
        ] {
            assert_eq!(
                (state_of(text, false), state_of(text, true)),
                (CallState::Unknown, CallState::Failed),
                "{text}"
            );
        }
        for text in [
            "timeout must be a number",
            "timeout_ms must be a number",
            "deadline is not a date",
            "No such row",
            "column \"timeout\" of relation \"jobs\" does not exist",
            "Unknown field session_timeout",
            "Validation failed: amount: 500 is over the limit",
            "Lock wait timeout exceeded",
            "fetch failed: connect ECONNREFUSED",
            "at most 500 rows",
            "Issue 504 not found",
        ] {
            assert_eq!(state_of(text, false), CallState::Failed, "{text}");
        }
    }
}
