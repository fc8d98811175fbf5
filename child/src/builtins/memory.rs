//! Counts the built-ins' caches against the heap limit.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// The heap limit, as a cache sees it: what does not fit is done without.
pub trait Budget {
    /// Counts `bytes` if they fit.
    fn try_charge(&self, bytes: usize) -> bool;
    /// Stops counting `bytes`.
    fn release(&self, bytes: usize);
}

thread_local! {
    static BUDGET: OnceCell<Rc<dyn Budget>> = const { OnceCell::new() };
    static CHARGED: Cell<usize> = const { Cell::new(0) };
}

/// Sets the budget of this thread's caches.
pub fn use_budget(budget: Rc<dyn Budget>) {
    BUDGET.with(|cell| drop(cell.set(budget)));
}

/// The bytes that all caches hold.
pub fn charged() -> usize {
    CHARGED.get()
}

/// Bytes that count until this is dropped.
pub struct Charge(usize);

impl Charge {
    /// `None` if the bytes do not fit.
    pub fn take(bytes: usize) -> Option<Self> {
        BUDGET.with(|budget| budget.get()?.try_charge(bytes).then_some(()))?;
        CHARGED.set(charged() + bytes);
        Some(Self(bytes))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        CHARGED.set(charged() - self.0);
        BUDGET.with(|budget| budget.get().map(|budget| budget.release(self.0)));
    }
}
