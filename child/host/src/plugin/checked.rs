//! Has one of a script's calls made as the agent's own, and decides what its end means for the script.

use std::rc::Rc;
use std::time::Instant;

use serde_json::{Value, json};

use super::call::{NestedCall, Order, Stage};
use super::changes::Change;
use super::channel::{Action, Sending, Sent};
use super::dialog::{self, Offer};
use super::run::Halt;
use super::{beside, bytes, edits, exact, files, line_endings, servers, shell};
use crate::claude_code::answers::{self, Made};
use crate::claude_code::changes::changes_in;
use crate::claude_code::refusals::{
    is_automatic, is_hook_stop, is_refused_as_binary, is_withheld, person_said, wants_read_first,
};
use crate::claude_code::tasks::TaskEnd;
use crate::claude_code::tools::{self, AGENT, EDIT, READ, SHELL, WRITE};
use crate::claude_code::whole::SavedFiles;
use crate::claude_code::{OUTPUT_SO_FAR, Ran, caveats, denied, failed, search, unknown, web};
use crate::exposure::OWN_TOOL;
use crate::lost_answer;
use crate::protocol::{Answer, CallState};

pub const HELD: &str = "codemode will ask the user about this call, and then send it again.";

/// `None` for a call that was cancelled before it could run.
pub async fn answer(call: &Rc<NestedCall>) -> Option<Answer> {
    let mut answer = match with_retries(call).await {
        Ok(ran) => outcome(call, ran)?,
        Err(why) if call.may_have_run() => unknown(why),
        Err(why) => denied(why),
    };
    if let Some(file) =
        beside::file(call).filter(|_| answer.state == CallState::Unknown && !call.run.cancel.is_cancelled())
    {
        answer = Answer::new(CallState::Done, file);
    }
    servers::explain(call, &mut answer).await;
    let found = call.found.borrow();
    answer.folder.clone_from(&found.folder);
    answer.read_only = found.is_read_only.then_some(true);
    if tools::is_mcp(call.tool()) && call.has_started() {
        lost_answer::doubt(&mut answer);
    }
    if let Some(command) = &call.order.command {
        answer.is_latin1 = found.task.as_ref().and_then(|task| task.is_latin1.get().then_some(true));
        let line_ends = found.task.as_ref().map(|task| task.line_ends.take()).or(found.line_ends.clone());
        answer.line_ends = line_ends.filter(|ends| !ends.is_empty());
        answer.is_trimmed = found.is_trimmed.then_some(true);
        if !command.is_exact {
            call.run.notes.output(call.order.input["command"].as_str().unwrap_or_default(), &answer.text);
        }
    }
    if answer.state != CallState::Done || call.tool() != READ {
        return Some(answer);
    }
    if let Some(path) = &found.path {
        if let Some(why) =
            line_endings::against_read(&call.run.script.code, path).filter(|_| !files::is_marked_read(call))
        {
            return Some(Answer { read_only: answer.read_only, ..failed(why) });
        }
        call.run.session.conversation().files.note_read(path);
        call.run.notes.read(path);
    }
    // The place of the next piece goes before the text only now that no hook can change it.
    Some(match &found.next_piece {
        Some(next) => Answer { text: format!("{next}{}", answer.text), ..answer },
        None if files::is_marked_read(call) => failed("A hook changed or answered this Read."),
        None => answer,
    })
}

pub fn saved_files(call: &NestedCall) -> SavedFiles<'_> {
    SavedFiles { folder: &call.run.script.results_folder, since: call.started_on }
}

async fn with_retries(call: &Rc<NestedCall>) -> Result<Ran, String> {
    let mut input = call.order.input.clone();
    match call.tool() {
        SHELL => return shell::send(call).await,
        // A script awaits an agent's answer, not a note that it has started.
        AGENT if input["run_in_background"].is_null() => input["run_in_background"] = false.into(),
        READ if files::is_marked_read(call) => input = json!({ "file_path": input["file_path"] }),
        search::GREP => search::lift_limit(&mut input),
        WRITE if exact::has_bytes(call) => input = exact::as_text(&input)?,
        _ => {}
    }
    let mut ran = with_approval(call, input.clone()).await?;
    if bytes::is_wanted(call) && is_refused_as_binary(&ran) {
        return bytes::refer_to_command(call).await;
    }
    if wants_read_first(&ran) && exact::replaces_binary(call) {
        return Err(exact::UNREADABLE.to_owned());
    }
    saved_files(call).restore_resources(call.tool(), &mut ran)?;
    if let Some(query) = web::length_query(&input, &ran).filter(|_| call.tool() == web::FETCH) {
        let order = Order { id: call.order.id, tool: web::FETCH.to_owned(), input: query.clone(), ..Order::default() };
        let measured = with_approval(&NestedCall::new(&call.run, order), query).await?;
        call.found.borrow_mut().own_answer = web::shortfall(&input, &ran, &measured);
        ran.context.extend(measured.context);
    }
    let path = call.found.borrow().path.clone().unwrap_or_default();
    // In both cases the host checks that the file is still as it was read.
    let was_read = files::was_read_cut(call, &path) || call.order.guard.as_ref().is_some_and(|guard| guard.was_read);
    if !(call.tool() == WRITE && was_read && wants_read_first(&ran)) {
        return Ok(ran);
    }
    // Claude Code remembers that it cut this file's Read, though the script got it whole. Any ranged Read settles that.
    let first_line = json!({ "file_path": path, "limit": 1 });
    let order = Order { id: call.order.id, tool: READ.to_owned(), input: first_line.clone(), ..Order::default() };
    let read = with_approval(&NestedCall::new(&call.run, order), first_line).await?;
    match read.context.iter().find(|line| is_hook_stop(line)) {
        _ if read.deny.is_some() => Ok(read),
        Some(stop) => Ok(Ran { context: vec![stop.clone()], ..ran }),
        None => with_approval(call, input).await,
    }
}

fn may_come_to_dialog(call: &NestedCall) -> bool {
    let (run, tool) = (&call.run, call.tool());
    // Nothing tells whether a command that a person typed has anyone to ask.
    let has_person = match run.is_by_person() {
        true => call.is_followed() || tools::is_mcp(tool),
        false => run.script.approver.as_deref() == Some("person"),
    };
    has_person
        && run.script.settings.approve_once
        && !matches!(tool, READ | OWN_TOOL)
        && !run.grant.borrow().is_free(tool)
}

/// Takes a call through the gate and Claude Code's checks, and once more if it was held for codemode's dialog.
pub async fn with_approval(call: &Rc<NestedCall>, input: Value) -> Result<Ran, String> {
    let run = &call.run;
    call.found.borrow_mut().sent = input;
    if may_come_to_dialog(call) {
        let gate = run.gate.clone().lock_owned().await;
        call.permission.borrow_mut().gate = may_come_to_dialog(call).then_some(gate);
    }
    // Claude Code counts the dialogs that it has, so its total would grow with each call that leaves the queue.
    let is_at_prompt =
        |other: &Rc<NestedCall>| other.stage() == Stage::AtPrompt && other.permission.borrow().prompt.is_some();
    while call.order.was_queued && run.open.borrow().values().any(is_at_prompt) {
        run.changed.notified().await;
    }
    let mut ran = send(call).await;
    let prompt = call.permission.borrow_mut().prompt.take();
    if let (Ok(Ran { deny: Some(why), .. }), Some(prompt)) = (&ran, prompt)
        && let Some(scope) = prompt.scope.filter(|_| why.contains(HELD) && !call.has_started())
    {
        let offer = Offer { scope, input: prompt.input, others: dialog::others_like(call), is_auto: false };
        dialog::offer_grant(&run.hooks, call, offer).await;
        // Without a Yes, what still prompts does so in Claude Code's own dialog.
        call.permission.borrow_mut().was_offered = true;
        ran = send(call).await;
    }
    if let Ok(Ran { deny: Some(why), .. }) = &ran
        && call.permission.borrow().is_flagged
    {
        let reason = format!("The auto mode classifier flagged {}\n{why}", call.stopped_here());
        call.stop_script(Halt { reason, ends_turn: false }, "auto mode's classifier flagged it");
    }
    if let Ok(Ran { deny: Some(why), .. }) = &ran
        && let Some(halt) = halt_after(call, why).filter(|_| !run.cancel.is_cancelled())
    {
        call.stop_script(halt, "the user declined it");
    }
    call.leave_gate();
    ran
}

async fn send(call: &Rc<NestedCall>) -> Result<Ran, String> {
    let run = &call.run;
    let prepared = match call.tool() {
        WRITE => files::prepare_write(call).await,
        EDIT => edits::prepare(call).await,
        _ => Ok(()),
    };
    if let Err(why) = prepared {
        call.answer_itself(failed(&why));
        return Ok(Ran::refused(why));
    }
    if run.cancel.is_cancelled() {
        return Ok(Ran::refused("It was cancelled"));
    }
    let (key, sent_at) = (run.hooks.link.new_id(), Instant::now());
    let sending = Sending {
        key,
        tool: call.tool().to_owned(),
        input: call.found.borrow().sent.clone(),
        agent_id: run.script.agent_id.clone(),
        is_guided: call.is_followed() && (call.tool() != READ || files::is_marked_read(call)),
        is_awaited: shell::is_awaited(call),
        has_gate: call.has_gate(),
    };
    run.session.sent.borrow_mut().insert(key, call.clone());
    call.send();
    let cut = async {
        run.cancel.cancelled().await;
        // A command on its way to the background is stopped by its id, which a cut would lose.
        // A change to a file takes a moment, and a cut would leave it to happen after the run's end.
        if !(call.is_under_way() && (shell::is_stopped_here(call) || tools::is_for_edits(call.tool()))) {
            run.hooks.outside().tell(Action::Cut(key));
        }
        std::future::pending().await
    };
    // A call that is made within the hook which serves the codemode tool would skip that hook.
    let hooks = if call.tool() == OWN_TOOL { run.hooks.outside() } else { run.hooks.clone() };
    let sent = tokio::select! { biased; sent = hooks.act::<Sent>(Action::Call(sending)) => sent, never = cut => never };
    run.session.sent.borrow_mut().remove(&key);
    // Only now, since a PostToolUse hook may have formatted the file.
    if call.found.borrow().is_copied && !shell::is_running(call) {
        run.undo.borrow_mut().end_call(call.order.id);
    }
    let Sent { ran, thrown, has_run, is_read_only, path } = sent.inspect_err(|_| call.start())?;
    let is_refused = ran.deny.as_ref().is_some_and(|why| !is_withheld(why) && !run.cancel.is_cancelled());
    match () {
        () if has_run == Some(true) || (!call.is_followed() && !is_refused && thrown.is_none()) => call.start(),
        () if call.stage() != Stage::AtPrompt => call.withdraw(),
        () => {}
    }
    let mut found = call.found.borrow_mut();
    found.is_read_only |= (is_read_only == Some(true) || ran.is_read_only) && call.tool() != AGENT;
    found.path = path.map(|path| tools::absolute(&path, "", "")).or(found.path.take());
    if let Some(path) = found.path.as_ref().filter(|_| call.tool() == READ && call.has_started()) {
        files::end_read(call, path, sent_at, ran.has_result() && !found.was_cut && found.sent["limit"].is_null());
    }
    thrown.map_or(Ok(ran), Err)
}

/// A script may catch a rule's denial but not a person's No, so a refusal that could be either counts as a No.
fn halt_after(call: &NestedCall, refusal: &str) -> Option<Halt> {
    if let Some(words) = person_said(refusal) {
        return Some(call.declined(words));
    }
    let may_have_prompted = call.stage() == Stage::AtPrompt || call.run.session.had_dialog_since(call.started_at);
    let is_explained = call.has_started()
        || call.found.borrow().own_answer.is_some()
        || call.permission.borrow().is_hook_denied
        || is_automatic(refusal);
    let reason = format!("The user may have declined {} The refusal reads: {refusal}", call.stopped_here());
    (may_have_prompted && !is_explained).then_some(Halt { reason, ends_turn: false })
}

fn outcome(call: &NestedCall, ran: Ran) -> Option<Answer> {
    let (run, found) = (&call.run, call.found.borrow());
    if ran.deny.is_some() && run.cancel.is_cancelled() {
        let is_its_own_stop = found.own_answer.is_some() && !call.is_followed();
        return if call.has_started() && !is_its_own_stop {
            Some(unknown("It was cancelled"))
        } else {
            found.own_answer.clone()
        };
    }
    let Order { tool, input, command, .. } = &call.order;
    let made = Made {
        tool,
        input,
        command: command.as_ref(),
        task_end: found.task.as_ref().and_then(|task| task.end.get()).or(found.end),
    };
    let mut answer = found
        .own_answer
        .clone()
        .filter(|_| !ran.has_result() || !call.is_followed())
        .unwrap_or_else(|| answers::answer(&made, &ran));
    // Claude Code reports a command that it has killed as one that failed, and a resume would then run it again.
    if found.end == Some(TaskEnd::Killed) && answer.state != CallState::Unknown {
        answer = unknown(format!("The command was stopped.{OUTPUT_SO_FAR}{}", answer.text));
    }
    if answer.state == CallState::Denied && call.has_started() && tool != READ && is_withheld(&answer.text) {
        answer.state = CallState::Unknown;
    }
    if answer.state == CallState::Done
        && let Some(caveat) = caveats::of(tool, &ran.result, &answer.text)
    {
        run.notes.caveat(tool, caveat);
    }
    // Undo's own look at the files takes in what Claude Code saw of a command.
    if call.order.original.is_none() && !(tool == SHELL && run.undo.borrow().watches_commands()) {
        // A result spells the path as the script did, and undo knows it in full.
        let in_full = |change: Change| Change { path: found.path.clone().unwrap_or(change.path), ..change };
        run.tally.borrow_mut().changes.extend(changes_in(tool, &ran.result).into_iter().map(in_full));
    }
    for line in ran.context {
        if is_hook_stop(&line) {
            run.halt(Halt { reason: line, ends_turn: true });
        } else if !run.feedback.borrow().contains(&line) {
            run.feedback.borrow_mut().push(line);
        }
    }
    Some(answer)
}
