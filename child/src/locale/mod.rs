//! The native halves of `Intl` and the locale methods, over ICU4X. `js/locale/native.d.ts` gives their types.
//!
//! The JavaScript side checks the options and fills in their defaults, as ECMA-402 describes.

mod affixes;
mod date;
mod number;
mod parts;
mod tags;
mod words;
mod zone;

use rquickjs::function::Func;
use rquickjs::{Ctx, Exception, Object, Result};

pub use self::zone::note_local_zone;

/// The object of `js/locale/native.js`.
pub fn functions<'js>(ctx: Ctx<'js>) -> Result<Object<'js>> {
    let icu = Object::new(ctx)?;
    icu.set("canonicalTag", Func::from(tags::canonical))?;
    icu.set("hasLocale", Func::from(tags::has_data))?;
    icu.set("likelyTag", Func::from(tags::likely))?;
    icu.set("numberingSystem", Func::from(tags::numbering_system))?;
    icu.set("currencyDigits", Func::from(affixes::currency_digits))?;
    icu.set("numberFormatter", Func::from(number::formatter))?;
    icu.set("calendar", Func::from(date::calendar))?;
    icu.set("datePattern", Func::from(date::pattern))?;
    icu.set("gluePattern", Func::from(date::glue))?;
    icu.set("dateFormatter", Func::from(date::formatter))?;
    icu.set("zoneName", Func::from(zone::name))?;
    icu.set("localZone", Func::from(zone::local))?;
    icu.set("zoneNames", Func::from(zone::names))?;
    icu.set("changeCase", Func::from(words::change_case))?;
    icu.set("displayName", Func::from(words::display_name))?;
    icu.set("list", Func::from(words::list))?;
    icu.set("plural", Func::from(words::plural))?;
    icu.set("pluralCategories", Func::from(words::plural_categories))?;
    icu.set("relativeTime", Func::from(words::relative_time))?;
    icu.set("segments", Func::from(words::segments))?;
    Ok(icu)
}

/// Turns what ICU4X refuses into a `RangeError`.
trait OrRange<T> {
    fn or_range(self, ctx: &Ctx<'_>) -> Result<T>;
}

impl<T, E: std::fmt::Display> OrRange<T> for std::result::Result<T, E> {
    fn or_range(self, ctx: &Ctx<'_>) -> Result<T> {
        self.map_err(|error| Exception::throw_range(ctx, &error.to_string()))
    }
}
