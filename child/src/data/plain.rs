//! Lets serde write the plain values that `js/data/plain.js` makes.

use rquickjs::{Array, Object, Value};
use serde::ser::{Error, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::memory::Held;

/// What a writer adds round a value: quotes, a separator and a line break, in a buffer that doubles.
const BYTES_PER_VALUE: usize = 16;

/// A primitive, an array, an object with no prototype, or a `{ date }` or `{ tag, value }` with one.
pub struct Plain<'a, 'js> {
    value: Value<'js>,
    /// The text grows with the values, and not with the heap that they take: one string may be written many times.
    written: &'a Held,
    depth: usize,
}

impl<'a, 'js> Plain<'a, 'js> {
    /// The text that is written is added to `written`.
    pub fn new(value: Value<'js>, written: &'a Held) -> Self {
        Self { value, written, depth: 0 }
    }

    fn inner(&self, value: Value<'js>) -> Self {
        Self { value, written: self.written, depth: self.depth + 1 }
    }

    fn list<S: Serializer>(&self, array: &Array<'js>, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(array.len()))?;
        for item in array.iter() {
            list.serialize_element(&self.inner(item.map_err(Error::custom)?))?;
        }
        list.end()
    }

    fn object<S: Serializer>(&self, object: &Object<'js>, serializer: S) -> Result<S::Ok, S::Error> {
        if object.get_prototype().is_some() {
            if let Some(date) = object.get::<_, Option<String>>("date").map_err(Error::custom)? {
                return date.parse::<toml::value::Datetime>().map_err(Error::custom)?.serialize(serializer);
            }
            let (tag, value) = (object.get("tag").map_err(Error::custom)?, object.get("value").map_err(Error::custom)?);
            return serde_saphyr::Tagged(self.inner(value), Some(tag)).serialize(serializer);
        }
        let mut map = serializer.serialize_map(Some(object.len()))?;
        for member in object.props::<String, Value>() {
            let (key, value) = member.map_err(Error::custom)?;
            self.written.add(2 * key.len());
            map.serialize_entry(&key, &self.inner(value))?;
        }
        map.end()
    }
}

impl Serialize for Plain<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = &self.value;
        self.written.add(BYTES_PER_VALUE + 2 * self.depth);
        if let Some(text) = value.as_string() {
            let text = text.to_string().map_err(Error::custom)?;
            self.written.add(2 * text.len());
            serializer.serialize_str(&text)
        } else if let Some(number) = value.as_number() {
            let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
            if is_whole { serializer.serialize_i64(number as i64) } else { serializer.serialize_f64(number) }
        } else if let Some(integer) = value.as_big_int() {
            serializer.serialize_i64(integer.clone().to_i64().map_err(Error::custom)?)
        } else if let Some(flag) = value.as_bool() {
            serializer.serialize_bool(flag)
        } else if let Some(array) = value.as_array() {
            self.list(array, serializer)
        } else if let Some(object) = value.as_object() {
            self.object(object, serializer)
        } else {
            serializer.serialize_none()
        }
    }
}
