//! The heap limit. QuickJS's own limit throws, which a script could catch; this one ends the run.

use std::cell::{Cell, OnceCell};
use std::convert::Infallible;
use std::ops::Range;
use std::ptr::NonNull;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, qjs};

use crate::MIB;

/// Reference counts free most garbage, so a short script need never look for cycles.
const MIN_BYTES_BETWEEN_COLLECTIONS: usize = 16 * MIB;

/// What is remembered outside the script's heap, and counts against its limit. The allocator calls these, so they must
/// call nothing of QuickJS.
pub trait Caches {
    /// A block is being freed or moved, so nothing may be remembered about a text in it.
    fn forget(&self, block: &Range<usize>);
    /// The heap is full, so all that can be worked out again must go.
    fn shed(&self);
}

/// Counts the bytes that a script holds.
pub struct Heap {
    #[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]
    limit: usize,
    free: Cell<usize>,
    on_full: Box<dyn Fn() -> Infallible>,
    caches: OnceCell<&'static dyn Caches>,
    /// The runtime, and the size at which it was last told to look for cycles.
    next_collection: Cell<Option<(NonNull<qjs::JSRuntime>, usize)>>,
}

impl Heap {
    /// `on_full` ends the run.
    pub fn new(limit: usize, on_full: impl Fn() -> Infallible + 'static) -> Rc<Self> {
        let (free, on_full) = (Cell::new(limit), Box::new(on_full));
        Rc::new(Self { limit, free, on_full, caches: OnceCell::new(), next_collection: Cell::new(None) })
    }

    /// Keeps `caches` informed from now on.
    pub fn inform(&self, caches: &'static dyn Caches) {
        self.caches.get_or_init(|| caches);
    }

    /// Takes over from QuickJS when to look for cycles. Its rule, at each growth by half, wastes time while there is
    /// room and comes too late near the limit. The runtime is never freed after this.
    pub fn pace_collections(&self, ctx: &Ctx<'_>) {
        std::mem::forget(ctx.clone());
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

    /// Counts `bytes`, or ends the run.
    pub fn charge(&self, bytes: usize) {
        if bytes > self.free.get()
            && let Some(caches) = self.caches.get()
        {
            caches.shed();
        }
        self.free.set(self.free.get().checked_sub(bytes).unwrap_or_else(|| match (self.on_full)() {}));
    }

    /// Counts a cache's `bytes` if they fit. A cache in use cannot be shed, so it leaves the script as much again.
    pub fn try_charge(&self, bytes: usize) -> bool {
        let fits = bytes <= self.free.get() / 2;
        if fits {
            self.charge(bytes);
        }
        fits
    }

    /// Stops counting `bytes`.
    pub fn release(&self, bytes: usize) {
        self.free.set(self.free.get() + bytes);
    }

    /// Charges what [`RustAllocator`] will report as the size of a block, and so what is released for it.
    fn charge_block(&self, size: usize) {
        self.charge(size.checked_next_multiple_of(align_of::<u64>()).unwrap_or(usize::MAX));
        self.plan_collection();
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::malloc::note_use(self.limit - self.free.get());
    }

    fn release_block(&self, block: *mut u8, size: usize) {
        if let Some(caches) = self.caches.get() {
            caches.forget(&(block.addr()..block.addr() + size));
        }
        self.release(size);
    }
}

/// The allocator of a runtime whose blocks count against a heap.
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
