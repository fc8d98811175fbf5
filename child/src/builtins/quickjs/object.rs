//! Reading objects in place, and making many of one shape.

use std::marker::PhantomData;
use std::{ptr, slice};

use rquickjs::qjs;

use super::buffer::reallocate;
use super::{Atom, Buffer, Kind, Result, Stop, Value, context, layout, require};

/// The kinds of object that are told apart here.
#[derive(PartialEq)]
pub enum Class {
    Plain,
    Array,
    RegExp,
    Other,
}

/// An object that something else keeps alive.
#[derive(Clone, Copy, PartialEq)]
pub struct Object<'a>(pub(super) *mut layout::Object, PhantomData<&'a Value>);

impl<'a> Object<'a> {
    /// # Safety
    /// The object lives for `'a`.
    pub(super) unsafe fn at(object: *mut layout::Object) -> Self {
        Self(object, PhantomData)
    }

    pub(super) fn fields(self) -> &'a layout::Object {
        // SAFETY: the object is live.
        unsafe { &*self.0 }
    }

    fn shape(self) -> &'a layout::Shape {
        // SAFETY: an object keeps its shape alive.
        unsafe { &*self.fields().shape }
    }

    pub(super) fn properties(self) -> &'a [layout::Property] {
        let shape = self.shape();
        // SAFETY: the properties follow the shape and its hash table.
        unsafe {
            let first = self.fields().shape.add(1).cast::<u32>().add(shape.hash_mask as usize + 1);
            slice::from_raw_parts(first.cast(), shape.count as usize)
        }
    }

    /// The memory of the properties' values, getters and setters.
    fn value_bytes(self) -> &'a [u8] {
        // SAFETY: each property has a slot of the size of a value.
        unsafe { slice::from_raw_parts(self.fields().values.cast(), self.properties().len() * size_of::<Value>()) }
    }

    /// Its kind.
    pub fn class(self) -> Class {
        match self.fields().class_id {
            layout::Object::CLASS_OBJECT => Class::Plain,
            layout::Object::CLASS_ARRAY => Class::Array,
            layout::Object::CLASS_REGEXP => Class::RegExp,
            _ => Class::Other,
        }
    }

    /// What it inherits from. A proxy's is not seen.
    pub fn prototype(self) -> Option<Self> {
        let prototype = self.shape().prototype;
        (!prototype.is_null()).then_some(Self(prototype, PhantomData))
    }

    /// Whether it has a property of its own, elements aside.
    pub fn has_own(self, name: &Atom) -> bool {
        self.properties().iter().any(|property| property.atom == name.0)
    }

    /// How many properties it has or once had, elements aside.
    pub fn slot_count(self) -> usize {
        self.properties().len()
    }

    /// Its own enumerable properties, elements aside, in the order that they were added. A getter's value is declined.
    pub fn members(self) -> impl Iterator<Item = (&'a Atom, Result<&'a Value>)> + Clone {
        let values = self.fields().values.cast::<Value>();
        let listed = self.properties().iter().enumerate();
        listed.filter(|(_, it)| it.atom != 0 && it.flags() & qjs::JS_PROP_ENUMERABLE != 0).map(move |(index, it)| {
            let is_data = it.flags() & qjs::JS_PROP_TMASK == 0;
            // SAFETY: an `Atom` is a `JSAtom`, and a data property's slot holds a value.
            unsafe { (&*ptr::from_ref(&it.atom).cast::<Atom>(), require(is_data).map(|()| &*values.add(index))) }
        })
    }

    /// An array's elements. Declines an array with holes, and anything else.
    pub fn elements(self) -> Result<&'a [Value]> {
        require(self.class() == Class::Array && self.fields().flags & layout::Object::FAST_ARRAY != 0)?;
        // SAFETY: such an array has `count` elements in a row, and `length` as its first property.
        unsafe {
            let (array, length) = (self.fields().data.array, &*self.fields().values.cast::<Value>());
            require(matches!(length.kind(), Kind::Int(length) if length as u32 == array.count))?;
            Ok(if array.count == 0 { &[] } else { slice::from_raw_parts(array.values.cast(), array.count as usize) })
        }
    }
}

impl Value {
    /// `{}`.
    pub fn new_object() -> Result<Self> {
        // SAFETY: it needs only the context.
        Self::returned(unsafe { qjs::JS_NewObject(context()) })
    }

    /// `Object.create(null)`.
    pub fn new_dictionary() -> Result<Self> {
        // SAFETY: it needs only the context.
        Self::returned(unsafe { qjs::JS_NewObjectProto(context(), qjs::JS_NULL) })
    }

    /// An array of the elements.
    pub fn new_array(elements: Buffer<Self>) -> Result<Self> {
        let count = u32::try_from(elements.len()).ok().filter(|&count| count < 1 << 30).ok_or(Stop::Declined)?;
        // SAFETY: it needs only the context.
        let array = Self::returned(unsafe { qjs::JS_NewArray(context()) })?;
        let (object, (values, _, capacity)) = (array.pointer::<layout::Object>(), elements.into_parts());
        // SAFETY: a new array has no block of elements yet, and `length` as its first property.
        unsafe {
            (*object).data.array = layout::Array { capacity: capacity as u32, values: values.cast(), count };
            (*object).values.write(Self::from(count as i32).into_raw());
        }
        Ok(array)
    }
}

/// Gives new objects their properties in one step. QuickJS would build and drop a shape for each property.
pub struct Template {
    /// Keeps the shape that a new object starts with, so that giving it up never frees it.
    blank: Value,
    model: Value,
}

impl Template {
    /// For objects that `make` makes, with these properties. Declines names that repeat.
    pub fn new(make: impl Fn() -> Result<Value>, names: &[Atom]) -> Result<Self> {
        let (blank, model) = (make()?, make()?);
        names.iter().try_for_each(|name| model.define(name, Value::UNDEFINED))?;
        let (before, after) = (blank.object()?, model.object()?);
        require(after.slot_count() == before.slot_count() + names.len())?;
        require(after.shape().shared_and_seed & layout::Shape::SHARED != 0)?;
        Ok(Self { blank, model })
    }

    /// Whether these are its names.
    pub fn has_names(&self, names: &[Atom]) -> bool {
        self.model
            .object()
            .is_ok_and(|model| model.properties().iter().map(|it| it.atom).eq(names.iter().map(|it| it.0)))
    }

    /// Moves one of `values` into each property of `object`, which `make` has just made.
    #[inline]
    pub fn fill(&self, object: Value, values: &mut [Value]) -> Result<Value> {
        let (blank, model, target) = (self.blank.object()?, self.model.object()?, object.object()?.0);
        let first = blank.slot_count();
        assert!(object.object()?.fields().shape == blank.fields().shape && first + values.len() == model.slot_count());
        // SAFETY: the model's shape is the object's with more data properties, each of which gets a value here.
        unsafe {
            let slots = reallocate((*target).values, model.shape().capacity as usize * size_of::<Value>());
            for (index, value) in values.iter_mut().enumerate() {
                slots.add(first + index).write(std::mem::replace(value, Value::UNDEFINED).into_raw());
            }
            *layout::ref_count((*target).shape) -= 1;
            *layout::ref_count(model.fields().shape) += 1;
            ((*target).shape, (*target).values) = (model.fields().shape, slots);
        }
        Ok(object)
    }
}

/// Tells whether a script has changed one of the built-in objects.
pub struct Snapshot {
    object: Value,
    properties: Vec<layout::Property>,
    value_bytes: Vec<u8>,
}

impl Snapshot {
    /// Notes the object as it is now.
    pub fn of(object: Value) -> Result<Self> {
        for property in object.object()?.properties().to_vec() {
            let mut descriptor = std::mem::MaybeUninit::uninit();
            // This creates a method that QuickJS would create on first use. The descriptor is never freed, so that no
            // other function can later have the address of one of these.
            // SAFETY: the object and its property's name are live.
            unsafe { qjs::JS_GetOwnProperty(context(), descriptor.as_mut_ptr(), object.0, property.atom) };
        }
        let now = object.object()?;
        Ok(Self { properties: now.properties().to_vec(), value_bytes: now.value_bytes().to_vec(), object })
    }

    /// The object itself.
    pub fn value(&self) -> &Value {
        &self.object
    }

    /// Whether it has the same properties with the same values.
    #[inline]
    pub fn is_unchanged(&self) -> bool {
        self.object
            .object()
            .is_ok_and(|now| now.properties() == self.properties && now.value_bytes() == self.value_bytes)
    }
}
