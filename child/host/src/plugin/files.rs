//! Guards a script's reads and changes of files, where Claude Code's own checks do not see enough.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use tokio::sync::Mutex;

use super::call::NestedCall;
use super::line_endings::{against_write, in_the_style_of};
use super::{bytes, edits, exact, lines};
use crate::claude_code::Ran;
use crate::claude_code::refusals::could_not_show;
use crate::claude_code::tools::{EDIT, READ, WRITE, absolute};
use crate::claude_code::whole::{self, is_refused_for_size, line_count, read_bytes};
use crate::undo::real_path;

/// Two Writes of the same small text lose nothing, unless each was built on a Read.
const COMPARED_BYTES: usize = 4096;

/// It differs once the file has changed.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &str) -> Stamp {
    fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

/// The last change that a script made to a file.
struct LastChange {
    ended_at: Instant,
    content: Option<Value>,
}

/// Changes to one file take turns.
type Changes = Rc<Mutex<Option<LastChange>>>;

/// What a conversation's scripts have done with files.
#[derive(Default)]
pub struct Files {
    /// Read gave these to a script with LF and no BOM, whatever they hold.
    read: RefCell<HashSet<PathBuf>>,
    changed: RefCell<HashMap<PathBuf, Changes>>,
    /// By agent and path, how a file stood when a script got the whole of a Read that Claude Code had cut.
    cut_reads: RefCell<HashMap<(Option<String>, String), Stamp>>,
}

#[derive(Default)]
pub struct RunFiles {
    /// Files whose last Read overlapped a change.
    pub stale_reads: RefCell<HashSet<PathBuf>>,
}

impl Files {
    pub fn note_read(&self, path: &str) {
        self.read.borrow_mut().insert(real_path(path));
    }

    pub fn is_known(&self, path: &str) -> bool {
        let path = real_path(path);
        self.read.borrow().contains(&path) || self.changed.borrow().contains_key(&path)
    }

    pub fn forget_agent(&self, id: &str) {
        self.cut_reads.borrow_mut().retain(|(agent, _), _| agent.as_deref() != Some(id));
    }
}

fn key(call: &NestedCall, path: &str) -> (Option<String>, String) {
    (call.run.script.agent_id.clone(), path.to_owned())
}

pub fn was_read_cut(call: &NestedCall, path: &str) -> bool {
    call.run.session.conversation().files.cut_reads.borrow().contains_key(&key(call, path))
}

pub fn note_cut_read(call: &NestedCall, path: &str) {
    call.run.session.conversation().files.cut_reads.borrow_mut().insert(key(call, path), stamp(path));
    call.found.borrow_mut().was_cut = true;
}

/// `was_whole` says that Claude Code itself gave all of the file.
pub fn end_read(call: &NestedCall, path: &str, sent_at: Instant, was_whole: bool) {
    let files = &call.run.session.conversation().files;
    let has_overlapped = |changes: &Changes| {
        changes.try_lock().map_or(true, |last| last.as_ref().is_some_and(|last| last.ended_at > sent_at))
    };
    // What it gave may already be out of date.
    let file = real_path(path);
    if files.changed.borrow().get(&file).is_some_and(has_overlapped) {
        call.run.files.stale_reads.borrow_mut().insert(file);
    } else {
        call.run.files.stale_reads.borrow_mut().remove(&file);
    }
    if was_whole {
        files.cut_reads.borrow_mut().remove(&key(call, path));
    }
}

pub async fn absolute_path(NestedCall { run, .. }: &NestedCall, given: &str) -> Result<String, String> {
    if given.starts_with('/') {
        return Ok(absolute(given, "", ""));
    }
    let place = run.hooks.outside().place().await?;
    Ok(absolute(given, if run.script.agent_id.is_some() { &run.script.cwd } else { &place.cwd }, &place.home))
}

/// Before a Write is sent, so that the user's hooks and dialog see the content that will be written. It keeps the file's
/// line endings, and never builds on a stale replay.
pub async fn prepare_write(call: &NestedCall) -> Result<(), String> {
    let (run, order) = (&call.run, &call.order);
    let (Some(given), Some(content), None) =
        (order.input["file_path"].as_str(), order.input["content"].as_str(), &order.original)
    else {
        return Ok(());
    };
    let path = absolute_path(call, given).await?;
    call.found.borrow_mut().path = Some(path.clone());
    let files = &run.session.conversation().files;
    if let Some(guard) = &order.guard {
        let since_1970 = stamp(&path).and_then(|(at, _)| at.duration_since(UNIX_EPOCH).ok());
        if since_1970.is_some_and(|time| time.as_secs_f64() * 1000.0 > guard.since) {
            return Err(format!("{path} {}", guard.refusal));
        }
        if guard.was_read {
            files.note_read(&path);
        }
    }
    let keeps_style = !exact::has_bytes(call) && files.read.borrow().contains(&real_path(&path));
    if let Some(current) = keeps_style.then(|| read_bytes(&path).ok()).flatten() {
        let styled = in_the_style_of(&path, &current, content).ok_or_else(|| {
            format!("{path} mixes CRLF and LF, and Read gave it all as LF, so this Write would change its line endings. Use Edit or editData, which keep them.")
        })?;
        if let Some(why) = against_write(&run.script.code, &path).filter(|_| styled != content) {
            return Err(why);
        }
        // It may be an attempt to convert the file.
        if styled != content && styled.as_bytes() == current {
            run.notes.kept_style(given);
        }
        run.notes.rewrote(given, &current, content);
        call.found.borrow_mut().sent["content"] = styled.into();
    }
    Ok(())
}

/// Whether a Write that the script made at `made_at` would undo a change that came since.
fn would_lose(last: &LastChange, made_at: Instant, content: &Value, was_read: bool, is_stale: bool) -> bool {
    (last.ended_at > made_at || is_stale) && (was_read || last.content.as_ref() != Some(content))
}

/// Runs a change that has been allowed, or says why it must not happen. Claude Code takes every change by the session's
/// tools as known, so it does not see a Write that undoes one which was made while the Write was under way.
pub async fn change(
    calls: &[Rc<NestedCall>],
    path: &str,
    input: &Value,
    next: impl AsyncFnOnce() -> Ran,
) -> Result<(Ran, Option<Value>), String> {
    let [call] = calls else { return exact::change(calls, path, input, next).await };
    let files = &call.run.session.conversation().files;
    // Claude Code makes this check only for a file whose whole text it gave.
    let is_outdated = files.cut_reads.borrow().get(&key(call, path)).is_some_and(|then| *then != stamp(path));
    if call.tool() == WRITE && is_outdated {
        return Err(format!("{path} has been modified since it was read. Read it again before you write it."));
    }
    let file = real_path(path);
    let changes = files.changed.borrow_mut().entry(file.clone()).or_default().clone();
    let mut last = changes.lock().await;
    let (made_at, content) =
        (call.started_at.checked_sub(call.order.queued).unwrap_or(call.started_at), &call.order.input["content"]);
    let (was_read, is_stale) =
        (files.read.borrow().contains(&file), call.run.files.stale_reads.borrow().contains(&file));
    if call.tool() == WRITE && last.as_ref().is_some_and(|last| would_lose(last, made_at, content, was_read, is_stale))
    {
        return Err(format!(
            "{path} was changed by another call at the same time, and this Write would lose that change. Await each change \
             to a file before the Read for the next."
        ));
    }
    if call.tool() == EDIT {
        edits::check(input, path)?;
    }
    let is_new = stamp(path).is_none();
    let (ran, own_result) = exact::change(calls, path, input, next).await?;
    if ran.has_result() || own_result.is_some() {
        call.run.notes.changed(path, input["content"].as_str().filter(|_| is_new && own_result.is_none()));
        let is_small = content.as_str().is_some_and(|text| text.len() < COMPARED_BYTES) && !exact::has_bytes(call);
        *last = Some(LastChange { ended_at: Instant::now(), content: is_small.then(|| content.clone()) });
        let mut cut_reads = files.cut_reads.borrow_mut();
        // After an Edit, Claude Code still counts the file as not wholly read.
        match cut_reads.get_mut(&key(call, path)) {
            Some(then) if call.tool() == EDIT && !is_outdated => *then = stamp(path),
            Some(_) if call.tool() != EDIT => drop(cut_reads.remove(&key(call, path))),
            _ => {}
        }
    }
    Ok((ran, own_result))
}

/// A Read for `lines()`, `readBytes()` or `editData()` has a key that says what it is for. Claude Code never sees that.
pub fn is_marked_read(call: &NestedCall) -> bool {
    call.tool() == READ && ["$lines", "$bytes", "$exact"].iter().any(|mark| call.order.input.get(mark).is_some())
}

/// What a marked Read asks for, as the result of the Read that Claude Code has made of the whole file. The user's rules
/// and hooks then meet it as they meet any Read.
pub fn piece(call: &NestedCall, input: &Value, path: &str, ran: &Ran) -> Result<Option<Value>, String> {
    let wants_bytes = bytes::is_wanted(call);
    if ran.deny.is_some() || (ran.is_error && !is_refused_for_size(ran) && !(wants_bytes && could_not_show(path, ran)))
    {
        return Ok(None);
    }
    if !(input["offset"].is_null() && input["limit"].is_null()) {
        return Err("A hook allows only a part of this file.".to_owned());
    }
    if wants_bytes {
        return bytes::result(call, path).map(Some);
    }
    if matches!(ran.result["type"].as_str(), Some("image" | "pdf" | "parts")) {
        return Err("It is not text.".to_owned());
    }
    if call.order.input.get("$exact").is_some() {
        let text = whole::read_text(path)?;
        call.found.borrow_mut().next_piece = Some(String::new());
        return Ok(Some(whole::text_result(path, &text, 1, line_count(&text))));
    }
    let mut request = call.order.input["$lines"].as_object().cloned().unwrap_or_default();
    request.insert("path".to_owned(), path.into());
    let request = serde_json::from_value(request.into()).map_err(|error| error.to_string())?;
    let piece = lines::piece(&request).map_err(|refusal| refusal.to_string())?;
    let (next, content) = piece.split_once('\n').unwrap_or_default();
    call.found.borrow_mut().next_piece = Some(format!("{next}\n"));
    Ok(Some(whole::text_result(path, content, 1, line_count(content))))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_write_is_refused_only_if_it_would_lose_a_change_that_overlapped_it() {
        let before = Instant::now();
        let last = LastChange { ended_at: before + Duration::from_secs(1), content: Some("same".into()) };
        let after = before + Duration::from_secs(2);
        for (made_at, content, was_read, is_stale, is_refused) in [
            (after, "other", true, false, false),
            (before, "other", false, false, true),
            (before, "same", false, false, false),
            (before, "same", true, false, true),
            (after, "other", true, true, true),
        ] {
            assert_eq!(
                would_lose(&last, made_at, &content.into(), was_read, is_stale),
                is_refused,
                "{content} {was_read} {is_stale}"
            );
        }
    }
}
