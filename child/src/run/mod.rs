//! The supervisor: it stands between the engine and the host, and always gets to write a report.

mod clock;
mod hints;
mod output;
mod parent;
mod report;
pub(crate) mod socket;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use tokio::sync::mpsc::UnboundedReceiver;

use self::clock::Clock;
pub(crate) use self::clock::ComputingClock;
use self::output::Output;
use self::parent::Parent;
pub(crate) use self::report::Outcome;
use crate::catalog::{names, shape_cache};
use crate::engine::{self, Directive, Engine, Job};
use crate::failure::{Failure, Kind};
use crate::ledger::Ledger;
use crate::limits::{CHARS_PER_TOKEN, COMPUTING_MS, FOREGROUND_MS, MAX_TIMEOUT_MS, MIB, SETTLE_GRACE_MS};
use crate::protocol::{Answer, Answered, Call, CallState, Event, Message, Note, Request};
use crate::replay::{Replay, SharedReplay};
use crate::source::{Options, Script};
use crate::{confine, results};

/// A few results of modest size show a tool's shape; reading more would slow the script.
const SHAPE_SAMPLES: usize = 3;
const SHAPE_SAMPLE_BYTES: usize = 4 * MIB;

/// What the host sent, or why it could not be read.
pub(crate) type Inbox = UnboundedReceiver<Result<Message, String>>;

pub(crate) struct Run {
    engine: Result<Engine, Failure>,
    outcome: Outcome,
    pub timeout_ms: u32,
    /// Absent if a limit is set, which then bounds all.
    computing: Option<ComputingClock>,
    parent: u32,
}

impl Run {
    /// Confines the process, so all else that it needs must be open already. No script code runs yet.
    pub fn confined(mut request: Request, parent: u32, run_folder: Option<&Path>) -> Self {
        confine::die_on_crash();
        let script =
            Script::new(&request.code).and_then(|script| match script.options.atomic && !request.host.has_shell() {
                true => Err(Kind::Options(
                    "atomic puts files back, and scripts have no file tools here. No MCP call can be undone".into(),
                )
                .into()),
                false => Ok(script),
            });
        let options = script.as_ref().map_or(Options::default(), |script| script.options.clone());
        let landlock = confine::deny_files(run_folder);
        let replay =
            request.record.take().map(|record| Replay::new(request.host.clone(), request.record_id.clone(), record));
        let replay = replay.map(SharedReplay::new);
        let set_ms = request.limits.timeout_seconds.map(|seconds| seconds.saturating_mul(1000));
        let set_ms = options.timeout_ms.or(request.timeout_ms).or(set_ms);
        let computing = ComputingClock::start(request.terms.computing_ms.unwrap_or(COMPUTING_MS));
        let engine = script.and_then(|script| {
            let [tools, unlisted, servers] =
                [&mut request.tools, &mut request.unlisted, &mut request.servers].map(std::mem::take);
            let (args, limits) = (request.args.take(), request.limits.clone());
            let wants_value = request.terms.wants_parts;
            let job = Job {
                script,
                args,
                limits,
                host: request.host.clone(),
                tools,
                unlisted,
                servers,
                replay: replay.clone(),
                wants_value,
            };
            Engine::spawn(job, computing.clone()).map_err(|error| Kind::Internal(error.to_string()).into())
        });
        let seccomp = confine::deny_system_calls();
        tracing::debug!(landlock, seccomp, "confined");

        let timeout_ms = set_ms.or(request.terms.whole_ms).unwrap_or(FOREGROUND_MS).min(MAX_TIMEOUT_MS);
        let budget = options
            .max_output_tokens
            .map_or(request.limits.max_output_chars as usize, |tokens| tokens as usize * CHARS_PER_TOKEN);
        let budget = request.host.result_chars.map_or(budget, |most| budget.min(most as usize));
        let outcome = Outcome {
            output: Output::new(budget),
            ledger: Ledger::default(),
            replay,
            images: Vec::new(),
            stored: Default::default(),
            shapes: BTreeMap::new(),
            unheeded: None,
            value: None,
            failure: None,
            request,
        };
        Self { engine, outcome, timeout_ms, computing: set_ms.is_none().then_some(computing), parent }
    }

    /// `send` takes the events for the host, as many at a time as are ready.
    pub async fn supervise(self, inbox: Inbox, mut send: impl FnMut(&[Event])) -> Outcome {
        let engine = match self.engine {
            Ok(engine) => engine,
            Err(failure) => return Outcome { failure: Some(failure), ..self.outcome },
        };
        engine.send(Directive::Start);
        let mut supervisor = Supervisor {
            engine,
            inbox,
            clock: Clock::start(self.timeout_ms),
            computing: self.computing,
            parent: Parent::watch(self.parent),
            outcome: self.outcome,
            outbox: Vec::new(),
            samples: HashMap::new(),
        };
        let failure = supervisor.relay(&mut send).await.err();
        match failure.as_ref().map(|failure| &failure.kind) {
            None | Some(Kind::Stopped(_) | Kind::Internal(_)) => {}
            Some(Kind::Thrown(_) | Kind::Unhandled(_) | Kind::Resume(_)) => {
                let rest = std::mem::replace(&mut supervisor.clock, Clock::start(0));
                supervisor.settle(rest).await;
            }
            Some(_) => supervisor.settle(Clock::start(SETTLE_GRACE_MS)).await,
        }
        let outcome = Outcome { failure, ..supervisor.outcome };
        send(outcome.last_note().map(Event::Note).as_slice());
        outcome
    }
}

struct Supervisor {
    engine: Engine,
    inbox: Inbox,
    clock: Clock,
    computing: Option<ComputingClock>,
    parent: Parent,
    outcome: Outcome,
    outbox: Vec<Event>,
    samples: HashMap<String, usize>,
}

/// `Some` once the run is over.
type End = Option<Result<(), Failure>>;

fn failed(kind: Kind) -> End {
    Some(Err(kind.into()))
}

impl Supervisor {
    async fn relay(&mut self, mut send: impl FnMut(&[Event])) -> Result<(), Failure> {
        let mut events = Vec::new();
        loop {
            let end = tokio::select! {
                biased;
                () = self.clock.run_out() => failed(Kind::Timeout(self.clock.limit_ms)),
                Some(ms) = async { Some(self.computing.as_ref()?.run_out().await) } => failed(Kind::Computing(ms)),
                () = self.parent.has_gone() => failed(Kind::Stopped("The host is gone.".into())),
                Some(message) = self.inbox.recv() => self.on_message(message),
                count = self.engine.events.recv_many(&mut events, usize::MAX) => match count {
                    0 => failed(Kind::Internal("the engine stopped".into())),
                    _ => events.drain(..).find_map(|event| self.on_event(event)),
                },
            };
            if !matches!(end, Some(Ok(()))) {
                self.outbox.extend(self.outcome.output.take_unstreamed().map(Event::Output));
            }
            if !self.outbox.is_empty() {
                send(&std::mem::take(&mut self.outbox));
            }
            if let Some(end) = end {
                return end;
            }
        }
    }

    /// Lets the calls in flight finish. Cut short, they would be unknown, and so would those of each resume.
    async fn settle(&mut self, mut patience: Clock) {
        while self.outcome.ledger.has_open_calls() {
            tokio::select! {
                () = patience.run_out() => return,
                () = self.parent.has_gone() => return,
                Some(message) = self.inbox.recv() => {
                    if let Ok(Message::Paused(is_paused)) = message {
                        patience.set_paused(is_paused);
                    }
                    if self.on_message(message).is_some() {
                        return;
                    }
                }
            }
        }
    }

    fn on_event(&mut self, event: engine::Event) -> End {
        let outcome = &mut self.outcome;
        match event {
            engine::Event::Call(call) => self.on_call(call),
            engine::Event::Queued(calls) => {
                outcome.ledger.queue(&calls);
                self.outbox.push(Event::Queued(calls));
            }
            engine::Event::Overtaken(call) => self.outbox.push(Event::Overtaken(call)),
            engine::Event::Undone(ids) => outcome.ledger.undo(&ids),
            engine::Event::Unheeded(error) => outcome.unheeded.get_or_insert((0, error)).0 += 1,
            engine::Event::Note(note) => {
                if let Note::ExitAccepted(id) = note {
                    outcome.ledger.accept_exit(id);
                }
                self.outbox.push(Event::Note(note));
            }
            engine::Event::Query(query) => self.outbox.push(Event::Query(query)),
            engine::Event::Output(text) => outcome.output.push(&text),
            engine::Event::Progress(done, total) => self.outbox.push(Event::Progress(done, total)),
            engine::Event::Value(json) => outcome.value = Some(json),
            engine::Event::Reserve => outcome.output.reserve(),
            engine::Event::Fill(place, text) => outcome.output.fill(place, &text),
            engine::Event::Image(image) => outcome.images.push(image),
            engine::Event::Store(changes) => outcome.stored.extend(changes),
            engine::Event::Ended(end) => return Some(end),
        }
        if self.outcome.output.has_overflowed() { failed(Kind::Output) } else { None }
    }

    fn on_call(&mut self, call: Call) {
        let Outcome { ledger, request, .. } = &mut self.outcome;
        ledger.open(call.id, &call.tool, call.input.get(), request.host.only_reads(&call.tool));
        if call.command.as_ref().is_some_and(|command| command.is_beside) {
            ledger.start_beside(call.id);
        }
        if call.accepts_exit() {
            ledger.accept_exit(call.id);
        }
        self.outbox.push(Event::Call(call));
    }

    fn on_message(&mut self, message: Result<Message, String>) -> End {
        match message {
            Ok(Message::Answer(answered)) => self.on_answer(answered),
            Ok(Message::Reply(json)) => self.engine.send(Directive::Reply(Ok(json))),
            Ok(Message::NoReply(reason)) => self.engine.send(Directive::Reply(Err(reason))),
            Ok(Message::Paused(is_paused)) => self.clock.set_paused(is_paused),
            Ok(Message::Stop { reason, answers }) => {
                for Answered { id, answer } in answers {
                    self.outcome.ledger.close(id, &answer);
                }
                self.outcome.ledger.forget_open_calls();
                return failed(Kind::Stopped(reason));
            }
            Err(fault) => return failed(Kind::Internal(fault)),
        }
        None
    }

    fn on_answer(&mut self, Answered { id, answer }: Answered) {
        let Some(tool) = self.outcome.ledger.close(id, &answer).map(str::to_owned) else { return };
        let sample = self.sample(&tool, &answer);
        self.engine.send(Directive::Answer(id, answer));
        // After the answer has gone, so that the script does not wait for this.
        if let Some(sample) = sample {
            let inner = results::inner_shape(&sample).map(|shape| (shape_cache::inner_key(&tool), shape));
            for (key, shape) in inner.into_iter().chain([(tool, results::shape_of(&sample))]) {
                let known = self.outcome.shapes.entry(key).or_default();
                *known = std::mem::take(known).merge(shape);
            }
        }
    }

    fn sample(&mut self, tool: &str, answer: &Answer) -> Option<Answer> {
        if answer.state != CallState::Done || names::split(tool).is_none() {
            return None;
        }
        // The tool counts as used, even if no result of it is sampled.
        self.outcome.shapes.entry(tool.to_owned()).or_default();
        let bytes = answer.structured.as_ref().unwrap_or(&answer.text).len();
        let taken = self.samples.entry(tool.to_owned()).or_default();
        *taken += usize::from(bytes <= SHAPE_SAMPLE_BYTES);
        (bytes <= SHAPE_SAMPLE_BYTES && *taken <= SHAPE_SAMPLES).then(|| answer.clone())
    }
}
