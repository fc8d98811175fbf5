//! `sort` and `toSorted` with a function, as a merge sort. It calls the function less often than QuickJS's quicksort.
//!
//! The standard library's sort will not do: it may panic on an order that is not consistent, such as a shuffle.

use super::quickjs::{Atom, Buffer, Call, Result, Value, prefetch, require};

/// A shorter array gains nothing.
const MIN_LEN: usize = 16;
const MAX_INSERTION_LEN: usize = 8;
/// Fewer objects than this stay in the processor's cache.
const MIN_PREFETCHED_LEN: usize = 256;

/// Serves `toSorted`.
pub fn to_sorted(call: Call<'_>) -> Result<Value> {
    let (compare, elements) = (call.argument(0), call.this.object()?.elements()?);
    require(elements.len() >= MIN_LEN && compare.is_function() && !elements.iter().any(Value::is_undefined))?;
    // The function may change the array.
    let elements: Buffer<Value> = elements.iter().cloned().collect();
    let mut order: Buffer<&Value> = elements.iter().collect();
    // Node asks in this way too, so a function that never returns 0 orders ties much as it does there.
    let mut goes_before = |later: &Value, earlier: &Value| {
        Ok(compare.call(&Value::UNDEFINED, &[later.clone(), earlier.clone()])?.to_number()? < 0.0)
    };
    merge_sort(&mut order, &mut Buffer::with_capacity(elements.len() / 2), &mut goes_before)?;
    Value::new_array(order.iter().copied().cloned().collect())
}

/// Serves `sort`.
pub fn sort(call: Call<'_>) -> Result<Value> {
    let sorted = to_sorted(call)?;
    // No script has `sorted`, so none can change it here.
    for (index, element) in sorted.object()?.elements()?.iter().enumerate() {
        call.this.set(&Atom::element(index), element.clone())?;
    }
    Ok(call.this.clone())
}

fn merge_sort<'a>(
    items: &mut [&'a Value],
    scratch: &mut Buffer<&'a Value>,
    goes_before: &mut impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<()> {
    if items.len() <= MAX_INSERTION_LEN {
        return insertion_sort(items, goes_before);
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], scratch, goes_before)?;
    merge_sort(&mut items[middle..], scratch, goes_before)?;
    if !goes_before(items[middle], items[middle - 1])? {
        return Ok(());
    }
    scratch.truncate(0);
    scratch.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let takes_right = goes_before(items[right], scratch[left])?;
        items[left + right - middle] = if takes_right { items[right] } else { scratch[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        if items.len() >= MIN_PREFETCHED_LEN {
            prefetch(if takes_right { &items[right..] } else { &scratch[left..] });
        }
    }
    items[left + right - middle..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

fn insertion_sort(items: &mut [&Value], goes_before: &mut impl FnMut(&Value, &Value) -> Result<bool>) -> Result<()> {
    for next in 1..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if goes_before(items[next], items[middle])? { high = middle } else { low = middle + 1 }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(())
}
