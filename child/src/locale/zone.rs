//! Time zones. Their rules are built in, since a script's process can open no file.

use std::sync::OnceLock;

use icu_time::zone::iana::IanaParserExtended;
use jiff::Timestamp;
use jiff::tz::TimeZone;

static LOCAL: OnceLock<String> = OnceLock::new();

/// Notes the name of the system's zone. Call it while `TZ` and the files are still within reach.
pub fn note_local_zone() {
    let setting = std::env::var("TZ").ok();
    let Some(path) = setting.or_else(|| Some(std::fs::read_link("/etc/localtime").ok()?.to_str()?.into())) else {
        return;
    };
    LOCAL.get_or_init(|| path.rsplit("zoneinfo/").next().unwrap_or(&path).trim_start_matches(':').to_owned());
}

/// The system's zone, if it has an IANA name.
pub fn local() -> Option<String> {
    name(LOCAL.get()?.clone())
}

/// An IANA name in its proper case, or `None` if there is no such zone.
pub fn name(given: String) -> Option<String> {
    TimeZone::get(&given).ok()?.iana_name().map(str::to_owned)
}

/// One name for each zone of a place, sorted.
pub fn names() -> Vec<&'static str> {
    let zones = IanaParserExtended::new().iter().map(|zone| zone.canonical);
    let mut names: Vec<_> = zones.filter(|name| name.contains('/') && !name.starts_with("Etc/")).collect();
    names.sort_unstable();
    names
}

/// Seconds east of UTC. A `Date` reaches further than the rules do, so past their ends the nearest holds.
pub fn offset_at(zone: &TimeZone, epoch_ms: i64) -> i32 {
    let nearest = if epoch_ms < 0 { Timestamp::MIN } else { Timestamp::MAX };
    zone.to_offset(Timestamp::from_millisecond(epoch_ms).unwrap_or(nearest)).seconds()
}
