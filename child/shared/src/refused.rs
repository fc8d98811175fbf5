//! When a resume may go past a call whose tool sent an error as its result, though such a call is `unknown`.
//!
//! `insert(C22, 90)` gives "CHECK constraint failed", and the script ends with those words. The model has read them, is
//! told that a resume will take the call as failed, and sends `insert(C22, 50)`. That word is what lets the new call run.
//! The guesses here only narrow where it is enough.

use crate::pattern;
use crate::protocol::{Answer, CallState};
use crate::text::excerpt;
use crate::wrapped::opened;

/// The script's error quotes no more of a result.
const QUOTED_CHARS: usize = 1000;

/// Whether the arguments may hold several jobs, of which those before the bad one were done: a list, rows, statements
/// or a file of them.
pub fn may_be_batch(input: &str) -> bool {
    let names_many =
        pattern!(r#"(?i)(csv|rows|lines|records|items|ids|recipients|files)":|\.([ct]sv|jsonl|ndjson|sql|zip)""#);
    names_many.is_match(&input[..input.floor_char_boundary(QUOTED_CHARS)])
        || input.split_once('[').is_some_and(|(_, rest)| rest.contains(','))
        || input.split(';').skip(1).any(|rest| !rest.trim_start().starts_with('"'))
        || input.split("),").skip(1).any(|rest| rest.trim_start_matches([' ', '\\', 'n']).starts_with('('))
}

/// The words of an error that came as a result, as they stand in the gist of a run's error.
pub fn error_in(answer: &Answer) -> Option<String> {
    if answer.state != CallState::Unknown || answer.is_disguised != Some(true) {
        return None;
    }
    // Data beside the text may tell of work. The run's error does not quote both, so such a call stays in doubt.
    let value = |text: &str| serde_json::from_str(text).map_or_else(|_| text.into(), opened);
    let data = answer.structured.as_deref().filter(|data| value(data) != value(&answer.text));
    Some(excerpt([&*answer.text, data.unwrap_or_default()].join(" ").trim(), QUOTED_CHARS))
}

/// Whether an error finds fault with the arguments, and has no sign of work that was done or lost.
fn blames_arguments(error: &str) -> bool {
    let blames = pattern!(concat!(
        r"(?i)constraint|violat|invalid|validation|malformed|mismatch|syntax|required|missing|duplicate|already exists",
        r"|not (found|allowed|valid|a valid)|no such|does not exist|unknown (column|field)|must (be|not|have)|cannot be",
        r"|too (long|large|short)|out of range|bad request|unprocessable",
    ));
    let tells_of_work = pattern!(concat!(
        r"(?i)time[ds]?.?out|deadline|connection|gateway|partial|response|\b\d+ (of|out of) \d+",
        r"|\b(but|after|however|some|succeeded|successfully|created|inserted|updated|deleted|sent|saved|committed)\b",
        r"|\b(wrote|written|imported|added|processed|applied|posted|so far)\b",
        // Those before it went through. Postgres points into a statement with `LINE 2:`.
        r"|\b(row|record|item|entry|statement|(?-i:[Ll]ine)) #?([2-9]|\d\d)",
        r#"|"(\w+ed|\w*(count|rows)\w*|done)": ?([1-9]|\[[^\]])"#,
    ));
    // The rest of one that was cut may say anything.
    error.len() < QUOTED_CHARS && blames.is_match(error) && !tells_of_work.is_match(error)
}

/// Of the calls that gave an error as their result, the one that ended the run with `last_error`, if it may count as
/// failed. Each comes with its error, and with whether it may be a batch.
pub fn the_refused<T>(calls: impl Iterator<Item = (T, String, bool)>, last_error: &str) -> Option<T> {
    let mut shown = calls.filter(|(_, error, _)| last_error.contains(error));
    let (call, error, is_batch) = shown.next()?;
    (shown.next().is_none() && !is_batch && blames_arguments(&error)).then_some(call)
}
