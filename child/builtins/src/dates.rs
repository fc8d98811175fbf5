//! `toISOString`, which QuickJS leaves to `printf`.

use codemode_quickjs::{Call, Result, Stop, Text, Value, Vm, require};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;

const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));

/// `get_time` is `Date.prototype.getTime` as it was at the start. Declines a time before 1970 or after 9999.
pub fn to_iso_string(vm: &mut Vm, call: Call<'_>, get_time: &Value) -> Result<Value> {
    let ms = get_time.call(vm, call.this, &[])?.to_number(vm)?;
    require(ms >= 0.0)?;
    let time = Timestamp::from_millisecond(ms as i64).or(Err(Stop::Declined))?;
    Ok(Text::from_utf8(&PRINTER.timestamp_to_string(&time))?.into())
}
