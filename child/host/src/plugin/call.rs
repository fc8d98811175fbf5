//! One of a script's calls, from its `call` line to its answer.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::run::{Halt, Run};
use super::task::Task;
use crate::claude_code::permission::Scope;
use crate::claude_code::tasks::TaskEnd;
use crate::claude_code::{denied, tools};
use crate::exposure::OWN_TOOL;
use crate::protocol::{Answer, CallState, Command, Guard};
use crate::undo::Original;

/// A call's life. Only the methods of [`NestedCall`] move it on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Claude Code does not have it: it waits for the gate, or is about to be sent again.
    Unsent,
    /// Claude Code has it, and it is not known to have started.
    Sent,
    /// Claude Code's dialog is open or queued for it.
    AtPrompt,
    /// It waits for codemode's own dialog.
    AtDialog,
    /// Its tool has started, or may have.
    Started,
    /// `state` is absent if it was cancelled before it could run.
    Ended { state: Option<CallState>, after: Duration },
}

/// What Claude Code would ask a person about a call.
#[derive(Clone)]
pub struct Prompt {
    pub input: Value,
    pub reason: String,
    /// Only the mode is behind it.
    pub is_plain: bool,
    /// Present if a grant may answer it.
    pub scope: Option<Scope>,
}

/// How a call stands with those who may refuse it.
#[derive(Default)]
pub struct Permission {
    pub prompt: Option<Prompt>,
    /// It has been before the person in codemode's dialog.
    pub was_offered: bool,
    /// The input that got a Yes there.
    pub approved: Option<Value>,
    /// A PermissionRequest hook refused it in the person's place.
    pub is_hook_denied: bool,
    /// Auto mode's classifier refused it.
    pub is_flagged: bool,
    /// It holds saved scripts, and the classifier has passed that very text.
    pub is_passed: bool,
    /// Present while it is the one call that may come to codemode's dialog.
    pub gate: Option<OwnedMutexGuard<()>>,
}

/// A call as the script made it.
#[derive(Default)]
pub struct Order {
    pub id: u32,
    pub tool: String,
    pub input: Value,
    pub command: Option<Command>,
    pub guard: Option<Guard>,
    /// How long it waited for its turn.
    pub queued: Duration,
    pub was_queued: bool,
    /// Present for a call by which undo puts a file back.
    pub original: Option<Original>,
}

/// What has been learned of a call on its way.
#[derive(Default)]
pub struct Findings {
    /// The input as Claude Code was last given it.
    pub sent: Value,
    /// A file tool's file, made absolute.
    pub path: Option<String>,
    pub is_read_only: bool,
    /// Undo has been told that it may change files.
    pub is_copied: bool,
    /// Claude Code cut this Read.
    pub was_cut: bool,
    /// Where a command left the shell.
    pub folder: Option<String>,
    /// What goes before a marked Read's text: where the next piece of the file starts, or how its bytes are written.
    pub next_piece: Option<String>,
    /// What the host answered in the tool's place.
    pub own_answer: Option<Answer>,
    pub task: Option<Rc<Task>>,
    /// How a command in the foreground failed, if its whole output stands in for that error.
    pub end: Option<TaskEnd>,
    /// Blanks at the ends of that output may be missing.
    pub is_trimmed: bool,
    /// As [`crate::protocol::Answer::line_ends`], for a command in the foreground.
    pub line_ends: Option<String>,
    /// What an `ask` cost, once it has been sent.
    pub tokens: Option<u64>,
    pub price: f64,
}

pub struct NestedCall {
    pub run: Rc<Run>,
    pub order: Order,
    pub started_at: Instant,
    pub started_on: SystemTime,
    pub permission: RefCell<Permission>,
    pub found: RefCell<Findings>,
    stage: Cell<Stage>,
}

impl NestedCall {
    pub fn new(run: &Rc<Run>, order: Order) -> Rc<Self> {
        let found =
            Findings { sent: order.input.clone(), is_read_only: run.only_reads(&order.tool), ..Findings::default() };
        Rc::new(Self {
            run: run.clone(),
            order,
            started_at: Instant::now(),
            started_on: SystemTime::now(),
            permission: RefCell::default(),
            found: found.into(),
            stage: Cell::new(Stage::Unsent),
        })
    }

    pub fn tool(&self) -> &str {
        &self.order.tool
    }

    pub fn stage(&self) -> Stage {
        self.stage.get()
    }

    /// Nothing takes a call back from having started or ended.
    fn go_to(&self, stage: Stage) {
        match (self.stage.get(), stage) {
            (Stage::Ended { .. }, _)
            | (Stage::Started, Stage::Unsent | Stage::Sent | Stage::AtPrompt | Stage::AtDialog) => {}
            _ => self.stage.set(stage),
        }
        self.run.changed.notify_waiters();
    }

    /// The host hears when a command or a file tool starts. Of other tools it learns that only at their end.
    pub fn is_followed(&self) -> bool {
        self.tool() == tools::SHELL || tools::is_for_files(self.tool())
    }

    pub fn has_started(&self) -> bool {
        self.stage.get() == Stage::Started
    }

    /// It has started, though the end of its run may have given up on it since.
    pub fn is_under_way(&self) -> bool {
        matches!(self.stage.get(), Stage::Started | Stage::Ended { state: Some(CallState::Unknown), .. })
    }

    /// Whether cutting it now could leave an effect.
    pub fn may_have_run(&self) -> bool {
        match self.stage.get() {
            Stage::Started | Stage::Ended { .. } => true,
            Stage::Sent | Stage::AtPrompt => !self.is_followed(),
            Stage::Unsent | Stage::AtDialog => false,
        }
    }

    pub fn send(&self) {
        self.go_to(Stage::Sent);
    }

    /// Claude Code has refused it.
    pub fn withdraw(&self) {
        self.go_to(Stage::Unsent);
    }

    pub fn come_to_prompt(&self) {
        self.go_to(Stage::AtPrompt);
    }

    pub fn leave_prompt(&self) {
        if self.stage.get() == Stage::AtPrompt {
            self.go_to(Stage::Sent);
        }
    }

    pub async fn at_dialog<T>(&self, answered: impl Future<Output = T>) -> T {
        let before = self.stage.get();
        self.go_to(Stage::AtDialog);
        let answer = answered.await;
        self.go_to(before);
        answer
    }

    pub fn start(&self) {
        self.leave_gate();
        self.go_to(Stage::Started);
    }

    pub fn end(&self, answer: Option<&Answer>) {
        self.go_to(Stage::Ended { state: answer.map(|answer| answer.state), after: self.started_at.elapsed() });
    }

    pub fn has_gate(&self) -> bool {
        self.permission.borrow().gate.is_some()
    }

    /// Call it once the call can no longer come to one of codemode's dialogs.
    pub fn leave_gate(&self) {
        self.permission.borrow_mut().gate = None;
    }

    /// It needs no dialog.
    pub fn clear(&self, is_by_rule: bool) {
        // A rule on an MCP tool holds for all of its calls.
        if is_by_rule {
            self.run.grant.borrow_mut().free_tool(self.tool());
        }
        self.leave_prompt();
        self.leave_gate();
    }

    /// As a halt's reason names it.
    pub fn stopped_here(&self) -> String {
        let Order { id, tool, original, .. } = &self.order;
        let name = match original {
            Some(_) => "undo()".to_owned(),
            None if tool == OWN_TOOL => "the text of a saved script".to_owned(),
            None => format!("call #{id} ({tool})"),
        };
        format!("{name}, so the script was stopped.")
    }

    /// A person's No, with what they said.
    pub fn declined(&self, words: &str) -> Halt {
        let next = if words.is_empty() {
            "Wait for them to say how to proceed.".to_owned()
        } else {
            format!("The user said: {words}")
        };
        Halt { reason: format!("The user declined {} {next}", self.stopped_here()), ends_turn: words.is_empty() }
    }

    /// Ends the script at once, so that no call behind this one is sent. `why` is this call's answer.
    pub fn stop_script(&self, halt: Halt, why: &str) {
        self.answer_itself(denied(why));
        self.run.halt(halt);
    }

    pub fn answer_itself(&self, answer: Answer) {
        self.found.borrow_mut().own_answer = Some(answer);
    }
}
