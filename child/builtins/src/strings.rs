//! The methods of `String.prototype` that look for a string, on `memchr`'s vectorised search, and `join`.

use std::borrow::Cow;

use codemode_quickjs::{Buffer, Call, Result, Text, TextBuilder, Units, Value, Vm, require};
use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem;

/// In fewer bytes than this, preparing a search takes longer than it saves.
const MIN_PREPARED_BYTES: usize = 200;
/// Past this, QuickJS says whether the text is too long.
const MAX_JOINED_LEN: usize = 1 << 28;

/// How common a byte is in UTF-16. The default ranks are for UTF-8, and take the zero byte for a rare one.
struct WideRanks;

impl HeuristicFrequencyRank for WideRanks {
    fn rank(&self, byte: u8) -> u8 {
        match byte {
            0 => 255,
            b' ' => 240,
            b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 200,
            b'a'..=b'z' => 150,
            _ => 100,
        }
    }
}

/// Calls `visit` with each place of `needle` in `text` that overlaps none before, until it returns false.
/// `needle` is not empty.
#[inline]
fn each_place(text: Units<'_>, needle: Units<'_>, mut visit: impl FnMut(usize) -> bool) {
    let wanted: Cow<'_, [u8]> = match (text, needle) {
        _ if needle.len() > text.len() => return,
        (Units::Narrow(_), Units::Wide(_)) if !needle.is_latin1() => return,
        (Units::Narrow(_), Units::Wide(units)) => units.iter().map(|&unit| unit as u8).collect(),
        (Units::Wide(_), Units::Narrow(units)) => units.iter().flat_map(|&unit| [unit, 0]).collect(),
        _ => needle.bytes().into(),
    };
    let (bytes, shift) = (text.bytes(), usize::from(text.is_wide()));
    let mut search = |find: &dyn Fn(&[u8]) -> Option<usize>| {
        let mut from = 0;
        while let Some(at) = find(&bytes[from..]).map(|skipped| from + skipped) {
            let is_between_units = at & shift != 0;
            if !is_between_units && !visit(at >> shift) {
                return;
            }
            from = at + if is_between_units { 1 } else { wanted.len() };
        }
    };
    if bytes.len() < MIN_PREPARED_BYTES {
        search(&|rest| memchr::memchr_iter(wanted[0], rest).find(|&at| rest[at..].starts_with(&wanted)));
    } else {
        let builder = memmem::FinderBuilder::new();
        let finder = if text.is_wide() {
            builder.build_forward_with_ranker(WideRanks, &wanted)
        } else {
            builder.build_forward(&wanted)
        };
        search(&|rest| finder.find(rest));
    }
}

#[inline]
fn first_place(call: Call<'_>) -> Result<Option<usize>> {
    let (text, needle) = (call.this.text()?, call.argument(0).text()?);
    let from = call.argument(1).index_or(0)?.min(text.len());
    if needle.is_empty() {
        return Ok(Some(from));
    }
    let mut first = None;
    each_place(text.units().part(from..text.len()), needle.units(), |at| first.replace(from + at).is_some());
    Ok(first)
}

/// Serves `indexOf`.
pub fn index_of(call: Call<'_>) -> Result<Value> {
    Ok(first_place(call)?.map_or(Value::from(-1), Value::from))
}

/// Serves `includes`.
pub fn includes(call: Call<'_>) -> Result<Value> {
    Ok(first_place(call)?.is_some().into())
}

/// Serves `split` with a string.
pub fn split(call: Call<'_>) -> Result<Value> {
    let (separator, text) = (call.argument(0).text()?, call.this.text()?);
    let limit = call.argument(1).index_or(usize::MAX)?;
    require(!separator.is_empty())?;
    let (mut parts, mut copied) = (Buffer::default(), 0);
    each_place(text.units(), separator.units(), |at| {
        parts.push(text.slice(copied..at));
        copied = at + separator.len();
        parts.len() < limit
    });
    parts.push(text.slice(copied..text.len()));
    parts.truncate(limit);
    Value::new_array(parts)
}

/// Serves `replace` or `replaceAll` with two strings.
pub fn replace(vm: &mut Vm, call: Call<'_>, is_for_all: bool) -> Result<Value> {
    let (needle, replacement, text) = (call.argument(0).text()?, call.argument(1).text()?, call.this.text()?);
    require(!needle.is_empty() && replacement.units().iter().all(|unit| unit != u16::from(b'$')))?;
    let (units, mut result, mut copied) = (text.units(), None, 0);
    each_place(units, needle.units(), |at| {
        let result = result.get_or_insert_with(|| TextBuilder::like(units));
        result.push(units.part(copied..at));
        result.push(replacement.units());
        copied = at + needle.len();
        is_for_all
    });
    let Some(mut result) = result else { return Ok(text.into()) };
    result.push(units.part(copied..units.len()));
    result.finish(vm).map(Value::from)
}

/// Serves `join` of Latin-1 strings, which QuickJS copies into a buffer that it grows as it goes.
pub fn join(vm: &mut Vm, call: Call<'_>) -> Result<Value> {
    let (separator, elements) = (call.argument(0).flat_text()?, call.this.object(vm)?.elements()?);
    let narrow_len = |text: &Text| require(!text.units().is_wide()).map(|()| text.len());
    let between = narrow_len(&separator)? * elements.len().saturating_sub(1);
    let bytes = elements.iter().try_fold(between, |sum, element| Ok(sum + narrow_len(&element.flat_text()?)?))?;
    require(bytes <= MAX_JOINED_LEN)?;
    let mut joined = TextBuilder::with_capacity(bytes);
    for (index, element) in elements.iter().enumerate() {
        if index > 0 {
            joined.push(separator.units());
        }
        joined.push(element.flat_text()?.units());
    }
    joined.finish(vm).map(Value::from)
}
