//! Quicker versions of the built-in functions that data work spends its time in.
//!
//! Each takes the common case, and hands any other call to QuickJS's own function before it has done anything that a
//! script could notice. [`differential`] holds them to the same results.

#![forbid(unsafe_code)]

mod arrays;
mod collate;
mod dates;
mod difference;
pub mod differential;
mod json;
mod memory;
mod numbers;
mod objects;
mod regexp;
mod sort;
mod strings;

use std::cell::Cell;
use std::ffi::CStr;
use std::ops::Range;
use std::rc::Rc;

use codemode_quickjs::{Atom, Buffer, Caches, Call, Heap, Result, Stop, Value, Vm, require};
use rquickjs::Ctx;

use self::arrays::Arrays;
use self::collate::Collators;
pub use self::collate::collator;
use self::dates::Dates;
use self::regexp::RegExps;

const MIB: usize = 1 << 20;

/// How the built-ins are tuned.
pub struct Options {
    /// Building an automaton takes about as long as QuickJS needs to search this many units for each byte of the
    /// pattern, and for 256 bytes more. A pattern gets one when it has done, or is about to do, that much work.
    pub warm_up: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { warm_up: 32 }
    }
}

struct Shared {
    regexps: RegExps,
    json: json::Parser,
    collators: Collators,
    arrays: Arrays,
    dates: Dates,
    function_to_string: Value,
}

impl Caches for Shared {
    fn forget(&self, block: &Range<usize>) {
        self.regexps.forget(block);
    }

    fn shed(&self) {
        self.regexps.shed();
    }
}

thread_local! {
    /// It lasts as long as the context, which is never freed.
    static SHARED: Cell<Option<&'static Shared>> = const { Cell::new(None) };
}

fn shared() -> Result<&'static Shared> {
    SHARED.get().ok_or(Stop::Declined)
}

/// Replaces the built-ins of `ctx`, which must be this thread's only context to get them.
/// Its runtime must allocate from `heap`.
pub fn install(ctx: &Ctx<'_>, heap: Rc<Heap>, options: Options) -> rquickjs::Result<()> {
    memory::use_heap(heap.clone());
    let shared = codemode_quickjs::enter(ctx, move |vm, global| replace_all(vm, &global, &options));
    let shared = Box::leak(Box::new(shared.or(Err(rquickjs::Error::Exception))?));
    heap.inform(shared);
    SHARED.set(Some(shared));
    Ok(())
}

type Quick = fn(&mut Vm, Call<'_>) -> Result<Value>;

/// Each method's owner, its name, and what serves it.
const METHODS: [(&str, &CStr, Quick); 29] = [
    ("RegExp.prototype", c"exec", |vm, call| regexp::exec(&shared()?.regexps, vm, call)),
    ("RegExp.prototype", c"test", |vm, call| regexp::test(&shared()?.regexps, vm, call)),
    ("RegExp.prototype", c"[Symbol.match]", |vm, call| regexp::matches(&shared()?.regexps, vm, call)),
    ("RegExp.prototype", c"[Symbol.replace]", |vm, call| regexp::replace(&shared()?.regexps, vm, call)),
    ("RegExp.prototype", c"[Symbol.search]", |vm, call| regexp::search(&shared()?.regexps, vm, call)),
    ("RegExp.prototype", c"[Symbol.split]", |vm, call| regexp::split(&shared()?.regexps, vm, call)),
    ("String.prototype", c"includes", |_, call| strings::includes(call)),
    ("String.prototype", c"indexOf", |_, call| strings::index_of(call)),
    ("String.prototype", c"localeCompare", |vm, call| shared()?.collators.locale_compare(vm, call)),
    ("String.prototype", c"replace", |vm, call| strings::replace(vm, call, false)),
    ("String.prototype", c"replaceAll", |vm, call| strings::replace(vm, call, true)),
    ("String.prototype", c"split", |_, call| strings::split(call)),
    ("Array.prototype", c"sort", |vm, call| sort::sort(vm, call, &shared()?.function_to_string)),
    ("Array.prototype", c"toSorted", |vm, call| sort::to_sorted(vm, call, &shared()?.function_to_string)),
    ("Array.prototype", c"filter", |vm, call| shared()?.arrays.filter(vm, call)),
    ("Array.prototype", c"flatMap", |vm, call| shared()?.arrays.flat_map(vm, call)),
    ("Array.prototype", c"forEach", |vm, call| shared()?.arrays.for_each(vm, call)),
    ("Array.prototype", c"join", strings::join),
    ("Array.prototype", c"map", |vm, call| shared()?.arrays.map(vm, call)),
    ("Array.prototype", c"reduce", |vm, call| shared()?.arrays.reduce(vm, call)),
    ("Date.prototype", c"toISOString", |vm, call| shared()?.dates.to_iso_string(vm, call)),
    ("Object", c"entries", objects::entries),
    ("Object", c"fromEntries", |vm, call| objects::from_entries(&shared()?.arrays, vm, call)),
    ("Object", c"keys", objects::keys),
    ("Object", c"values", objects::values),
    ("JSON", c"parse", |_, call| shared()?.json.parse(call)),
    ("JSON", c"stringify", json::stringify),
    ("globalThis", c"parseFloat", |_, call| numbers::decimal(call)),
    ("globalThis", c"parseInt", |_, call| numbers::integer(call)),
];

fn replace_all(vm: &mut Vm, global: &Value, options: &Options) -> Result<Shared> {
    for (owner, name, quick) in METHODS {
        let key = match name.to_str().unwrap_or_default() {
            symbol if symbol.starts_with('[') => Atom::of(&global.at(vm, symbol.trim_matches(['[', ']']))?)?,
            name => Atom::named(name)?,
        };
        let owner = global.at(vm, owner)?;
        let original = owner.get(vm, &key)?;
        let length = original.get(vm, &Atom::named("length")?)?.index_or(0)?;
        let either = move |vm: &mut Vm, call: Call<'_>| match quick(vm, call) {
            Err(Stop::Declined) => original.call(vm, call.this, call.arguments),
            outcome => outcome,
        };
        owner.set(vm, &key, codemode_quickjs::function(name, length, either)?)?;
    }
    let number = global.at(vm, "Number")?;
    for name in ["parseFloat", "parseInt"] {
        let function = global.at(vm, name)?;
        number.set(vm, &Atom::named(name)?, function)?;
    }
    codemode_quickjs::intercept_calls::<0>(vm, &number, |_, call| {
        require(call.this.is_undefined()).and_then(|()| numbers::decimal(call))
    })?;
    let date = global.at(vm, "Date")?;
    codemode_quickjs::intercept_calls::<1>(vm, &date, |vm, call| shared()?.dates.now(vm, call))?;
    let regexp = global.at(vm, "RegExp")?;
    let regexps = RegExps::new(vm, regexp, options.warm_up)?;
    let (arrays, dates) = (Arrays::new(vm, global)?, Dates::new(vm, &date)?);
    keep_common_shapes(vm, global)?;
    let function_to_string = global.at(vm, "Function.prototype.toString")?;
    Ok(Shared {
        regexps,
        arrays,
        dates,
        function_to_string,
        json: json::Parser::default(),
        collators: Collators::default(),
    })
}

/// QuickJS drops a shape with the last object that has it. These are made and dropped by the thousand: a date, the
/// iterator of each loop and spread, and a function that has its `length` but not yet its `name`.
fn keep_common_shapes(vm: &mut Vm, global: &Value) -> Result<()> {
    let none = Value::new_array(Buffer::default())?;
    let iterator = none.at(vm, "values")?.call(vm, &none, &[])?;
    let length = Value::new_object([(Atom::named("configurable")?, true.into())])?;
    let create = global.at(vm, "Object.create")?;
    for arguments in [
        [global.at(vm, "Date.prototype")?, Value::UNDEFINED],
        [iterator.at(vm, "__proto__")?, Value::UNDEFINED],
        [global.at(vm, "Function.prototype")?, Value::new_object([(Atom::named("length")?, length)])?],
    ] {
        std::mem::forget(create.call(vm, &Value::UNDEFINED, &arguments)?);
    }
    Ok(())
}

/// Gives `localeCompare` the function that turns its last two arguments into a `compare` function.
pub fn set_compare_source(source: rquickjs::Function<'_>) {
    if let Ok(shared) = shared() {
        shared.collators.source.get_or_init(|| Value::from_js(&source));
    }
}

/// Gives `Date` the function that makes the present date, from `new.target`.
pub fn set_date_source(source: rquickjs::Function<'_>) {
    if let Ok(shared) = shared() {
        shared.dates.source.get_or_init(|| Value::from_js(&source));
    }
}

/// The first integer that `JSON.parse` has rounded, as it was written.
pub fn rounded_integer() -> Option<String> {
    Some(shared().ok()?.json.rounded()?.to_string())
}

/// `JSON.parse` for text that Rust holds.
pub fn parse_json<'js>(ctx: &Ctx<'js>, json: &str) -> rquickjs::Result<rquickjs::Value<'js>> {
    match shared().and_then(|shared| shared.json.parse_str(json)) {
        Ok(value) => Ok(value.into_js(ctx)),
        Err(_) => ctx.json_parse(json),
    }
}
