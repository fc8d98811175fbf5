//! QuickJS on a thread of its own. It meets the supervisor through [`Directive`]s in and [`Event`]s out.
//!
//! There is no interrupt handler, since several built-ins ignore one. The supervisor ends the
//! process instead, and so the runtime is never torn down.

mod arguments;
mod batch;
mod calls;
mod chance;
mod dialects;
mod discovery;
mod event_loop;
mod explain;
mod module_name;
mod modules;
mod output;
mod queue;
mod rejections;
mod replayed;
mod saved;
mod schemas;
mod store;
mod timers;
mod value;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use crate::failure::Failure;
use crate::host::Host;
use crate::limits::Limits;
use crate::protocol::{Answer, Call, Image, Note, Query};
use crate::replay::SharedReplay;
use crate::run::ComputingClock;
use crate::source::Script;

/// A print flood waits for the supervisor, and does not pile up.
const EVENTS_BUFFERED: usize = 64;

pub enum Directive {
    /// Nothing of the script is read before this, so the process can confine itself first.
    Start,
    Answer(u32, Answer),
    Reply(Result<String, String>),
}

pub enum Event {
    Call(Call),
    Overtaken(Call),
    Queued(Vec<crate::protocol::Queued>),
    /// What these calls changed has been put back.
    Undone(Vec<u32>),
    /// The script was given this error as a result.
    Unheeded(String),
    Note(Note),
    Query(Query),
    Output(String),
    Progress(u64, Option<u64>),
    /// What the script returned, as JSON.
    Value(String),
    /// Keeps a place in the output for a value that holds promises. Places count from 0.
    Reserve,
    Fill(usize, String),
    Image(Image),
    Store(crate::store::Changes),
    Ended(Result<(), Failure>),
}

pub struct Job {
    pub script: Script,
    pub args: Option<String>,
    pub limits: Limits,
    pub host: Host,
    pub tools: Vec<String>,
    pub unlisted: Vec<String>,
    pub servers: Vec<String>,
    pub replay: Option<SharedReplay>,
    /// What the script returns is kept apart from its output.
    pub wants_value: bool,
}

/// The supervisor's end.
pub struct Engine {
    directives: mpsc::Sender<Directive>,
    pub events: tokio::sync::mpsc::Receiver<Event>,
}

impl Engine {
    pub fn spawn(job: Job, computing: ComputingClock) -> io::Result<Self> {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        codemode_quickjs::share_arena();
        let (directives, inbox) = mpsc::channel();
        let (outbox, events) = tokio::sync::mpsc::channel(EVENTS_BUFFERED);
        thread::Builder::new().stack_size(job.script.stack_bytes()).spawn(move || {
            if let Ok(Directive::Start) = inbox.recv() {
                event_loop::run(job, &Rc::new(Link { inbox, outbox, computing, held: RefCell::default() }));
            }
        })?;
        Ok(Self { directives, events })
    }

    pub fn send(&self, directive: Directive) {
        // An engine that has gone shows as a closed `events`.
        let _ = self.directives.send(directive);
    }
}

/// The engine's end.
struct Link {
    inbox: mpsc::Receiver<Directive>,
    outbox: tokio::sync::mpsc::Sender<Event>,
    computing: ComputingClock,
    /// Answers that came while a question was open.
    held: RefCell<VecDeque<(u32, Answer)>>,
}

impl Link {
    fn send(&self, event: Event) {
        if self.outbox.blocking_send(event).is_err() {
            rest();
        }
    }

    /// Never returns, so no script can catch it.
    fn end(&self, outcome: Result<(), Failure>) -> ! {
        self.send(Event::Ended(outcome));
        rest()
    }

    fn next_answer(&self, patience: Duration) -> Option<(u32, Answer)> {
        self.held.borrow_mut().pop_front().or_else(|| {
            match self.computing.waiting(|| self.inbox.recv_timeout(patience)) {
                Ok(Directive::Answer(id, answer)) => Some((id, answer)),
                Err(mpsc::RecvTimeoutError::Disconnected) => rest(),
                _ => None,
            }
        })
    }

    fn next_directive(&self) -> Directive {
        self.computing.waiting(|| self.inbox.recv()).unwrap_or_else(|_| rest())
    }

    /// Blocks for one more answer, and keeps it for later.
    fn hold_answer(&self) {
        if let Directive::Answer(id, answer) = self.next_directive() {
            self.held.borrow_mut().push_back((id, answer));
        }
    }

    /// Blocks, because `load` and `ALL_TOOLS` are not async.
    fn query<T: serde::de::DeserializeOwned>(&self, query: Query) -> Result<T, String> {
        self.send(Event::Query(query));
        loop {
            match self.next_directive() {
                Directive::Reply(reply) => return serde_json::from_str(&reply?).map_err(|error| error.to_string()),
                Directive::Answer(id, answer) => self.held.borrow_mut().push_back((id, answer)),
                Directive::Start => {}
            }
        }
    }
}

/// Waits for the process to exit.
fn rest() -> ! {
    loop {
        thread::park();
    }
}
