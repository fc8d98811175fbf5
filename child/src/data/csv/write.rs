//! Writes rows so that a spreadsheet shows each cell as it is.

use rquickjs::{Array, Coerced, Ctx, Function, IntoJs, Object, Result, Value};

use super::formulas::{Signed, could_run, is_formula};
use crate::data::memory::{Held, Meter};
use crate::data::values::Source;
use crate::text::excerpt;

/// Another program may split at any of these.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const QUOTED_CHARS: usize = 40;

/// `rows` are arrays of strings, and of other primitives, which are written as they are.
pub fn write<'js>(
    ctx: &Ctx<'js>,
    meter: &Meter,
    signed: &Signed,
    rows: Array<'js>,
    options: Object<'js>,
) -> Result<Value<'js>> {
    let delimiter = char::from(options.get::<_, u8>("delimiter")?);
    let newline: String = options.get("newline")?;
    let (allows_formulas, quotes_all): (bool, bool) = (options.get("formulas")?, options.get("quotes")?);
    let (mut text, held) = (String::new(), Held::new(meter, 0));
    for row in rows.iter::<Array>() {
        let row = row?;
        for (index, cell) in row.iter::<Value>().enumerate() {
            let cell = cell?;
            let is_text = cell.is_string();
            let cell: Source = cell.get::<Coerced<rquickjs::String>>()?.0.into_value().get()?;
            let cell = cell.exact();
            let mark = if is_text && !allows_formulas && is_formula(cell) && !signed.has(cell) { "'" } else { "" };
            if !mark.is_empty() {
                let start = (!could_run(cell)).then(|| excerpt(cell, QUOTED_CHARS));
                options.get::<_, Function>("onMark")?.call::<_, ()>((start,))?;
            }
            let is_alone = row.len() == 1 && (cell.is_empty() || cell.contains(SEPARATORS));
            text.extend((index > 0).then_some(delimiter));
            if quotes_all || is_alone || needs_quotes(cell, delimiter) {
                text.extend(["\"", mark, &cell.replace('"', "\"\""), "\""]);
            } else {
                text.extend([mark, cell]);
            }
            held.set(text.capacity());
        }
        text.push_str(&newline);
    }
    text.into_js(ctx)
}

fn needs_quotes(cell: &str, delimiter: char) -> bool {
    cell.contains([delimiter, '"', '\r', '\n']) || cell.trim() != cell || cell.split(SEPARATORS).skip(1).any(is_formula)
}
