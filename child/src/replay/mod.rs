//! Decides, for each call of a resumed script, whether it is answered from the record, made, or stopped.
//!
//! There are two rules, and a call for which both cannot hold stops the script before it is made:
//!
//! 1. A side effect that was done, or may have been, is not made again unless the model names it. So a call that is
//!    in the record is replayed (`matched`), one that is not must wait for the recorded calls of its tool
//!    (`unmatched`) unless their items are gone (`gone`), and the records of other failed runs count too (`others`).
//! 2. A recorded answer is not given where a change since may have made it untrue (`stale`). Such a read is made
//!    live, and such a side effect needs the model's word.
//!
//! Shared words (`topics`) and places in the script (`loops`) are guesses. They never let a side effect run.

mod facts;
mod gone;
mod loops;
mod matched;
mod others;
mod past_call;
mod request;
mod shell;
mod stale;
mod topics;
mod unmatched;
mod upcoming;
mod wording;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::value::RawValue;

use self::facts::Facts;
use self::gone::Gone;
use self::loops::Loops;
use self::matched::Unused;
use self::others::Others;
use self::past_call::PastCall;
pub use self::request::request_in;
use self::stale::History;
use self::unmatched::Unreached;
use self::upcoming::Upcoming;
pub use self::wording::id_list;
use crate::host::{Effect, Host};
use crate::protocol::{Answer, CallState, Guard, Note, Record, Trace, digest};
use crate::refused;
use crate::shell::Syntax;

/// The `made_line` of a call that this run makes.
const NOW: u32 = u32::MAX;

/// What becomes of a call.
pub enum Decision {
    /// It goes to the host under this id, once [`Replay::is_holding`] is false.
    Make { id: u32, guard: Option<Guard> },
    /// It is answered from the record.
    Replay(Replayed),
    /// The script ends here, with this message.
    Stop(String),
}

/// A recorded answer, and when to give it.
pub struct Replayed {
    /// The recorded call.
    pub id: u32,
    /// What the script is told.
    pub answer: Answer,
    /// Answers came in this order.
    pub order: u32,
    /// How long the call took.
    pub duration_ms: u64,
    /// Where the call left the shell, if it moved it.
    pub folder: Option<String>,
}

/// A call that this run has come to, made or replayed.
struct Step {
    id: u32,
    facts: Facts,
    /// Its place in the record, if it was replayed.
    replayed: Option<usize>,
    /// As [`crate::protocol::Recorded::made_line`], or [`NOW`].
    made_line: u32,
    /// The place of the call that it makes anew or follows from.
    retry_of: Option<usize>,
    /// As [`Trace::repeats`].
    repeats: bool,
    only_reads: bool,
}

/// One resumed run's way through its record. A *place* is an index into `entries`.
pub struct Replay {
    host: Host,
    record_id: String,
    entries: Vec<PastCall>,
    place_of: HashMap<u32, usize>,
    /// Tools other than the shell that the records show to change nothing.
    readers: HashSet<String>,
    /// As [`Record::makes_new`].
    makes_new: bool,
    makes_all_new: bool,
    /// Whether a replay of the reads could only fail as the last run did.
    reads_afresh: bool,
    /// As [`Record::redoes_reads`].
    redoes_reads: bool,
    unused: Unused,
    unreached: Unreached,
    gone: Gone,
    upcoming: Upcoming,
    loops: Loops,
    others: Others,
    history: History,
    steps: Vec<Step>,
    step_of: HashMap<u32, usize>,
    /// The place of the failed call whose retry the script is going on from.
    retrying: Option<usize>,
    last_id: u32,
    last_error: Option<String>,
    folder: Option<String>,
    first_folder: Option<String>,
    /// Whether the shell was somewhere else when this run began.
    has_gone_back: bool,
    /// The calls that the model's `done` has settled, each with whether it has a result.
    accepted: Vec<(u32, bool)>,
    /// The script's calls that were not made, each with the recorded one that `done` took it for.
    skipped: Vec<(u32, String)>,
    notes: Vec<Note>,
    /// As [`Record::outdated`].
    outdated: HashMap<u32, String>,
    /// The places of those that the script has been given, though the model has not named them.
    old_results: Vec<usize>,
}

/// The engine decides on calls as the script makes them, and the supervisor reports even if the engine is stuck.
#[derive(Clone)]
pub struct SharedReplay(Arc<Mutex<Replay>>);

impl SharedReplay {
    /// Shares a replay.
    pub fn new(replay: Replay) -> Self {
        Self(Arc::new(Mutex::new(replay)))
    }

    /// No script code may run while this is held.
    pub fn lock(&self) -> MutexGuard<'_, Replay> {
        self.0.lock().expect("no holder panics")
    }
}

impl Replay {
    /// Starts at the top of the record.
    pub fn new(host: Host, record_id: String, mut record: Record) -> Self {
        let mut entries = PastCall::all(&host, &mut record);
        let place_of: HashMap<_, _> = entries.iter().enumerate().map(|(at, entry)| (entry.call.id, at)).collect();
        for at in 0..entries.len() {
            let replaced = entries[at].call.trace.replaces.filter(|_| !entries[at].did_not_happen());
            if let Some(&replaced) = replaced.and_then(|id| place_of.get(&id)) {
                entries[replaced].is_replaced = true;
            }
        }
        if let Some(at) = refused_call(&entries, &record) {
            entries[at].was_refused = true;
        }
        let loops = Loops::of(&entries);
        let unused = Unused::of(&mut entries, &loops, record.first_folder.as_deref());
        let readers = readers(&host, &entries, &record);
        let uses_folder = |entry: &PastCall| entry.facts.command.is_some() || entry.facts.file.is_some();
        let first_folder = record.first_folder.take().filter(|_| entries.iter().any(uses_folder));
        let is_settled = |entry: &PastCall| {
            let is_over = entry.call.answer.state == CallState::Done || entry.was_refused || entry.is_replaced;
            entry.named.is_none() && (is_over || entry.has_been_dealt_with())
        };
        Self {
            others: Others::of(&host, &record, &readers, &entries),
            reads_afresh: record.has_thrown_unchanged && entries.iter().all(is_settled),
            redoes_reads: record.redoes_reads,
            makes_new: record.makes_new,
            makes_all_new: record.makes_all_new,
            unreached: Unreached::of(&entries),
            gone: Gone::default(),
            upcoming: Upcoming::of(&entries, &loops),
            history: History::of(&entries),
            last_id: place_of.keys().copied().max().unwrap_or(0),
            has_gone_back: first_folder.is_some() && first_folder != record.folder,
            last_error: record.last_error,
            folder: record.folder,
            steps: Vec::new(),
            step_of: HashMap::new(),
            retrying: None,
            accepted: Vec::new(),
            skipped: Vec::new(),
            notes: Vec::new(),
            outdated: record.outdated.into_iter().collect(),
            old_results: Vec::new(),
            host,
            record_id,
            entries,
            place_of,
            readers,
            unused,
            loops,
            first_folder,
        }
    }

    /// Also adds to `trace` how a call that is made relates to the record.
    pub fn decide(&mut self, tool: &str, input: &RawValue, trace: &mut Trace) -> Decision {
        let facts = Facts::of(&self.host, tool, input);
        if !is_plain_read(&facts, &self.readers) {
            self.others.follow(&facts);
        }
        let decision = match self.unused.take(&self.entries, &facts) {
            Some(at) => self.decide_matched(at, facts, input, trace),
            None => self.decide_unmatched(facts, input, trace),
        };
        // Whatever the model said of this call, it would wait behind the held one.
        if matches!(decision, Decision::Stop(_)) && self.is_holding() {
            return Decision::Stop(self.says_held());
        }
        let made = self.steps.last().filter(|_| matches!(decision, Decision::Make { .. }));
        let effect = made.filter(|step| !step.only_reads && !is_plain_read(&step.facts, &self.readers));
        if let Some(effect) = effect.filter(|_| !self.old_results.is_empty()) {
            return Decision::Stop(self.says_built_on_old(&effect.facts));
        }
        decision
    }

    /// The script is about to get the answer to a call, made or replayed.
    pub fn answered(&mut self, id: u32, answer: &Answer) {
        if answer.folder.is_some() {
            self.folder.clone_from(&answer.folder);
        }
        let Some(&number) = self.step_of.get(&id) else { return };
        let step = &mut self.steps[number];
        step.only_reads |= answer.is_read_only();
        // A piece of a file that is as it was counts as read back then.
        let earlier = self.place_of.get(&id).map(|&at| &self.entries[at].call);
        if let Some(same) = earlier.filter(|call| call.digest.as_ref().is_some_and(|it| *it == digest(&answer.text))) {
            step.made_line = same.made_line;
        }
        if step.retry_of.is_some() || !step.only_reads {
            self.retrying = step.retry_of;
        }
        self.history.end(step, number, answer.state);
        let is_read_anew = |&at: &usize| step.replayed.is_none() && self.entries[at].has_read(&step.facts);
        if let Some(at) = self.place_of.get(&id).copied().filter(is_read_anew)
            && answer.state == CallState::Done
        {
            self.compare_listing(at, &answer.text);
        }
    }

    /// The script goes on from this command, whatever its exit code.
    pub fn accepted_exit(&mut self, id: u32) {
        self.answered(id, &Answer::default());
    }

    /// The folder that the recorded script started in.
    pub fn first_folder(&self) -> Option<String> {
        self.first_folder.clone()
    }

    /// The id, tool and input of a call that takes the shell to `folder`, unless it is there.
    pub fn call_to_enter(&mut self, folder: &str) -> Option<(u32, String, Box<RawValue>)> {
        self.folder.as_ref().filter(|now| *now != folder)?;
        let (tool, argument) =
            self.host.tools.iter().find_map(|(tool, traits)| Some((tool, traits.command.as_ref()?)))?;
        let command = format!("cd {}", shlex::try_quote(folder).ok()?);
        let input = serde_json::value::to_raw_value(&serde_json::json!({ argument: command })).ok()?;
        self.last_id += 1;
        Some((self.last_id, tool.clone(), input))
    }

    /// The script has had files put back, which may make any recorded answer untrue.
    pub fn undid_files(&mut self) {
        let input = RawValue::from_string("{}".to_owned()).expect("it is JSON");
        self.make(None, Facts::of(&self.host, "undo", &input), None, &mut Trace::default());
        self.answered(self.last_id, &Answer::default());
    }

    /// What there is to add to the record since the last time.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    /// Whether running the script afresh could do something twice, or pay twice.
    pub fn is_worth_resuming(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_side_effect() || entry.call.is_paid_for())
    }

    /// Whether nothing is left that a later resume would have to leave out or to retry.
    pub fn is_finished(&self) -> bool {
        self.entries.iter().all(|entry| !entry.is_waiting() || entry.only_reads() || entry.has_been_dealt_with())
    }

    /// The script has come to the recorded call at `at`, or to a call that stands for it.
    fn reach(&mut self, at: usize, trace: &Trace) {
        self.entries[at].is_reached = true;
        self.unreached.remove(&self.entries[at], at);
        self.upcoming.pass(at);
        self.loops.learn_site(at, &trace.site);
    }

    /// The call takes the id of the recorded one at `in_place_of`, or else a new one.
    fn make(
        &mut self,
        in_place_of: Option<usize>,
        facts: Facts,
        retry_of: Option<usize>,
        trace: &mut Trace,
    ) -> Decision {
        self.last_id += u32::from(in_place_of.is_none());
        let id = in_place_of.map_or(self.last_id, |at| self.entries[at].call.id);
        trace.retry_of = retry_of.map(|at| self.entries[at].call.id);
        let guard = self.guard_for(&facts);
        if !is_plain_read(&facts, &self.readers) {
            self.others.stay();
        }
        let only_reads = facts.only_reads() || in_place_of.is_some_and(|at| self.entries[at].has_read(&facts));
        self.add_step(Step { id, facts, replayed: None, made_line: NOW, retry_of, repeats: trace.repeats, only_reads });
        Decision::Make { id, guard }
    }

    fn replay(&mut self, at: usize, facts: Facts) -> Decision {
        let entry = &self.entries[at];
        let call = &entry.call;
        let may_move = call.moved_folder
            || (call.answer.folder.is_some()
                && entry.facts.command.as_deref().is_some_and(|text| Syntax::of(text).has_cd()));
        // The corrected script decides anew whether to accept the exit code.
        let state = if call.is_exit_accepted { CallState::Failed } else { call.answer.state };
        let replayed = Replayed {
            id: call.id,
            answer: Answer { state, folder: None, ..call.answer.clone() },
            order: call.answered_line,
            duration_ms: call.answered_at.saturating_sub(call.trace.at),
            folder: call.answer.folder.clone().filter(|_| may_move),
        };
        self.history.show(entry, at);
        self.old_results.extend((entry.named.is_none() && self.outdated.contains_key(&call.id)).then_some(at));
        self.add_step(Step {
            id: call.id,
            facts,
            replayed: Some(at),
            made_line: call.made_line,
            retry_of: call.trace.retry_of.and_then(|id| self.place_of.get(&id).copied()),
            repeats: call.trace.repeats && call.trace.replaces.is_none(),
            only_reads: entry.only_reads(),
        });
        Decision::Replay(replayed)
    }

    /// Answers a call from the recorded one at `at`, which the model has said is done.
    fn accept(&mut self, at: usize, facts: Facts, input: &RawValue) -> Decision {
        let PastCall { call, facts: recorded, result, .. } = &mut self.entries[at];
        let was_done = call.answer.state == CallState::Done;
        if !was_done || recorded.identity != facts.identity {
            self.accepted.push((call.id, was_done || result.is_some()));
        }
        self.skipped.extend((recorded.identity != facts.identity).then(|| (call.id, wording::call(&facts))));
        call.take_as_done(result.clone());
        self.notes.push(Note::Accepted { id: call.id, input: input.to_owned(), result: result.take() });
        self.replay(at, facts)
    }

    fn add_step(&mut self, step: Step) {
        self.history.begin(&step, self.steps.len());
        self.step_of.insert(step.id, self.steps.len());
        self.steps.push(step);
    }
}

/// Whether the call changes nothing and costs nothing.
fn is_plain_read(facts: &Facts, readers: &HashSet<String>) -> bool {
    facts.effect.map_or_else(|| readers.contains(&facts.tool), |effect| effect == Effect::Reads)
}

/// The place of the call whose error ended the last run, if the model was told that it would count as failed.
fn refused_call(entries: &[PastCall], record: &Record) -> Option<usize> {
    let errors = entries.iter().enumerate().filter(|(_, entry)| entry.is_waiting() && entry.is_side_effect());
    let errors = errors.filter_map(|(at, PastCall { call, .. })| {
        Some((at, refused::error_in(&call.answer)?, refused::may_be_batch(call.input.get())))
    });
    refused::the_refused(errors, record.last_error.as_deref()?).filter(|&at| entries[at].named.is_none())
}

/// The tools that the host has called read-only in some record, and never otherwise.
fn readers(host: &Host, entries: &[PastCall], record: &Record) -> HashSet<String> {
    let own = entries.iter().map(|entry| (&entry.call.tool, entry.only_reads(), entry.is_side_effect()));
    let others = record.others.iter().flat_map(|run| &run.calls);
    let all = own.chain(others.map(|call| (&call.tool, call.only_reads, call.is_side_effect)));
    let writers: HashSet<_> = all.clone().filter_map(|(tool, _, changes)| changes.then_some(tool)).collect();
    let is_shell = |tool: &String| host.tools.get(tool).is_some_and(|traits| traits.command.is_some());
    let readers = all.filter(|&(tool, reads, _)| reads && !writers.contains(tool) && !is_shell(tool));
    readers.map(|(tool, ..)| tool.clone()).collect()
}
