//! Takes a script's tool calls, and delivers their answers.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use codemode_quickjs::Heap;
use rquickjs::{Atom, Ctx, Exception, Function, Object, Result, Value};
use serde_json::value::RawValue;

use super::batch::Batch;
use super::chance::Chance;
use super::explain::site;
use super::queue::{Queue, short_arguments};
use super::replayed::Replayed;
use super::value::{Native, OrThrow, Text, to_js};
use super::{Event, Link};
use crate::failure::Kind;
use crate::host::Host;
use crate::limits::{MIB, RESULT_BYTES};
use crate::protocol::Command;
use crate::protocol::{Answer, Call, CallState, Note, Query, Queued, Standing, Trace};
use crate::protocol::{UndoWish, Undone};
use crate::text::{excerpt, quoted};
use crate::{json, results};

#[derive(Debug, thiserror::Error)]
enum BadInput {
    #[error("A tool's input must be one object.")]
    NotAnObject,
    #[error("A tool's input is limited to {} MiB.", RESULT_BYTES / MIB)]
    Size,
}

pub struct Waiter<'js> {
    tool: String,
    wants_data: bool,
    callback: Function<'js>,
}

pub struct Calls<'js> {
    link: Rc<Link>,
    heap: Rc<Heap>,
    chance: Rc<Chance>,
    /// Present in a resumed run.
    replayed: Option<Replayed<'js, Waiter<'js>>>,
    made: Cell<u32>,
    last_id: Cell<Option<u32>>,
    limit: u32,
    /// Calls that have no answer, sent or not.
    waiters: RefCell<HashMap<u32, Waiter<'js>>>,
    queue: RefCell<Queue>,
    /// In a resumed run, the calls that must wait for recorded ones.
    held: RefCell<Vec<(Call, Standing)>>,
    undone: RefCell<Vec<u32>>,
}

impl<'js> Calls<'js> {
    pub fn install(
        native: &Native<'js>,
        link: &Rc<Link>,
        heap: Rc<Heap>,
        host: Host,
        limit: u32,
        chance: Rc<Chance>,
        replayed: Option<Replayed<'js, Waiter<'js>>>,
    ) -> Result<Rc<Self>> {
        let (made, last_id, waiters, held, undone) = Default::default();
        let calls = Rc::new(Self {
            link: link.clone(),
            heap: heap.clone(),
            chance,
            replayed,
            made,
            last_id,
            limit,
            waiters,
            queue: RefCell::new(Queue::new(link.clone(), heap, Batch::new(host))),
            held,
            undone,
        });
        let (adding, exiting) = (calls.clone(), calls.clone());
        native.define(
            "call",
            move |ctx: Ctx<'js>,
                  Text(tool),
                  Text(input),
                  wants_data: bool,
                  Text(stack),
                  callback: Function<'js>,
                  more: Object<'js>| {
                let command: Option<Command> =
                    more.get::<_, Option<Text>>("command")?.and_then(|Text(json)| serde_json::from_str(&json).ok());
                let waiter = Waiter { tool, wants_data, callback };
                let accepts_exit = more.get::<_, Option<bool>>("acceptsExit")? == Some(true);
                let trace = Trace { site: site(&stack), accepts_exit, ..Trace::default() };
                let standing = Standing {
                    group: more.get("group")?,
                    item: more.get("item")?,
                    is_beside: command.as_ref().is_some_and(|command| command.is_beside),
                    ..Standing::default()
                };
                adding.add(checked(input).or_throw(&ctx)?, command, standing, trace, waiter);
                Result::Ok(())
            },
        )?;
        let accepting = calls.clone();
        native.define("acceptExit", move |id: u32| {
            accepting.replayed.iter().for_each(|replayed| replayed.accepted_exit(id));
            accepting.link.send(Event::Note(Note::ExitAccepted(id)));
        })?;
        let noting = link.clone();
        native.define("noteUnheeded", move |Text(error)| noting.send(Event::Unheeded(error)))?;
        native.define("exit", move || -> () { exiting.exit() })?;
        let (asking, undoing, relaying) = (calls.clone(), calls.clone(), link.clone());
        native.define("hasOpenCalls", move || asking.pending() > 0)?;
        let (ordering, ordered) = (calls.clone(), calls.clone());
        native.define("keepOrder", move || ordering.queue.borrow_mut().batch.keeps_order = true)?;
        native.define("keepsOrder", move || ordered.queue.borrow().batch.keeps_order)?;
        native.define("undo", move |ctx: Ctx<'js>, run: Option<Text>, partial: bool| {
            undoing.undo(UndoWish { run: run.map(|Text(id)| id), partial }).or_throw(&ctx)
        })?;
        native.define("jobs", move |ctx: Ctx<'js>, id: Option<Text>| {
            relaying.query::<String>(Query::Jobs(id.map(|Text(id)| id))).or_throw(&ctx)
        })?;
        let relaying = link.clone();
        native.define("onlyReads", move |ctx: Ctx<'js>, Text(tool), Text(input)| {
            let call = Queued { id: 0, tool, input: short_arguments(&input), folder: None };
            relaying.query::<bool>(Query::Reads(call)).or_throw(&ctx)
        })?;
        let relaying = link.clone();
        native.define("beside", move |ctx: Ctx<'js>, Text(file), stops: bool| {
            relaying
                .query::<serde_json::Value>(Query::Beside(file, stops))
                .map(|state| state.to_string())
                .or_throw(&ctx)
        })?;
        Ok(calls)
    }

    /// How many calls the script is waiting for.
    pub fn pending(&self) -> usize {
        self.waiters.borrow().len() + self.replayed.as_ref().map_or(0, Replayed::len)
    }

    /// Call it before any of the script runs.
    pub fn begin(&self) {
        self.replayed.iter().for_each(Replayed::begin);
    }

    fn add(
        &self,
        input: Box<RawValue>,
        command: Option<Command>,
        standing: Standing,
        Trace { site, accepts_exit, .. }: Trace,
        waiter: Waiter<'js>,
    ) {
        if self.made.get() == self.limit {
            self.link.end(Err(Kind::Calls(self.limit).into()));
        }
        self.made.set(self.made.get() + 1);
        let trace = Some(Trace { site, accepts_exit, after: self.last_id.get(), ..self.chance.take_trace() });
        let mut call =
            Call { id: self.made.get(), tool: waiter.tool.clone(), input, trace, guard: None, command, queued_ms: 0 };
        let live = match &self.replayed {
            Some(replayed) => replayed.take_over(&mut call, waiter),
            None => Some(waiter),
        };
        self.last_id.set(Some(call.id));
        if live.is_none() && self.undone.borrow().contains(&call.id) {
            let why =
                format!("undo() has put back call #{}, which was recorded as done. Resume again to make it.", call.id);
            self.link.end(Err(Kind::Resume(why).into()));
        }
        let Some(waiter) = live else { return };
        self.waiters.borrow_mut().insert(call.id, waiter);
        self.heap.charge(call.input.get().len());
        self.held.borrow_mut().push((call, standing));
        self.release();
    }

    /// Queues the calls that are held, if they need wait no longer.
    fn release(&self) {
        if !self.replayed.as_ref().is_some_and(Replayed::is_holding) {
            // Their own batch is over, so whether they had to keep their order is no longer known.
            self.queue.borrow_mut().batch.keeps_order |= self.held.borrow().len() > 1;
            for (call, standing) in self.held.borrow_mut().drain(..) {
                self.heap.release(call.input.get().len());
                self.queue.borrow_mut().add(call, standing);
            }
        }
    }

    /// The script has come to a wait. It stops if no answer is left to come that could free a held call.
    fn advance(&self, replays_left: usize) {
        self.release();
        let held = self.held.borrow().len();
        if held > 0 && replays_left == 0 && held == self.waiters.borrow().len() {
            self.replayed.iter().for_each(|replayed| replayed.stop_at_held());
        }
        self.queue.borrow_mut().advance();
    }

    /// Gives what it came to, as JSON. The summary is printed, since a script seldom looks.
    fn undo(&self, wish: UndoWish) -> std::result::Result<String, String> {
        self.replayed.iter().filter(|_| wish.run.is_none()).for_each(Replayed::check_undo);
        let undone: Undone = self.link.query(Query::Undo(wish))?;
        self.undone.borrow_mut().extend(&undone.calls);
        self.replayed
            .iter()
            .filter(|_| undone.restored.len() + undone.removed.len() > 0)
            .for_each(Replayed::undid_files);
        self.link.send(Event::Undone(undone.calls.clone()));
        if !undone.text.is_empty() {
            self.link.send(Event::Output(format!("[{}]", undone.text)));
        }
        serde_json::to_string(&undone).map_err(|error| error.to_string())
    }

    fn in_flight(&self) -> usize {
        self.queue.borrow().in_flight()
    }

    fn take(&self, id: u32) -> Option<Waiter<'js>> {
        let waiter = self.waiters.borrow_mut().remove(&id)?;
        self.queue.borrow_mut().end(id);
        Some(waiter)
    }

    /// Gives the script its next answer. Returns false if the next `timer` is due first.
    pub fn deliver_next(&self, ctx: &Ctx<'js>, timer: Option<Duration>) -> Result<bool> {
        self.advance(self.replayed.as_ref().map_or(0, Replayed::len));
        let next = match self.replayed.as_ref().filter(|replayed| replayed.len() > 0) {
            Some(replayed) => replayed.next(timer, self.in_flight()),
            None => {
                let answered = self.link.next_answer(timer.unwrap_or(Duration::MAX));
                answered.and_then(|(id, answer)| Some((id, answer, self.take(id)?)))
            }
        };
        let Some((id, answer, waiter)) = next else { return Ok(false) };
        self.replayed.iter().for_each(|replayed| replayed.answered(id, &answer));
        Self::deliver(ctx, id, &waiter, &answer).map(|()| true)
    }

    fn deliver(ctx: &Ctx<'js>, id: u32, waiter: &Waiter<'js>, answer: &Answer) -> Result<()> {
        let (object, is_disguised) = (Object::new(ctx.clone())?, answer.is_disguised == Some(true));
        let has_result = answer.state == CallState::Done || is_disguised;
        object.set_prototype(None)?;
        object.set("id", id)?;
        object.set("ok", answer.state == CallState::Done)?;
        object.set("denied", answer.state == CallState::Denied)?;
        object.set("unknown", answer.state == CallState::Unknown)?;
        object.set("readOnly", answer.is_read_only())?;
        object.set("exitCode", answer.exit_code)?;
        object.set("truncated", answer.truncated == Some(true))?;
        object.set("rounded", answer.rounded == Some(true))?;
        object.set("isDisguised", is_disguised)?;
        object.set("isLatin1", answer.is_latin1 == Some(true))?;
        object.set("isTrimmed", answer.is_trimmed == Some(true))?;
        object.set("lineEnds", answer.line_ends.as_deref())?;
        object.set("content", answer.content.as_ref().map(|blocks| to_js(ctx, blocks)).transpose()?)?;
        if let Some(details) = answer.structured.as_ref().filter(|_| !has_result) {
            // A JSON-RPC error's data may be any value, and only inside an array does each count as data.
            object.set("details", data(ctx, &format!("[{details}]")).ok().flatten())?;
        }
        let source = (waiter.wants_data && has_result).then(|| results::json_of(answer)).flatten();
        if is_disguised {
            object
                .set("text", answer.structured.as_deref().filter(|_| answer.text.is_empty()).unwrap_or(&answer.text))?;
        } else if source.is_some() && answer.structured.as_ref().is_some_and(|data| !json::is_copy(&answer.text, data))
        {
            object.set("textBeside", answer.text.as_str())?;
        }
        match source.map_or(Ok(None), |text| data(ctx, &text)) {
            Ok(Some(data)) => object.set("data", data)?,
            Ok(None) => object.set("text", answer.text.as_str())?,
            Err(reason) => {
                object.set("ok", false)?;
                object.set("unknown", true)?;
                object.set("text", format!("the call was made, but its JSON cannot be read: {reason}"))?;
            }
        }
        waiter.callback.call((object,))
    }

    /// Calls already made still finish, but nothing more of the script runs.
    fn exit(&self) -> ! {
        while !self.waiters.borrow().is_empty() {
            self.advance(0);
            if let Some((id, answer)) = self.link.next_answer(Duration::MAX)
                && let Some(Waiter { tool, .. }) = self.take(id)
                && answer.state != CallState::Done
            {
                self.link.send(Event::Output(format!("[After exit(), {tool} failed: {}]", excerpt(&answer.text, 200))));
            }
        }
        self.link.end(Ok(()))
    }
}

/// The JSON comes from script land, and goes into a protocol line as it is.
fn checked(input: String) -> std::result::Result<Box<RawValue>, BadInput> {
    if input.len() > RESULT_BYTES {
        return Err(BadInput::Size);
    }
    let is_one_line_object = input.starts_with('{') && !input.contains('\n');
    RawValue::from_string(input).ok().filter(|_| is_one_line_object).ok_or(BadInput::NotAnObject)
}

/// `None` where the text is not a JSON object or array.
fn data<'js>(ctx: &Ctx<'js>, text: &str) -> std::result::Result<Option<Value<'js>>, String> {
    if !json::looks_like_data(text) {
        return Ok(None);
    }
    codemode_builtins::parse_json(ctx, &json::quote_big_integers(text)).map(Some).or_else(|_| {
        let thrown = ctx.catch().into_object().and_then(Exception::from_object);
        if serde_json::from_str::<&RawValue>(text).is_ok() {
            return Err(thrown.and_then(|error| error.message()).unwrap_or_default());
        }
        // A number too large for a double is read as Infinity, but no JSON is read as NaN.
        let Cow::Owned(strict) = json::replace_non_finite(text, &quoted(NAN_MARK), "1e999") else { return Ok(None) };
        let parsed = data(ctx, &strict)?;
        parsed.iter().try_for_each(restore_nan).map_err(|error| error.to_string())?;
        Ok(parsed)
    })
}

const NAN_MARK: &str = "\0codemode NaN";

fn restore_nan(root: &Value<'_>) -> Result<()> {
    let mut waiting = Vec::from_iter(root.as_object().cloned());
    while let Some(object) = waiting.pop() {
        for member in object.props::<Atom, Value>() {
            let (key, value) = member?;
            if value.as_string().is_some_and(|text| text.to_string().is_ok_and(|text| text == NAN_MARK)) {
                object.set(key, f64::NAN)?;
            }
            waiting.extend(value.into_object());
        }
    }
    Ok(())
}
