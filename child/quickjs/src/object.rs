//! Reading objects in place.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::{ptr, slice};

use rquickjs::qjs;

use crate::value::succeeded;
use crate::{Atom, Buffer, Kind, Result, Stop, Value, Vm, context, layout, require};

/// The kinds of object that are told apart here.
#[derive(PartialEq)]
pub enum Class {
    Plain,
    Array,
    RegExp,
    Other,
}

/// A view into an object, from [`Value::object`].
#[derive(Clone, Copy, PartialEq)]
pub struct Object<'a>(pub(crate) *mut layout::Object, PhantomData<&'a Value>);

impl<'a> Object<'a> {
    /// # Safety
    /// The object lives for `'a`, and no script code changes it meanwhile.
    pub(crate) unsafe fn at(object: *mut layout::Object) -> Self {
        Self(object, PhantomData)
    }

    pub(crate) fn fields(self) -> &'a layout::Object {
        // SAFETY: the object is live.
        unsafe { &*self.0 }
    }

    pub(crate) fn shape(self) -> &'a layout::Shape {
        // SAFETY: an object keeps its shape alive.
        unsafe { &*self.fields().shape }
    }

    pub(crate) fn properties(self) -> &'a [layout::Property] {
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

    /// Its own properties that have all of `flags`, elements aside, in the order that they were added.
    #[inline]
    fn slots(self, flags: u32) -> impl DoubleEndedIterator<Item = (&'a Atom, Result<&'a Value>)> + Clone {
        let values = self.fields().values.cast::<Value>();
        let listed = self.properties().iter().enumerate();
        listed.filter(move |(_, it)| it.atom != 0 && it.flags() & flags == flags).map(move |(index, it)| {
            let is_data = it.flags() & qjs::JS_PROP_TMASK == 0;
            // SAFETY: an `Atom` is a `JSAtom`, and a data property's slot holds a value.
            unsafe { (&*ptr::from_ref(&it.atom).cast::<Atom>(), require(is_data).map(|()| &*values.add(index))) }
        })
    }

    /// Its own enumerable properties, elements aside, in the order that they were added. A getter's value is declined.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (&'a Atom, Result<&'a Value>)> + Clone {
        self.slots(qjs::JS_PROP_ENUMERABLE)
    }

    /// The value of a property of its own. Declines a getter, and one that is missing.
    #[inline]
    pub fn own(self, name: &Atom) -> Result<&'a Value> {
        self.slots(0).rfind(|(other, _)| *other == name).ok_or(Stop::Declined)?.1
    }

    /// An array's elements. Declines an array with holes, and anything else.
    #[inline]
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
    /// An object literal with these properties.
    pub fn new_object(members: impl IntoIterator<Item = (impl Borrow<Atom>, Self)>) -> Result<Self> {
        // SAFETY: it needs only the context, and gives a new, plain object.
        unsafe { Self::returned(qjs::JS_NewObject(context()))?.with_members(members) }
    }

    /// # Safety
    /// Nothing else has the object, and it takes any of these properties without throwing.
    pub(crate) unsafe fn with_members(
        self,
        members: impl IntoIterator<Item = (impl Borrow<Atom>, Self)>,
    ) -> Result<Self> {
        for (name, value) in members {
            let (name, flags) = (name.borrow().0, qjs::JS_PROP_C_W_E as _);
            // SAFETY: the object and the atom are live, and the value's reference goes with it.
            succeeded(unsafe { qjs::JS_DefinePropertyValue(context(), self.0, name, value.into_raw(), flags) })?;
        }
        Ok(self)
    }

    /// An array of the elements.
    #[inline]
    pub fn new_array(elements: Buffer<Self>) -> Result<Self> {
        // SAFETY: it needs only the context, and gives a new array.
        unsafe { Self::returned(qjs::JS_NewArray(context()))?.with_elements(elements) }
    }

    /// # Safety
    /// It is a new array, which has no block of elements yet and `length` as its first property.
    #[inline(always)]
    pub(crate) unsafe fn with_elements(self, elements: Buffer<Self>) -> Result<Self> {
        let count = u32::try_from(elements.len()).ok().filter(|&count| count < 1 << 30).ok_or(Stop::Declined)?;
        let (object, (values, _, capacity)) = (self.pointer::<layout::Object>(), elements.into_parts());
        // SAFETY: as the caller promises.
        unsafe {
            (*object).data.array = layout::Array { capacity: capacity as u32, values: values.cast(), count };
            (*object).values.write(Self::from(count as i32).into_raw());
        }
        Ok(self)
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
    pub fn of(vm: &mut Vm, object: Value) -> Result<Self> {
        for property in object.object(vm)?.properties().to_vec() {
            let mut descriptor = std::mem::MaybeUninit::uninit();
            // This creates a method that QuickJS would create on first use. The descriptor is never freed, so that no
            // other function can later have the address of one of these.
            // SAFETY: the object and its property's name are live.
            unsafe { qjs::JS_GetOwnProperty(context(), descriptor.as_mut_ptr(), object.0, property.atom) };
        }
        let now = object.object(vm)?;
        Ok(Self { properties: now.properties().to_vec(), value_bytes: now.value_bytes().to_vec(), object })
    }

    /// The object itself.
    pub fn value(&self) -> &Value {
        &self.object
    }

    /// Whether it has the same properties with the same values.
    #[inline]
    pub fn is_unchanged(&self, vm: &Vm) -> bool {
        self.object
            .object(vm)
            .is_ok_and(|now| now.properties() == self.properties && now.value_bytes() == self.value_bytes)
    }
}
