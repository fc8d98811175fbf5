//! The methods that call a function for each element. QuickJS's own look up the class of the result, define each of its
//! elements as a property, and wait for the memory of each object in turn.

use codemode_quickjs::{Atom, Buffer, Call, Class, Kind, Result, Snapshot, Value, Vm, prefetch, require};

/// Fewer objects than this stay in the processor's cache.
pub const MIN_PREFETCHED_LEN: usize = 256;
/// The steps to a wider record would take longer to make than they save.
const MAX_STEPS: usize = 32;

pub struct Arrays {
    class: Snapshot,
    prototype: Value,
    constructor: Atom,
    length: Atom,
    /// `Symbol.iterator`, the method of that name, and the prototype of what it gives.
    iterator: Atom,
    values: Value,
    iterators: Snapshot,
    /// `Reflect.has`, `Reflect.deleteProperty` and `Array.isArray`, as they were at the start.
    has: Value,
    delete: Value,
    is_array: Value,
}

impl Arrays {
    pub fn new(vm: &mut Vm, global: &Value) -> Result<Self> {
        let class = global.at(vm, "Array")?;
        let values = class.at(vm, "prototype.values")?;
        let iterators = values.call(vm, &Value::new_array(Buffer::default())?, &[])?.at(vm, "__proto__")?;
        Ok(Self {
            iterator: Atom::of(&global.at(vm, "Symbol.iterator")?)?,
            values,
            iterators: Snapshot::of(vm, iterators)?,
            prototype: class.at(vm, "prototype")?,
            constructor: Atom::named("constructor")?,
            length: Atom::named("length")?,
            has: global.at(vm, "Reflect.has")?,
            delete: global.at(vm, "Reflect.deleteProperty")?,
            is_array: class.at(vm, "isArray")?,
            class: Snapshot::of(vm, class)?,
        })
    }

    /// The length of `this`, if a function is to be called on a full array whose methods give plain arrays.
    fn length(&self, vm: &Vm, call: Call<'_>) -> Result<usize> {
        let (array, prototype) = (call.this.object(vm)?, self.prototype.object(vm)?);
        let length = array.elements()?.len();
        require(call.argument(0).is_function() && self.class.is_unchanged(vm))?;
        require(array.prototype() == Some(prototype) && !array.has_own(&self.constructor))?;
        require(prototype.own(&self.constructor)?.object(vm)? == self.class.value().object(vm)?)?;
        Ok(length)
    }

    /// The elements of a full array, if iterating over it gives them and runs no script code.
    pub fn iterated<'a>(&self, vm: &'a Vm, array: &'a Value) -> Result<&'a [Value]> {
        let (array, prototype) = (array.object(vm)?, self.prototype.object(vm)?);
        require(array.prototype() == Some(prototype) && !array.has_own(&self.iterator))?;
        require(prototype.own(&self.iterator)?.strictly_equals(&self.values) && self.iterators.is_unchanged(vm))?;
        array.elements()
    }

    /// `None` for a hole. The script's function may have changed the array in any way since the last element.
    #[inline]
    fn element(&self, vm: &mut Vm, array: &Value, index: usize) -> Result<Option<Value>> {
        let elements = array.object(vm)?.elements().unwrap_or_default();
        if let Some(element) = elements.get(index) {
            if elements.len() >= MIN_PREFETCHED_LEN {
                prefetch(vm, &elements[index..]);
            }
            return Ok(Some(element.clone()));
        }
        let is_there = self.has.call(vm, &Value::UNDEFINED, &[array.clone(), index.into()])?;
        is_truthy(vm, &is_there)?.then(|| array.get(vm, &Atom::element(index))).transpose()
    }

    /// Gives `take` each element's index, the element, and what the script's function made of it.
    #[inline]
    fn each(
        &self,
        vm: &mut Vm,
        call: Call<'_>,
        length: usize,
        mut take: impl FnMut(&mut Vm, usize, Value, Value) -> Result<()>,
    ) -> Result<()> {
        // Never read: it is held for its shapes.
        let mut _steps = Vec::new();
        for index in 0..length {
            let Some(element) = self.element(vm, call.this, index)? else { continue };
            let arguments = [element, index.into(), call.this.clone()];
            let result = call.argument(0).call(vm, call.argument(1), &arguments)?;
            if index == 0 && length >= MIN_PREFETCHED_LEN {
                _steps = steps_to(vm, &result);
            }
            let [element, ..] = arguments;
            take(vm, index, element, result)?;
        }
        Ok(())
    }

    pub fn map(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        let length = self.length(vm, call)?;
        let (mut results, mut holes) = (Buffer::with_capacity(length), Buffer::default());
        let mut skip_to = |results: &mut Buffer<Value>, index| {
            for hole in results.len()..index {
                holes.push(hole);
                results.push(Value::UNDEFINED);
            }
        };
        self.each(vm, call, length, |_, index, _, result| {
            skip_to(&mut results, index);
            results.push(result);
            Ok(())
        })?;
        skip_to(&mut results, length);
        let results = Value::new_array(results)?;
        for &hole in holes.iter() {
            self.delete.call(vm, &Value::UNDEFINED, &[results.clone(), hole.into()])?;
        }
        Ok(results)
    }

    pub fn filter(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        let mut kept = Buffer::default();
        self.each(vm, call, self.length(vm, call)?, |vm, _, element, verdict| {
            if is_truthy(vm, &verdict)? {
                kept.push(element);
            }
            Ok(())
        })?;
        Value::new_array(kept)
    }

    pub fn for_each(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        self.each(vm, call, self.length(vm, call)?, |_, _, _, _| Ok(())).map(|()| Value::UNDEFINED)
    }

    pub fn flat_map(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        let mut all = Buffer::default();
        self.each(vm, call, self.length(vm, call)?, |vm, _, _, result| {
            let object = result.object(vm);
            if let Ok(elements) = object.and_then(|object| object.elements()) {
                elements.iter().for_each(|element| all.push(element.clone()));
            } else if object.is_ok_and(|object| object.class() != Class::Plain) && self.is_array(vm, &result)? {
                // It has holes, or is a proxy.
                for index in 0..result.get(vm, &self.length)?.to_number(vm)? as usize {
                    self.element(vm, &result, index)?.into_iter().for_each(|element| all.push(element));
                }
            } else {
                all.push(result);
            }
            Ok(())
        })?;
        Value::new_array(all)
    }

    pub fn reduce(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        let length = self.length(vm, call)?;
        require(call.arguments.len() > 1)?;
        let mut total = call.argument(1).clone();
        for index in 0..length {
            let Some(element) = self.element(vm, call.this, index)? else { continue };
            total = call.argument(0).call(vm, &Value::UNDEFINED, &[total, element, index.into(), call.this.clone()])?;
        }
        Ok(total)
    }

    fn is_array(&self, vm: &mut Vm, value: &Value) -> Result<bool> {
        let answer = self.is_array.call(vm, &Value::UNDEFINED, std::slice::from_ref(value))?;
        is_truthy(vm, &answer)
    }
}

/// Objects with the first one, two and so on of a record's properties. While they live, QuickJS finds each shape on the
/// way to the next such record, and need not build and drop it.
fn steps_to(vm: &Vm, record: &Value) -> Vec<Value> {
    let members = record.object(vm).into_iter().flat_map(|record| record.members()).take(MAX_STEPS);
    let names: Vec<_> = members.map(|(name, _)| (name, Value::UNDEFINED)).collect();
    (1..names.len()).flat_map(|count| Value::new_object(names[..count].iter().cloned())).collect()
}

#[inline]
fn is_truthy(vm: &mut Vm, value: &Value) -> Result<bool> {
    Ok(match value.kind() {
        Kind::Undefined | Kind::Null => false,
        Kind::Bool(truth) => truth,
        Kind::Int(int) => int != 0,
        Kind::Float(float) => float != 0.0 && !float.is_nan(),
        Kind::String => !value.text()?.is_empty(),
        Kind::Symbol | Kind::Object => true,
        Kind::Other => value.to_text(vm)?.with_utf8(|digits| digits != "0")?,
    })
}
