//! Finds the errors in which an MCP server says that it lost touch with the service behind it, which may have done the work.

use crate::pattern;
use crate::protocol::{Answer, CallState};

const START_BYTES: usize = 4096;

/// Such a call is unknown, so that no resume makes it again. One that only reads stays failed.
pub fn doubt(answer: &mut Answer) {
    let is_lost = pattern!(concat!(
        r"(?i)time[ds].?out|timeout(error|exception)|(gateway|read|request|socket|upstream) time.?out",
        r"|time.?out (after|of|while|waiting|exceeded|expired)|^(error: )?time.?out\.?$|deadline.exceeded",
        r"|\b50[24]\b|bad gateway|ECONNRESET|connection (reset|closed|aborted)|hang up",
    ));
    let start = &answer.text[..answer.text.floor_char_boundary(START_BYTES)];
    if answer.state == CallState::Failed && answer.read_only != Some(true) && is_lost.is_match(start) {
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
        for text in ["504 Gateway Timeout", "context deadline exceeded", "connect ETIMEDOUT", "Error: timeout"] {
            assert_eq!(
                (state_of(text, false), state_of(text, true)),
                (CallState::Unknown, CallState::Failed),
                "{text}"
            );
        }
        for text in ["timeout must be a number", "deadline is not a date", "No such row"] {
            assert_eq!(state_of(text, false), CallState::Failed, "{text}");
        }
    }
}
