//! Sends a script's command in the way that gives its whole output and its true exit code.
//!
//! That is as a background task: the only kind whose whole output Claude Code keeps on a failure, and whose `cd` moves
//! nothing.

use std::io::Write;
use std::rc::Rc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::time::{Instant, timeout};

use super::call::NestedCall;
use super::checked::with_approval;
use super::link::Hooks;
use super::run::Run;
use super::task::Task;
use super::{beside, in_front, own_folder, rewritten};
use crate::claude_code::permission::{Decision, Rules};
use crate::claude_code::tasks::{self, TaskEnd};
use crate::claude_code::tools::{SHELL, shell_word};
use crate::claude_code::{Ran, failed, plain, unknown};
use crate::limits::MAX_TIMEOUT_MS;
use crate::protocol::Stdin;

/// Claude Code lets a hook wait for 20 minutes.
const HOOK_SECONDS: u64 = 1140;

const NOT_EXACT: &str = "The command did not run: .bytes() needs Claude Code's background tasks, which a setting or a hook can \
    turn off, and a command that does not end in cd. Pipe it through base64 instead.";

const NOT_BESIDE: &str = "The command did not run: .start() needs Claude Code's background tasks, which a setting or a hook can \
    turn off, and a command that does not end in cd.";

/// Where a `$` is sent.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Usual,
    /// It could not have a task.
    InFront,
    /// Its output in the foreground was in doubt.
    AsTask,
}

/// Whether the script awaits this command's end, even if Claude Code moves it to the background.
pub fn is_awaited(call: &NestedCall) -> bool {
    let input = &call.order.input;
    let has_no_limit = input["timeout"].is_null() && input["run_in_background"] != true;
    call.run.script.can_stop_tasks
        && call.order.command.as_ref().is_some_and(|command| command.is_template || has_no_limit)
}

/// Whether [`run`] ends it when its script ends, and so keeps what it has printed.
pub fn is_stopped_here(call: &NestedCall) -> bool {
    call.order.command.as_ref().is_some_and(|command| command.is_template)
}

/// Whether its task goes on after its call.
pub fn is_running(call: &NestedCall) -> bool {
    call.found.borrow().task.as_ref().is_some_and(|task| !task.ended.is_cancelled())
}

/// The command is about to run, and is not known to only read.
pub fn watch(call: &NestedCall) {
    let run = &call.run;
    if let Some(original) = &call.order.original {
        return run.session.note_foreign(Some(run), Some(&original.path));
    }
    call.found.borrow_mut().is_copied = true;
    run.session.note_foreign(Some(run), None);
    let command = call.order.input["command"].as_str().unwrap_or_default();
    run.undo.borrow_mut().begin_command(call.order.id, command, &run.place());
    let is_another_at_work =
        |other: &Rc<Run>| !Rc::ptr_eq(&other.undo, &run.undo) && other.undo.borrow().has_running_commands();
    if run.session.runs.borrow().values().any(is_another_at_work) {
        run.undo.borrow_mut().note_foreign(None);
    }
}

pub async fn send(call: &Rc<NestedCall>) -> Result<Ran, String> {
    let ran = send_whole(call, Way::Usual).await;
    if let Some(task) = call.found.borrow().task.clone() {
        task.remove_file_after_use(call);
    }
    ran
}

/// Claude Code lets a command read this folder without a prompt.
fn as_file(stdin: &Stdin, folder: &str) -> Result<NamedTempFile, Box<dyn std::error::Error>> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().prefix("stdin-").tempfile_in(folder)?;
    file.write_all(&BASE64_STANDARD.decode(&stdin.base64)?)?;
    Ok(file)
}

async fn send_whole(call: &Rc<NestedCall>, way: Way) -> Result<Ran, String> {
    let (run, input) = (&call.run, &call.order.input);
    let Some(command) = call.order.command.as_ref().filter(|_| input["run_in_background"] != true) else {
        return with_approval(call, input.clone()).await;
    };
    let (mut text, wants_apart) = (plain(&input["command"]), command.is_template && !command.ends_in_cd);
    let mut _stdin_file = None;
    if let Some(stdin) = &command.stdin {
        let file = as_file(stdin, &run.script.results_folder)
            .map_err(|error| format!("Its input cannot be saved: {error}"))?;
        text = text.replace(&stdin.name, &shell_word(&file.path().to_string_lossy()));
        _stdin_file = Some(file);
    }
    let in_subshell = format!("({text}\n)");
    // Between turns each task's notice leaves a line, so there a command has one only where nothing else will do.
    let is_worth_it = !(run.is_by_person() || run.is_in_background())
        || way == Way::AsTask
        || run.session.in_front.finds_no_files()
        || command.is_exact
        || command.is_beside
        || (command.has_cd && run.hooks.on_command(&in_subshell).await.decision != Decision::Allow);
    let allows_tasks = !run.session.lacks_background.get() && !run.script.has_rule_on_background;
    let may_be_apart = wants_apart && way != Way::InFront && allows_tasks && is_awaited(call);
    let is_apart = may_be_apart && is_worth_it;
    let is_wrapped = wants_apart && !is_apart && command.has_cd;
    if (command.is_exact || command.is_beside) && !is_apart {
        let why = if command.is_exact { NOT_EXACT } else { NOT_BESIDE };
        call.answer_itself(failed(why));
        return Ok(Ran::refused(why));
    }
    let mut sent = input.clone();
    // The script's own time limit ends a command that has none.
    if sent["timeout"].is_null() {
        sent["timeout"] = MAX_TIMEOUT_MS.into();
    }
    if is_apart {
        sent["run_in_background"] = true.into();
    }
    sent["command"] = if is_wrapped { &in_subshell } else { &text }.as_str().into();
    if let Some(bare) = command.bare.as_ref().or(is_wrapped.then_some(&text))
        && let Some(why) = rule_on_bare_text(&run.hooks, bare, &sent).await
    {
        return Ok(Ran::refused(why));
    }

    let ran = with_approval(call, sent).await?;
    if is_apart && tasks::lacks_background(&ran) {
        run.session.lacks_background.set(true);
        return Box::pin(send_whole(call, Way::InFront)).await;
    }
    if is_apart && rewritten::was_kept_in_front(call) {
        return Box::pin(send_whole(call, Way::InFront)).await;
    }
    if may_be_apart && !is_apart && in_front::is_worth_repeating(call, &ran) {
        return Box::pin(send_whole(call, Way::AsTask)).await;
    }
    let task = call.found.borrow().task.clone();
    let Some(task) = task.filter(|task| task.end.get().is_none() && ran.has_result() && !command.is_beside) else {
        return Ok(ran);
    };
    // The command outlasted the hook that waited for it. A second call brings its output past the user's hooks.
    task.ended.cancelled().await;
    let shown = with_approval(call, json!({ "command": format!("cat {}", shell_word(&task.path)) })).await?;
    if !shown.has_result() {
        let why = shown.deny.as_ref().or(shown.text.as_ref()).cloned().unwrap_or_default();
        call.answer_itself(unknown(format!("The command ran, but the cat that fetches its output did not: {why}")));
    }
    Ok(shown)
}

/// A rule on a whole command line no longer matches once something stands in front of it.
async fn rule_on_bare_text(hooks: &Hooks, command: &str, sent: &Value) -> Option<String> {
    let bare = hooks.on_command(command).await;
    if bare.decision == Decision::Deny {
        return Some(if bare.reason.is_empty() { "A rule denies this command.".to_owned() } else { bare.reason });
    }
    let rule = bare.cause("rule").filter(|_| bare.decision == Decision::Ask)?;
    let whole = hooks.check(SHELL, sent.clone()).await;
    let is_seen = whole.decision == Decision::Ask && whole.cause("rule").is_some();
    (!is_seen && whole.decision != Decision::Deny).then(|| {
        format!("The rule {rule} asks about this command, and would not see it after .cwd(), .env() or a cd. Run it as it is.")
    })
}

/// At `tool.run`. It also gives a task's output as the result, so that PostToolUse hooks see it before the script does.
pub async fn run(
    call: &Rc<NestedCall>,
    key: u32,
    input: &Value,
    next: impl AsyncFnOnce() -> Ran,
) -> Result<(Ran, Option<Value>), String> {
    let (known, hooks) = (call.found.borrow().task.clone(), call.run.hooks.outside());
    if let Some(task) = known {
        return Ok((Ran::default(), Some(task.output().await?)));
    }
    let started_at = Instant::now();
    let is_in_front = input["run_in_background"] != true;
    let wants_whole = is_in_front && call.order.command.as_ref().is_some_and(|command| command.is_template);
    call.found.borrow_mut().is_trimmed = false;
    let (ran, whole) = match wants_whole {
        true => in_front::run(call, input, next).await?,
        false => (rewritten::run(call, input, next).await?, None),
    };
    if call.found.borrow().end == Some(TaskEnd::Killed) {
        return Ok((ran, whole));
    }
    // In the background, the conversation may have moved the shell meanwhile.
    let is_own_move = !call.run.is_in_background() || call.order.command.as_ref().is_some_and(own_folder::moves_shell);
    if is_in_front && is_own_move && call.run.script.agent_id.is_none() {
        let folder = hooks.place().await.ok().map(|place| place.cwd);
        folder.iter().for_each(|folder| call.run.folder.borrow_mut().clone_from(folder));
        call.found.borrow_mut().folder = folder;
    }
    let Some((id, path)) = tasks::started(&ran).filter(|_| is_awaited(call)) else { return Ok((ran, whole)) };
    let task = Task::follow(call, key, id, path, started_at);
    if beside::is_beside(call) {
        beside::keep(call, task);
        return Ok((ran, None));
    }
    // The tests shorten this wait.
    let patience = std::env::var("CODEMODE_HOOK_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    match timeout(Duration::from_secs(patience.unwrap_or(HOOK_SECONDS)), task.ended.cancelled()).await {
        Ok(()) => Ok((ran, Some(task.output().await?))),
        Err(_) => Ok((ran, None)),
    }
}
