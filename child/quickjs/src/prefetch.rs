//! Hints to the processor. Going through many objects spends most of its time waiting for memory.

use std::borrow::Borrow;

use crate::{Value, Vm, layout};

/// A script's function seldom reads more of an object than this.
const PROPERTIES: usize = 4;

/// Call it after each step through a list of values that a script is about to read. It takes four steps to get from a
/// list to what an object's property points to, so each call moves four values along by one step.
#[inline]
pub fn prefetch(vm: &Vm, upcoming: &[impl Borrow<Value>]) {
    let [_, _, near, _, middle, _, far, _, farthest, ..] = upcoming else { return };
    let [near, middle, far, farthest] = [near, middle, far, farthest].map(Borrow::<Value>::borrow);
    hint(std::ptr::from_ref(farthest).cast());
    hint(layout::ref_count(far.pointer::<u8>()).cast());
    hint(far.pointer::<u8>().wrapping_add(std::mem::offset_of!(layout::Object, values)));
    if let Ok(object) = middle.object(vm) {
        hint(object.fields().values.cast());
        hint(object.fields().values.wrapping_add(PROPERTIES - 1).cast());
    }
    if let Ok(object) = near.object(vm) {
        for (_, value) in object.members().take(PROPERTIES) {
            if let Ok(value) = value {
                hint(value.pointer::<u8>());
            }
        }
    }
}

#[inline]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn hint(address: *const u8) {
    // SAFETY: a prefetch reads nothing, so any address will do.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
