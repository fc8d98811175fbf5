//! Turns a result that was made for a model into plain data for a script, or a clear error.

use serde_json::{Value, json};

use super::mcp_log::WHY_CLOSED;
use super::refusals::{is_denied_path, is_withheld};
use super::search::{self, GLOB, GREP};
use super::tasks::TaskEnd;
use super::tools::{AGENT, EDIT, READ, SHELL, WRITE, is_mcp};
use super::whole::{too_large, why_not_text};
use super::{CUT, Ran, denied, done, failed, first, is_truthy, items, mcp, plain, shell, unknown};
use crate::limits::RESULT_BYTES;
use crate::protocol::{Answer, CallState, Command};
use crate::{disguised, pattern};

const IN_CONTEXT: &str = " (file state is current in your context";

/// A call as the script made it.
pub struct Made<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
    pub command: Option<&'a Command>,
    /// Present if the result is the output of a command in the background.
    pub task_end: Option<TaskEnd>,
}

pub fn answer(made: &Made<'_>, ran: &Ran) -> Answer {
    let answer = match ran {
        Ran { deny: Some(why), .. } => return denied(why),
        Ran { is_error: true, .. } => from_error(made.tool, &ran.text.clone().unwrap_or_else(|| plain(&ran.result))),
        _ => from_result(made, &ran.result, ran.text.as_deref()),
    };
    if answer.text.len() > RESULT_BYTES { unknown(format!("The result {}", too_large())) } else { answer }
}

fn from_error(tool: &str, shown: &str) -> Answer {
    let text =
        shown.strip_prefix("<tool_use_error>").and_then(|rest| rest.strip_suffix("</tool_use_error>")).unwrap_or(shown);
    let is_mark = |line: &str| {
        line.starts_with("... [") && pattern!(r"^\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.$").is_match(line)
    };
    let truncated = text.split('\n').skip(1).any(is_mark).then_some(true);
    if let Some(answer) = (tool == SHELL).then(|| shell::error(text)).flatten() {
        return Answer { truncated: truncated.filter(|_| answer.exit_code.is_some()), ..answer };
    }
    if is_denied_path(text) {
        return denied(text);
    }
    if is_mcp(tool) && text.trim_end_matches('.').ends_with("Connection closed") && mcp::was_never_answered(text) {
        return unknown(format!("{text}. {}", WHY_CLOSED));
    }
    // An agent that breaks off may have done any part of its task.
    let is_in_doubt = (tool == AGENT && text.starts_with("Agent terminated early"))
        || is_withheld(text)
        || (is_mcp(tool) && mcp::was_never_answered(text));
    Answer { truncated, ..if is_in_doubt { unknown(text) } else { failed(text) } }
}

fn from_result(made: &Made<'_>, result: &Value, text: Option<&str>) -> Answer {
    let tool = made.tool;
    let shown = || text.map_or_else(|| plain(result), str::to_owned);
    if is_mcp(tool) {
        return disguised::unmasked(mcp::answer(result));
    }
    if !result.is_object() && !result.is_array() {
        return done(shown());
    }
    if tool == SHELL {
        return shell::answer(made, result, text.unwrap_or_default());
    }
    if tool == GLOB && result["truncated"] == true {
        return search::cut_glob(result);
    }
    if let Some(state) = trouble_in(tool, result) {
        return Answer::new(state, shown());
    }
    let is_moved = text.is_some_and(|text| text.starts_with("<persisted-output>"));
    match tool {
        READ => from_read(result),
        // The model has not seen what a script wrote.
        WRITE | EDIT if text.is_some_and(|text| text.contains(IN_CONTEXT)) => {
            done(shown().split(IN_CONTEXT).next().unwrap_or_default())
        }
        "WebFetch" => from_web_fetch(result),
        AGENT => from_agent(made.input, result, text.unwrap_or_default()),
        _ if tool.contains("McpResource") => done(result.to_string()),
        GREP if is_moved => search::long_grep(result),
        _ if is_moved => unknown(CUT),
        _ => done(shown()),
    }
}

/// Many built-in tools resolve whatever happened, and say so only in a field. These are all that their types declare.
fn trouble_in(tool: &str, fields: &Value) -> Option<CallState> {
    let is = |value: bool, names: &[&str]| names.iter().any(|name| fields[name] == value);
    let names =
        ["outcome", "status", "state", "delivery"].into_iter().chain((tool == "SendToProject").then_some("message"));
    let words: Vec<_> = names.filter(|name| !fields[name].is_null()).map(|name| plain(&fields[name])).collect();
    // A staged change is applied if its reviewer accepts it.
    if is(true, &["staged", "truncated", "mayExist", "setupUncertain"])
        || words.iter().any(|word| pattern!(r"^(unconfirmed|uncertain|working|5\d\d)$").is_match(word))
    {
        return Some(CallState::Unknown);
    }
    let is_failure = |word: &String| {
        pattern!(r"^(failed|refused|cancelled|conflict|missing|not_found|not_sent|unavailable|[34]\d\d)$")
            .is_match(word)
    };
    let is_search_error = |part: &Value| part.as_str().is_some_and(|text| text.starts_with("Web search error:"));
    let has_failed = is(false, &["ok", "success", "isDone", "ready"])
        || is(true, &["isError", "opt_in_required"])
        || is_truthy(first(fields, &["error", "files_error", "editsNotWritten", "disabledReason"]))
        || words.iter().any(is_failure)
        || (tool == "TaskGet" && fields["task"].is_null())
        || (tool == "LSP" && fields["resultCount"].is_null())
        || (tool == "WebSearch" && items(&fields["results"]).iter().any(is_search_error));
    has_failed.then_some(CallState::Failed)
}

fn from_read(read: &Value) -> Answer {
    let file = &read["file"];
    match read["type"].as_str() {
        Some("image") => {
            let picture = json!({ "type": "image", "data": file["base64"], "mimeType": file["type"] });
            Answer { content: Some(vec![picture]), ..done("") }
        }
        Some("pdf" | "parts") => failed("A script cannot read a PDF. Read it directly, or run pdftotext in a command."),
        Some("text") if is_truthy(&file["notText"]) => {
            failed(why_not_text(file["filePath"].as_str().unwrap_or_default()))
        }
        // `truncatedByTokenCap` says nothing here: Claude Code keeps it on a result that has been made whole.
        Some("text") => done(plain(&file["content"])),
        _ => failed(CUT),
    }
}

/// A redirect to another host is a note too.
fn from_web_fetch(fetched: &Value) -> Answer {
    let page = plain(&fetched["result"]);
    match fetched["code"].as_u64() {
        Some(200..300) => done(page),
        _ => {
            failed(format!("HTTP {} {}\n{page}", first(fetched, &["siteStatus", "code"]), plain(&fetched["codeText"])))
        }
    }
}

fn from_agent(input: &Value, ran: &Value, note: &str) -> Answer {
    if ran["status"] != "completed" {
        let no_answer = || unknown(format!("The agent goes on in the background, so there is no answer yet.\n{note}"));
        return if input["run_in_background"] == true { done(note) } else { no_answer() };
    }
    let texts: Vec<_> = items(&ran["content"]).iter().map(|block| plain(&block["text"])).collect();
    if is_truthy(&ran["turnLimit"]) {
        return unknown(format!(
            "The agent stopped at its limit of {} turns.\n{}",
            ran["turnLimit"]["turns"],
            texts.join("\n")
        ));
    }
    let count = |name: &str| ran[name].as_u64().unwrap_or(0) as usize;
    let (notes, rest) = texts.split_at(count("harnessNoteCount").min(texts.len()));
    // Besides advice, a note in front can be a warning from auto mode, which must not get lost in the data.
    let warning = notes.iter().find(|note| !items(&ran["adviceNotes"]).iter().any(|advice| advice == *note));
    let doubt =
        ran["noReportNote"].as_str().or(ran["handbackReport"]["warning"].as_str()).or(warning.map(String::as_str));
    let own = || rest[..rest.len().saturating_sub(count("harnessTailCount"))].join("\n");
    let report = ran["handbackReport"]["text"].as_str().map_or_else(own, str::to_owned);
    match doubt.or((ran["handback"] == "withheld").then_some("Its report was withheld.")) {
        Some(doubt) => unknown(format!("{doubt}\n{report}")),
        None => done(report),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result_of(tool: &str, input: &Value, result: Value) -> Answer {
        let ran = Ran { result, text: Some("text".to_owned()), ..Ran::default() };
        answer(&Made { tool, input, command: None, task_end: None }, &ran)
    }

    #[test]
    fn a_result_that_reports_trouble_only_in_a_field_is_no_success() {
        use CallState::{Done, Failed, Unknown};
        let warned = json!([{ "text": "WARNING" }, { "text": "report" }]);
        for (tool, result, state) in [
            ("NotebookEdit", json!({ "error": "no such cell" }), Failed),
            ("TaskUpdate", json!({ "success": false }), Failed),
            ("TaskGet", json!({ "task": null }), Failed),
            ("ReadMcpResourceTool", json!({ "contents": [], "error": "gone" }), Failed),
            ("RemoteTrigger", json!({ "status": 404 }), Failed),
            ("memory_write", json!({ "outcome": "conflict" }), Failed),
            ("PushNotification", json!({ "disabledReason": "no_transport" }), Failed),
            ("LSP", json!({ "result": "No server" }), Failed),
            ("WebSearch", json!({ "results": ["Web search error: too_many_requests"] }), Failed),
            ("WebFetch", json!({ "code": 301, "result": "REDIRECT" }), Failed),
            ("WebFetch", json!({ "code": 0, "siteStatus": 403, "result": "" }), Failed),
            ("Edit", json!({ "staged": true }), Unknown),
            ("RemoteTrigger", json!({ "status": 502 }), Unknown),
            ("SendFile", json!({ "success": true, "delivery": "unconfirmed" }), Unknown),
            ("Projects", json!({ "truncated": true }), Unknown),
            ("Agent", json!({ "status": "async_launched" }), Unknown),
            ("Agent", json!({ "status": "completed", "content": [], "noReportNote": "none came" }), Unknown),
            ("Agent", json!({ "status": "completed", "content": [], "handback": "withheld" }), Unknown),
            ("Agent", json!({ "status": "completed", "content": warned, "harnessNoteCount": 1 }), Unknown),
            ("RemoteTrigger", json!({ "status": 200 }), Done),
            ("TaskUpdate", json!({ "success": true }), Done),
        ] {
            assert_eq!(result_of(tool, &json!({}), result.clone()).state, state, "{tool} {result}");
        }
        let launched = result_of("Agent", &json!({ "run_in_background": true }), json!({ "status": "async_launched" }));
        assert_eq!(launched.state, Done);
    }

    #[test]
    fn an_agents_answer_is_its_report_without_claude_codes_advice() {
        let content = ["advice", "report", "tail"].map(|text| json!({ "text": text }));
        let result = json!({ "status": "completed", "content": content, "harnessNoteCount": 1, "harnessTailCount": 1, "adviceNotes": ["advice"] });
        let Answer { state, text, .. } = result_of("Agent", &json!({}), result);
        assert_eq!((state, &*text), (CallState::Done, "report"));
    }

    #[test]
    fn an_mcp_error_is_a_failure_only_in_the_tools_own_words() {
        for error in
            ["Request timed out", "Connection closed", "socket hang up", "Error POSTing to endpoint (HTTP 502): x"]
        {
            assert_eq!(from_error("mcp__a__b", error).state, CallState::Unknown, "{error}");
        }
        for error in ["Request timed out while locking the row", "Not connected to a database"] {
            assert_eq!(from_error("mcp__a__b", error).state, CallState::Failed, "{error}");
        }
    }

    #[test]
    fn only_integers_that_a_number_cannot_hold_count_as_rounded() {
        let of = |json: &str| {
            Some(result_of("mcp__a__b", &json!({}), json.into())).map(|answer| (answer.text, answer.rounded))
        };
        let exact = r#"[9007199254740991,0.12345678901234567,"\"19170436599127053001"]"#;
        assert_eq!(of(exact), Some((exact.to_owned(), None)));
        assert_eq!(of("[-9007199254740992]"), Some(("[-9.007199254740992e+15]".to_owned(), Some(true))));
    }

    #[test]
    fn a_failed_command_has_its_code_and_its_output() {
        let Answer { state, text, exit_code, .. } = from_error("Bash", "Exit code 3\nno");
        assert_eq!((state, &*text, exit_code), (CallState::Failed, "no", Some(3)));
    }
}
