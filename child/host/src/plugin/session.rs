//! What the host remembers between scripts. Each part is dropped with what it belongs to.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use tokio_util::task::TaskTracker;

use super::allowance::Spending;
use super::background;
use super::call::NestedCall;
use super::change_notes::Batches;
use super::files::Files;
use super::in_front::InFront;
use super::link::Link;
use super::run::Run;
use crate::catalog::Shape;
use crate::relay::Child;

#[derive(Default)]
pub struct Session {
    pub binary: PathBuf,
    pub link: Rc<Link>,
    /// A child that waits for the next script, with the path of its binary. It ends with its stdin too.
    pub spare: RefCell<Option<(String, Child)>>,
    pub scripts: TaskTracker,
    /// By the id of the request that started each.
    pub runs: RefCell<HashMap<u32, Rc<Run>>>,
    /// By key, the calls that Claude Code has now.
    pub sent: RefCell<HashMap<u32, Rc<NestedCall>>>,
    /// The user has turned background tasks off.
    pub lacks_background: Cell<bool>,
    pub in_front: InFront,
    /// The last shape saved for each tool, so that a result like the one before costs no write.
    pub saved_shapes: RefCell<HashMap<String, Shape>>,
    conversation: RefCell<Rc<Conversation>>,
    is_dialog_open: Cell<bool>,
    dialog_changed_at: Cell<Option<Instant>>,
}

/// It is replaced at /clear. A subagent in the background goes on with the new one.
#[derive(Default)]
pub struct Conversation {
    pub files: Files,
    pub spending: Spending,
    pub change_notes: Batches,
    /// By agent, the files of instructions that a result has named.
    pub named_instructions: RefCell<HashSet<(Option<String>, PathBuf)>>,
}

impl Session {
    pub fn new(binary: PathBuf) -> Self {
        Self { binary, ..Self::default() }
    }

    pub fn conversation(&self) -> Rc<Conversation> {
        self.conversation.borrow().clone()
    }

    pub fn calls(&self, keys: &[u32]) -> Vec<Rc<NestedCall>> {
        keys.iter().filter_map(|key| self.sent.borrow().get(key).cloned()).collect()
    }

    pub async fn forget(&self, agent: Option<String>) {
        if let Some(agent) = agent {
            return self.conversation().files.forget_agent(&agent);
        }
        self.conversation.take();
        let stop = |run| background::stop(&run, "The conversation ended, so the script was stopped.");
        futures::future::join_all(self.background().into_iter().map(stop)).await;
    }

    pub fn background(&self) -> Vec<Rc<Run>> {
        self.runs.borrow().values().filter(|run| run.is_in_background()).cloned().collect()
    }

    /// Tells each run but `by` that this file is about to change, or else that a command is about to run.
    pub fn note_foreign(&self, by: Option<&Run>, path: Option<&str>) {
        let runs = self.runs.borrow();
        let others = runs.values().filter(|run| by.is_none_or(|by| !Rc::ptr_eq(&by.undo, &run.undo)));
        others.for_each(|run| run.undo.borrow_mut().note_foreign(path));
    }

    pub fn interrupt(&self, request: u32) {
        self.runs.borrow().get(&request).iter().for_each(|run| run.interrupt());
    }

    pub fn is_dialog_open(&self) -> bool {
        self.is_dialog_open.get()
    }

    pub fn had_dialog_since(&self, time: Instant) -> bool {
        self.is_dialog_open.get() || self.dialog_changed_at.get().is_some_and(|at| at > time)
    }

    /// Nothing says whose dialog it is, so it stops the clock of every script.
    pub fn set_dialog_open(&self, is_open: bool) {
        if self.is_dialog_open.replace(is_open) == is_open {
            return;
        }
        self.dialog_changed_at.set(Some(Instant::now()));
        self.runs.borrow().values().for_each(|run| run.hold_clock(is_open));
        self.sent.borrow().values().filter(|_| !is_open).for_each(|call| call.leave_prompt());
    }

    pub fn end(&self) {
        self.link.close();
        self.runs.borrow().values().for_each(|run| run.interrupt());
        self.scripts.close();
    }
}
