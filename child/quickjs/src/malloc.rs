//! Settings for glibc's allocator, whose defaults suit a long-lived program and make a growing heap slow.

use std::cell::Cell;

use crate::MIB;

/// A script with a smaller heap than this stays on small pages, and so keeps its small footprint.
const LARGE_HEAP_BYTES: usize = 2 * MIB;

thread_local! {
    /// Where the heap ended when it was last seen, once it is large.
    static ADVISED_END: Cell<usize> = const { Cell::new(0) };
}

/// Call it before the engine's thread starts. An arena of that thread's own would make a system call for each page.
pub fn share_arena() {
    // SAFETY: it only sets a number.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Has a large heap grow in large steps and on huge pages, which saves most page faults.
pub fn note_use(bytes: usize) {
    if bytes < LARGE_HEAP_BYTES {
        return;
    }
    // SAFETY: these calls set numbers, read where the heap ends, and give advice that changes no memory's contents.
    unsafe {
        let end = libc::sbrk(0).addr() & !(2 * MIB - 1);
        match ADVISED_END.replace(end) {
            0 => {
                libc::mallopt(libc::M_TOP_PAD, 16 * MIB as i32);
                libc::mallopt(libc::M_TRIM_THRESHOLD, 64 * MIB as i32);
                libc::mallopt(libc::M_MMAP_THRESHOLD, 4 * MIB as i32);
            }
            advised if advised < end => _ = libc::madvise(advised as _, end - advised, libc::MADV_HUGEPAGE),
            _ => {}
        }
    }
}
