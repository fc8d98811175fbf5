//! The heap limit. QuickJS's own limit throws, which a script could catch; this one ends the run.

use std::cell::Cell;
use std::convert::Infallible;
use std::ptr::NonNull;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, qjs};

use crate::builtins;
use crate::limits::MIB;

/// Reference counts free most garbage, so a short script need never look for cycles.
const MIN_BYTES_BETWEEN_COLLECTIONS: usize = 16 * MIB;

pub struct Heap {
    #[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]
    limit: usize,
    free: Cell<usize>,
    on_full: Box<dyn Fn() -> Infallible>,
    /// The runtime, and the size at which it was last told to look for cycles.
    next_collection: Cell<Option<(NonNull<qjs::JSRuntime>, usize)>>,
}

impl Heap {
    pub fn new(limit: usize, on_full: impl Fn() -> Infallible + 'static) -> Rc<Self> {
        Rc::new(Self { limit, free: Cell::new(limit), on_full: Box::new(on_full), next_collection: Cell::new(None) })
    }

    /// Takes over from QuickJS when to look for cycles. Its rule, at each growth by half, wastes time while there is
    /// room and comes too late near the limit. The runtime must never be freed.
    pub fn pace_collections(&self, ctx: &Ctx<'_>) {
        // SAFETY: the context is live.
        let runtime = NonNull::new(unsafe { qjs::JS_GetRuntime(ctx.as_raw().as_ptr()) });
        self.next_collection.set(runtime.map(|runtime| (runtime, 0)));
    }

    /// QuickJS has no hook after a collection, but a threshold of its own choosing shows that there was one.
    fn plan_collection(&self) {
        let Some((runtime, planned)) = self.next_collection.get() else { return };
        // SAFETY: the runtime is live, and these two only read and write a number in it.
        unsafe {
            let threshold = qjs::JS_GetGCThreshold(runtime.as_ptr()) as usize;
            if threshold != planned {
                let live = threshold / 3 * 2;
                let growth = (2 * live).max(MIN_BYTES_BETWEEN_COLLECTIONS).min(self.free.get() / 2).max(live / 8);
                qjs::JS_SetGCThreshold(runtime.as_ptr(), (live + growth) as _);
                self.next_collection.set(Some((runtime, live + growth)));
            }
        }
    }

    pub fn charge(&self, bytes: usize) {
        if bytes > self.free.get() {
            builtins::shed();
        }
        self.free.set(self.free.get().checked_sub(bytes).unwrap_or_else(|| match (self.on_full)() {}));
    }

    pub fn release(&self, bytes: usize) {
        self.free.set(self.free.get() + bytes);
    }

    /// Charges what [`RustAllocator`] will report as the size of a block, and so what is released for it.
    fn charge_block(&self, size: usize) {
        self.charge(size.checked_next_multiple_of(align_of::<u64>()).unwrap_or(usize::MAX));
        self.plan_collection();
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        super::malloc::note_use(self.limit - self.free.get());
    }

    fn release_block(&self, block: *mut u8, size: usize) {
        builtins::forget(&(block.addr()..block.addr() + size));
        self.release(size);
    }
}

impl builtins::Budget for Heap {
    fn try_charge(&self, bytes: usize) -> bool {
        // A cache in use cannot be shed, so it leaves the script as much again.
        let fits = bytes <= self.free.get() / 2;
        if fits {
            self.charge(bytes);
        }
        fits
    }

    fn release(&self, bytes: usize) {
        Self::release(self, bytes);
    }
}

pub struct Metered(pub Rc<Heap>);

// SAFETY: every block comes from, and goes back to, `RustAllocator`.
unsafe impl Allocator for Metered {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.0.charge_block(size);
        RustAllocator.alloc(size)
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.0.charge_block(count.saturating_mul(size));
        RustAllocator.calloc(count, size)
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live block of this allocator.
        unsafe {
            self.0.release_block(block, RustAllocator::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller passes a live block of this allocator.
        unsafe {
            self.0.release_block(block, RustAllocator::usable_size(block));
            self.0.charge_block(size);
            RustAllocator.realloc(block, size)
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
