//! Rust closures as JavaScript functions, with no conversion of their arguments.

use std::ffi::{CStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::slice;

use rquickjs::qjs;

use super::{Result, Value, context};

/// What a function was called with.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// JavaScript's `this`.
    pub this: &'a Value,
    /// Those that were given.
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    /// `undefined` for one that was left out.
    #[inline]
    pub fn argument(self, index: usize) -> &'a Value {
        const MISSING: &Value = &Value::UNDEFINED;
        self.arguments.get(index).unwrap_or(MISSING)
    }
}

/// A function that runs `body`, which must give a value or throw.
pub fn function<F: Fn(Call<'_>) -> Result<Value> + 'static>(name: &CStr, length: usize, body: F) -> Result<Value> {
    unsafe extern "C" fn run<F: Fn(Call<'_>) -> Result<Value>>(
        _: *mut qjs::JSContext,
        this: qjs::JSValue,
        count: c_int,
        first: *mut qjs::JSValue,
        _: c_int,
        body: *mut c_void,
    ) -> qjs::JSValue {
        // SAFETY: QuickJS lends `count` arguments, and passes back the pointer that it was given below.
        let (body, arguments) = unsafe {
            (&*body.cast::<F>(), if count == 0 { &[] } else { slice::from_raw_parts(first.cast(), count as usize) })
        };
        body(Call { this: &ManuallyDrop::new(Value(this)), arguments }).map_or(qjs::JS_EXCEPTION, Value::into_raw)
    }

    unsafe extern "C" fn free<F>(body: *mut c_void) {
        // SAFETY: QuickJS calls this once, with the pointer that it was given below.
        drop(unsafe { Box::from_raw(body.cast::<F>()) });
    }

    let body = Box::into_raw(Box::new(body)).cast();
    // SAFETY: `run` and `free` are for this type of body.
    Value::returned(unsafe {
        qjs::JS_NewCClosure(context(), Some(run::<F>), name.as_ptr(), Some(free::<F>), length as _, 0, body)
    })
}
