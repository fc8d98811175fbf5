//! Rust closures as JavaScript functions, with no conversion of their arguments.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::slice;

use rquickjs::qjs;

use crate::{Result, Stop, Value, Vm, context, layout, require};

// From `libregexp.h`. It is the one way to QuickJS's own check of the stack.
unsafe extern "C" {
    fn lre_check_stack_overflow(context: *mut c_void, more_bytes: usize) -> bool;
}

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
pub fn function<F: Fn(&mut Vm, Call<'_>) -> Result<Value> + 'static>(
    name: &CStr,
    length: usize,
    body: F,
) -> Result<Value> {
    unsafe extern "C" fn run<F: Fn(&mut Vm, Call<'_>) -> Result<Value>>(
        context: *mut qjs::JSContext,
        this: qjs::JSValue,
        count: c_int,
        first: *mut qjs::JSValue,
        _: c_int,
        body: *mut c_void,
    ) -> qjs::JSValue {
        // QuickJS checks the stack before it calls any other kind of function. One of these can reach itself with no
        // other between, as the `toString` of its own `this`.
        // SAFETY: the context is live, and the message has no format specifiers.
        unsafe {
            if lre_check_stack_overflow(context.cast(), 0) {
                return qjs::JS_ThrowRangeError(context, c"Maximum call stack size exceeded".as_ptr());
            }
        }
        // SAFETY: QuickJS lends `count` arguments, and passes back the pointer that it was given below.
        let (body, arguments) = unsafe {
            (&*body.cast::<F>(), if count == 0 { &[] } else { slice::from_raw_parts(first.cast(), count as usize) })
        };
        // SAFETY: whoever calls a function must allow for script code.
        let vm = &mut unsafe { Vm::new() };
        body(vm, Call { this: &ManuallyDrop::new(Value(this)), arguments }).map_or(qjs::JS_EXCEPTION, Value::into_raw)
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

type Quick = fn(&mut Vm, Call<'_>) -> Result<Value>;
type Body = unsafe extern "C" fn(*mut qjs::JSContext, qjs::JSValue, c_int, *mut qjs::JSValue) -> qjs::JSValue;

thread_local! {
    static INTERCEPTED: [Cell<Option<(Quick, Body)>>; 2] = const { [const { Cell::new(None) }; 2] };
}

/// Has `quick` take the calls of a built-in constructor, with `new.target` as their `this`. Other objects point to a
/// constructor, so it is changed in place. A thread can do this once for each `SLOT`, 0 and 1.
pub fn intercept_calls<const SLOT: usize>(vm: &mut Vm, constructor: &Value, quick: Quick) -> Result<()> {
    unsafe extern "C" fn run<const SLOT: usize>(
        context: *mut qjs::JSContext,
        new_target: qjs::JSValue,
        count: c_int,
        first: *mut qjs::JSValue,
    ) -> qjs::JSValue {
        let (quick, original) = INTERCEPTED.with(|all| all[SLOT].get()).expect("it is set before the change");
        // SAFETY: QuickJS lends `count` arguments, and whoever calls a function must allow for script code.
        let (mut vm, arguments) =
            unsafe { (Vm::new(), if count == 0 { &[] } else { slice::from_raw_parts(first.cast(), count as usize) }) };
        match quick(&mut vm, Call { this: &ManuallyDrop::new(Value(new_target)), arguments }) {
            // SAFETY: this is the call that QuickJS would have made.
            Err(Stop::Declined) => unsafe { original(context, new_target, count, first) },
            outcome => outcome.map_or(qjs::JS_EXCEPTION, Value::into_raw),
        }
    }

    let object = constructor.object(vm)?;
    require(
        object.fields().class_id == layout::Object::CLASS_C_FUNCTION
            && INTERCEPTED.with(|all| all[SLOT].get().is_none()),
    )?;
    // SAFETY: the object is of this class.
    let function = unsafe { &mut (*object.0).data.function };
    // QuickJS calls a function of this kind with the signature of `Body`.
    require(function.kind == qjs::JSCFunctionEnum_JS_CFUNC_constructor_or_func as u8)?;
    let original = function.body.replace(run::<SLOT>);
    INTERCEPTED.with(|all| all[SLOT].set(original.map(|original| (quick, original))));
    Ok(())
}
