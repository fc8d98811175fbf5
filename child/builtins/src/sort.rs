//! `sort` and `toSorted` with a function, as a merge sort. It calls the function less often than QuickJS's quicksort.
//!
//! The standard library's sort will not do for a function that must be called: it may panic on an order that is not
//! consistent, such as a shuffle.

use codemode_quickjs::{Atom, Buffer, Call, Result, Stop, Value, Vm, prefetch, require};

use crate::arrays::MIN_PREFETCHED_LEN;
use crate::difference::Difference;

/// A shorter array gains nothing.
const MIN_LEN: usize = 16;
const MAX_INSERTION_LEN: usize = 8;

/// Serves `toSorted`.
pub fn to_sorted(vm: &mut Vm, call: Call<'_>, to_string: &Value) -> Result<Value> {
    Value::new_array(sorted(vm, call, to_string)?)
}

/// Serves `sort`.
pub fn sort(vm: &mut Vm, call: Call<'_>, to_string: &Value) -> Result<Value> {
    for (index, element) in sorted(vm, call, to_string)?.iter().enumerate() {
        call.this.set(vm, &Atom::element(index), element.clone())?;
    }
    Ok(call.this.clone())
}

fn sorted(vm: &mut Vm, call: Call<'_>, to_string: &Value) -> Result<Buffer<Value>> {
    let (compare, elements) = (call.argument(0), call.this.object(vm)?.elements()?);
    require(elements.len() >= MIN_LEN && compare.is_function() && !elements.iter().any(Value::is_undefined))?;
    // The function may change the array.
    let elements: Buffer<Value> = elements.iter().cloned().collect();
    match Difference::of(vm, compare, to_string).and_then(|difference| by_keys(vm, &elements, &difference)) {
        Err(Stop::Declined) => {}
        sorted => return sorted,
    }
    let mut order: Buffer<&Value> = elements.iter().collect();
    // Node asks in this way too, so a function that never returns 0 orders ties much as it does there.
    let mut goes_before = |vm: &mut Vm, later: &Value, earlier: &Value| {
        Ok(compare.call(vm, &Value::UNDEFINED, &[later.clone(), earlier.clone()])?.to_number(vm)? < 0.0)
    };
    merge_sort(vm, &mut order, &mut Buffer::with_capacity(elements.len() / 2), &mut goes_before)?;
    Ok(order.iter().copied().cloned().collect())
}

fn by_keys(vm: &Vm, elements: &[Value], difference: &Difference) -> Result<Buffer<Value>> {
    let mut keys = Buffer::with_capacity(elements.len());
    for (index, element) in elements.iter().enumerate() {
        keys.push((difference.key(vm, element)?, index));
    }
    // The index keeps ties in order. The stable sort would take memory that is not counted.
    keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    Ok(keys.iter().map(|&(_, index)| elements[index].clone()).collect())
}

fn merge_sort<'a>(
    vm: &mut Vm,
    items: &mut [&'a Value],
    scratch: &mut Buffer<&'a Value>,
    goes_before: &mut impl FnMut(&mut Vm, &Value, &Value) -> Result<bool>,
) -> Result<()> {
    if items.len() <= MAX_INSERTION_LEN {
        return insertion_sort(vm, items, goes_before);
    }
    let middle = items.len() / 2;
    merge_sort(vm, &mut items[..middle], scratch, goes_before)?;
    merge_sort(vm, &mut items[middle..], scratch, goes_before)?;
    if !goes_before(vm, items[middle], items[middle - 1])? {
        return Ok(());
    }
    scratch.truncate(0);
    scratch.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let takes_right = goes_before(vm, items[right], scratch[left])?;
        items[left + right - middle] = if takes_right { items[right] } else { scratch[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        if items.len() >= MIN_PREFETCHED_LEN {
            prefetch(vm, if takes_right { &items[right..] } else { &scratch[left..] });
        }
    }
    items[left + right - middle..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

fn insertion_sort(
    vm: &mut Vm,
    items: &mut [&Value],
    goes_before: &mut impl FnMut(&mut Vm, &Value, &Value) -> Result<bool>,
) -> Result<()> {
    for next in 1..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if goes_before(vm, items[next], items[middle])? { high = middle } else { low = middle + 1 }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(())
}
