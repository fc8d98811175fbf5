//! Takes from the child all that a script has no use for, so that a bug in the engine gains little.

#[cfg(target_os = "linux")]
mod linux;
mod probe;

#[cfg(target_os = "linux")]
pub use self::linux::{close_inherited_files, deny_files, deny_system_calls};
pub use self::probe::{Probe, probe};

unsafe extern "C" {
    static mut environ: *mut *mut libc::c_char;
    fn tzset();
}

/// Overwrites the environment, since merely unsetting it would leave the secrets in memory.
///
/// # Safety
/// The process must have no other thread.
pub unsafe fn wipe_environment() {
    // SAFETY: with one thread nothing else reads `environ`, a null-terminated array of writable C strings.
    unsafe {
        // The time zone is read once, while TZ and its file are still within reach.
        tzset();
        let first = environ;
        let mut entry = first;
        while !entry.is_null() && !(*entry).is_null() {
            (*entry).write_bytes(0, libc::strlen(*entry));
            entry = entry.add(1);
        }
        if !first.is_null() {
            *first = std::ptr::null_mut();
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn close_inherited_files() {}

#[cfg(not(target_os = "linux"))]
pub fn deny_files(_: Option<&std::path::Path>) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
pub fn deny_system_calls() -> bool {
    false
}
