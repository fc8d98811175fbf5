//! The heap limit. QuickJS's own limit throws, which a script could catch; this one ends the run.

use std::cell::Cell;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};

use super::Link;
use crate::failure::Kind;
use crate::limits::MIB;

pub struct Heap {
    free: Cell<usize>,
    limit_mib: u32,
    link: Rc<Link>,
}

impl Heap {
    pub fn new(limit_mib: u32, link: Rc<Link>) -> Rc<Self> {
        Rc::new(Self { free: Cell::new(limit_mib as usize * MIB), limit_mib, link })
    }

    pub fn charge(&self, bytes: usize) {
        match self.free.get().checked_sub(bytes) {
            Some(free) => self.free.set(free),
            None => self.link.end(Err(Kind::Heap(self.limit_mib).into())),
        }
    }

    pub fn release(&self, bytes: usize) {
        self.free.set(self.free.get() + bytes);
    }

    /// Charges what [`RustAllocator`] will report as the size of a block, and so what is released for it.
    fn charge_block(&self, size: usize) {
        self.charge(size.checked_next_multiple_of(align_of::<u64>()).unwrap_or(usize::MAX));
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
            self.0.release(RustAllocator::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller passes a live block of this allocator.
        unsafe {
            self.0.release(RustAllocator::usable_size(block));
            self.0.charge_block(size);
            RustAllocator.realloc(block, size)
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
