//! Makes the JavaScript values that the parsers give.

use rquickjs::object::Property;
use rquickjs::{Ctx, FromJs, IntoAtom, IntoJs, Object, Result, Value};

const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// A script's string as UTF-8 that lies in the script's own heap, without its byte order mark.
pub struct Source<'js>(rquickjs::CString<'js, rquickjs::Utf8>);

impl<'js> FromJs<'js> for Source<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        Ok(Self(rquickjs::String::from_js(ctx, value)?.to_cstring()?.validate()?))
    }
}

impl Source<'_> {
    /// The text of a file, as a parser should see it.
    pub fn text(&self) -> &str {
        self.exact().trim_start_matches('\u{feff}')
    }

    /// With any byte order mark.
    pub fn exact(&self) -> &str {
        self.0.as_str()
    }
}

/// Adds a member, also one named `__proto__`, which assigning would not.
pub fn define<'js>(object: &Object<'js>, key: impl IntoAtom<'js>, value: Value<'js>) -> Result<()> {
    object.prop(key, Property::from(value).writable().enumerable().configurable())
}

/// A number, or its digits as a string where a number would round it.
pub fn integer<'js>(ctx: &Ctx<'js>, digits: &str, radix: u32) -> Result<Value<'js>> {
    match i128::from_str_radix(digits, radix) {
        Ok(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => Ok(Value::new_number(ctx.clone(), value as f64)),
        Ok(value) => value.to_string().into_js(ctx),
        Err(_) => digits.into_js(ctx),
    }
}

/// Whether `text` is a number in decimal digits, perhaps with a sign, a point and an exponent.
pub fn is_decimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) && text.parse::<f64>().is_ok()
}
