//! The timers behind `js/timers/`.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::{Function, Result};

use super::Link;
use super::value::Native;
use crate::failure::Kind;
use crate::limits::TIMERS;

#[derive(Default)]
pub struct Timers<'js> {
    queue: RefCell<BTreeMap<(Instant, u32), Function<'js>>>,
    due: RefCell<HashMap<u32, Instant>>,
    /// The time that replayed calls took when they were made, and that a resumed script does not wait for.
    skipped: Cell<Duration>,
}

impl<'js> Timers<'js> {
    pub fn install(native: &Native<'js>, link: &Rc<Link>) -> Result<Rc<Self>> {
        let timers = Rc::new(Self::default());
        let (setting, clearing, link) = (timers.clone(), timers.clone(), link.clone());
        native.define("setTimer", move |id: u32, ms: u32, callback: Function<'js>| {
            let due = setting.now() + Duration::from_millis(ms.into());
            setting.due.borrow_mut().insert(id, due);
            setting.queue.borrow_mut().insert((due, id), callback);
            if setting.queue.borrow().len() > TIMERS {
                link.end(Err(Kind::Timers.into()));
            }
        })?;
        native.define("clearTimer", move |id: u32| drop(clearing.remove(id)))?;
        Ok(timers)
    }

    /// The time by which timers are due.
    pub fn now(&self) -> Instant {
        Instant::now() + self.skipped.get()
    }

    /// Moves that time forward.
    pub fn skip(&self, time: Duration) {
        self.skipped.update(|skipped| skipped + time);
    }

    fn remove(&self, id: u32) -> Option<Function<'js>> {
        let due = self.due.borrow_mut().remove(&id)?;
        self.queue.borrow_mut().remove(&(due, id))
    }

    pub fn until_next(&self) -> Option<Duration> {
        self.queue.borrow().keys().next().map(|(due, _)| due.saturating_duration_since(self.now()))
    }

    pub fn take_due(&self) -> Option<Function<'js>> {
        let (_, id) = *self.queue.borrow().keys().next().filter(|(due, _)| *due <= self.now())?;
        self.remove(id)
    }
}
