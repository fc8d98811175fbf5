//! Sends the calls that a script's verdict does not cover to the classifier. Each costs a request with the whole
//! conversation, so they are counted, and a person is asked before there are many.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::covered::{Candidate, is_same_input};
use super::rules;
use super::saved::{self, Loaded};
use super::written::{self, Written};
use crate::claude_code::denied;
use crate::claude_code::permission::{Decision, Scope, Verdict, scope_of};
use crate::claude_code::tools::{SHELL, absolute, file_path, is_always_judged, is_for_files};
use crate::exposure::OWN_TOOL;
use crate::plugin::call::NestedCall;
use crate::plugin::channel::{Action, CallEvent, Json, Script, Starter};
use crate::plugin::dialog::{self, Allowed, Offer};
use crate::plugin::grant::listable;
use crate::plugin::link::Hooks;
use crate::plugin::price;
use crate::plugin::run::Run;
use crate::protocol::Queued;
use crate::text::counted;

const UNASKED: usize = 5;
/// More than a dialog can list.
const OTHERS_LOOKED_AT: usize = 60;
const RULES_NAMED: usize = 8;

/// How one run stands with the classifier.
#[derive(Default)]
pub struct Verdicts {
    /// The code that it saw, or that a person chose to run, with what is written there once that is needed.
    texts: HashMap<String, Option<Written>>,
    pub(super) loaded: Vec<Loaded>,
    /// Held while it is shown those.
    pub(super) line: Rc<Mutex<()>>,
    /// The calls that it has judged.
    pub(super) judged: Vec<Queued>,
    since_asked: usize,
    /// The person wants each call judged.
    keeps_checking: bool,
    /// Whether each call that waits looks set to be judged.
    foreseen: HashMap<u32, bool>,
}

impl Verdicts {
    pub fn new(script: &Script) -> Self {
        Self { texts: [(script.code.clone(), None)].into(), ..Self::default() }
    }

    pub(super) fn add_text(&mut self, code: &str) {
        self.texts.entry(code.to_owned()).or_default();
        self.foreseen.clear();
    }

    /// The child has been given this saved script.
    pub fn load(&mut self, starter: Starter, name: &str, code: &str) {
        match starter {
            Starter::Person | Starter::Command => self.add_text(code),
            Starter::Judged if !self.loaded.iter().any(|known| known.name == name && known.code == code) => {
                self.loaded.push(Loaded {
                    name: name.to_owned(),
                    code: code.to_owned(),
                    written: None,
                    was_shown: false,
                });
            }
            Starter::Judged | Starter::Model => {}
        }
    }

    pub(super) fn may_check_unasked(&self) -> bool {
        self.keeps_checking || self.since_asked < UNASKED
    }
}

fn is_covered(run: &Run, mut candidate: Candidate<'_>) -> bool {
    candidate.input = candidate.input.filter(|_| run.script.starter == Starter::Judged);
    let is_covered_by = |(code, found): (&String, &mut Option<Written>)| {
        candidate.is_covered_by(found.get_or_insert_with(|| written::read(code, run.script.callable.clone())))
    };
    run.script.starter != Starter::Model
        && (candidate.is_always_covered() || run.verdicts.borrow_mut().texts.iter_mut().any(is_covered_by))
}

/// At `tool.judge`. `calls` holds the call, or each that it could be.
pub async fn judge(hooks: &Hooks, calls: &[Rc<NestedCall>], event: CallEvent) -> Result<Verdict, String> {
    let CallEvent { input: Json(input), is_read_only, is_certain, .. } = event;
    if calls.first().is_some_and(|call| call.tool() == OWN_TOOL) {
        return judge_saved(hooks, calls, &input, is_certain).await;
    }
    let ([call], true) = (calls, is_certain) else { return classify(hooks, calls, &input).await };
    let (run, tool, prompt) = (&call.run, call.tool(), call.permission.borrow().prompt.clone());
    let is_plain = prompt.as_ref().is_none_or(|prompt| prompt.is_plain) && !is_always_judged(tool);
    let (reason, edit_scope) = prompt.map(|prompt| (prompt.reason, prompt.scope)).unwrap_or_default();
    let scope = match tool {
        _ if !is_plain => None,
        SHELL => listable(&input).map(|_| Scope::Commands),
        _ if is_for_files(tool) => edit_scope,
        _ => Some(Scope::Tool),
    };
    let allow = || {
        call.leave_gate();
        Ok(Verdict::new(Decision::Allow, ""))
    };
    let stopped = || Ok(Verdict::new(Decision::Deny, "The script was stopped."));
    if scope.is_some_and(|scope| dialog::is_granted(call, scope, &input)) {
        return allow();
    }
    let is_fed = call.order.command.as_ref().is_some_and(|command| command.stdin.is_some());
    let as_written = (!is_fed && is_as_sent(hooks, call, &input).await).then_some(&call.order.input);
    let is_read_only = is_read_only == Some(true);
    let candidate = Candidate { tool, is_read_only, reason: &reason, scope: edit_scope, input: as_written };
    if is_plain && !is_covered(run, candidate) {
        saved::show(call, &candidate).await;
    }
    if run.cancel.is_cancelled() {
        return stopped();
    }
    if is_plain && is_covered(run, candidate) {
        // The script names this tool, so its other reads are covered too.
        if is_read_only {
            run.grant.borrow_mut().free_tool(tool);
        }
        return allow();
    }
    let scope = scope.filter(|_| call.has_gate());
    if let Some(scope) = scope.filter(|_| !run.is_by_person())
        && is_granted_instead(hooks, call, scope, &input).await
    {
        return allow();
    }
    if run.cancel.is_cancelled() {
        return stopped();
    }
    let verdict = classify(hooks, calls, &input).await?;
    if verdict.decision != Decision::Ask {
        return Ok(verdict);
    }
    // With no verdict it is a person's to answer, and Claude Code asks no PermissionRequest hook first.
    if let Some(scope) = scope.filter(|_| verdict.cause("plugin").is_none()) {
        let offer = Offer { scope, input, others: uncovered(hooks, call).await, is_auto: false };
        if dialog::offer_grant(hooks, call, offer).await != Allowed::Nothing {
            return allow();
        }
        call.come_to_prompt();
    }
    call.leave_gate();
    if run.cancel.is_cancelled() { stopped() } else { Ok(verdict) }
}

/// Nobody is asked in the classifier's place, since each call can still be judged by itself.
async fn judge_saved(
    hooks: &Hooks,
    calls: &[Rc<NestedCall>],
    input: &Value,
    is_certain: bool,
) -> Result<Verdict, String> {
    let verdict = classify(hooks, calls, input).await?;
    if let ([call], true) = (calls, is_certain) {
        call.permission.borrow_mut().is_passed =
            verdict.decision == Decision::Allow && verdict.cause("plugin").is_none() && *input == call.order.input;
        // It is refused whatever the verdict, and that must not be taken for a person's No.
        call.answer_itself(denied(""));
    }
    let is_unjudged = verdict.decision == Decision::Ask && is_certain;
    Ok(if is_unjudged { Verdict::new(Decision::Deny, "The classifier gave no verdict.") } else { verdict })
}

async fn classify(hooks: &Hooks, calls: &[Rc<NestedCall>], input: &Value) -> Result<Verdict, String> {
    let Some(call) = calls.first() else { return hooks.act(Action::Next(())).await };
    let run = &call.run;
    run.hold_clock(true);
    let verdict = hooks.act::<Verdict>(Action::Next(())).await;
    run.hold_clock(false);
    let verdict = verdict?;
    if verdict.decision == Decision::Allow {
        call.leave_gate();
    }
    if verdict.decision == Decision::Ask || verdict.cause("plugin").is_some() {
        return Ok(verdict);
    }
    calls.iter().for_each(|call| call.permission.borrow_mut().is_flagged |= verdict.decision == Decision::Deny);
    let context = run.context_tokens().await;
    run.tally.borrow_mut().add_verdict(price::of_check(price::call_chars(call.tool(), input), context));
    let input = json!({ "command": input["command"], "url": input["url"], "file_path": file_path(call.tool(), input) });
    let mut verdicts = run.verdicts.borrow_mut();
    verdicts.judged.push(Queued { id: call.order.id, tool: call.tool().to_owned(), input, folder: None });
    verdicts.since_asked += 1;
    Ok(verdict)
}

/// Asks the person, if this call and those like it would take the script past its few verdicts.
async fn is_granted_instead(hooks: &Hooks, call: &NestedCall, scope: Scope, input: &Value) -> bool {
    if call.run.verdicts.borrow().keeps_checking {
        return false;
    }
    let others = uncovered(hooks, call).await;
    if call.run.verdicts.borrow().since_asked + 1 + others.len() <= UNASKED {
        return false;
    }
    let allowed = dialog::offer_grant(hooks, call, Offer { scope, input: input.clone(), others, is_auto: true }).await;
    let mut verdicts = call.run.verdicts.borrow_mut();
    // A loop that makes one command at a time would otherwise ask at every sixth.
    (verdicts.since_asked, verdicts.keeps_checking) = (0, allowed != Allowed::More);
    allowed != Allowed::Nothing
}

/// As Claude Code fills in the input of a file tool.
async fn filled(hooks: &Hooks, tool: &str, input: &Value) -> Value {
    let Some(path) = file_path(tool, input) else { return input.clone() };
    let Ok(place) = hooks.place().await else { return Value::Null };
    let (mut filled, name) =
        (input.clone(), if input["file_path"].is_string() { "file_path" } else { "notebook_path" });
    filled[name] = absolute(path, &place.cwd, &place.home).into();
    filled
}

/// Whether no hook has changed the input.
async fn is_as_sent(hooks: &Hooks, call: &NestedCall, input: &Value) -> bool {
    let sent = call.found.borrow().sent.clone();
    let mut sent = filled(hooks, call.tool(), &sent).await;
    if is_for_files(call.tool()) && sent.is_object() && sent["replace_all"].is_null() && input["replace_all"] == false {
        sent["replace_all"] = false.into();
    }
    is_same_input(call.tool(), &sent, input)
}

/// The calls like this one that look set to go to the classifier too. It only chooses when to ask, and what to list.
async fn uncovered(hooks: &Hooks, call: &NestedCall) -> Vec<Queued> {
    let (run, mut others) = (&call.run, dialog::others_like(call));
    for Queued { id, tool, input, .. } in others.iter().take(OTHERS_LOOKED_AT) {
        if run.verdicts.borrow().foreseen.contains_key(id) {
            continue;
        }
        let full = filled(hooks, tool, input).await;
        let Verdict { decision, reason, .. } = hooks.check(tool, full.clone()).await;
        let scope = if is_for_files(tool) { scope_of(hooks, tool, &full, &reason).await } else { None };
        let candidate = Candidate {
            tool,
            is_read_only: hooks.only_reads(tool, input).await,
            reason: &reason,
            scope,
            input: Some(input),
        };
        let is_judged = decision == Decision::Ask && !is_covered(run, candidate);
        run.verdicts.borrow_mut().foreseen.insert(*id, is_judged);
    }
    others.retain(|other| run.verdicts.borrow().foreseen.get(&other.id) != Some(&false));
    others
}

/// What the result says of many verdicts that nobody chose to pay for.
pub fn note(run: &Run) -> Option<String> {
    let (verdicts, was_judged) = (run.verdicts.borrow(), run.script.starter == Starter::Judged);
    if verdicts.judged.len() <= UNASKED || (verdicts.keeps_checking && was_judged) {
        return None;
    }
    let cost = format!("Auto mode resent the conversation to check each of {}", counted(verdicts.judged.len(), "call"));
    if !was_judged {
        return Some(format!(
            "[{cost}, since it did not judge the script. An allow rule for codemode itself causes that.]"
        ));
    }
    let rules: Vec<_> = rules::covering(&verdicts.judged).into_iter().take(RULES_NAMED).collect();
    let allow = if rules.is_empty() {
        String::new()
    } else {
        format!(", nor one that the user allows with {}", rules.join(", "))
    };
    Some(format!("[{cost}. A call that is written out with no run-time value needs no check{allow}.]"))
}
