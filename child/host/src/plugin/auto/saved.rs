//! Shows the classifier the saved scripts that a run has loaded, so that one verdict can stand for their calls too.
//!
//! It judges only calls, and the model's call names a saved script without its text. So the host makes a second call of the
//! codemode tool, with the text written out. That call is judged and never run.

use std::rc::Rc;

use serde_json::json;

use super::covered::Candidate;
use super::written::{self, Written};
use crate::claude_code::denied;
use crate::exposure::OWN_TOOL;
use crate::plugin::call::{NestedCall, Order};
use crate::plugin::channel::Script;
use crate::plugin::checked::with_approval;
use crate::plugin::run::Run;
use crate::plugin::session::Session;
use crate::saved::member;

/// It is part of the code, so that it survives a crash of the host.
const HEADING: &str = "// The saved scripts are written out here, above the script that calls them.";
/// How the id starts of a call that a plugin has made.
const BY_PLUGIN: &str = "toolu_plugin_agent_";
/// The model has to repeat the text, and this much of it costs about as much as a check of one call.
const CHARS_A_CHECK: usize = 4000;

/// A saved script's text, as the child was given it.
pub struct Loaded {
    pub name: String,
    pub code: String,
    pub written: Option<Written>,
    pub was_shown: bool,
}

/// Whether it is only for the classifier to read. A hook that rewrites code may have dropped the heading.
pub fn is_for_show(session: &Session, script: &Script) -> bool {
    let is_showing = session.sent.borrow().values().any(|call| call.tool() == OWN_TOOL);
    (is_showing && script.tool_use_id.starts_with(BY_PLUGIN)) || script.code.lines().any(|line| line == HEADING)
}

/// With the caller, since that decides what a saved script is given and what becomes of its result.
fn written_out(loaded: &[Loaded], caller: &str) -> String {
    let function = |Loaded { name, code, .. }: &Loaded| format!("{} = async args => {{\n{code}\n}}\n", member(name));
    format!("{HEADING}\n{}{caller}", String::from_iter(loaded.iter().map(function)))
}

/// What to show, if a Yes to it would cover this call and is worth its price. Each text gets one try.
fn to_show(run: &Run, candidate: &Candidate<'_>) -> Option<(String, Vec<String>)> {
    let mut verdicts = run.verdicts.borrow_mut();
    // One that does not parse may leave a comment or a string open, and the next would then not read as code.
    verdicts.loaded.retain_mut(|Loaded { code, written, .. }| {
        written.get_or_insert_with(|| written::read(code, run.script.callable.clone())).is_parsed
    });
    let would_cover = |Loaded { written, was_shown, .. }: &Loaded| {
        !was_shown && written.as_ref().is_some_and(|written| candidate.is_covered_by(written))
    };
    if !verdicts.may_check_unasked() || !verdicts.loaded.iter().any(would_cover) {
        return None;
    }
    let code = written_out(&verdicts.loaded, &run.script.code);
    if code.len() > CHARS_A_CHECK * (verdicts.judged.len() + 1) {
        return None;
    }
    verdicts.loaded.iter_mut().for_each(|script| script.was_shown = true);
    Some((code, verdicts.loaded.iter().map(|script| script.code.clone()).collect()))
}

/// A flag stops the script. With no verdict, nothing more is covered.
pub async fn show(call: &Rc<NestedCall>, candidate: &Candidate<'_>) {
    let run = &call.run;
    let line = run.verdicts.borrow().line.clone();
    // The calls that come meanwhile may be covered by the same verdict.
    let _turn = line.lock().await;
    if let Some((code, texts)) = to_show(run, candidate) {
        let input = json!({ "code": code });
        let order = Order { id: call.order.id, tool: OWN_TOOL.to_owned(), input: input.clone(), ..Order::default() };
        let showing = NestedCall::new(run, order);
        let _ = with_approval(&showing, input).await;
        if showing.permission.borrow().is_passed {
            texts.iter().for_each(|text| run.verdicts.borrow_mut().add_text(text));
        }
    }
    if run.cancel.is_cancelled() {
        call.answer_itself(denied("the script was stopped"));
    }
}
