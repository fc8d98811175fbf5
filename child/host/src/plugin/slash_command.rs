//! Serves the forms of `/codemode` that run no script: undo, redo, jobs, stop and history.

use std::rc::Rc;

use serde_json::json;

use super::channel::{Ended, Json, Script};
use super::dialog::{NO, YES, ask_person};
use super::link::Hooks;
use super::run::Run;
use super::session::Session;
use super::{background, history, put_back, script};
use crate::claude_code::permission::Scope;
use crate::claude_code::tools::WRITE;
use crate::record::Journal;
use crate::relay::SharedJournal;
use crate::undo::{Choice, FURTHER_BACK, Target};

const USAGE: &str =
    "Use /codemode undo or redo, with --partial to take what can be taken; or jobs, stop ID or history.";
/// What a dialog needs besides its list of files.
const DIALOG_ROWS: usize = 16;

/// Its result is that of the command. The model reads, at its next turn, only what changed something.
pub async fn serve(session: &Rc<Session>, hooks: &Hooks, script: Script) -> Ended {
    let line = script.code.clone();
    let (outcome, is_for_model) = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [verb @ ("undo" | "redo"), ref flags @ ..] if matches!(flags, [] | ["--partial"]) => {
            let target = if verb == "undo" { Target::LastScript } else { Target::LastUndo };
            (undo(session, hooks, script, &target, !flags.is_empty()).await, true)
        }
        ["stop", ref id @ ..] if id.len() < 2 => {
            (background::stop_named(session, &id.concat(), "The user stopped the script.").await, true)
        }
        ["jobs"] => (Ok(background::list(session)), false),
        ["history"] => (Ok(history::list(&script)), false),
        _ => (Err(USAGE.to_owned()), false),
    };
    let exit_code = u8::from(outcome.is_err());
    let mut result = json!({ "text": outcome.unwrap_or_else(|why| why), "exitCode": exit_code });
    if !is_for_model {
        result["isTextDisplayOnly"] = true.into();
    }
    Ended { result: Json(result), row: None }
}

async fn undo(
    session: &Rc<Session>,
    hooks: &Hooks,
    script: Script,
    target: &Target,
    is_partial: bool,
) -> Result<String, String> {
    // Its journal is never written to: only a script's calls are recorded.
    let (journal, _) = Journal::open(script::opening(&script)).map_err(|refusal| refusal.to_string())?;
    let (run, key) = (
        Run::new(session, hooks, script, SharedJournal::new(journal), Rc::default()),
        hooks.within.unwrap_or_default(),
    );
    session.runs.borrow_mut().insert(key, run.clone());
    let outcome = put_back(&run, target, is_partial).await;
    session.runs.borrow_mut().remove(&key);
    outcome
}

async fn put_back(run: &Rc<Run>, target: &Target, is_partial: bool) -> Result<String, String> {
    let choice = run.undo.borrow_mut().choose(target)?;
    let plan = match choice {
        Choice::Plan(plan) => put_back::with_rules(run, plan).await,
        Choice::Nothing(text) => return Ok(text),
    };
    let (verb, name) = (if plan.is_redo() { "redo" } else { "undo" }, plan.name());
    if is_partial || !plan.has_obstacles() {
        let rows = run.hooks.place().await?.rows.saturating_sub(DIALOG_ROWS).max(1);
        match ask_person(&run.hooks, plan.question(&run.script.root, rows), &[YES, NO]).await.as_deref() {
            // The person has just said Yes to these very edits.
            Some(YES) if run.script.settings.approve_once => run.grant.borrow_mut().add(Scope::Edits, WRITE, [].iter()),
            Some(YES) | None => {}
            Some(_) => return Err(format!("Script {name} was left as it is.")),
        }
    }
    let (undone, mut plan) = put_back::carry_out(run, plan, is_partial).await?;
    let text = format!("Script {name}: {}{}", undone.text, crate::undo::listing(&undone, &run.script.root));
    match (undone.skipped.is_empty(), is_partial && !run.cancel.is_cancelled()) {
        (true, _) if undone.uncovered.is_empty() => Ok(text),
        (true, _) => Err(text),
        (false, false) => Err(format!("{text}\n/codemode {verb} --partial takes what it can, and leaves the rest.")),
        (false, true) => {
            plan.pass();
            Err(if plan.is_redo() { text } else { format!("{text}\n{FURTHER_BACK}") })
        }
    }
}
