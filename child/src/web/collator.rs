//! Collation for `localeCompare` and `Intl.Collator`.

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{Collator, CollatorPreferences};
use icu_locale_core::Locale;
use rquickjs::{Ctx, Function, Object, Result, String as JsString};

/// A function that orders two strings, or `None` for a locale that ICU cannot read. `options` are already checked.
pub fn comparer<'js>(ctx: Ctx<'js>, locale: String, options: Object<'js>) -> Result<Option<Function<'js>>> {
    let Ok(locale) = Locale::try_from_str(&locale) else { return Ok(None) };
    let word = |name| options.get::<_, Option<String>>(name);
    let flag = |name| options.get::<_, Option<bool>>(name);

    let mut preferences = CollatorPreferences::from(&locale);
    if let Some(numeric) = flag("numeric")? {
        preferences.numeric_ordering =
            Some(if numeric { CollationNumericOrdering::True } else { CollationNumericOrdering::False });
    }
    if let Some(case) = word("caseFirst")? {
        preferences.case_first = Some(match case.as_str() {
            "upper" => CollationCaseFirst::Upper,
            "lower" => CollationCaseFirst::Lower,
            _ => CollationCaseFirst::False,
        });
    }

    let mut settings = CollatorOptions::default();
    (settings.strength, settings.case_level) = match word("sensitivity")?.as_deref() {
        Some("base") => (Some(Strength::Primary), None),
        Some("accent") => (Some(Strength::Secondary), None),
        Some("case") => (Some(Strength::Primary), Some(CaseLevel::On)),
        _ => (Some(Strength::Tertiary), None),
    };
    settings.alternate_handling = flag("ignorePunctuation")?
        .map(|ignore| if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });

    let Ok(collator) = Collator::try_new(preferences, settings) else { return Ok(None) };
    let compare = move |left: JsString<'js>, right: JsString<'js>| -> Result<i32> {
        Ok(collator.compare_utf8(left.to_cstring()?.as_bytes(), right.to_cstring()?.as_bytes()) as i32)
    };
    Function::new(ctx, compare).map(Some)
}
