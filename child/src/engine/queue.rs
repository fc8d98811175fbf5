//! Holds a script's calls until the host says that their turn has come, and has room for them.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::time::Instant;

use codemode_quickjs::Heap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::batch::Batch;
use super::{Event, Link};
use crate::catalog::names;
use crate::failure::Kind;
use crate::limits::CALLS_AT_ONCE;
use crate::protocol::{Call, Moves, Query, Queued, Standing};

/// Room for a path or a command, and not for a file's content.
const ARGUMENT_BYTES: usize = 2048;

pub struct Queue {
    link: Rc<Link>,
    heap: Rc<Heap>,
    /// Each with the time at which the script made it.
    unsent: HashMap<u32, (Call, Instant)>,
    /// The calls whose turn has come.
    ready: VecDeque<u32>,
    in_flight: usize,
    pub batch: Batch,
    /// What the host has yet to hear. The first to join may have started: a call that is alone needs no turn, which
    /// spares a plain script the query.
    moves: Moves,
    /// The calls that the host counts among those that take turns.
    joined: HashSet<u32>,
    /// Those of them whose turn has not come.
    waiting: HashSet<u32>,
    /// Calls that have ended. They keep their turn until the script has seen the answer, which may be its end.
    ended: Vec<u32>,
    /// The calls made since the host was last told of those that wait.
    unannounced: Vec<u32>,
    /// In the order made, the calls that the record does not have yet.
    unrecorded: VecDeque<u32>,
}

impl Queue {
    pub fn new(link: Rc<Link>, heap: Rc<Heap>, batch: Batch) -> Self {
        let (unsent, ready, in_flight, moves, joined, waiting, ended, unannounced, unrecorded) = Default::default();
        Self { link, heap, unsent, ready, in_flight, batch, moves, joined, waiting, ended, unannounced, unrecorded }
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    pub fn add(&mut self, call: Call, standing: Standing) {
        self.pass_turns();
        let has_lane = call.command.is_some() || names::split(&call.tool).is_some();
        let joining = self.batch.add(brief(&call), standing, has_lane);
        if joining.is_empty() || (joining.len() == 1 && self.joined.is_empty() && self.moves.joining.is_empty()) {
            self.ready.push_back(call.id);
        }
        self.moves.joining.extend(joining);
        self.heap.charge(call.input.get().len());
        self.unannounced.push(call.id);
        self.unrecorded.push_back(call.id);
        self.unsent.insert(call.id, (call, Instant::now()));
        self.send_ready();
    }

    pub fn end(&mut self, id: u32) {
        self.in_flight -= 1;
        self.ended.push(id);
        self.send_ready();
    }

    /// Call it whenever the script has come to a wait.
    pub fn advance(&mut self) {
        self.batch.end(&mut self.moves.joining);
        self.pass_turns();
        // Before the query, since the first call's dialog lists the others.
        self.announce();
        let has_unsent_newcomer = self.moves.joining.iter().any(|(call, _)| self.unsent.contains_key(&call.id));
        if has_unsent_newcomer || !(self.waiting.is_empty() || self.moves.leaving.is_empty()) {
            self.ask_for_turns();
        }
        self.send_ready();
    }

    fn pass_turns(&mut self) {
        for id in std::mem::take(&mut self.ended) {
            self.moves.joining.retain(|(call, _)| call.id != id);
            self.moves.leaving.extend(self.joined.take(&id));
        }
    }

    fn ask_for_turns(&mut self) {
        let moves = std::mem::take(&mut self.moves);
        for (call, _) in &moves.joining {
            self.joined.insert(call.id);
            self.waiting.insert(call.id);
        }
        let started: Vec<u32> =
            self.link.query(Query::Turns(moves)).unwrap_or_else(|why| self.link.end(Err(Kind::Stopped(why).into())));
        self.ready.extend(started.iter().filter_map(|id| self.waiting.take(id)));
    }

    /// Tells the host what is still to come, so that it can show a true total.
    fn announce(&mut self) {
        let waiting = self.unannounced.drain(..).filter_map(|id| self.unsent.get(&id));
        let briefs: Vec<_> = waiting.map(|(call, _)| brief(call)).collect();
        if !briefs.is_empty() {
            self.link.send(Event::Queued(briefs));
        }
    }

    fn send_ready(&mut self) {
        while self.in_flight < CALLS_AT_ONCE
            && let Some(id) = self.ready.pop_front()
        {
            // A call that started alone is given a turn again when it joins its lane.
            let Some((call, made_at)) = self.unsent.remove(&id) else { continue };
            let place = self.unrecorded.iter().position(|&other| other == id);
            for earlier in self.unrecorded.drain(..place.map_or(0, |place| place + 1)) {
                self.unsent.get(&earlier).iter().for_each(|(call, _)| self.link.send(Event::Overtaken(call.clone())));
            }
            self.in_flight += 1;
            self.heap.release(call.input.get().len());
            self.link.send(Event::Call(Call { queued_ms: made_at.elapsed().as_millis() as u32, ..call }));
        }
    }
}

pub fn short_arguments(input: &str) -> Value {
    let arguments: BTreeMap<String, &RawValue> = serde_json::from_str(input).unwrap_or_default();
    let short = arguments.into_iter().filter(|(_, value)| value.get().len() <= ARGUMENT_BYTES);
    Value::Object(short.filter_map(|(name, value)| Some((name, serde_json::from_str(value.get()).ok()?))).collect())
}

fn brief(call: &Call) -> Queued {
    let folder = call.command.as_ref().and_then(|command| command.folder.clone());
    Queued { id: call.id, tool: call.tool.clone(), input: short_arguments(call.input.get()), folder }
}
