//! Carries out an undo. Each file goes back by a checked Write, so it meets the rules, hooks and dialogs of any other.

use std::cell::RefMut;
use std::rc::Rc;

use futures::StreamExt;
use futures::future::join_all;
use serde_json::{Value, json};

use super::call::{NestedCall, Order};
use super::checked;
use super::run::Run;
use crate::claude_code::failed;
use crate::claude_code::permission::Decision;
use crate::claude_code::refusals::says_unread;
use crate::claude_code::tools::{READ, SHELL, WRITE, shell_word};
use crate::limits::CALLS_AT_ONCE;
use crate::protocol::{Answer, CallState, Queued, UndoWish, Undone};
use crate::record::{self, Line};
use crate::text::excerpt;
use crate::undo::{Choice, Original, Plan, Target, real_path};

/// Past any id that a script's own call can have.
const FIRST_ID: u32 = 1 << 30;
const REASON_CHARS: usize = 200;

/// For `undo()`, and for an atomic script that has failed.
pub async fn undo(run: &Rc<Run>, UndoWish { run: other, partial }: UndoWish) -> Result<Undone, String> {
    if let Some(why) = run.refusal(WRITE, &json!({})) {
        return Err(format!("Nothing was undone, since undo needs Write. {why}"));
    }
    let target = Target::Run(other.unwrap_or_else(|| run.id.clone()));
    let choice = run.undo.borrow_mut().choose(&target);
    let undone = match choice {
        Ok(Choice::Plan(plan)) => carry_out(run, with_rules(run, plan).await, partial).await.map(|(undone, _)| undone),
        Ok(Choice::Nothing(text)) => Ok(Undone { text, ..Undone::default() }),
        Err(why) => Err(why),
    };
    run.undo.borrow_mut().go_on(run.place().project);
    undone
}

/// Adds what the user's rules refuse, so that an undo which cannot be whole does not begin.
pub async fn with_rules(run: &Run, mut plan: Box<Plan>) -> Box<Plan> {
    let paths = [plan.originals(), plan.folders()].concat();
    let check = |original: &Original| match original.is_link_now {
        true => run.hooks.check(SHELL, removal(original)),
        false => run.hooks.check(WRITE, json!({ "file_path": original.path, "content": "" })),
    };
    for (original, verdict) in paths.iter().zip(join_all(paths.iter().map(check)).await) {
        if verdict.decision == Decision::Deny {
            let why = if verdict.reason.is_empty() { "a rule denies writing it" } else { &verdict.reason };
            plan.refuse(original, excerpt(why, REASON_CHARS));
        }
    }
    plan
}

/// For what Write does not take, such as a link.
fn removal(original: &Original) -> Value {
    json!({ "command": format!("rm {}", shell_word(&original.path)) })
}

fn plan_of(run: &Run) -> RefMut<'_, Box<Plan>> {
    RefMut::map(run.plan.borrow_mut(), |plan| plan.as_mut().expect("an undo is under way"))
}

pub async fn carry_out(run: &Rc<Run>, plan: Box<Plan>, is_partial: bool) -> Result<(Undone, Box<Plan>), String> {
    let _changing = run.changing.token();
    let has_tried = is_partial || !plan.has_obstacles();
    run.plan.replace(Some(plan));
    if has_tried {
        // Half an undo is worse than a late one.
        run.hold_clock(true);
        put_all_back(run, is_partial).await;
        run.hold_clock(false);
    }
    let mut plan = run.plan.take().expect("an undo is under way");
    let mut undone = plan.finish(has_tried, &run.script.root).map_err(|error| error.to_string())?;
    let lines = [(&undone.calls, Line::Undone as fn(_) -> _), (&undone.doubted, Line::Doubted)];
    let lines =
        Vec::from_iter(lines.into_iter().filter(|(ids, _)| !ids.is_empty()).map(|(ids, line)| line(ids.clone())));
    if plan.script() == run.id {
        lines.iter().for_each(|line| run.journal.lock().write(line));
        run.undo.borrow_mut().note_undone(&undone);
        let is_back = |path: &String| undone.restored.contains(path) || undone.removed.contains(path);
        run.tally.borrow_mut().changes.retain(|change| !is_back(&change.path));
    } else {
        undone.calls.clear();
        plan.record.iter().try_for_each(|path| record::amend(path, &lines)).map_err(|error| error.to_string())?;
    }
    run.halt.borrow_mut().iter_mut().for_each(|halt| halt.reason += &format!("\n{}", undone.text));
    Ok((undone, plan))
}

/// Files come back before any goes, so that an undo which is stopped half way leaves a moved file under one of its names.
/// Only those wait in whose place something else stands.
async fn put_all_back(run: &Rc<Run>, is_partial: bool) {
    let originals = plan_of(run).originals();
    let numbered = originals.into_iter().map(|original| (FIRST_ID + run.hooks.link.new_id() % FIRST_ID, original));
    let (removed, restored): (Vec<_>, Vec<_>) = numbered.partition(|(_, original)| original.is_removed);
    for &(id, Original { ref path, .. }) in removed.iter().chain(&restored) {
        let queued = Queued { id, tool: WRITE.to_owned(), input: json!({ "file_path": path }), folder: None };
        run.queued.borrow_mut().insert(id, queued);
    }
    let (blocked, restored): (Vec<_>, Vec<_>) =
        restored.into_iter().partition(|(_, original)| plan_of(run).needs_room(original));
    let goes_on = || !run.cancel.is_cancelled() && (is_partial || !plan_of(run).has_obstacles());
    let put_back = async |(id, original): (u32, Original)| {
        if run.cancel.is_cancelled() {
            return drop(run.queued.borrow_mut().remove(&id));
        }
        match write(run, id, &original).await {
            Some(Answer { state: CallState::Done, .. }) => plan_of(run).restore_after_hooks(&original),
            Some(answer) => plan_of(run).refuse(&original, excerpt(&answer.text, REASON_CHARS)),
            None => {}
        }
    };
    futures::stream::iter(restored).for_each_concurrent(CALLS_AT_ONCE, put_back).await;
    if !goes_on() {
        return run.queued.borrow_mut().retain(|&id, _| id < FIRST_ID);
    }
    futures::stream::iter(removed).for_each_concurrent(CALLS_AT_ONCE, put_back).await;
    if !run.cancel.is_cancelled() {
        plan_of(run).remove_folders();
    }
    futures::stream::iter(blocked).for_each_concurrent(CALLS_AT_ONCE, put_back).await;
    if goes_on() {
        plan_of(run).restore_folders();
    }
}

async fn write(run: &Rc<Run>, id: u32, original: &Original) -> Option<Answer> {
    let order = |tool: &str, input| Order {
        id,
        tool: tool.to_owned(),
        input,
        original: Some(original.clone()),
        ..Order::default()
    };
    let remove = async || {
        let refusal = run.refusal(SHELL, &json!({})).or_else(|| Some(plan_of(run).begin(original).err()?.to_string()));
        match refusal {
            Some(why) => Some(failed(why)),
            None => checked::answer(&NestedCall::new(run, order(SHELL, removal(original)))).await,
        }
    };
    let is_over = |removed: &Answer| original.is_removed || removed.state != CallState::Done;
    run.files.stale_reads.borrow_mut().remove(&real_path(&original.path));
    let input = json!({ "file_path": original.path, "content": plan_of(run).text_of(original) });
    run.follow(order(WRITE, input), async |call| {
        if original.is_link_now
            && let removed = remove().await?
            && is_over(&removed)
        {
            return Some(removed);
        }
        let answer = checked::answer(call).await?;
        if answer.state != CallState::Failed || call.has_started() {
            return Some(answer);
        }
        // Claude Code wants a Read first if a command has changed the file, or the session has been restarted.
        let read =
            checked::answer(&NestedCall::new(run, order(READ, json!({ "file_path": original.path, "limit": 1 }))))
                .await;
        if run.cancel.is_cancelled() {
            return read;
        }
        let answer = checked::answer(call).await?;
        if !says_unread(&answer.text) {
            return Some(answer);
        }
        // Read takes no archive and no large notebook, but a new file needs no Read.
        let removed = remove().await?;
        if is_over(&removed) { Some(removed) } else { checked::answer(call).await }
    })
    .await
}
