//! Making many objects of one shape.

use std::cell::Cell;
use std::ptr;

use rquickjs::qjs;

use super::buffer::reallocate;
use super::{Atom, Buffer, Class, Result, Value, layout, require};

const COPIES_BETWEEN_CHECKS: u8 = 32;

/// Makes an object as a copy of a model that no script sees. QuickJS would build and drop a shape for each property.
pub struct Template {
    model: Value,
    /// How many properties the model was born with: an array's `length`.
    inborn: usize,
    copies: Cell<u8>,
}

impl Template {
    /// For plain objects or empty arrays as `make` makes them, with these properties. Declines names that repeat.
    pub fn new(make: impl Fn() -> Result<Value>, names: &[Atom]) -> Result<Self> {
        let model = make()?;
        let inborn = model.object()?.slot_count();
        names.iter().try_for_each(|name| model.define(name, Value::UNDEFINED))?;
        let object = model.object()?;
        require(object.class() == Class::Plain || object.elements()?.is_empty())?;
        require(object.slot_count() == inborn + names.len())?;
        require(object.shape().shared_and_seed & layout::Shape::SHARED != 0)?;
        Ok(Self { model, inborn, copies: Cell::new(0) })
    }

    /// QuickJS looks for cycles only when it makes an object itself.
    pub fn collect_if_due() -> Result<()> {
        Value::new_object().map(drop)
    }

    /// Whether these are its names.
    pub fn has_names(&self, names: &[Atom]) -> bool {
        self.model
            .object()
            .is_ok_and(|model| model.properties().iter().map(|it| it.atom).eq(names.iter().map(|it| it.0)))
    }

    /// A new object, with one of `values` moved into each property.
    #[inline(always)]
    pub fn object(&self, values: &mut [Value]) -> Result<Value> {
        self.copies.set((self.copies.get() + 1) % COPIES_BETWEEN_CHECKS);
        if self.copies.get() == 0 {
            Self::collect_if_due()?;
        }
        let model = self.model.object()?;
        assert!(self.inborn + values.len() == model.slot_count());
        let (slots_bytes, model) = (model.shape().capacity.max(1) as usize * size_of::<Value>(), model.0);
        // SAFETY: the model owns only its shape and its slots, and what it was born with is not counted. The copy gets
        // a reference to the shape, a value in each slot of its own, and the place after the model in the list.
        unsafe {
            let slots = reallocate(ptr::null_mut::<qjs::JSValue>(), slots_bytes);
            (0..self.inborn).for_each(|index| slots.add(index).write((*model).values.add(index).read()));
            for (index, value) in values.iter_mut().enumerate() {
                slots.add(self.inborn + index).write(std::mem::replace(value, Value::UNDEFINED).into_raw());
            }
            let copy = reallocate(ptr::null_mut::<layout::Object>(), size_of::<layout::Object>());
            copy.copy_from_nonoverlapping(model, 1);
            (*copy).values = slots;
            *layout::ref_count((*copy).shape) += 1;
            layout::ref_count(copy).write(1);
            layout::collector_byte(copy).write(layout::collector_byte(model).read());
            (*copy).link.previous = model.cast();
            (*(*copy).link.next).previous = copy.cast();
            (*model).link.next = copy.cast();
            Ok(Value(qjs::JS_MKPTR(qjs::JS_TAG_OBJECT, copy.cast())))
        }
    }

    /// The same for a template of arrays, with these elements.
    #[inline(always)]
    pub fn array(&self, elements: Buffer<Value>, values: &mut [Value]) -> Result<Value> {
        require(self.model.object()?.class() == Class::Array)?;
        // SAFETY: the copy of an empty array is a new array.
        unsafe { self.object(values)?.with_elements(elements) }
    }
}
