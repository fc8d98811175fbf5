//! `TOML.parse` and `TOML.stringify`.

use rquickjs::{Array, Ctx, Exception, Function, IntoJs, Object, Result, Value};
use toml::de::{DeTable, DeValue};

use super::memory::{Held, Meter};
use super::plain::Plain;
use super::problem::Problem;
use super::values::{Source, define, integer};

/// The parser keeps a token and an event for each mark or space, and a tree of the values.
const BYTES_PER_MARK: usize = 100;

/// `date` makes a value from the text of a date or time.
pub fn parse<'js>(ctx: &Ctx<'js>, meter: &Meter, source: Source<'js>, date: Function<'js>) -> Result<Value<'js>> {
    let text = source.text();
    let marks = text.bytes().filter(|byte| b"=,.[{\n ".contains(byte)).count();
    let _tree = Held::new(meter, text.len() + marks * BYTES_PER_MARK);
    let table = DeTable::parse(text).map_err(|error| {
        Problem::at(text, error.span().map_or(0, |span| span.start), error.message()).throw(ctx, "TOML.parse", text)
    })?;
    to_js(ctx, &DeValue::Table(table.into_inner()), &date)
}

fn to_js<'js>(ctx: &Ctx<'js>, value: &DeValue<'_>, date: &Function<'js>) -> Result<Value<'js>> {
    match value {
        DeValue::String(text) => text.as_ref().into_js(ctx),
        DeValue::Integer(number) => integer(ctx, number.as_str(), number.radix()),
        DeValue::Float(number) => number.as_str().parse::<f64>().unwrap_or(f64::NAN).into_js(ctx),
        DeValue::Boolean(flag) => flag.into_js(ctx),
        DeValue::Datetime(moment) => date.call((moment.to_string(),)),
        DeValue::Array(items) => {
            let array = Array::new(ctx.clone())?;
            for (index, item) in items.iter().enumerate() {
                array.set(index, to_js(ctx, item.get_ref(), date)?)?;
            }
            Ok(array.into_value())
        }
        DeValue::Table(members) => {
            let object = Object::new(ctx.clone())?;
            for (key, member) in members {
                define(&object, key.get_ref().as_ref(), to_js(ctx, member.get_ref(), date)?)?;
            }
            Ok(object.into_value())
        }
    }
}

/// `value` is a [`Plain`] object with no null in it.
pub fn write<'js>(ctx: &Ctx<'js>, meter: &Meter, value: Value<'js>) -> Result<Value<'js>> {
    let written = Held::new(meter, 0);
    toml::to_string(&Plain::new(value, &written))
        .map_err(|error| Exception::throw_type(ctx, &format!("TOML.stringify: {error}")))?
        .into_js(ctx)
}
