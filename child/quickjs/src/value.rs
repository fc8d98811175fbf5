//! Values and property names that count their references.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use rquickjs::{Ctx, qjs};

use crate::{Object, Result, Stop, Text, Vm, context, layout, require};

/// One reference to a JavaScript value.
#[repr(transparent)]
pub struct Value(pub(crate) qjs::JSValue);

/// What a [`Value`] is.
pub enum Kind {
    Undefined,
    Null,
    Bool(bool),
    Int(i32),
    Float(f64),
    String,
    Symbol,
    Object,
    /// A BigInt.
    Other,
}

impl Value {
    /// `undefined`.
    pub const UNDEFINED: Self = Self(qjs::JS_UNDEFINED);
    /// `null`.
    pub const NULL: Self = Self(qjs::JS_NULL);

    /// Takes over what a function of QuickJS returned.
    pub(crate) fn returned(raw: qjs::JSValue) -> Result<Self> {
        let value = Self(raw);
        if value.tag() == qjs::JS_TAG_EXCEPTION { Err(Stop::Thrown) } else { Ok(value) }
    }

    pub(crate) fn into_raw(self) -> qjs::JSValue {
        ManuallyDrop::new(self).0
    }

    pub(crate) fn tag(&self) -> i32 {
        // SAFETY: every value has a tag.
        unsafe { qjs::JS_VALUE_GET_NORM_TAG(self.0) }
    }

    /// Means something only for a counted value.
    pub(crate) fn pointer<T>(&self) -> *mut T {
        // SAFETY: nothing is read through it here.
        unsafe { qjs::JS_VALUE_GET_PTR(self.0).cast() }
    }

    /// The same value, from rquickjs.
    pub fn from_js(value: &rquickjs::Value<'_>) -> Self {
        assert_eq!(value.ctx().as_raw().as_ptr(), context());
        Self::clone(&ManuallyDrop::new(Self(value.as_raw())))
    }

    /// The same value, for rquickjs.
    pub fn into_js<'js>(self, ctx: &Ctx<'js>) -> rquickjs::Value<'js> {
        assert_eq!(ctx.as_raw().as_ptr(), context());
        // SAFETY: the value is of this context, and its reference goes with it.
        unsafe { rquickjs::Value::from_raw(ctx.clone(), self.into_raw()) }
    }

    /// Its type, with what is simple to read.
    #[inline]
    pub fn kind(&self) -> Kind {
        // SAFETY: each arm reads what the tag says is there.
        unsafe {
            match self.tag() {
                qjs::JS_TAG_UNDEFINED => Kind::Undefined,
                qjs::JS_TAG_NULL => Kind::Null,
                qjs::JS_TAG_BOOL => Kind::Bool(qjs::JS_VALUE_GET_BOOL(self.0)),
                qjs::JS_TAG_INT => Kind::Int(qjs::JS_VALUE_GET_INT(self.0)),
                qjs::JS_TAG_FLOAT64 => Kind::Float(qjs::JS_VALUE_GET_FLOAT64(self.0)),
                qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE => Kind::String,
                qjs::JS_TAG_SYMBOL => Kind::Symbol,
                qjs::JS_TAG_OBJECT => Kind::Object,
                _ => Kind::Other,
            }
        }
    }

    /// Also true of an argument that was left out.
    pub fn is_undefined(&self) -> bool {
        self.tag() == qjs::JS_TAG_UNDEFINED
    }

    /// Whether it can be called.
    pub fn is_function(&self) -> bool {
        // SAFETY: the value is live.
        unsafe { qjs::JS_IsFunction(context(), self.0) }
    }

    /// JavaScript's `===`.
    pub fn strictly_equals(&self, other: &Self) -> bool {
        // SAFETY: both values are live.
        unsafe { qjs::JS_IsStrictEqual(context(), self.0, other.0) }
    }

    /// A view that lasts until script code next runs. Declines anything but an object.
    #[inline]
    pub fn object<'a>(&'a self, _: &'a Vm) -> Result<Object<'a>> {
        // SAFETY: no script code runs while the `Vm` is borrowed.
        unsafe { self.object_unguarded() }
    }

    /// # Safety
    /// No script code changes the object while the view is in use.
    #[inline]
    pub(crate) unsafe fn object_unguarded(&self) -> Result<Object<'_>> {
        // SAFETY: this value keeps the object alive, and the caller promises the rest.
        if self.tag() == qjs::JS_TAG_OBJECT { Ok(unsafe { Object::at(self.pointer()) }) } else { Err(Stop::Declined) }
    }

    /// Declines anything but a string.
    #[inline]
    pub fn text(&self) -> Result<Text> {
        match self.tag() {
            qjs::JS_TAG_STRING => Ok(Text(self.clone())),
            // SAFETY: a rope is only joined.
            qjs::JS_TAG_STRING_ROPE => unsafe { self.to_text_unguarded() },
            _ => Err(Stop::Declined),
        }
    }

    /// The same, but it also declines a string in pieces, which would have to be copied.
    #[inline]
    pub fn flat_text(&self) -> Result<Text> {
        require(self.tag() == qjs::JS_TAG_STRING).map(|()| Text(self.clone()))
    }

    /// A count or a position, or `default` for `undefined`. Declines what would need converting.
    pub fn index_or(&self, default: usize) -> Result<usize> {
        match self.kind() {
            Kind::Undefined => Ok(default),
            Kind::Int(int) => usize::try_from(int).or(Err(Stop::Declined)),
            _ => Err(Stop::Declined),
        }
    }

    /// JavaScript's conversion to a string, which may run script code.
    pub fn to_text(&self, _: &mut Vm) -> Result<Text> {
        // SAFETY: script code may run.
        unsafe { self.to_text_unguarded() }
    }

    /// # Safety
    /// Script code may run now, or the conversion neither runs any nor throws.
    pub(crate) unsafe fn to_text_unguarded(&self) -> Result<Text> {
        // SAFETY: the value is live. The result is never a rope.
        Self::returned(unsafe { qjs::JS_ToString(context(), self.0) }).map(Text)
    }

    /// JavaScript's conversion to a number, which may run script code.
    #[inline]
    pub fn to_number(&self, _: &mut Vm) -> Result<f64> {
        if let Kind::Int(int) = self.kind() {
            return Ok(int.into());
        }
        let mut number = 0.0;
        // SAFETY: the value is live.
        succeeded(unsafe { qjs::JS_ToFloat64(context(), &mut number, self.0) }).map(|()| number)
    }

    /// Calls it as a function.
    #[inline]
    pub fn call(&self, _: &mut Vm, this: &Self, arguments: &[Self]) -> Result<Self> {
        let (count, first) = (arguments.len() as _, arguments.as_ptr().cast_mut().cast());
        // SAFETY: a `Value` is a `JSValue`, and `JS_Call` copies the arguments before it changes any.
        Self::returned(unsafe { qjs::JS_Call(context(), self.0, this.0, count, first) })
    }

    /// Calls it with `new`.
    pub fn construct(&self, _: &mut Vm, arguments: &[Self]) -> Result<Self> {
        let (count, first) = (arguments.len() as _, arguments.as_ptr().cast_mut().cast());
        // SAFETY: as in `call`.
        Self::returned(unsafe { qjs::JS_CallConstructor(context(), self.0, count, first) })
    }

    /// Reads a property, which may run script code.
    pub fn get(&self, _: &mut Vm, name: &Atom) -> Result<Self> {
        // SAFETY: the value and the atom are live.
        Self::returned(unsafe { qjs::JS_GetProperty(context(), self.0, name.0) })
    }

    /// Reads along a path such as `Array.prototype`.
    pub fn at(&self, vm: &mut Vm, path: &str) -> Result<Self> {
        path.split('.').try_fold(self.clone(), |it, name| it.get(vm, &Atom::named(name)?))
    }

    /// Assigns a property, which may run script code.
    pub fn set(&self, _: &mut Vm, name: &Atom, value: Self) -> Result<()> {
        // SAFETY: the value and the atom are live, and the new value's reference goes with it.
        succeeded(unsafe { qjs::JS_SetProperty(context(), self.0, name.0, value.into_raw()) })
    }
}

pub(crate) fn succeeded(status: i32) -> Result<()> {
    if status < 0 { Err(Stop::Thrown) } else { Ok(()) }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self(if value { qjs::JS_TRUE } else { qjs::JS_FALSE })
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self(qjs::JS_MKVAL(qjs::JS_TAG_INT, value))
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        let int = value as i32;
        if f64::from(int).to_bits() == value.to_bits() { int.into() } else { Self(qjs::__JS_NewFloat64(value)) }
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        i32::try_from(value).map_or_else(|_| Self::from(value as f64), Self::from)
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: a counted value points to something with a count.
        unsafe {
            if qjs::JS_VALUE_HAS_REF_COUNT(self.0) {
                *layout::ref_count(self.pointer::<u8>()) += 1;
            }
        }
        Self(self.0)
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a counted value points to something with a count, of which this is one.
        unsafe {
            if qjs::JS_VALUE_HAS_REF_COUNT(self.0) {
                let count = layout::ref_count(self.pointer::<u8>());
                if *count > 1 { *count -= 1 } else { qjs::JS_FreeValue(context(), self.0) }
            }
        }
    }
}

/// One reference to a property's name.
#[derive(PartialEq, Hash)]
#[repr(transparent)]
pub struct Atom(pub(crate) qjs::JSAtom, PhantomData<*mut qjs::JSContext>);

impl Atom {
    /// `toJSON`.
    pub const TO_JSON: &Self = &Self(qjs::JS_ATOM_toJSON as _, PhantomData);

    /// The name that a string or a symbol stands for. Declines what would need converting.
    pub fn of(key: &Value) -> Result<Self> {
        require(matches!(key.kind(), Kind::String | Kind::Symbol))?;
        // SAFETY: the value is live.
        Ok(Self(unsafe { qjs::JS_ValueToAtom(context(), key.0) }, PhantomData))
    }

    /// The name with this text.
    pub fn named(name: &str) -> Result<Self> {
        Self::of(&Text::from_utf8(name)?.0)
    }

    /// The name of an array's element.
    pub fn element(index: usize) -> Self {
        // SAFETY: it needs only the context.
        Self(unsafe { qjs::JS_NewAtomUInt32(context(), index as u32) }, PhantomData)
    }

    /// The index that it names, if that is below 2^31.
    pub fn small_index(&self) -> Option<u32> {
        (self.0 & layout::INTEGER_ATOM != 0).then_some(self.0 & !layout::INTEGER_ATOM)
    }

    /// Its string or symbol.
    pub fn to_value(&self) -> Result<Value> {
        // SAFETY: the atom is live.
        Value::returned(unsafe { qjs::JS_AtomToValue(context(), self.0) })
    }
}

impl Clone for Atom {
    fn clone(&self) -> Self {
        // SAFETY: the atom is live.
        Self(unsafe { qjs::JS_DupAtom(context(), self.0) }, PhantomData)
    }
}

impl Drop for Atom {
    fn drop(&mut self) {
        // SAFETY: this is one of the atom's references.
        unsafe { qjs::JS_FreeAtom(context(), self.0) };
    }
}
