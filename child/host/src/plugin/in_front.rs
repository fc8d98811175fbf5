//! Runs a `$` that has no background task, and gets its whole output or marks it as trimmed.

use std::cell::Cell;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::call::NestedCall;
use super::rewritten;
use crate::claude_code::Ran;
use crate::claude_code::foreground::{OutputFiles, Recovered};
use crate::claude_code::refusals::is_hook_stop;
use crate::claude_code::tasks::{self, TaskEnd};

/// A command whose file does not come holds up the next for no longer than this.
const LONGEST_START: Duration = Duration::from_secs(1);

/// What such commands share in a session.
#[derive(Default)]
pub struct InFront {
    /// They start one at a time, so that one whose file was missed cannot take the next one's for its own.
    starting: Mutex<()>,
    /// Whether any has had a file to look at. Absent before the first has ended.
    has_found_files: Cell<Option<bool>>,
}

impl InFront {
    /// Claude Code may keep them where they are not looked for.
    pub fn finds_no_files(&self) -> bool {
        self.has_found_files.get() == Some(false)
    }
}

/// Whether a second run could give an output that the first has left in doubt, and would change nothing.
pub fn is_worth_repeating(call: &NestedCall, ran: &Ran) -> bool {
    let (found, is_stopped) = (call.found.borrow(), ran.context.iter().any(|line| is_hook_stop(line)));
    found.is_trimmed && found.is_read_only && ran.deny.is_none() && !is_stopped && !call.run.cancel.is_cancelled()
}

/// Gives Claude Code's result, and any that is to stand in its place.
pub async fn run(
    call: &NestedCall,
    input: &Value,
    next: impl AsyncFnOnce() -> Ran,
) -> Result<(Ran, Option<Value>), String> {
    let InFront { starting, has_found_files } = &call.run.session.in_front;
    let turn = starting.lock().await;
    let mut files = OutputFiles::watch(&call.run.script.results_folder).await;
    let started = async {
        let _ = timeout(LONGEST_START, files.until_one_is_open()).await;
        drop(turn);
        std::future::pending().await
    };
    let stopped = async {
        call.run.cancel.cancelled().await;
        // One that has not started is held back, and that is its end.
        if !call.is_under_way() {
            std::future::pending().await
        }
    };
    let ran = tokio::select! {
        biased;
        ran = rewritten::run(call, input, next) => Some(ran?),
        () = stopped => None,
        never = started => never,
    };
    let mut found = call.found.borrow_mut();
    let Some(ran) = ran else {
        found.end = Some(TaskEnd::Killed);
        return Ok((Ran::default(), Some(tasks::as_result(&files.so_far(), TaskEnd::Killed))));
    };
    let (has_any, (recovered, line_ends)) = (files.has_any(), files.recover(&ran));
    found.line_ends = line_ends;
    found.is_trimmed = recovered == Recovered::InDoubt;
    if has_any || found.is_trimmed {
        has_found_files.set(has_found_files.get().max(Some(has_any)));
    }
    let Recovered::Whole(result, end) = recovered else { return Ok((ran, None)) };
    found.end = end;
    Ok((ran, Some(result)))
}
