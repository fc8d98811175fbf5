//! Finds the data in a text that may also hold prose. It never settles for a part of a broken value.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::rewrite::{self, comment_length};
use crate::data::problem::{Parsed, Problem, line_at};

/// Languages of a Markdown fence that may hold data. A fence with none may too.
const DATA_LANGUAGES: [&str; 7] = ["json", "ndjson", "python", "py", "text", "txt", "output"];

/// Calls `read` with the place of each value. They must stand in one run, with only spaces and comments between.
pub fn values(text: &str, mut read: impl FnMut(Range<usize>) -> Parsed<()>) -> Parsed<()> {
    let first = skip_space(text, 0);
    let is_bare = is_data(text, first, 0) || is_scalar_line(text, first) && is_scalar_run(text, first);
    let start = if is_bare { Some(first) } else { next_in_prose(text, 0).or_else(|| scalar_under_heading(text)) };
    let start = start.ok_or_else(|| Problem::at(text, first, "there is no JSON or Python literal in this text"))?;
    let (mut at, mut end) = (start, start);
    while at == start || is_data(text, at, at) || (is_bare && is_scalar_line(text, at)) {
        (_, end) = rewrite::value(text, at)?;
        read(at..end)?;
        at = skip_space(text, end);
    }
    let after_comma = text[at..].strip_prefix(',').map(str::trim_start);
    if text[at..].starts_with([']', '}']) || after_comma.is_some_and(|next| next.starts_with(['"', '\'', '{', '['])) {
        return Err(Problem::at(text, at, "this belongs to a list or an object whose start is missing"));
    }
    let is_new_section = text[end..at].matches('\n').count() > 1 || text[at..].starts_with('#');
    if is_bare && at < text.len() && !is_new_section {
        return Err(Problem::at(text, at, "this is not data, as what stands before it is"));
    }
    // The fence that the data may stand in is still open, and its end names no language.
    match next_in_prose(text, end) {
        None => Ok(()),
        Some(more) => {
            let reason = format!(
                "there is data here and also on line {}. Pass only the part that you want.",
                line_at(text, start)
            );
            Err(Problem::at(text, more, reason))
        }
    }
}

fn skip_space(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start().len();
        match comment_length(&text[at..]) {
            0 => return at,
            length => at += length,
        }
    }
}

fn rest_of_line(text: &str, at: usize) -> &str {
    text[at..].lines().next().unwrap_or_default()
}

/// The end of the value at `at`, if it is a sound one.
fn sound_end(text: &str, at: usize) -> Option<usize> {
    let (json5, end) = rewrite::value(text, at).ok()?;
    json5::from_str::<IgnoredAny>(&json5).ok().map(|_| end)
}

/// Whether a list or an object starts at `at`. Prose has brackets too, as in `[1]` and `[INFO]`, so one that does not
/// clearly open data must be sound, end its line, and follow a colon or only spaces since `line_start`.
fn is_data(text: &str, at: usize, line_start: usize) -> bool {
    let Some(inside) = text[at..].strip_prefix(['{', '[', '(']) else { return false };
    let before = text[line_start..at].trim_end();
    let stands_alone = before.is_empty()
        || before.ends_with([':', '`', '>'])
        || before.ends_with("*/")
        || line_start == 0 && at == skip_space(text, 0);
    let is_subscript = text[..at].ends_with(|c: char| c.is_alphanumeric() || c == ']' || c == '$') && at > line_start;
    let opens_data = inside.trim_start().trim_start_matches(['{', '[', '(', ' ']).starts_with(['"', '\''])
        || inside.starts_with('{')
        || (stands_alone && opens_member(&text[at..]))
        || (stands_alone && rest_of_line(inside, 0).trim().is_empty());
    if opens_data && !is_subscript && !text[at..].starts_with('(') {
        return true;
    }
    let ends_line = |end: usize| {
        let after = rest_of_line(text, end).trim_start();
        after.trim_end_matches(['.', '`', ' ']).is_empty() || after.starts_with("</") || comment_length(after) > 0
    };
    stands_alone && sound_end(text, at).is_some_and(ends_line)
}

/// As in `{name:` and `[1,`.
fn opens_member(text: &str) -> bool {
    let after_word = text[1..].trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || "_.-".contains(c));
    after_word.starts_with(if text.starts_with('{') { ':' } else { ',' })
}

fn is_scalar_line(text: &str, at: usize) -> bool {
    at < text.len() && sound_end(text, at).is_some_and(|end| rest_of_line(text, end).trim().is_empty())
}

/// A number on the first line is data only if no prose follows it.
fn is_scalar_run(text: &str, at: usize) -> bool {
    let next = skip_space(text, at + rest_of_line(text, at).len());
    next == text.len() || is_scalar_line(text, next)
}

/// Where data next starts, outside fences of code.
fn next_in_prose(text: &str, from: usize) -> Option<usize> {
    let (mut line_start, mut is_code) = (from, false);
    for line in text[from..].split_inclusive('\n') {
        if let Some(language) = line.trim().strip_prefix("```").filter(|language| !language.contains(['{', '['])) {
            let language = language.trim_matches(['`', ' ']).to_lowercase();
            is_code = !language.is_empty() && !DATA_LANGUAGES.iter().any(|data| language.starts_with(data));
        } else if !is_code {
            let mut brackets = line.match_indices(['{', '[', '(']).map(|(at, _)| line_start + at);
            if let Some(at) = brackets.find(|&at| is_data(text, at, line_start)) {
                return Some(at);
            }
        }
        line_start += line.len();
    }
    None
}

/// A result such as a page's title, alone under a Markdown heading or in a fence.
fn scalar_under_heading(text: &str) -> Option<usize> {
    let mut at = 0;
    text.split_inclusive('\n').find_map(|line| {
        at += line.len();
        let next = skip_space(text, at);
        ((line.starts_with('#') || line.starts_with("```json")) && is_scalar_line(text, next)).then_some(next)
    })
}
