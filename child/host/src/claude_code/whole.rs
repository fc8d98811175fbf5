//! Puts back what Claude Code cut from a result. It comes after the call was allowed and before PostToolUse, so the
//! user's hooks see, and can redact, all that the script gets.

use std::fs;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::UTF_8;
use serde_json::{Map, Value, json};

use super::tools::{READ, SHELL, spelled};
use super::{Ran, is_truthy, plain, start};
use crate::catalog::names;
use crate::limits::{MIB, RESULT_BYTES};
use crate::pattern;

const NOT_TEXT: &str = "The file is not UTF-8 text. Name its encoding, which for Excel's CSV is often cp1252: \
    for await (const row of CSV.rows(path, { encoding: 'cp1252' })), or lines(path, { encoding }). For its bytes, use \
    await readBytes(path).";
const HAS_NUL: &str = "The file has NUL bytes, so it may be binary, or UTF-16 with no BOM. For its bytes, use \
    await readBytes(path), and for its text all the same, new TextDecoder().decode(bytes).";
/// File times come from a coarser clock than the system's.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

pub fn too_large() -> String {
    format!(
        "passes the limit of {} MiB for one tool result. Go through a file with for await (const line of lines(path)), \
         or filter it in a command.",
        RESULT_BYTES / MIB
    )
}

/// Callers make sure that the read was allowed.
pub fn read_bytes(path: &str) -> Result<Vec<u8>, String> {
    let file = fs::metadata(path).map_err(|error| format!("{path}: {error}"))?;
    if !file.is_file() {
        return Err(format!("{path} is not a regular file."));
    }
    if file.len() > RESULT_BYTES as u64 {
        return Err(format!("The result, {} bytes, {}", file.len(), too_large()));
    }
    fs::read(path).map_err(|error| format!("{path}: {error}"))
}

pub fn lossy(bytes: &[u8]) -> String {
    UTF_8.decode_with_bom_removal(bytes).0.into_owned()
}

/// Where Claude Code saves a part of an MCP result. A server can write the notes that name such files, so a note is
/// followed only to a file that Claude Code made for this very call.
pub struct SavedFiles<'a> {
    pub folder: &'a str,
    pub since: SystemTime,
}

impl SavedFiles<'_> {
    /// `stem` is how Claude Code starts the file's name.
    fn read(&self, path: &str, stem: &str) -> Result<Vec<u8>, String> {
        let rest = path.strip_prefix(&format!("{}/{stem}-", self.folder));
        let is_named = rest.is_some_and(|rest| pattern!(r"(?i)^(\d+-)?[a-z\d]+\.[a-z\d]+$").is_match(rest));
        let is_fresh =
            |file: fs::Metadata| file.is_file() && file.modified().is_ok_and(|at| at + CLOCK_SLACK >= self.since);
        if !(is_named && fs::symlink_metadata(path).is_ok_and(is_fresh)) {
            return Err(
                "The result is a note that names no file saved for this call, so it was not followed.".to_owned()
            );
        }
        read_bytes(path)
    }

    /// Undoes the labels and notes that Claude Code puts in place of a result's resources and audio.
    pub fn restore_resources(&self, tool: &str, ran: &mut Ran) -> Result<(), String> {
        if tool == "ReadMcpResourceTool" {
            let parts = ran.result.get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten();
            return parts.filter_map(Value::as_object_mut).try_for_each(|part| self.restore_blob(part));
        }
        let (Some(server), Value::Array(blocks), false) = (names::server_of(tool), &mut ran.result, ran.is_error)
        else {
            return Ok(());
        };
        let restored = std::mem::take(blocks).into_iter().filter_map(|block| self.restore(server, block).transpose());
        *blocks = restored.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Its `text` is a note that names the file.
    fn restore_blob(&self, part: &mut Map<String, Value>) -> Result<(), String> {
        if let Some(path) = part.get("blobSavedTo").and_then(Value::as_str) {
            let blob = BASE64_STANDARD.encode(self.read(path, "mcp-resource")?);
            part.shift_remove("text");
            part.insert("blob".to_owned(), blob.into());
        }
        Ok(())
    }

    fn restore(&self, server: &str, block: Value) -> Result<Option<Value>, String> {
        let whole = block["text"]
            .as_str()
            .filter(|text| text.starts_with("[Audio from ") || text.starts_with("[Resource from "));
        let Some(whole) = whole else { return Ok(Some(block)) };
        let line = whole.split('\n').next().unwrap_or_default();
        let label = pattern!(r"^\[(?:Audio from (.+?)|Resource from (.+?) at (.*?))\] ").captures(line);
        let label =
            label.filter(|label| label.get(1).or(label.get(2)).is_some_and(|from| spelled(from.as_str()) == server));
        let Some(label) = label else { return Ok(Some(block)) };
        let text = &whole[label[0].len()..];
        let Some(saved) = pattern!(r"^Binary content \((.*), [^,]+\) saved to (.+)$").captures(start(text)) else {
            return Ok((!text.is_empty()).then(|| json!({ "type": "text", "text": text })));
        };
        let data = BASE64_STANDARD.encode(self.read(&saved[2], &format!("mcp-{server}-blob"))?);
        Ok(Some(match label.get(3) {
            None => json!({ "type": "audio", "data": data, "mimeType": saved[1] }),
            Some(uri) => {
                json!({ "type": "resource", "resource": { "uri": uri.as_str(), "mimeType": saved[1], "blob": data } })
            }
        }))
    }
}

pub fn is_refused_for_size(ran: &Ran) -> bool {
    pattern!(r"^(<tool_use_error>)?(File|Notebook) content \(.*exceeds maximum allowed (size|tokens)")
        .is_match(start(ran.text()))
}

fn spill_note(result: &Value) -> Option<regex_lite::Captures<'_>> {
    let note = pattern!(
        r"^Error: result \([\d,]+ characters.*?\) exceeds maximum allowed tokens\. (?:Output has been saved to (.+)\.\nFormat: (.*))?"
    );
    note.captures(start(result.as_str()?))
}

pub fn is_spill_note(result: &Value) -> bool {
    spill_note(result).is_some()
}

/// The whole result, or `None` if nothing is missing. `path` is a Read's, made absolute.
pub fn result(
    tool: &str,
    input: &Value,
    path: &str,
    ran: &Ran,
    saved: &SavedFiles<'_>,
) -> Result<Option<Value>, String> {
    match tool {
        READ => (was_cut(input, ran) || may_not_be_text(path, ran)).then(|| whole_file(input, path)).transpose(),
        _ if !ran.has_result() => Ok(None),
        SHELL => ran.result["persistedOutputPath"].as_str().map(|path| whole_output(&ran.result, path)).transpose(),
        _ => spill_note(&ran.result).map(|note| whole_mcp_result(tool, &note, saved)).transpose(),
    }
}

/// Claude Code does not look at the encoding of a file of 10 MB or more.
fn may_not_be_text(path: &str, ran: &Ran) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() >= 10_000_000)
        && ran.result["file"]["content"].as_str().is_some_and(|text| text.contains(['\0', char::REPLACEMENT_CHARACTER]))
}

/// UTF-8, or UTF-16 with a BOM, as Claude Code reads a small file.
pub fn read_text(path: &str) -> Result<String, String> {
    let bytes = read_bytes(path)?;
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    if is_malformed {
        return Err(NOT_TEXT.to_owned());
    }
    if super::start(&text).contains('\0') { Err(HAS_NUL.to_owned()) } else { Ok(text.into_owned()) }
}

/// Claude Code has one flag for a file in another encoding and for one with NUL bytes.
pub fn why_not_text(path: &str) -> &'static str {
    if read_bytes(path).is_ok_and(|bytes| bytes.contains(&0) && str::from_utf8(&bytes).is_ok()) {
        HAS_NUL
    } else {
        NOT_TEXT
    }
}

/// Of a Read.
pub fn was_cut(input: &Value, ran: &Ran) -> bool {
    if !ran.has_result() {
        return ran.deny.is_none() && is_refused_for_size(ran);
    }
    if ran.result["type"] != "text" {
        return matches!(ran.result["type"].as_str(), Some("notebook" | "file_unchanged"));
    }
    let file = &ran.result["file"];
    let [first, count, total] = ["startLine", "numLines", "totalLines"].map(|name| file[name].as_u64().unwrap_or(0));
    is_truthy(&file["truncatedByTokenCap"]) || (input["limit"].is_null() && first.max(1) - 1 + count < total)
}

/// A Read's result that holds `content`.
pub fn text_result(path: &str, content: &str, first_line: usize, total_lines: usize) -> Value {
    let count = line_count(content);
    let file = json!({ "filePath": path, "content": content, "numLines": count, "startLine": first_line, "totalLines": total_lines });
    json!({ "type": "text", "file": file })
}

pub fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1
}

fn whole_file(input: &Value, path: &str) -> Result<Value, String> {
    let text = read_text(path)?;
    let [offset, limit] = ["offset", "limit"].map(|name| plain(&input[name]).parse::<usize>().ok());
    Ok(text_result(path, &as_read(&text, offset, limit), offset.unwrap_or(1), line_count(&text)))
}

/// As Claude Code's Read gives it: with LF, and lines counted from 1.
pub fn as_read(text: &str, offset: Option<usize>, limit: Option<usize>) -> String {
    let whole = text.replace("\r\n", "\n");
    if offset.or(limit).is_none() {
        return whole;
    }
    let lines = whole.split('\n').skip(offset.unwrap_or(1).saturating_sub(1));
    lines.take(limit.unwrap_or(usize::MAX)).collect::<Vec<_>>().join("\n")
}

/// A command's output as a script gets it, and the line ends that follow that.
pub fn split_line_ends(output: &str) -> (&str, &str) {
    output.split_at(output.trim_end_matches(['\r', '\n']).len())
}

fn whole_output(result: &Value, path: &str) -> Result<Value, String> {
    let bytes = read_bytes(path)?;
    if (bytes.len() as u64) < result["persistedOutputSize"].as_u64().unwrap_or(0) {
        return Err(
            "Claude Code kept only part of the output. Send it to a file, and go through that with lines(path).".into(),
        );
    }
    let mut whole = result.as_object().cloned().unwrap_or_default();
    whole.retain(|name, _| !matches!(&**name, "persistedOutputPath" | "persistedOutputSize" | "stdoutHoldsOutputEnd"));
    whole.insert("stdout".to_owned(), lossy(&bytes).trim_end_matches(['\r', '\n']).into());
    Ok(whole.into())
}

fn whole_mcp_result(tool: &str, note: &regex_lite::Captures<'_>, saved: &SavedFiles<'_>) -> Result<Value, String> {
    let [path, format] = [1, 2].map(|group| note.get(group).map_or("", |found| found.as_str()));
    let (server, name) = names::split(tool).unwrap_or_default();
    let text = lossy(&saved.read(path, &format!("mcp-{server}-{name}"))?);
    if format.starts_with("JSON array") {
        return serde_json::from_str(&text).map_err(|error| error.to_string());
    }
    // Structured content is a bare string, as it is when small.
    Ok(if format.starts_with("JSON") { text.into() } else { json!([{ "type": "text", "text": text }]) })
}
