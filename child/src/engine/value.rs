//! Values and errors on their way between Rust and JavaScript.

use std::fmt::Display;

use rquickjs::function::IntoJsFunc;
use rquickjs::{Ctx, Exception, FromJs, Function, Object, Result, Value};

/// A string with U+FFFD for each half of a surrogate pair.
pub struct Text(pub String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let string = rquickjs::String::from_js(ctx, value)?.to_cstring()?;
        // QuickJS writes a half as three bytes, each a chunk's invalid part, of which only the first is 0xED.
        let chunks = string.as_bytes().utf8_chunks();
        Ok(Self(
            chunks.flat_map(|chunk| [chunk.valid(), if chunk.invalid() == [0xed] { "\u{fffd}" } else { "" }]).collect(),
        ))
    }
}

pub fn strings(texts: Vec<Text>) -> Vec<String> {
    texts.into_iter().map(|Text(text)| text).collect()
}

pub fn to_js<'js>(ctx: &Ctx<'js>, value: &impl serde::Serialize) -> Result<Value<'js>> {
    ctx.json_parse(serde_json::to_vec(value).or_throw(ctx)?)
}

/// Turns a Rust error into an exception that a script can catch.
pub trait OrThrow<T> {
    fn or_throw(self, ctx: &Ctx<'_>) -> Result<T>;
}

impl<T, E: Display> OrThrow<T> for std::result::Result<T, E> {
    fn or_throw(self, ctx: &Ctx<'_>) -> Result<T> {
        self.map_err(|error| Exception::throw_message(ctx, &error.to_string()))
    }
}

/// The object of `js/engine/native.js`, which `js/engine/native.d.ts` describes.
pub struct Native<'js>(pub Object<'js>);

impl<'js> Native<'js> {
    pub fn define<P>(&self, name: &str, function: impl IntoJsFunc<'js, P> + 'js) -> Result<()> {
        self.0.set(name, Function::new(self.0.ctx().clone(), function)?)
    }
}
