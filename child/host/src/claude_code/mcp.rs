//! Turns an MCP tool's result into an answer.

use std::borrow::Cow;

use codemode_shared::json::{big_integers, splice};
use serde_json::Value;

use super::whole::is_spill_note;
use super::{CUT, done, plain, start, unknown};
use crate::pattern;
use crate::protocol::Answer;

/// No field tells a tool's own error from a fault on the way, so these are the client's and the transport's own words.
/// The last are Node's, which a server passes on when its own request got no answer.
pub fn was_never_answered(error: &str) -> bool {
    pattern!(concat!(
        r#"^(MCP (server|tool) "|MCP error -32(00[01]|603|700)\b|MCP error -32602: Invalid tools/call result"#,
        r"|(Request timed out|Connection closed|Not connected|Maximum total timeout exceeded|fetch failed|terminated)\.?$",
        "|Error POSTing to endpoint|Streamable HTTP error|SSE error|Unexpected content type|JSON Parse error",
        "|The (socket connection was closed|operation (timed out|was aborted))|Structured content does not match",
        r"|Failed to validate structured content|Tool \S+ has an output schema",
        r"|(socket hang up|read ECONNRESET|timeout of \d+ms exceeded)$)",
    ))
    .is_match(start(error))
}

pub fn answer(result: &Value) -> Answer {
    match result {
        Value::Array(blocks) => from_blocks(blocks),
        _ if is_spill_note(result) => unknown(CUT),
        _ => from_structured(plain(result)),
    }
}

/// Claude Code has rounded any integer past 2^53, and in exponent form it no longer looks exact.
fn from_structured(json: String) -> Answer {
    if !json.starts_with(['[', '{']) {
        return done(json);
    }
    let rounded = big_integers(&json).map(|place| {
        let number: f64 = json[place.clone()].parse().unwrap_or_default();
        (place, format!("{number:e}").replace('e', "e+"))
    });
    match splice(&json, rounded) {
        Cow::Owned(text) => Answer { rounded: Some(true), ..done(text) },
        Cow::Borrowed(_) => done(json),
    }
}

fn from_blocks(all: &[Value]) -> Answer {
    // Claude Code adds a line of its own after each picture.
    let is_caption = |at: usize| {
        at > 0
            && all[at - 1]["type"] == "image"
            && all[at]["text"].as_str().is_some_and(|text| text.starts_with("[Image"))
    };
    let blocks: Vec<_> = (0..all.len()).filter(|&at| !is_caption(at)).map(|at| &all[at]).collect();
    let text = blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
    if let Some(moved) = pattern!(r#"^MCP tool ".*" .*moved to the background as task (\S+)"#).captures(start(&text)) {
        return unknown(format!(
            "Claude Code moved this slow call to the background as task {}. Its result will come to you, not to the script.",
            &moved[1]
        ));
    }
    let last = blocks.last().and_then(|block| block["text"].as_str()).unwrap_or_default();
    if pattern!(r"\[OUTPUT TRUNCATED - exceeded \d+ token limit\]").is_match(&last[..last.floor_char_boundary(100)]) {
        return unknown(CUT);
    }
    if blocks.iter().all(|block| block["type"] == "text") {
        return Answer { text_blocks: Some(blocks.len() as u32), ..done(text) };
    }
    let as_in_mcp = |block: &Value| {
        let mut block = block.clone();
        let has_media = block["source"]["data"].is_string();
        if let Some(source) = block.as_object_mut().filter(|_| has_media).and_then(|all| all.shift_remove("source")) {
            (block["data"], block["mimeType"]) = (source["data"].clone(), source["media_type"].clone());
        }
        block
    };
    Answer { content: Some(blocks.into_iter().map(as_in_mcp).collect()), ..done(text) }
}
