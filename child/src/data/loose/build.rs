//! Reads JSON5 straight into the script's heap.

use std::fmt;

use rquickjs::{Array, Ctx, IntoJs, Object, Value};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};

use crate::data::values::define;
use crate::limits::BRACKET_DEPTH;

/// Reads the first value. Integers that a number would round must already be in quotes.
pub fn from_json5<'js>(ctx: &Ctx<'js>, text: &str) -> Result<Value<'js>, json5::Error> {
    Builder { ctx, depth: 0 }.deserialize(&mut json5::Deserializer::from_str(text))
}

#[derive(Clone, Copy)]
struct Builder<'a, 'js> {
    ctx: &'a Ctx<'js>,
    depth: usize,
}

impl<'js> Builder<'_, 'js> {
    fn inner<E: Error>(self) -> Result<Self, E> {
        if self.depth == BRACKET_DEPTH {
            return Err(E::custom(format!("more than {BRACKET_DEPTH} brackets are open")));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    fn leaf<E: Error>(self, value: impl IntoJs<'js>) -> Result<Value<'js>, E> {
        value.into_js(self.ctx).map_err(E::custom)
    }
}

impl<'de, 'js> DeserializeSeed<'de> for Builder<'_, 'js> {
    type Value = Value<'js>;

    fn deserialize<D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<Value<'js>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, 'js> Visitor<'de> for Builder<'_, 'js> {
    type Value = Value<'js>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value<'js>, E> {
        self.leaf(rquickjs::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value<'js>, E> {
        self.leaf(flag)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value<'js>, E> {
        self.leaf(number)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value<'js>, E> {
        self.leaf(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value<'js>, E> {
        self.leaf(number)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value<'js>, E> {
        self.leaf(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value<'js>, A::Error> {
        let (array, inner) = (Array::new(self.ctx.clone()).map_err(Error::custom)?, self.inner()?);
        while let Some(item) = items.next_element_seed(inner)? {
            array.set(array.len(), item).map_err(Error::custom)?;
        }
        Ok(array.into_value())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value<'js>, A::Error> {
        let (object, inner) = (Object::new(self.ctx.clone()).map_err(Error::custom)?, self.inner()?);
        while let Some(key) = members.next_key::<String>()? {
            define(&object, key, members.next_value_seed(inner)?).map_err(Error::custom)?;
        }
        Ok(object.into_value())
    }
}
