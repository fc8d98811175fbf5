//! Reads what Python prints for the values of a database row. Dates, times and intervals become ISO 8601 text.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::data::values::is_decimal;

/// A number holds this many digits exactly.
const EXACT_DIGITS: usize = 15;
/// No such value is longer, and a search to the end of the text would be made at each bracket.
const ARGUMENT_BYTES: usize = 4096;

/// What stands between the bracket that `text` starts with and its partner.
pub fn arguments(text: &str) -> Option<&str> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let end = text.bytes().take(ARGUMENT_BYTES).take_while(|&byte| byte != b'\n').position(|byte| {
        match quote {
            Some(_) if is_escaped || byte == b'\\' => is_escaped = !is_escaped,
            Some(opening) => quote = (byte != opening).then_some(opening),
            None if matches!(byte, b'\'' | b'"') => quote = Some(byte),
            None => depth += i32::from(byte == b'(') - i32::from(byte == b')'),
        }
        depth == 0
    })?;
    text.get(1..end)
}

/// The JSON5 for `name(inside)`.
pub fn literal(name: &str, inside: &str) -> Option<String> {
    match name.rsplit('.').next()? {
        "Decimal" | "float64" | "int64" => {
            let digits = inside.trim_matches('\'');
            let is_exact = is_decimal(digits) && digits.trim_matches(['0', '.', '-']).len() <= EXACT_DIGITS;
            Some(if is_exact { digits } else { inside }.to_owned())
        }
        "UUID" | "ObjectId" | "Timestamp" | "PosixPath" => Some(inside.to_owned()),
        class if class.starts_with("IPv4") || class.starts_with("IPv6") => Some(inside.to_owned()),
        "set" if inside.is_empty() => Some("[]".into()),
        // Each is read by a call of its own, so one within another could use up the stack.
        "Range" if !inside.to_lowercase().contains("range") => range(inside),
        "Multirange" if !inside.contains("Multirange") => {
            Some(super::rewrite::value(inside, 0).ok().filter(|(_, end)| *end == inside.len())?.0)
        }
        "timedelta" => Some(format!("'{}'", interval(inside)?)),
        class @ ("date" | "time" | "datetime") => Some(format!("'{}'", moment(class, inside)?)),
        _ => None,
    }
}

/// Of psycopg's `1, 5, '[)'`.
fn range(arguments: &str) -> Option<String> {
    if arguments == "empty=True" {
        return Some("{empty:true}".to_owned());
    }
    let bound = |start| super::rewrite::value(arguments, start).ok();
    let (lower, end) = bound(0).filter(|(_, end)| arguments[*end..].starts_with(", "))?;
    let (upper, end) = bound(end + 2)?;
    Some(format!("{{lower:{lower},upper:{upper},bounds:{}}}", arguments[end..].strip_prefix(", ")?))
}

/// Of `days=-1, seconds=82800`, or `0`.
fn interval(arguments: &str) -> Option<SignedDuration> {
    arguments.split(", ").filter(|part| *part != "0").try_fold(SignedDuration::ZERO, |sum, part| {
        let (unit, count) = part.split_once('=')?;
        let count = i64::from(count.parse::<i32>().ok()?);
        sum.checked_add(match unit {
            "days" => SignedDuration::from_hours(count * 24),
            "seconds" => SignedDuration::from_secs(count),
            "microseconds" => SignedDuration::from_micros(count),
            _ => return None,
        })
    })
}

fn moment(class: &str, arguments: &str) -> Option<String> {
    // Of an hour that a clock goes through twice, `fold=1` is the second.
    let (is_second, arguments) = (arguments.contains(", fold=1"), arguments.replace(", fold=1", ""));
    let (numbers, zone) = arguments.split_once(", tzinfo=").unwrap_or((&arguments, ""));
    let given = numbers.split(',').map(|number| number.trim().parse().ok());
    let date_of_time = (class == "time").then_some([Some(1970), Some(1), Some(1)]).into_iter().flatten();
    let numbers: Vec<u32> = date_of_time.chain(given).collect::<Option<_>>()?;
    let [year, month, day, hour, minute, second, micro] =
        std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0));
    let fraction = if micro > 0 { format!(".{micro:06}") } else { String::new() };
    let (date, time) =
        (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}{fraction}"));
    let suffix = match zone {
        "" => String::new(),
        _ => match offset(zone, format!("{date}T{time}").parse().ok()?, is_second)? {
            0 => "Z".to_owned(),
            seconds if seconds % 60 != 0 => return None,
            seconds => format!(
                "{}{:02}:{:02}",
                if seconds < 0 { '-' } else { '+' },
                seconds.abs() / 3600,
                seconds.abs() / 60 % 60
            ),
        },
    };
    Some(match class {
        "date" => date,
        "time" => format!("{time}{suffix}"),
        _ => format!("{date}T{time}{suffix}"),
    })
}

/// In seconds.
fn offset(zone: &str, local: DateTime, is_second: bool) -> Option<i64> {
    if matches!(zone, "datetime.timezone.utc" | "datetime.UTC" | "tzutc()" | "<UTC>" | "TzInfo(UTC)" | "TzInfo(0)") {
        return Some(0);
    }
    if let Some(rest) = zone.strip_prefix("datetime.timezone(datetime.timedelta") {
        return Some(interval(arguments(rest)?)?.as_secs());
    }
    let zone = TimeZone::get(zone.strip_prefix("zoneinfo.ZoneInfo(key='")?.strip_suffix("')")?).ok()?;
    let both = zone.to_ambiguous_timestamp(local);
    Some(zone.to_offset(if is_second { both.later() } else { both.earlier() }.ok()?).seconds().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_of_a_row_keep_their_meaning() {
        let oslo = "tzinfo=zoneinfo.ZoneInfo(key='Europe/Oslo')";
        for (name, inside, json5) in [
            ("datetime.time", "9, 30", "'09:30:00'"),
            ("datetime.time", "9, 30, 1, 5, tzinfo=datetime.timezone.utc", "'09:30:01.000005Z'"),
            ("datetime.timedelta", "days=1, seconds=90", "'PT24H1M30S'"),
            ("datetime.timedelta", "days=-1, seconds=82800", "'-PT1H'"),
            ("datetime.timedelta", "0", "'PT0S'"),
            ("datetime.datetime", &format!("2026, 10, 25, 2, 30, {oslo}"), "'2026-10-25T02:30:00+02:00'"),
            ("datetime.datetime", &format!("2026, 10, 25, 2, 30, fold=1, {oslo}"), "'2026-10-25T02:30:00+01:00'"),
            (
                "datetime.datetime",
                "2026, 1, 2, 3, 4, tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=73800), 'NST')",
                "'2026-01-02T03:04:00-03:30'",
            ),
            ("Range", "datetime.date(2026, 1, 2), None, '[)'", "{lower:'2026-01-02',upper:null,bounds:'[)'}"),
            (
                "Multirange",
                "[Range(-1, 2.5, '[)'), Range(empty=True)]",
                "[{lower:-1,upper:2.5,bounds:'[)'}, {empty:true}]",
            ),
            ("IPv4Network", "'10.0.0.0/8'", "'10.0.0.0/8'"),
        ] {
            assert_eq!(literal(name, inside).as_deref(), Some(json5), "{inside}");
        }
        assert_eq!(arguments(r#"("it's (", '\')'), 1)"#), Some(r#""it's (", '\')'"#));
        assert_eq!(literal("datetime.datetime", "2026, 1, 1, 0, 0, tzinfo=Mine()"), None);
    }
}
