//! Mends what the client sends, since rmcp gives no answer at all to a request that it cannot parse.

use std::io::Cursor;

use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, BufReader};
use tokio_util::io::StreamReader;

use crate::exact;
use crate::lines::{self, MESSAGE_BYTES};

/// The method that an unreadable request is given, so that it gets an error. Its `params` say what was wrong.
pub const UNREADABLE: &str = "codemode/unreadable";

fn mend(line: &str) -> String {
    let mended = exact::replace_lone_surrogates(line);
    let Err(problem) = serde_json::from_str::<Value>(&mended) else { return mended.into_owned() };
    let id = lines::id_in_garbled(line.trim_start()).and_then(|id| serde_json::from_str::<Value>(id).ok());
    let problem = format!("The message cannot be read: {problem}");
    let message = match id {
        Some(id) if line.contains("\"method\"") => {
            json!({ "jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": { "problem": problem } })
        }
        Some(id) => json!({ "jsonrpc": "2.0", "id": id, "error": rmcp::ErrorData::parse_error(problem, None) }),
        None => return mended.into_owned(),
    };
    format!("{message}\n")
}

pub fn mended(input: impl AsyncRead + Send + Unpin + 'static) -> impl AsyncRead + Send + Unpin {
    StreamReader::new(lines::of(BufReader::new(input), MESSAGE_BYTES).map_ok(|line| Cursor::new(mend(&line))).boxed())
}
