//! `Object.keys`, `values` and `entries` of plain data. QuickJS's own list the names, and then look each one up again.

use codemode_quickjs::{Buffer, Call, Class, Kind, Result, Value, Vm, require};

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
