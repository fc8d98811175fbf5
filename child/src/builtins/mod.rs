//! Quicker versions of the built-in functions that data work spends its time in.
//!
//! Each takes the common case, and hands any other call to QuickJS's own function before it has done anything that a
//! script could notice. `engine::differential` holds them to the same results.

mod collate;
mod json;
mod memory;
mod numbers;
mod quickjs;
mod regexp;
mod remainder;
mod sort;
mod strings;

use std::cell::Cell;
use std::ffi::CStr;
use std::ops::Range;
use std::rc::Rc;

use rquickjs::Ctx;

use self::collate::Collators;
pub(crate) use self::collate::collator;
pub(crate) use self::memory::Budget;
use self::quickjs::{Atom, Call, Result, Stop, Value};
use self::regexp::RegExps;

/// How the built-ins are tuned.
pub(crate) struct Options {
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
}

thread_local! {
    /// It lasts as long as the context, which is never freed.
    static SHARED: Cell<Option<&'static Shared>> = const { Cell::new(None) };
}

fn shared() -> Result<&'static Shared> {
    SHARED.get().ok_or(Stop::Declined)
}

/// Replaces the built-ins of `ctx`, which must be this thread's only context to get them.
/// Its allocator must call [`forget`].
pub(crate) fn install(ctx: &Ctx<'_>, budget: Rc<dyn Budget>, options: &Options) -> rquickjs::Result<()> {
    quickjs::enter(ctx);
    memory::use_budget(budget);
    replace_all(&Value::from_js(&ctx.globals()), options).or(Err(rquickjs::Error::Exception))
}

fn replace_all(global: &Value, options: &Options) -> Result<()> {
    let at = |path: &str| path.split('.').try_fold(global.clone(), |owner, name| owner.get(&Atom::named(name)?));
    let (regexp, string, array) = (at("RegExp.prototype")?, at("String.prototype")?, at("Array.prototype")?);
    let replace_method = |owner: &Value, name: &CStr, quick: fn(Call<'_>) -> Result<Value>| {
        let key = match name.to_str().unwrap_or_default() {
            symbol if symbol.starts_with('[') => Atom::of(&at(symbol.trim_matches(['[', ']']))?),
            name => Atom::named(name)?,
        };
        let original = owner.get(&key)?;
        let length = original.get(&Atom::named("length")?)?.index_or(0)?;
        let either = move |call: Call<'_>| match quick(call) {
            Err(Stop::Declined) => original.call(call.this, call.arguments),
            outcome => outcome,
        };
        owner.set(&key, quickjs::function(name, length, either)?)
    };
    replace_method(&regexp, c"exec", |call| regexp::exec(&shared()?.regexps, call))?;
    replace_method(&regexp, c"test", |call| regexp::test(&shared()?.regexps, call))?;
    replace_method(&regexp, c"[Symbol.match]", |call| regexp::matches(&shared()?.regexps, call))?;
    replace_method(&regexp, c"[Symbol.replace]", |call| regexp::replace(&shared()?.regexps, call))?;
    replace_method(&regexp, c"[Symbol.search]", |call| regexp::search(&shared()?.regexps, call))?;
    replace_method(&regexp, c"[Symbol.split]", |call| regexp::split(&shared()?.regexps, call))?;
    replace_method(&string, c"includes", strings::includes)?;
    replace_method(&string, c"indexOf", strings::index_of)?;
    replace_method(&string, c"localeCompare", |call| shared()?.collators.locale_compare(call))?;
    replace_method(&string, c"replace", |call| strings::replace(call, false))?;
    replace_method(&string, c"replaceAll", |call| strings::replace(call, true))?;
    replace_method(&string, c"split", strings::split)?;
    replace_method(&array, c"sort", sort::sort)?;
    replace_method(&array, c"toSorted", sort::to_sorted)?;
    replace_method(&at("JSON")?, c"parse", |call| shared()?.json.parse(call))?;
    replace_method(&at("JSON")?, c"stringify", json::stringify)?;
    replace_method(global, c"parseFloat", numbers::decimal)?;
    replace_method(global, c"parseInt", numbers::integer)?;
    let number = at("Number")?;
    for name in ["parseFloat", "parseInt"] {
        number.set(&Atom::named(name)?, at(name)?)?;
    }
    quickjs::intercept_calls(&number, numbers::decimal)?;
    let regexps = RegExps::new(at("RegExp")?, options.warm_up)?;
    SHARED.set(Some(Box::leak(Box::new(Shared {
        regexps,
        json: json::Parser::default(),
        collators: Collators::default(),
    }))));
    Ok(())
}

/// Gives `localeCompare` the function that turns its last two arguments into a `compare` function.
pub(crate) fn set_compare_source(source: rquickjs::Function<'_>) {
    if let Ok(shared) = shared() {
        shared.collators.source.get_or_init(|| Value::from_js(&source));
    }
}

/// `JSON.parse` for text that Rust holds.
pub(crate) fn parse_json<'js>(ctx: &Ctx<'js>, json: &str) -> rquickjs::Result<rquickjs::Value<'js>> {
    match shared().and_then(|shared| shared.json.parse_str(json)) {
        Ok(value) => Ok(value.into_js(ctx)),
        Err(_) => ctx.json_parse(json),
    }
}

/// Says that a block of the script's heap is being freed or moved, so that nothing is remembered about a text in it.
#[inline]
pub(crate) fn forget(block: &Range<usize>) {
    if let Ok(shared) = shared() {
        shared.regexps.forget(block);
    }
}

/// Frees the caches, because the heap is full. It calls nothing of QuickJS, so the allocator may call it.
pub(crate) fn shed() {
    if let Ok(shared) = shared() {
        shared.regexps.shed();
    }
}
