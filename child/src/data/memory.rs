//! Counts what Rust holds for a script against its heap limit.

use std::cell::Cell;
use std::rc::Rc;

/// Told that a holding goes from one size in bytes to another. Past the heap limit it ends the run.
pub type Meter = Rc<dyn Fn(usize, usize)>;

/// An estimate of the bytes that something holds, which counts until this is dropped.
pub struct Held {
    meter: Meter,
    bytes: Cell<usize>,
}

impl Held {
    /// Call it before allocating, so that too much is never taken.
    pub fn new(meter: &Meter, bytes: usize) -> Self {
        meter(0, bytes);
        Self { meter: meter.clone(), bytes: Cell::new(bytes) }
    }

    /// Replaces the estimate.
    pub fn set(&self, bytes: usize) {
        (self.meter)(self.bytes.replace(bytes), bytes);
    }

    /// Raises the estimate.
    pub fn add(&self, bytes: usize) {
        self.set(self.bytes.get().saturating_add(bytes));
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.set(0);
    }
}
