//! A locale's patterns for dates and times, and formatting by a pattern. `js/locale/pattern.js` joins the two.

use icu_calendar::AnyCalendarKind;
use icu_calendar::cal::{Buddhist, Gregorian, Persian};
use icu_datetime::FixedCalendarDateTimeFormatter;
use icu_datetime::fieldsets::builder::{DateFields, FieldSetBuilder};
use icu_datetime::fieldsets::enums::CompositeFieldSet;
use icu_datetime::options::{Length, TimePrecision, YearStyle};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_datetime::provider::pattern::GenericPatternItem;
use icu_datetime::provider::semantic_skeletons::DatetimePatternsGlueV1;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};
use icu_time::{DateTime, TimeZone, ZonedDateTime};
use rquickjs::{Ctx, Exception, Function, Result};
use writeable::TryWriteable;

use super::parts::Parts;
use super::tags::Tag;
use super::{OrRange, zone};

/// A day in 2024, so that a short date has a short year and no era.
const RECENT_MS: i64 = 1_720_000_000_000;

/// Runs `$body` with the locale's calendar. Each calendar adds its data to the binary, so these are only the three
/// that some locale uses unasked.
macro_rules! in_calendar {
    ($ctx:expr, $tag:expr, |$calendar:ident| $body:expr) => {
        match calendar_of($tag).as_str() {
            "gregory" => {
                let $calendar = Gregorian;
                $body
            }
            "buddhist" => {
                let $calendar = Buddhist;
                $body
            }
            "persian" => {
                let $calendar = Persian;
                $body
            }
            other => {
                Err(Exception::throw_range($ctx, &format!("The calendar {other:?} is not supported. Use \"gregory\".")))
            }
        }
    };
}

fn calendar_of(tag: &Tag) -> String {
    let usual = || match AnyCalendarKind::try_new((&tag.0).into()) {
        Ok(AnyCalendarKind::Buddhist) => "buddhist",
        Ok(AnyCalendarKind::Persian) => "persian",
        _ => "gregory",
    };
    tag.keyword("ca").unwrap_or_else(|| usual().into())
}

/// The name of the locale's calendar.
pub fn calendar(tag: Tag) -> String {
    calendar_of(&tag)
}

/// `fields` are letters of `YMDE` and then of `hms`. `year` is `auto`, `full` or `era`.
pub fn pattern(ctx: Ctx<'_>, tag: Tag, fields: String, length: String, year: String) -> Result<String> {
    let (date, time) = fields.split_at(fields.find('h').unwrap_or(fields.len()));
    let mut builder = FieldSetBuilder::new();
    builder.date_fields = DateFields::VALUES.iter().copied().find(|known| format!("{known:?}") == date);
    builder.time_precision =
        [None, Some(TimePrecision::Hour), Some(TimePrecision::Minute), Some(TimePrecision::Second)][time.len().min(3)];
    builder.length = Some(match length.as_str() {
        "long" => Length::Long,
        "medium" => Length::Medium,
        _ => Length::Short,
    });
    builder.year_style = date.contains('Y').then_some(match year.as_str() {
        "auto" => YearStyle::Auto,
        "era" => YearStyle::WithEra,
        _ => YearStyle::Full,
    });
    let field_set = builder.build_composite_datetime().or_range(&ctx)?;
    let sample = ZonedDateTime::from_epoch_milliseconds_and_utc_offset(RECENT_MS, UtcOffset::zero());
    in_calendar!(&ctx, &tag, |calendar| {
        let formatter = FixedCalendarDateTimeFormatter::try_new((&tag.0).into(), field_set).or_range(&ctx)?;
        Ok(formatter
            .format(&DateTime { date: sample.date.to_calendar(calendar), time: sample.time })
            .pattern()
            .to_string())
    })
}

/// The text and the numbered places of a pattern that joins others. `key` is ICU4X's, such as `ldt` or `mtz`.
pub fn glue(tag: Tag, key: String) -> Option<String> {
    let glue = tag.load::<DatetimePatternsGlueV1>(&icu_datetime::provider::Baked, &key)?.payload;
    let items = glue.get().pattern.items.iter().map(|item| match item {
        GenericPatternItem::Placeholder(number) => format!("{{{number}}}"),
        GenericPatternItem::Literal(character) => character.into(),
    });
    Some(items.collect())
}

/// A function from a time to a string or parts. An offset in seconds, if it is given one, overrides the zone's rules.
pub fn formatter<'js>(ctx: Ctx<'js>, tag: Tag, pattern: String, zone_name: Option<String>) -> Result<Function<'js>> {
    // Node and browsers put a plain space in a date, where Unicode's data has a narrow one.
    let pattern: DateTimePattern = pattern.replace('\u{202f}', " ").parse().or_range(&ctx)?;
    let rules = zone_name.as_deref().map(jiff::tz::TimeZone::get).transpose().or_range(&ctx)?;
    let id = zone_name.as_deref().map_or(TimeZone::UNKNOWN, TimeZone::from_iana_id);
    in_calendar!(&ctx, &tag, |calendar| {
        let mut names = FixedCalendarDateTimeNames::<_, CompositeFieldSet>::try_new((&tag.0).into()).or_range(&ctx)?;
        names.include_for_pattern(&pattern).or_range(&ctx)?;
        Function::new(ctx.clone(), move |ctx: Ctx<'js>, epoch_ms: i64, offset: Option<i32>, in_pieces: bool| {
            let seconds = offset.or_else(|| Some(zone::offset_at(rules.as_ref()?, epoch_ms))).unwrap_or(0);
            let offset = UtcOffset::try_from_seconds(seconds).or_range(&ctx)?;
            let local = ZonedDateTime::from_epoch_milliseconds_and_utc_offset(epoch_ms, offset);
            let named_at = ZoneNameTimestamp::from_epoch_seconds(epoch_ms.div_euclid(1000));
            let zone = id.with_offset(Some(offset)).with_zone_name_timestamp(named_at);
            let moment = ZonedDateTime { date: local.date.to_calendar(calendar), time: local.time, zone };
            let mut parts = Parts::default();
            let written = names.with_pattern_unchecked(&pattern).format(&moment).try_write_to_parts(&mut parts);
            written.or_range(&ctx)?.or_range(&ctx)?;
            parts.to_js(&ctx, in_pieces)
        })
    })
}
