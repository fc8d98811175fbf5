//! Locale tags, and the data that a locale has.

use icu_datetime::provider::names::DatetimeNamesWeekdayV1;
use icu_datetime::provider::semantic_skeletons::marker_attrs;
use icu_decimal::provider::DecimalSymbolsV1;
use icu_locale::{Locale, LocaleCanonicalizer, LocaleExpander};
use icu_provider::prelude::*;
use rquickjs::{Ctx, FromJs, Value};

use super::OrRange;

/// A locale as an argument.
pub struct Tag(pub Locale);

impl<'js> FromJs<'js> for Tag {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        String::from_js(ctx, value)?.parse().map(Self).or_range(ctx)
    }
}

impl Tag {
    /// One entry of ICU4X's data for this locale, or for the nearest one that has it.
    pub fn load<M: DataMarker>(&self, source: &impl DataProvider<M>, attributes: &str) -> Option<DataResponse<M>> {
        let locale = M::make_locale((&self.0).into());
        let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
        let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &locale);
        let mut metadata = DataRequestMetadata::default();
        metadata.silent = true;
        source.load(DataRequest { id, metadata }).ok()
    }

    /// The value of an extension such as `-u-nu-arab`.
    pub fn keyword(&self, key: &str) -> Option<String> {
        self.0.extensions.unicode.keywords.get(&key.parse().ok()?).map(ToString::to_string)
    }
}

/// `None` for text that is no tag.
pub fn canonical(text: String) -> Option<String> {
    let mut locale: Locale = text.parse().ok()?;
    LocaleCanonicalizer::new_common().canonicalize(&mut locale);
    Some(locale.to_string())
}

/// Every language that ICU4X knows has its own names for the days.
pub fn has_data(tag: Tag) -> bool {
    let days = tag.load::<DatetimeNamesWeekdayV1>(&icu_datetime::provider::Baked, marker_attrs::WIDE_STR);
    !tag.0.id.language.is_unknown() && days.is_some_and(|days| !is_from_root(&days.metadata))
}

/// Whether the data is what ICU4X gives where a language has none.
pub fn is_from_root(found: &DataResponseMetadata) -> bool {
    found.locale.is_some_and(|locale| locale.is_unknown())
}

/// Adds the likely script and region, or removes them.
pub fn likely(Tag(mut locale): Tag, adds: bool) -> String {
    let expander = LocaleExpander::new_common();
    let _ = if adds { expander.maximize(&mut locale.id) } else { expander.minimize(&mut locale.id) };
    locale.to_string()
}

/// The name of the digits that the locale writes with.
pub fn numbering_system(tag: Tag) -> Option<String> {
    tag.keyword("nu").or_else(|| {
        Some(tag.load::<DecimalSymbolsV1>(&icu_decimal::provider::Baked, "")?.payload.get().numsys().into())
    })
}
