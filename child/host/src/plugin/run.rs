//! One run of a script, as the relay's driver.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tokio::sync::{Mutex, Notify, watch};
use tokio::task::spawn_local;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::auto::verdicts::Verdicts;
use super::background::Background;
use super::call::{NestedCall, Order};
use super::channel::{Action, Script, Starter, Usage, Withheld};
use super::files::RunFiles;
use super::grant::Grant;
use super::link::Hooks;
use super::notes::Notes;
use super::session::Session;
use super::tally::Tally;
use super::task::Task;
use super::{ask, checked, own_folder, queries};
use crate::claude_code::description::CLAUDE_CODE;
use crate::claude_code::{denied, tools, unknown};
use crate::nightly::Job;
use crate::protocol::{ASK, Answer, Call, Query, Queued};
use crate::relay::{Driver, SharedJournal};
use crate::turns::Turns;
use crate::undo::{Folders, Place, Plan, Undo};

/// An input must leave room, within the depth that the channel reads, for the event that brings it back.
const INPUT_DEPTH: usize = 100;

/// Why the whole script must end, and whether the turn ends with it.
#[derive(Clone)]
pub struct Halt {
    pub reason: String,
    pub ends_turn: bool,
}

pub struct Run {
    pub session: Rc<Session>,
    pub hooks: Hooks,
    pub script: Script,
    /// That of its record.
    pub id: String,
    pub started_on: SystemTime,
    pub journal: Rc<SharedJournal>,
    pub undo: Rc<RefCell<Undo>>,
    /// The undo that is under way.
    pub plan: RefCell<Option<Box<Plan>>>,
    /// The calls that may be changing files. The run must not end before they have.
    pub changing: TaskTracker,
    /// Present if a person runs a saved script.
    pub job: OnceCell<Job>,
    pub is_atomic: Cell<bool>,
    pub background: Rc<Background>,
    /// Where it has left the shell.
    pub folder: RefCell<String>,
    /// By the file of its output, each command that runs beside it, with its call.
    pub beside: RefCell<HashMap<String, (u32, Rc<Task>)>>,
    /// Cuts its calls.
    pub cancel: CancellationToken,
    /// Stops it at once.
    pub interrupted: CancellationToken,
    pub halt: RefCell<Option<Halt>>,
    /// By id, the calls that have no answer yet.
    pub open: RefCell<BTreeMap<u32, Rc<NestedCall>>>,
    /// By id, the calls that wait for their turn.
    pub queued: RefCell<BTreeMap<u32, Queued>>,
    /// How many calls had ended when each of those was made.
    ended_when_queued: RefCell<HashMap<u32, usize>>,
    /// A call has come to another stage.
    pub changed: Notify,
    /// Calls come up for permission one at a time, so that one answer can stand for those behind. A hook that waited for
    /// another's dialog would run out of time, so they wait here, before they are sent.
    pub gate: Arc<Mutex<()>>,
    pub turns: RefCell<Turns>,
    /// Whether each MCP tool that has taken turns only reads.
    pub readers: RefCell<HashMap<String, bool>>,
    pub grant: RefCell<Grant>,
    pub verdicts: RefCell<Verdicts>,
    pub files: RunFiles,
    pub notes: Notes,
    pub model_calls: Cell<u32>,
    /// What the user's hooks had to say, each once.
    pub feedback: RefCell<Vec<String>>,
    pub tally: RefCell<Tally>,
    waits: watch::Sender<usize>,
}

impl Run {
    pub fn new(
        session: &Rc<Session>,
        hooks: &Hooks,
        script: Script,
        journal: SharedJournal,
        background: Rc<Background>,
    ) -> Rc<Self> {
        let folders = Folders {
            session: format!("{}/undo/{}", script.data_folder, script.session_id).into(),
            records: script.records().into(),
        };
        let undo = Undo::new(folders, journal.lock().id(), &script.code);
        Self::with(session, hooks, script, journal.into(), Rc::new(undo.into()), background)
    }

    /// Makes the calls that roll this run back, after its own have been cut. The person's grants still hold.
    pub fn successor(&self) -> Rc<Self> {
        let (script, journal, undo) = (self.script.clone(), self.journal.clone(), self.undo.clone());
        // After Esc, Claude Code would cut each call that belongs to the script's event.
        let hooks = if self.interrupted.is_cancelled() { self.hooks.outside() } else { self.hooks.clone() };
        let next = Self::with(&self.session, &hooks, script, journal, undo, self.background.clone());
        next.grant.swap(&self.grant);
        next
    }

    fn with(
        session: &Rc<Session>,
        hooks: &Hooks,
        script: Script,
        journal: Rc<SharedJournal>,
        undo: Rc<RefCell<Undo>>,
        background: Rc<Background>,
    ) -> Rc<Self> {
        let id = journal.lock().id();
        Rc::new(Self {
            session: session.clone(),
            hooks: hooks.clone(),
            verdicts: Verdicts::new(&script).into(),
            tally: Tally::new(&script.code).into(),
            folder: script.cwd.clone().into(),
            script,
            journal,
            id,
            started_on: SystemTime::now(),
            undo,
            plan: RefCell::default(),
            changing: TaskTracker::new(),
            job: OnceCell::new(),
            is_atomic: Cell::new(false),
            background,
            beside: RefCell::default(),
            cancel: CancellationToken::new(),
            interrupted: CancellationToken::new(),
            halt: RefCell::default(),
            open: RefCell::default(),
            queued: RefCell::default(),
            ended_when_queued: RefCell::default(),
            changed: Notify::new(),
            gate: Arc::default(),
            turns: RefCell::default(),
            readers: RefCell::default(),
            grant: RefCell::default(),
            files: RunFiles::default(),
            notes: Notes::default(),
            model_calls: Cell::new(0),
            feedback: RefCell::default(),
            waits: watch::Sender::new(session.is_dialog_open().into()),
        })
    }

    pub fn is_by_person(&self) -> bool {
        matches!(self.script.starter, Starter::Person | Starter::Command)
    }

    /// Where its commands are watched for undo. A subagent may have a work tree of its own.
    pub fn place(&self) -> Place<'_> {
        match self.script.agent_id {
            Some(_) => Place { project: Path::new(&self.script.cwd), shell: self.script.cwd.clone().into() },
            None => Place { project: Path::new(&self.script.root), shell: self.folder.borrow().clone().into() },
        }
    }

    pub fn is_in_background(&self) -> bool {
        self.background.has_moved.get()
    }

    /// The size of its agent's conversation.
    pub async fn context_tokens(&self) -> u64 {
        let hooks = self.hooks.outside();
        let tokens = match &self.script.agent_id {
            Some(id) => hooks.agent(id).await["tokenCount"].as_u64(),
            None => hooks.act::<Usage>(Action::Usage(())).await.ok().and_then(|usage| usage.tokens).map(u64::from),
        };
        tokens.unwrap_or(0)
    }

    pub fn is_clock_held(&self) -> bool {
        *self.waits.borrow() > 0
    }

    pub fn only_reads(&self, tool: &str) -> bool {
        CLAUDE_CODE.only_reads(tool)
    }

    pub fn hold_clock(&self, holds: bool) {
        self.waits.send_modify(|waits| *waits = if holds { *waits + 1 } else { waits.saturating_sub(1) });
    }

    pub fn halt(&self, halt: Halt) {
        self.halt.borrow_mut().get_or_insert(halt);
        self.cancel.cancel();
    }

    pub fn interrupt(&self) {
        self.interrupted.cancel();
        self.cancel.cancel();
    }

    /// Why the agent may not make this call from a script.
    pub fn refusal(&self, tool: &str, input: &Value) -> Option<String> {
        if !self.script.callable.iter().any(|callable| callable == tool) {
            let why = match self.script.refused.get(tool) {
                Some(Withheld::Steers) => "It steers the conversation, so call it directly and not from a script.",
                Some(Withheld::ScriptDenied) => {
                    "The user's scriptDenied setting keeps it from scripts. Call it directly."
                }
                None => "This agent does not have that tool, or the user's rules deny it.",
            };
            return Some(why.to_owned());
        }
        tools::private_argument(tool, input).map(|name| format!("\"{name}\" is reserved for Claude Code."))
    }

    /// Has `make` answer a call, with its row on show meanwhile.
    pub async fn follow(
        self: &Rc<Self>,
        mut order: Order,
        make: impl AsyncFnOnce(&Rc<NestedCall>) -> Option<Answer>,
    ) -> Option<Answer> {
        // Calls that start together have waited only for the host's word on their turns.
        self.queued.borrow_mut().remove(&order.id);
        let ended_before = self.ended_when_queued.borrow_mut().remove(&order.id);
        order.was_queued = ended_before.is_some_and(|count| count < self.tally.borrow().ended_count);
        let call = NestedCall::new(self, order);
        self.open.borrow_mut().insert(call.order.id, call.clone());
        let _changing = (call.is_followed() && call.tool() != tools::READ).then(|| self.changing.token());
        let answer = make(&call).await;
        self.close(&call, answer.as_ref());
        answer
    }

    fn close(&self, call: &NestedCall, answer: Option<&Answer>) {
        // A call that was given up on has been accounted for already.
        if self.open.borrow_mut().remove(&call.order.id).is_some() {
            call.end(answer);
            self.tally.borrow_mut().end(call, answer);
        }
        if let Some(answer) = answer.filter(|_| self.cancel.is_cancelled() && call.tool() == tools::SHELL) {
            self.notes.cut_command(call.order.id, &answer.text);
        }
    }

    /// Cancels the calls in flight without waiting for them, since the result is due.
    pub fn abandon_calls(&self) {
        self.cancel.cancel();
        let open: Vec<_> = self.open.borrow().values().cloned().collect();
        for call in open {
            self.close(&call, call.may_have_run().then(|| unknown("It was cancelled")).as_ref());
        }
    }
}

impl Script {
    /// The tools that it may well name and cannot call.
    pub fn unlisted(&self) -> Vec<String> {
        let removed = tools::maybe_removed(&self.deny_rules.0).filter(|tool| !self.callable.contains(tool));
        self.refused.keys().cloned().chain(removed).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn records(&self) -> String {
        format!("{}/records", self.data_folder)
    }
}

fn depth(value: &Value) -> usize {
    let inner =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|fields| fields.values()));
    1 + inner.map(depth).max().unwrap_or(0)
}

async fn make(run: Rc<Run>, Call { id, tool, input, command, guard, queued_ms, .. }: Call) -> Option<Answer> {
    let input =
        serde_json::from_str(input.get()).ok().filter(|input: &Value| input.is_object() && depth(input) <= INPUT_DEPTH);
    let is_readable = input.is_some();
    let queued = Duration::from_millis(queued_ms.into());
    let mut order = Order { id, tool, input: input.unwrap_or_default(), command, guard, queued, ..Order::default() };
    let astray = own_folder::keep(&run, &mut order).await.err();
    run.follow(order, async |call| match run.refusal(call.tool(), &call.order.input).or(astray) {
        _ if !is_readable => Some(denied(format!("its input is nested more than {INPUT_DEPTH} levels deep."))),
        _ if call.tool() == ASK => ask::answer(call).await,
        Some(why) => Some(denied(why)),
        None => checked::answer(call).await,
    })
    .await
}

/// A call and a reply are tasks of their own, since each may have to clear up after the relay has let go of it.
impl Driver for Rc<Run> {
    /// A command in the background has to be stopped first.
    const SETTLE: Duration = Duration::from_secs(10);

    fn only_reads(&self, tool: &str) -> bool {
        Run::only_reads(self, tool)
    }

    async fn call(&self, call: Call) -> Option<Answer> {
        spawn_local(make(self.clone(), call)).await.unwrap_or_else(|error| Some(unknown(error.to_string())))
    }

    /// A call that Claude Code has may be starting at this moment.
    fn may_have_run(&self, id: u32) -> bool {
        self.open.borrow().get(&id).is_none_or(|call| call.stage() != super::call::Stage::Unsent)
    }

    async fn reply(&self, query: Query) -> Result<String, String> {
        spawn_local(queries::reply(self.clone(), query)).await.map_err(|error| error.to_string())?
    }

    fn halted(&self) -> Option<String> {
        self.halt.borrow().as_ref().map(|halt| halt.reason.clone())
    }

    fn waits(&self) -> watch::Receiver<usize> {
        self.waits.subscribe()
    }

    fn on_queued(&self, calls: Vec<Queued>) {
        let ended = self.tally.borrow().ended_count;
        self.ended_when_queued.borrow_mut().extend(calls.iter().map(|call| (call.id, ended)));
        self.queued.borrow_mut().extend(calls.into_iter().map(|call| (call.id, call)));
    }

    fn on_output(&self, text: &str) {
        self.tally.borrow_mut().print(text);
    }

    fn on_progress(&self, done: u64, total: Option<u64>) {
        self.tally.borrow_mut().count(done, total);
    }
}
