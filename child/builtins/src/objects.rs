//! The functions of `Object`, for plain data. QuickJS's own look each name up twice, and read an array by an iterator.

use codemode_quickjs::{Atom, Buffer, Call, Class, Kind, Result, Stop, Value, Vm, require};

use crate::arrays::Arrays;

/// Serves `Object.keys`.
pub fn keys(vm: &mut Vm, call: Call<'_>) -> Result<Value> {
    listed(vm, call, |key, _| Ok(key))
}

/// Serves `Object.values`.
pub fn values(vm: &mut Vm, call: Call<'_>) -> Result<Value> {
    listed(vm, call, |_, value| Ok(value.clone()))
}

/// Serves `Object.entries`.
pub fn entries(vm: &mut Vm, call: Call<'_>) -> Result<Value> {
    listed(vm, call, |key, value| Value::new_array([key, value.clone()].into_iter().collect()))
}

/// Declines a getter, a symbol, and a name that may be an index, since those come first.
#[inline]
fn listed(vm: &Vm, call: Call<'_>, item: impl Fn(Value, &Value) -> Result<Value>) -> Result<Value> {
    let object = call.argument(0).object(vm)?;
    require(object.class() == Class::Plain)?;
    let mut items = Buffer::with_capacity(object.slot_count());
    for (name, value) in object.members() {
        require(name.small_index().is_none())?;
        let key = name.to_value()?;
        require(matches!(key.kind(), Kind::String))?;
        // An index from 2^31 on has ten digits.
        let text = key.text()?;
        require(text.len() != 10 || !text.units().iter().all(|unit| (0x30..=0x39).contains(&unit)))?;
        items.push(item(key, value?)?);
    }
    Value::new_array(items)
}

/// Serves `Object.fromEntries` of pairs that start with a string.
pub fn from_entries(arrays: &Arrays, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
    let mut members = Buffer::default();
    for pair in arrays.iterated(vm, call.argument(0))? {
        let [key, value] = pair.object(vm)?.elements()? else { return Err(Stop::Declined) };
        members.push((Atom::of(key)?, value));
    }
    Value::new_object(members.iter().map(|(name, value)| (name, Value::clone(value))))
}
