//! Sends a script's command in the way that gives its whole output and its true exit code.
//!
//! That is as a background task: the only kind whose whole output Claude Code keeps on a failure, and whose `cd` moves
//! nothing.

use std::cell::Cell;
use std::io::Write;
use std::rc::Rc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::call::NestedCall;
use super::channel::Action;
use super::checked::with_approval;
use super::link::Hooks;
use super::run::Run;
use super::{own_folder, rewritten};
use crate::claude_code::foreground::OutputFiles;
use crate::claude_code::permission::{Decision, Rules};
use crate::claude_code::tasks::{self, TaskEnd};
use crate::claude_code::tools::{SHELL, shell_word};
use crate::claude_code::whole::{lossy, read_bytes};
use crate::claude_code::{Ran, failed, plain, unknown};
use crate::limits::MAX_TIMEOUT_MS;
use crate::protocol::Stdin;
use crate::record::Line;

/// Claude Code lets a hook wait for 20 minutes.
const HOOK_SECONDS: u64 = 1140;
/// The file's last line may come a moment after the notice.
const READS: usize = 20;
const READ_PAUSE: Duration = Duration::from_millis(25);

const NOT_EXACT: &str = "The command did not run: .bytes() needs Claude Code's background tasks, which a setting or a hook can \
    turn off, and a command that does not end in cd. Pipe it through base64 instead.";

const NOT_BESIDE: &str = "The command did not run: .start() needs Claude Code's background tasks, which a setting or a hook can \
    turn off, and a command that does not end in cd.";

/// A command in the background.
pub struct Task {
    path: String,
    /// Its output is wanted byte for byte.
    is_exact: bool,
    /// That output is not UTF-8, so each byte has become one character.
    pub is_latin1: Cell<bool>,
    stop: CancellationToken,
    ended: CancellationToken,
    /// The exit code in Claude Code's notice of that.
    noticed: Cell<Option<i32>>,
    /// Present once its output has been given as the call's result.
    pub end: Cell<Option<TaskEnd>>,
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

fn is_beside(call: &NestedCall) -> bool {
    call.order.command.as_ref().is_some_and(|command| command.is_beside)
}

/// The file of the output of a command that now runs beside the script.
pub fn file_beside(call: &NestedCall) -> Option<String> {
    call.found.borrow().task.as_ref().filter(|_| is_beside(call)).map(|task| task.path.clone())
}

pub async fn state_beside(run: &Run, file: &str, stops: bool) -> Result<Value, String> {
    let known = run.beside.borrow_mut().get_mut(file).map(|(call, task)| (std::mem::take(call), task.clone()));
    let (call, task) = known.ok_or("This command ended with the run that started it. Start it anew.")?;
    // It ends with this run, so a resume must not take it for still running.
    if call != 0 {
        run.journal.lock().write(&Line::Doubted(vec![call]));
    }
    if stops {
        task.stop.cancel();
        task.ended.cancelled().await;
    }
    let bytes = std::fs::metadata(file).map_or(0, |file| file.len());
    Ok(json!({ "bytes": bytes, "hasEnded": task.ended.is_cancelled(), "exitCode": task.noticed.get() }))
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
    let ran = send_whole(call, false).await;
    // Nobody else has been told of this file, and Claude Code would keep it.
    let task = call.found.borrow().task.clone();
    if let Some(task) = task {
        let last_use = is_beside(call).then(|| call.run.cancel.clone().cancelled_owned());
        let remove = async move {
            futures::future::OptionFuture::from(last_use).await;
            task.ended.cancelled().await;
            let _ = std::fs::remove_file(&task.path);
        };
        spawn_local(call.run.session.scripts.track_future(remove));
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

async fn send_whole(call: &Rc<NestedCall>, is_kept_in_front: bool) -> Result<Ran, String> {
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
        || command.is_exact
        || command.is_beside
        || (command.has_cd && run.hooks.on_command(&in_subshell).await.decision != Decision::Allow);
    let can_run_apart = !is_kept_in_front && !run.session.lacks_background.get() && !run.script.has_rule_on_background;
    let is_apart = wants_apart && is_worth_it && can_run_apart && is_awaited(call);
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
        return Box::pin(send_whole(call, true)).await;
    }
    if is_apart && !call.has_started() && rewritten::was_kept_in_front(call) {
        return Box::pin(send_whole(call, true)).await;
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
        return Ok((Ran::default(), Some(output_of(&task).await?)));
    }
    let started_at = Instant::now();
    let is_in_front = input["run_in_background"] != true;
    let wants_whole = is_in_front && call.order.command.as_ref().is_some_and(|command| command.is_template);
    let mut files = wants_whole.then(|| OutputFiles::new(&call.run.script.results_folder));
    let ran = match &mut files {
        Some(files) => {
            let stopped = async {
                call.run.cancel.cancelled().await;
                // One that has not started is held back, and that is its end.
                if !call.is_under_way() {
                    std::future::pending().await
                }
            };
            tokio::select! {
                biased;
                ran = rewritten::run(call, input, next) => ran?,
                () = stopped => {
                    call.found.borrow_mut().end = Some(TaskEnd::Killed);
                    return Ok((Ran::default(), Some(tasks::as_result(&files.so_far(), TaskEnd::Killed))));
                }
                never = files.open_new() => never,
            }
        }
        None => rewritten::run(call, input, next).await?,
    };
    // In the background, the conversation may have moved the shell meanwhile.
    let is_own_move = !call.run.is_in_background() || call.order.command.as_ref().is_some_and(own_folder::moves_shell);
    if is_in_front && is_own_move && call.run.script.agent_id.is_none() {
        let folder = hooks.place().await.ok().map(|place| place.cwd);
        folder.iter().for_each(|folder| call.run.folder.borrow_mut().clone_from(folder));
        call.found.borrow_mut().folder = folder;
    }
    if let Some((result, end)) = files.and_then(|files| files.whole(&ran)) {
        call.found.borrow_mut().end = end;
        return Ok((ran, Some(result)));
    }
    let Some((id, path)) = tasks::started(&ran).filter(|_| is_awaited(call)) else { return Ok((ran, None)) };
    let task = Rc::new(Task {
        path: path.to_owned(),
        is_exact: call.order.command.as_ref().is_some_and(|command| command.is_exact),
        is_latin1: Cell::default(),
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
    if is_beside(call) {
        call.run.beside.borrow_mut().insert(task.path.clone(), (call_id, task));
        return Ok((ran, None));
    }
    // The tests shorten this wait.
    let patience = std::env::var("CODEMODE_HOOK_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    match timeout(Duration::from_secs(patience.unwrap_or(HOOK_SECONDS)), task.ended.cancelled()).await {
        Ok(()) => Ok((ran, Some(output_of(&task).await?))),
        Err(_) => Ok((ran, None)),
    }
}

async fn output_of(task: &Task) -> Result<Value, String> {
    for reads in 1..=READS {
        let bytes = read_bytes(&task.path)?;
        let file = match task.is_exact.then(|| str::from_utf8(&bytes)) {
            None => lossy(&bytes),
            Some(Ok(text)) => text.to_owned(),
            Some(Err(_)) => encoding_rs::mem::decode_latin1(&bytes).into_owned(),
        };
        task.is_latin1.set(task.is_exact && file.len() != bytes.len());
        // Until Claude Code has written its own last line, one that the command printed could pass for it. What follows
        // the true one is from a process that the command left running.
        let is_its_own = |(_, end): &(&str, TaskEnd)| {
            task.noticed.get().is_none_or(|code| *end == TaskEnd::Exited(code))
                && (file.ends_with("]\n") || reads == READS)
        };
        if let Some((output, end)) = tasks::split_output(&file).filter(is_its_own) {
            task.end.set(Some(end));
            return Ok(tasks::as_result(
                if task.is_exact { output } else { output.trim_end_matches(['\r', '\n']) },
                end,
            ));
        }
        sleep(READ_PAUSE).await;
    }
    Err("Claude Code did not say how the command ended, so it may still be running.".to_owned())
}
