//! The host's side of one run: decides on each call, relays it, and remembers what it saw.

use std::collections::HashMap;
use std::time::Duration;

use codemode::limits::{CALLS_AT_ONCE, MAX_TIMEOUT_MS, OUTPUT_BYTES, RECORD_BYTES};
use codemode::protocol::{
    self, Answer, Answered, Call, CallState, Event, Listening, Message, Question, Recorded, Report, Request,
};
use codemode::text::excerpt;
use serde_json::value::to_raw_value;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::child::{self, Child, Fault};
use super::record::{Trace, answer_bytes};
use crate::toolbox::Route;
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
    routes: &'a HashMap<String, Route>,
    journal: &'a mut Journal,
    outbox: UnboundedSender<Message>,
    /// Dropping this cancels the calls in flight.
    in_flight: JoinSet<(usize, Answer)>,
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
        let within_limits = at < self.request.limits.max_calls as usize && self.in_flight.len() < CALLS_AT_ONCE;
        if !within_limits {
            return Err(Fault::Nonsense);
        }
        let Some(Route { upstream, operation }) = self.routes.get(&call.tool).cloned() else {
            // As when a script uses `$`, which calls Bash.
            self.journal.open(call, Answer::default());
            self.answer(at, Answer::new(CallState::Denied, wording::MCP_ONLY));
            return Ok(());
        };
        let answer = Answer { read_only: Some(upstream.only_reads(&operation)), ..Answer::new(CallState::Unknown, "") };
        let input = call.input.clone();
        self.journal.open(call, answer);
        self.in_flight.spawn(async move { (at, upstream.call(&operation, input.get()).await) });
        Ok(())
    }

    fn answer(&mut self, at: usize, answer: Answer) {
        self.journal.settle(at, &answer);
        self.send(Message::Answer(Answered { id: self.journal.calls[at].call.id, answer }));
    }

    fn stop(&mut self) {
        self.is_stopping = true;
        self.in_flight = JoinSet::new();
        let open = self.journal.calls.iter().filter(|entry| entry.is_open);
        let answers = open.map(|entry| Answered { id: entry.call.id, answer: entry.answer.clone() }).collect();
        self.send(Message::Stop { reason: wording::CANCELLED.to_owned(), answers });
    }
}

/// Runs `request` to its report. `journal` holds what happened either way.
pub async fn run(
    child: &mut Child,
    request: &Request,
    routes: &HashMap<String, Route>,
    reply: impl Fn(Question) -> Message,
    cancelled: &CancellationToken,
    journal: &mut Journal,
) -> Result<Report, Fault> {
    let (outbox, queue) = mpsc::unbounded_channel();
    let mut queue = Some(queue);
    let mut relay = Relay { request, routes, journal, outbox, in_flight: JoinSet::new(), is_stopping: false };
    let mut delivery = JoinSet::new();
    let mut undelivered = None;
    let mut deadline = Instant::now() + STARTUP;
    tokio::time::timeout_at(deadline, child.begin(request)).await.map_err(|_| Fault::Overdue)??;
    loop {
        let event = tokio::select! {
            event = child.next_event() => event?,
            Some(finished) = relay.in_flight.join_next() => {
                let (at, answer) = finished.map_err(std::io::Error::other)?;
                relay.answer(at, answer);
                continue;
            }
            // A child that has just ended cannot be reached either, so its report gets time to arrive.
            Some(Ok(Err(fault))) = delivery.join_next() => {
                undelivered = Some(fault);
                deadline = deadline.min(Instant::now() + REPORT_GRACE);
                continue;
            }
            () = cancelled.cancelled(), if !relay.is_stopping => {
                relay.stop();
                deadline = deadline.min(Instant::now() + REPORT_GRACE);
                continue;
            }
            () = sleep_until(deadline) => return Err(undelivered.unwrap_or(Fault::Overdue)),
        };
        match event {
            Event::Listening(Listening { version, socket, folder, timeout, .. }) => {
                let queue = queue.take().filter(|_| version == protocol::VERSION).ok_or(Fault::Nonsense)?;
                delivery.spawn(child::deliver(socket, request.token.clone(), queue));
                relay.journal.folder = folder;
                if !relay.is_stopping {
                    deadline =
                        Instant::now() + Duration::from_millis(timeout.min(MAX_TIMEOUT_MS).into()) + REPORT_GRACE;
                }
            }
            Event::Call(_) if relay.is_stopping => {}
            Event::Call(call) => relay.call(call)?,
            Event::Recalled(at) if at < request.record.as_ref().map_or(0, Vec::len) => {
                relay.journal.trace.recalled.insert(at);
            }
            Event::Recalled(_) => return Err(Fault::Nonsense),
            Event::Ask(question) => relay.send(reply(question)),
            Event::Output(text) if relay.journal.output.len() < OUTPUT_BYTES => relay.journal.output += &text,
            Event::Output(_) => {}
            Event::Done(report) => return Ok(report),
        }
    }
}
