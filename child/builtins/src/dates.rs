//! `Date` on another clock, with no wrapper to slow each date down, and `toISOString`, which QuickJS leaves to `printf`.

use std::cell::OnceCell;

use codemode_quickjs::{Call, Result, Stop, Text, Value, Vm, require};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;

const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));

pub struct Dates {
    pub source: OnceCell<Value>,
    /// As it was at the start.
    get_time: Value,
}

impl Dates {
    pub fn new(vm: &mut Vm, class: &Value) -> Result<Self> {
        Ok(Self { source: OnceCell::new(), get_time: class.at(vm, "prototype.getTime")? })
    }

    /// Serves the calls of `Date` that read the clock.
    pub fn now(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        require(call.this.is_undefined() || call.arguments.is_empty())?;
        self.source.get().ok_or(Stop::Declined)?.call(vm, &Value::UNDEFINED, std::slice::from_ref(call.this))
    }

    /// Declines a time before 1970 or after 9999.
    pub fn to_iso_string(&self, vm: &mut Vm, call: Call<'_>) -> Result<Value> {
        let ms = self.get_time.call(vm, call.this, &[])?.to_number(vm)?;
        require(ms >= 0.0)?;
        let time = Timestamp::from_millisecond(ms as i64).or(Err(Stop::Declined))?;
        Ok(Text::from_utf8(&PRINTER.timestamp_to_string(&time))?.into())
    }
}
