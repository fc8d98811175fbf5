//! The host's side of one run: decides on each call, relays it, and remembers what it saw.

use std::time::Duration;

use codemode::limits::{CALLS_AT_ONCE, MAX_TIMEOUT_MS, OUTPUT_BYTES, RECORD_BYTES, SETTLE_GRACE_MS};
use codemode::protocol::{
    self, Answer, Answered, Call, CallState, Event, Listening, Message, Question, Recorded, Report, Request,
};
use codemode::text::excerpt;
use serde_json::value::to_raw_value;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::calls::{Calls, Finished};
use super::child::{self, Child, Fault};
use super::deadline::Deadline;
use super::record::{Trace, answer_bytes};
use crate::wording;

/// How long a child has to start and prepare its script.
const STARTUP: Duration = Duration::from_secs(30);
/// How long a child has to report, once it should have stopped.
const REPORT_GRACE: Duration = Duration::from_secs(2);
/// What is kept of each input and result once the record is full: enough for the list of calls.
const DETAIL_CHARS: usize = 200;

pub struct Entry {
    pub call: Call,
    /// Unknown for as long as the call is open.
    pub answer: Answer,
    pub is_open: bool,
}

/// All that is known of a run even if its child never reports.
#[derive(Default)]
pub struct Journal {
    pub output: String,
    pub calls: Vec<Entry>,
    pub folder: Option<String>,
    trace: Trace,
    bytes: usize,
}

impl Journal {
    fn open(&mut self, mut call: Call, answer: Answer) {
        self.bytes += call.input.get().len();
        self.trace.is_partial = self.bytes > RECORD_BYTES;
        if self.trace.is_partial {
            call.input = to_raw_value(&excerpt(call.input.get(), DETAIL_CHARS)).expect("a string is JSON");
        }
        self.calls.push(Entry { call, answer, is_open: true });
    }

    fn settle(&mut self, at: usize, answer: &Answer) {
        self.bytes += answer_bytes(answer);
        self.trace.is_partial = self.bytes > RECORD_BYTES;
        let entry = &mut self.calls[at];
        entry.is_open = false;
        entry.answer = if self.trace.is_partial {
            let detail = excerpt(&answer.text, DETAIL_CHARS);
            Answer { read_only: answer.read_only, ..Answer::new(answer.state, detail) }
        } else {
            answer.clone()
        };
    }

    pub fn into_trace(self) -> Trace {
        let recorded = |Entry { call, answer, .. }| Recorded { tool: call.tool, input: call.input, answer };
        Trace { calls: self.calls.into_iter().map(recorded).collect(), ..self.trace }
    }
}

struct Relay<'a> {
    request: &'a Request,
    journal: &'a mut Journal,
    outbox: UnboundedSender<Message>,
    calls: Calls<'a>,
    deadline: Deadline,
    /// Answers that go with the order to stop, so that the script cannot act on them.
    last_answers: Vec<Answered>,
    /// After a person's No, calls in flight have until then to show their fate.
    settle_by: Option<Instant>,
    is_stopping: bool,
}

impl Relay<'_> {
    fn send(&self, message: Message) {
        // If delivery has failed, the child's exit or the deadline ends the run.
        let _ = self.outbox.send(message);
    }

    fn call(&mut self, call: Call) -> Result<(), Fault> {
        let at = self.journal.calls.len();
        // An honest child keeps to these itself.
        let within_limits = at < self.request.limits.max_calls as usize && self.calls.in_flight() < CALLS_AT_ONCE;
        if !within_limits {
            return Err(Fault::Nonsense);
        }
        let Some(read_only) = self.calls.start(at, &call) else {
            // As when a script uses `$`, which calls Bash.
            self.journal.open(call, Answer::default());
            self.answer(at, Answer::new(CallState::Denied, wording::MCP_ONLY));
            return Ok(());
        };
        self.journal.open(call, Answer { read_only: Some(read_only), ..Answer::new(CallState::Unknown, "") });
        Ok(())
    }

    fn answer(&mut self, at: usize, answer: Answer) {
        self.journal.settle(at, &answer);
        let answered = Answered { id: self.journal.calls[at].call.id, answer };
        if self.is_stopping || self.calls.caller.declined().is_some() {
            self.last_answers.push(answered);
        } else {
            self.send(Message::Answer(answered));
        }
    }

    fn on_finished(&mut self, finished: Finished) {
        match finished {
            Finished::Call(at, answer) => self.answer(at, answer),
            Finished::Lookup(found) => {
                self.send(Message::Reply(serde_json::json!(found.map(|(name, _)| name)).to_string()))
            }
        }
        if self.calls.caller.declined().is_some() {
            self.settle_by.get_or_insert(Instant::now() + Duration::from_millis(SETTLE_GRACE_MS.into()));
            if self.calls.in_flight() == 0 {
                self.stop();
            }
        }
    }

    fn stop(&mut self) {
        self.is_stopping = true;
        self.deadline.at_most(REPORT_GRACE);
        for at in self.calls.cancel() {
            self.answer(at, Answer::new(CallState::Denied, wording::NOT_MADE));
        }
        let open = self.journal.calls.iter().filter(|entry| entry.is_open);
        let mut answers = std::mem::take(&mut self.last_answers);
        answers.extend(open.map(|entry| Answered { id: entry.call.id, answer: entry.answer.clone() }));
        let reason = self.calls.caller.declined().unwrap_or(wording::CANCELLED).to_owned();
        self.send(Message::Stop { reason, answers });
    }
}

/// Runs `request` to its report. `journal` holds what happened either way.
pub async fn run(
    child: &mut Child,
    request: &Request,
    calls: Calls<'_>,
    reply: impl Fn(Question) -> Message,
    cancelled: &CancellationToken,
    journal: &mut Journal,
) -> Result<Report, Fault> {
    let (outbox, queue) = mpsc::unbounded_channel();
    let mut queue = Some(queue);
    let (mut waits, deadline) = (calls.caller.waits(), Deadline::after(STARTUP));
    let mut relay = Relay {
        request,
        journal,
        outbox,
        calls,
        deadline,
        last_answers: Vec::new(),
        settle_by: None,
        is_stopping: false,
    };
    let mut delivery = JoinSet::new();
    let mut undelivered = None;
    timeout(STARTUP, child.begin(request)).await.map_err(|_| Fault::Overdue)??;
    loop {
        let event = tokio::select! {
            event = child.next_event() => event?,
            Some(finished) = relay.calls.next() => {
                relay.on_finished(finished.map_err(std::io::Error::other)?);
                continue;
            }
            Ok(()) = waits.changed() => {
                let is_paused = *waits.borrow() > 0;
                relay.deadline.set_paused(is_paused);
                relay.send(Message::Paused(is_paused));
                continue;
            }
            // A child that has just ended cannot be reached either, so its report gets time to arrive.
            Some(Ok(Err(fault))) = delivery.join_next() => {
                undelivered = Some(fault);
                relay.deadline.at_most(REPORT_GRACE);
                continue;
            }
            () = cancelled.cancelled(), if !relay.is_stopping => {
                relay.stop();
                continue;
            }
            () = sleep_until(relay.settle_by.unwrap_or_else(Instant::now)), if relay.settle_by.is_some() && !relay.is_stopping => {
                relay.stop();
                continue;
            }
            () = relay.deadline.passed() => return Err(undelivered.unwrap_or(Fault::Overdue)),
        };
        match event {
            Event::Listening(Listening { version, socket, folder, timeout, .. }) => {
                let queue = queue.take().filter(|_| version == protocol::VERSION).ok_or(Fault::Nonsense)?;
                delivery.spawn(child::deliver(socket, request.token.clone(), queue));
                relay.journal.folder = folder;
                relay.deadline.restart(Duration::from_millis(timeout.min(MAX_TIMEOUT_MS).into()) + REPORT_GRACE);
            }
            Event::Call(_) if relay.is_stopping || relay.calls.caller.declined().is_some() => {}
            Event::Call(call) => relay.call(call)?,
            Event::Recalled(at) if at < request.record.as_ref().map_or(0, Vec::len) => {
                relay.journal.trace.recalled.insert(at);
            }
            Event::Recalled(_) => return Err(Fault::Nonsense),
            Event::Ask(_) if relay.calls.is_looking_up() => return Err(Fault::Nonsense),
            Event::Ask(Question::Tool(spelt)) => relay.calls.look_up(spelt),
            Event::Ask(question) => relay.send(reply(question)),
            Event::Output(text) if relay.journal.output.len() < OUTPUT_BYTES => relay.journal.output += &text,
            Event::Output(_) => {}
            Event::Done(report) => return Ok(report),
        }
    }
}
