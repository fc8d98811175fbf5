//! A script's command that Claude Code runs as a background task: its end, and its output.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::beside::is_beside;
use super::call::NestedCall;
use super::channel::Action;
use crate::claude_code::tasks::{self, TaskEnd};
use crate::claude_code::whole::{lossy, read_bytes, split_line_ends};
use crate::limits::MAX_TIMEOUT_MS;

/// The file's last line may come a moment after the notice.
const READS: usize = 20;
const READ_PAUSE: Duration = Duration::from_millis(25);

pub struct Task {
    pub path: String,
    /// Its output is wanted byte for byte.
    is_exact: bool,
    /// That output is not UTF-8, so each byte has become one character.
    pub is_latin1: Cell<bool>,
    /// Those that were taken off the end of its output.
    pub line_ends: RefCell<String>,
    pub stop: CancellationToken,
    pub ended: CancellationToken,
    /// The exit code in Claude Code's notice of that.
    pub noticed: Cell<Option<i32>>,
    /// Present once its output has been given as the call's result.
    pub end: Cell<Option<TaskEnd>>,
}

impl Task {
    /// Awaits its end, and stops it at its time limit or with its script. `key` is its call's, and `id` its own.
    pub fn follow(call: &NestedCall, key: u32, id: &str, path: &str, started_at: Instant) -> Rc<Self> {
        let task = Rc::new(Self {
            path: path.to_owned(),
            is_exact: call.order.command.as_ref().is_some_and(|command| command.is_exact),
            is_latin1: Cell::default(),
            line_ends: RefCell::default(),
            stop: call.run.cancel.child_token(),
            ended: CancellationToken::new(),
            noticed: Cell::default(),
            end: Cell::default(),
        });
        call.found.borrow_mut().task = Some(task.clone());
        let limit = call.order.input["timeout"]
            .as_f64()
            .map(|ms| started_at + Duration::from_millis(ms.min(MAX_TIMEOUT_MS.into()) as u64));
        let (id, cancel, followed) = (id.to_owned(), task.stop.clone(), task.clone());
        let (undo, call_id, changing) = (call.run.undo.clone(), call.order.id, call.run.changing.token());
        let hooks = call.run.hooks.outside();
        let noticed = hooks.act::<String>(Action::AwaitTask(key));
        spawn_local(async move {
            let stopped = async {
                tokio::select! { () = cancel.cancelled() => {}, () = sleep_until(limit.unwrap_or(started_at)), if limit.is_some() => {} }
                hooks.act::<()>(Action::StopTask(id)).await
            };
            let notice = tokio::select! { biased; notice = noticed => notice.ok(), _ = stopped => None };
            followed.noticed.set(notice.as_deref().and_then(tasks::exit_code_in));
            followed.ended.cancel();
            undo.borrow_mut().end_call(call_id);
            drop(changing);
        });
        task
    }

    /// Nobody else has been told of the file, and Claude Code would keep it.
    pub fn remove_file_after_use(self: Rc<Self>, call: &NestedCall) {
        let last_use = is_beside(call).then(|| call.run.cancel.clone().cancelled_owned());
        let remove = async move {
            futures::future::OptionFuture::from(last_use).await;
            self.ended.cancelled().await;
            let _ = std::fs::remove_file(&self.path);
        };
        spawn_local(call.run.session.scripts.track_future(remove));
    }

    /// As the result of a command in the foreground.
    pub async fn output(&self) -> Result<Value, String> {
        for reads in 1..=READS {
            let bytes = read_bytes(&self.path)?;
            let file = match self.is_exact.then(|| str::from_utf8(&bytes)) {
                None => lossy(&bytes),
                Some(Ok(text)) => text.to_owned(),
                Some(Err(_)) => encoding_rs::mem::decode_latin1(&bytes).into_owned(),
            };
            self.is_latin1.set(self.is_exact && file.len() != bytes.len());
            // Until Claude Code has written its own last line, one that the command printed could pass for it. What follows
            // the true one is from a process that the command left running.
            let is_its_own = |(_, end): &(&str, TaskEnd)| {
                self.noticed.get().is_none_or(|code| *end == TaskEnd::Exited(code))
                    && (file.ends_with("]\n") || reads == READS)
            };
            if let Some((output, end)) = tasks::split_output(&file).filter(is_its_own) {
                self.end.set(Some(end));
                let (output, line_ends) = if self.is_exact { (output, "") } else { split_line_ends(output) };
                self.line_ends.replace(line_ends.to_owned());
                return Ok(tasks::as_result(output, end));
            }
            sleep(READ_PAUSE).await;
        }
        Err("Claude Code did not say how the command ended, so it may still be running.".to_owned())
    }
}
