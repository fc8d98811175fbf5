//! The smaller services of `Intl`, each one call into ICU4X.

use fixed_decimal::Decimal;
use icu_casemap::CaseMapper;
use icu_experimental::displaynames::multi::{LanguageDisplayNames, RegionDisplayNames};
use icu_experimental::displaynames::{DisplayNamesOptions, Style};
use icu_experimental::relativetime::options::Numeric;
use icu_experimental::relativetime::{RelativeTimeFormatter as Relative, RelativeTimeFormatterOptions};
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use icu_plurals::{PluralCategory, PluralRuleType, PluralRules};
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use rquickjs::{Ctx, Exception, Function, Result, Value};

use super::OrRange;
use super::parts::Parts;
use super::tags::Tag;

/// By the rules of the locale's language, as for the Turkish dotless i.
pub fn change_case(Tag(locale): Tag, text: String, to_upper: bool) -> String {
    let cases = CaseMapper::new();
    if to_upper { cases.uppercase_to_string(&text, &locale.id) } else { cases.lowercase_to_string(&text, &locale.id) }
        .into()
}

/// The name of a region or a language, or `None` for a code that has none.
pub fn display_name(Tag(locale): Tag, is_region: bool, is_short: bool, code: String) -> Option<String> {
    let mut options = DisplayNamesOptions::default();
    options.style = is_short.then_some(Style::Short);
    if is_region {
        RegionDisplayNames::try_new((&locale).into(), options).ok()?.of(code.parse().ok()?).map(str::to_owned)
    } else {
        LanguageDisplayNames::try_new((&locale).into(), options).ok()?.of(code.parse().ok()?).map(str::to_owned)
    }
}

/// Gives parts.
pub fn list<'js>(
    ctx: Ctx<'js>,
    Tag(locale): Tag,
    kind: String,
    style: String,
    items: Vec<String>,
) -> Result<Value<'js>> {
    let new = match kind.as_str() {
        "disjunction" => ListFormatter::try_new_or,
        "unit" => ListFormatter::try_new_unit,
        _ => ListFormatter::try_new_and,
    };
    let length = match style.as_str() {
        "short" => ListLength::Short,
        "narrow" => ListLength::Narrow,
        _ => ListLength::Wide,
    };
    let formatter = new((&locale).into(), ListFormatterOptions::default().with_length(length)).or_range(&ctx)?;
    Parts::of(&formatter.format(items.iter())).to_js(&ctx, true)
}

fn plural_rules(ctx: &Ctx<'_>, Tag(locale): Tag, is_ordinal: bool) -> Result<PluralRules> {
    let kind = if is_ordinal { PluralRuleType::Ordinal } else { PluralRuleType::Cardinal };
    PluralRules::try_new((&locale).into(), kind.into()).or_range(ctx)
}

fn category_name(category: PluralCategory) -> String {
    format!("{category:?}").to_lowercase()
}

/// `digits` are the number as it is shown, since "1" and "1.0" differ.
pub fn plural(ctx: Ctx<'_>, tag: Tag, is_ordinal: bool, digits: String) -> Result<String> {
    let number: Decimal = digits.parse().or_range(&ctx)?;
    Ok(category_name(plural_rules(&ctx, tag, is_ordinal)?.category_for(&number)))
}

/// Those that the locale has.
pub fn plural_categories(ctx: Ctx<'_>, tag: Tag, is_ordinal: bool) -> Result<Vec<String>> {
    Ok(plural_rules(&ctx, tag, is_ordinal)?.categories().map(category_name).collect())
}

/// A function from a signed count to parts. There is only the long style: the data for the other two holds so many
/// pointers that relocating them would add a twentieth to the start of every script.
pub fn relative_time<'js>(ctx: Ctx<'js>, Tag(locale): Tag, unit: String, uses_words: bool) -> Result<Function<'js>> {
    let new = match unit.as_str() {
        "second" => Relative::try_new_long_second,
        "minute" => Relative::try_new_long_minute,
        "hour" => Relative::try_new_long_hour,
        "day" => Relative::try_new_long_day,
        "week" => Relative::try_new_long_week,
        "month" => Relative::try_new_long_month,
        "quarter" => Relative::try_new_long_quarter,
        "year" => Relative::try_new_long_year,
        _ => return Err(Exception::throw_range(&ctx, &format!("{unit:?} is no unit of time from second to year"))),
    };
    let numeric = if uses_words { Numeric::Auto } else { Numeric::Always };
    let formatter =
        new((&locale).into(), RelativeTimeFormatterOptions::default().with_numeric(numeric)).or_range(&ctx)?;
    Function::new(ctx, move |ctx: Ctx<'js>, digits: String| {
        Parts::of(&formatter.format(digits.parse().or_range(&ctx)?)).to_js(&ctx, true)
    })
}

/// The offset at which each segment ends, in UTF-16 units. There are no dictionaries for scripts without spaces.
pub fn segments(granularity: String, text: String) -> Vec<usize> {
    let units: Vec<u16> = text.encode_utf16().collect();
    match granularity.as_str() {
        "word" => {
            WordSegmenter::new_for_non_complex_scripts(Default::default()).segment_utf16(&units).skip(1).collect()
        }
        "sentence" => SentenceSegmenter::new(Default::default()).segment_utf16(&units).skip(1).collect(),
        _ => GraphemeClusterSegmenter::new().segment_utf16(&units).skip(1).collect(),
    }
}
