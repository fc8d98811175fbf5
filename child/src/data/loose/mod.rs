//! `parseData`: JSON, JSON lines, JSON5 and Python literals, alone or inside prose.

mod build;
mod find;
mod rewrite;

use std::ops::Range;

use rquickjs::{Array, Ctx, Result, Value};

use super::memory::{Held, Meter};
use super::problem::{Parsed, Problem, line_at};
use super::values::Source;
use crate::json::quote_big_integers;

/// Several values in a row give an array, and with `lines` so do one and none.
pub fn parse<'js>(ctx: &Ctx<'js>, meter: &Meter, source: Source<'js>, lines: bool) -> Result<Value<'js>> {
    let text = source.text();
    let _rewritten = Held::new(meter, 2 * text.len());
    if !lines && let Some(value) = strict(ctx, text) {
        return Ok(value);
    }
    let values = Array::new(ctx.clone())?;
    let read = |place| Ok(values.set(values.len(), value_at(ctx, text, place)?)?);
    if !(lines && text.trim().is_empty()) {
        find::values(text, read).map_err(|problem| problem.throw(ctx, "parseData", text))?;
    }
    if lines || values.len() > 1 { Ok(values.into_value()) } else { values.get(0) }
}

fn strict<'js>(ctx: &Ctx<'js>, text: &str) -> Option<Value<'js>> {
    ctx.json_parse(quote_big_integers(text).into_owned()).inspect_err(|_| drop(ctx.catch())).ok()
}

fn value_at<'js>(ctx: &Ctx<'js>, text: &str, place: Range<usize>) -> Parsed<Value<'js>> {
    if let Some(value) = strict(ctx, &text[place.clone()]) {
        return Ok(value);
    }
    let (json5, _) = rewrite::value(text, place.start)?;
    build::from_json5(ctx, &json5).map_err(|error| {
        let line = error.position().map_or(line_at(text, place.end), |at| line_at(text, place.start) + at.line);
        let message = error.to_string();
        Problem::on_line(line, message.split(" at line ").next().unwrap_or_default())
    })
}
