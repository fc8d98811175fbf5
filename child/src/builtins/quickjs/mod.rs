//! Direct access to QuickJS's values. Its public API copies every string that it hands out or takes in.
//!
//! All of the `unsafe` that the built-ins need is here. It rests on three rules:
//!
//! - A thread has at most one context, given to [`enter`], and that context is never freed.
//! - The structs in `layout` match the pinned QuickJS.
//! - What an [`Object`] lends is used only until script code next runs, since that code may change the object.

mod buffer;
mod function;
mod layout;
mod object;
mod prefetch;
mod regexp;
mod template;
mod text;
mod value;

use std::cell::Cell;
use std::ptr;

use rquickjs::{Ctx, qjs};

pub use self::buffer::Buffer;
pub use self::function::{Call, function, intercept_calls};
pub use self::object::{Class, Object, Snapshot};
pub use self::prefetch::prefetch;
pub use self::regexp::{Bytecode, Flags, RegExp, Slot};
pub use self::template::Template;
pub use self::text::{Text, TextBuilder, Units};
pub use self::value::{Atom, Kind, Value};

/// Why a built-in gave no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The case is left to QuickJS's own function. Nothing that a script could notice has happened yet.
    Declined,
    /// An exception is pending in the context.
    Thrown,
}

/// A value, or why there is none.
pub type Result<T> = std::result::Result<T, Stop>;

/// Declines unless the condition holds.
pub fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(Stop::Declined) }
}

thread_local! {
    static CONTEXT: Cell<*mut qjs::JSContext> = const { Cell::new(ptr::null_mut()) };
}

/// Makes `ctx` this thread's context, and keeps it alive for good.
pub fn enter(ctx: &Ctx<'_>) {
    assert!(context().is_null(), "a thread has one context");
    CONTEXT.set(ctx.as_raw().as_ptr());
    std::mem::forget(ctx.clone());
}

fn context() -> *mut qjs::JSContext {
    CONTEXT.get()
}
