//! Finds the errors that MCP servers send as successes. It is a guess, so it can only keep a call from counting as done.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::protocol::{Answer, CallState};
use crate::{pattern, wrapped};

const SHORT_BYTES: usize = 4096;
/// A long text with more lines is a document or a log, whatever it opens with.
const MESSAGE_LINES: usize = 20;
/// JSON within a string within JSON, and so on.
const LAYERS: usize = 4;

/// The tool may have done a part of its work, so the call is unknown. Only a plain refusal for rate has done nothing.
pub fn unmasked(answer: Answer) -> Answer {
    // A browser's server sends a picture of the page after its error. Text after a picture is about that picture.
    let opens_with_text = answer.content.iter().flatten().next().is_none_or(|block| block["type"] == "text");
    let is_in_doubt = answer.state == CallState::Done && opens_with_text;
    match is_in_doubt.then(|| in_answer(&answer)).flatten() {
        Some(state) => Answer { state, is_disguised: Some(true), ..answer },
        None => answer,
    }
}

/// Structured content may be only metadata, beside a text that is the error.
fn in_answer(answer: &Answer) -> Option<CallState> {
    let read = |text: &str| in_text(text, LAYERS);
    let by_text = read(&answer.text);
    let Some(structured) = &answer.structured else { return by_text };
    match (read(structured), by_text) {
        (Some(by_data), _) => state(by_data == CallState::Failed && by_text != Some(CallState::Unknown)),
        (None, Some(by_text)) => {
            let data: Vec<_> = match serde_json::from_str(structured).unwrap_or_default() {
                Value::Object(fields) => {
                    fields.iter().filter(|&field| is_data(field)).map(|(_, data)| data.to_string()).collect()
                }
                _ => vec![structured.clone()],
            };
            // A text that the data holds too is data, as the lines of a log are. Any data holds a lone `{`.
            let text = answer.text.trim();
            let opening = text.lines().next().filter(|_| !text.starts_with(['{', '['])).unwrap_or(text);
            let opening = Value::from(opening).to_string();
            let is_held = data.iter().any(|data| data.contains(&opening[1..opening.len() - 1]));
            if is_held { None } else { state(by_text == CallState::Failed && data.is_empty()) }
        }
        (None, None) => None,
    }
}

fn in_text(text: &str, layers: usize) -> Option<CallState> {
    let is_python_error =
        || pattern!(r#"^\{'(error': ['"{]|(ok|success)': False\b)"#).is_match(&text[..text.floor_char_boundary(20)]);
    if (wrapped::opens_as_error(text) && is_one_message(text)) || is_python_error() {
        return state(is_plain_refusal(text));
    }
    let value = text.trim_start().starts_with(['{', '[']).then(|| outline(text.trim_start(), LAYERS)).flatten()?;
    // A file's text comes as `{ content }`, and may say anything.
    if value["content"].is_string() && value.as_object().is_some_and(|fields| fields.len() == 1) {
        return None;
    }
    match wrapped::opened(value) {
        Value::String(inner) => in_text(&inner, layers.checked_sub(1)?),
        Value::Object(fields) if says_so(&fields) => state(is_refusal_for_rate(&fields)),
        _ => None,
    }
}

/// An error grows by the value or the page that it quotes, or by the frames of its stack. A log grows by its entries.
fn is_one_message(text: &str) -> bool {
    let mut entries = text.lines().filter(|line| !line.is_empty() && !line.starts_with([' ', '\t', '<']));
    text.len() <= SHORT_BYTES || entries.nth(MESSAGE_LINES).is_none()
}

/// Parses JSON, but puts a stand-in for each large part that can only be data. Every result comes by here.
fn outline(json: &str, layers: usize) -> Option<Value> {
    if json.len() <= SHORT_BYTES || !json.starts_with(['{', '[']) {
        return serde_json::from_str(json).ok();
    }
    let inner = |part: &RawValue| outline(part.get(), layers.checked_sub(1)?);
    if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
        return match items.len() {
            ..=MESSAGE_LINES => items.into_iter().map(inner).collect(),
            _ => Some(json!([inner(items[0])?, "large"])),
        };
    }
    let field = |(name, part): (String, &RawValue)| {
        let may_tell = part.get().len() <= SHORT_BYTES
            || matches!(&*name, "result" | "content" | "structuredContent" | "text" | "error" | "errors" | "message");
        (name, may_tell.then(|| inner(part)).flatten().unwrap_or_else(|| json!(["large"])))
    };
    Some(serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()?.into_iter().map(field).collect())
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => *value != 0,
    }
}

/// Whether a field holds more than an error would.
fn is_data((name, value): (&String, &Value)) -> bool {
    let about_errors = pattern!(concat!(
        r"(?i)^(errors?|error_?(code|type|messages?|description|details?|summary)|is_?error|ok|success|object|type|status",
        r"|status_?code|code|message|msg|details?|reason|hints?|suggestions?|request_?id|retry_?after\w*|documentation_url",
        r"|traceback|timestamp|jsonrpc|extensions|response_metadata|warnings?)$",
    ));
    is_filled(value) && !about_errors.is_match(name)
}

/// A record of a failed job has a `status` or an `error` too, but beside its data.
fn says_so(fields: &Map<String, Value>) -> bool {
    let field = |name| fields.get(name).unwrap_or(&Value::Null);
    let is_bad_status = |name| {
        field(name)
            .as_u64()
            .or(field(name).as_str().and_then(|code| code.parse().ok()))
            .is_some_and(|code| (400..600).contains(&code))
    };
    let has_error = ["error", "Error", "errorMessages"].into_iter().any(|name| is_filled(field(name)))
        || (field("errors")[0]["message"].is_string() && !fields.contains_key("warnings"))
        || ["status", "type"].into_iter().any(|name| field(name) == "error")
        || (field("message").is_string() && ["status", "status_code", "statusCode"].into_iter().any(is_bad_status));
    let says_no = field("ok") == false || field("success") == false;
    let says_yes = field("ok") == true || field("success") == true;
    // Notion's server sets this before the body of any failed request. A record would have something to name it.
    let is_name = |name: &String| {
        pattern!(r"^(id|u?uid|key|name|title|url|number|slug|sha|arn)$|(_id|Id|ID|_name|Name)$").is_match(name)
    };
    let is_record = || fields.iter().any(|field| is_data(field) && is_name(field.0));
    says_no
        || (field("status") == "error" && !says_yes && !is_record())
        || field("object") == "error"
        || field("isError") == true
        || (has_error && !says_yes && !fields.iter().any(is_data))
}

/// The text must open with the refusal, and may count nothing but the wait.
fn is_plain_refusal(message: &str) -> bool {
    if message.len() > SHORT_BYTES {
        return false;
    }
    let opens_so = pattern!(concat!(
        r#"(?i)^\W*(([\w .]{0,40}(error|exception)[\w ()]{0,40}|HTTP):?\W+){0,2}"#,
        r"(429\b|(you (have been|are being) |API |secondary )?(rate.?limit(ed|\b|_?(exceeded|error))|too.?many.?requests|throttl(ed|ing)))",
    ));
    let rest = pattern!(r"(?i)\b429\b|(retry|again|wait)\D{0,12}[\d.]+ ?(m?s\b|sec|min|$|\W)").replace_all(message, "");
    let tells_of_work = pattern!(r"(?i)\d|partial|so far|\bsome\b|\bwere\b|\bwas\b|\balready\b|\bafter [a-z]");
    opens_so.is_match(message) && !tells_of_work.is_match(&rest)
}

fn is_refusal_for_rate(fields: &Map<String, Value>) -> bool {
    let error = fields.get("error").and_then(Value::as_object).unwrap_or(fields);
    let mut said = ["error", "code", "message", "status", "status_code"].into_iter().filter_map(|name| error.get(name));
    let tells_of_work = error
        .get("message")
        .and_then(Value::as_str)
        .is_some_and(|message| !is_plain_refusal(message) && pattern!(r"(?i)\d|partial|so far").is_match(message));
    !fields.iter().any(is_data)
        && !tells_of_work
        && said.any(|value| *value == 429 || value.as_str().is_some_and(is_plain_refusal))
}

fn state(is_for_rate: bool) -> Option<CallState> {
    Some(if is_for_rate { CallState::Failed } else { CallState::Unknown })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_an_error_only_as_a_whole() {
        use CallState::{Done, Failed, Unknown};
        let log = format!("Error: disk full\n{}", "retrying\n".repeat(1000));
        let long = "x".repeat(100_000);
        for (text, state) in [
            ("Database error: no such table", Unknown),
            (r#"{"result":[{"type":"text","text":"Error: syntax"}]}"#, Unknown),
            (r#"{"result":"{\"error\": \"no sheet\"}"}"#, Unknown),
            (r#"{"ok":false,"error":"channel_not_found"}"#, Unknown),
            (r#"{"success":false,"rows":[1]}"#, Unknown),
            (r#"{"object":"error","status":404,"code":"object_not_found","message":"No."}"#, Unknown),
            (r#"{"data":null,"errors":[{"message":"no field"}]}"#, Unknown),
            (r#"{"message":"Not Found","status":"404"}"#, Unknown),
            ("{'error': 'no'}", Unknown),
            (r#"{"Error":{"Code":"NoSuchKey"}}"#, Unknown),
            ("Error: rate limited after 33 of 60 rows", Unknown),
            (r#"{"ok":false,"error":"ratelimited","posted":["a"]}"#, Unknown),
            ("Error: imported some rows, then hit the rate limit", Unknown),
            ("Error: rate_limits has a duplicate key", Unknown),
            (r#"{"success":false,"error":"boom","throttled":false}"#, Unknown),
            (r#"{"content":[{"type":"text","text":"Error: no table"}],"isError":false}"#, Unknown),
            (r#"{"ok":false,"error":"ratelimited"}"#, Failed),
            (r#"{"status":429,"object":"error","code":"rate_limited","message":"Too fast."}"#, Failed),
            ("Error: 429 Too Many Requests, retry after 2", Failed),
            (r#"{"lines":["Error: disk full"],"error_count":1,"error":null}"#, Done),
            (r#"{"id":7,"status":"error","error":"out of memory"}"#, Done),
            (r#"{"data":{"a":1},"errors":[{"message":"no b"}]}"#, Done),
            (r#"[{"ok":false}]"#, Done),
            (r#"{"error":""}"#, Done),
            (r#"{"content":"Error: disk full at 10:00"}"#, Done),
            (&log, Done),
            (r#"{"status":"error","data":"<html>Bad gateway</html>"}"#, Unknown),
            (r#"{"status":"error","job_id":7,"progress":50}"#, Done),
            (r#"{"status":"error","number":7,"steps":["build"]}"#, Done),
            (&format!("Error: invalid integer: {long}\nLINE 1: select"), Unknown),
            (&format!("TypeError: no\n{}", "    at run (a.js:1)\n".repeat(1000)), Unknown),
            (&format!("Error: rate limited {long}"), Unknown),
            (&format!("{{'ok': False, 'rows': '{long}'}}"), Unknown),
            (&json!({ "rows": [long], "ok": false }).to_string(), Unknown),
            (&json!({ "errors": [{ "message": long }] }).to_string(), Unknown),
            (&json!({ "result": [{ "type": "text", "text": format!("Error: {long}") }] }).to_string(), Unknown),
            (&json!({ "result": json!({ "object": "error", "message": long }).to_string() }).to_string(), Unknown),
            (&json!({ "error": "out of memory", "rows": [long] }).to_string(), Done),
            (&json!({ "content": format!("Error: {long}") }).to_string(), Done),
            (&json!(vec![json!({ "type": "text", "text": "Error: full" }); 500]).to_string(), Done),
            (&json!({ "errors": vec![json!({ "message": "no field" }); 500] }).to_string(), Unknown),
            (&json!({ "result": log }).to_string(), Done),
        ] {
            let answer = unmasked(Answer::new(Done, text));
            assert_eq!((answer.state, answer.is_disguised.is_some()), (state, state != Done), "{text}");
        }
    }

    #[test]
    fn an_error_counts_before_a_picture_and_not_after_one() {
        for (kinds, state) in [(["text", "image"], CallState::Unknown), (["image", "text"], CallState::Done)] {
            let content = Some(kinds.map(|kind| json!({ "type": kind })).into());
            assert_eq!(unmasked(Answer { content, ..Answer::new(CallState::Done, "Error: no button") }).state, state);
        }
    }

    #[test]
    fn the_text_beside_structured_content_counts_unless_the_data_holds_it() {
        use CallState::{Done, Failed, Unknown};
        for (text, structured, state) in [
            ("Error: no such table", r#"{"elapsed":3}"#, Unknown),
            ("Error: no such table", r#"{"elapsed":3,"message":"Error: no such table"}"#, Unknown),
            ("{\n  \"ok\": false\n}", r#"{"meta":{"elapsed":3}}"#, Unknown),
            ("Error: rate limited", r#"{"imported":33}"#, Unknown),
            ("Error: rate limited after 33 rows", r#"{"error":"ratelimited"}"#, Unknown),
            ("Error: rate limited", r#"{"request_id":"a"}"#, Failed),
            ("Slow down", r#"{"error":"ratelimited"}"#, Failed),
            ("Error: \"a\" is full\n", r#"{"content":"Error: \"a\" is full\n"}"#, Done),
            ("{\n\"ok\":false}", r#"{"content":"{\n\"ok\":false}"}"#, Done),
            ("Error: full\nretrying", r#"{"lines":["Error: full","retrying"]}"#, Done),
            ("A page", r#"{"elapsed":3}"#, Done),
        ] {
            let answer = Answer { structured: Some(structured.to_owned()), ..Answer::new(Done, text) };
            assert_eq!(unmasked(answer).state, state, "{text} beside {structured}");
        }
    }
}
