//! Rejected promises that have no handler yet.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use rquickjs::{Ctx, Persistent, Runtime, Value};

type Kept = Persistent<Value<'static>>;

#[derive(Default)]
pub struct Rejections {
    /// For each promise, its place in line and its reason.
    unhandled: RefCell<HashMap<Kept, (u64, Kept)>>,
    seen: Cell<u64>,
}

impl Rejections {
    pub fn track(runtime: &Runtime) -> Rc<Self> {
        let rejections = Rc::new(Self::default());
        let tracked = rejections.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(move |ctx, promise, reason, is_handled| {
            let promise = Persistent::save(&ctx, promise);
            let mut unhandled = tracked.unhandled.borrow_mut();
            if is_handled {
                unhandled.remove(&promise);
            } else {
                let place = tracked.seen.replace(tracked.seen.get() + 1);
                unhandled.insert(promise, (place, Persistent::save(&ctx, reason)));
            }
        })));
        rejections
    }

    pub fn first<'js>(&self, ctx: &Ctx<'js>) -> Option<Value<'js>> {
        let (_, reason) = self.unhandled.borrow().values().min_by_key(|(place, _)| *place)?.clone();
        reason.restore(ctx).ok()
    }
}
