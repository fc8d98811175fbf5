//! Builds JavaScript values straight from `serde_json`'s parser.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};

use codemode_quickjs::{Atom, Buffer, Call, Result, Stop, Template, Text, Value, require};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// How many keys, and how many lists of keys, are remembered.
const REMEMBERED: usize = 256;
/// A longer key, or an object with more keys, is data and not a record that will come again.
const MAX_RECORD_LEN: usize = 100;
const MAX_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// Remembers keys and shapes from one call to the next, since JSON lines repeat them as much as an array does.
#[derive(Default)]
pub struct Parser(RefCell<Builder>);

impl Parser {
    /// Serves `JSON.parse` without a reviver.
    pub fn parse(&self, call: Call<'_>) -> Result<Value> {
        require(call.argument(1).is_undefined())?;
        call.argument(0).text()?.with_utf8(|json| self.parse_str(json))?
    }

    /// The first integer that it has rounded.
    pub fn rounded(&self) -> Option<i128> {
        self.0.borrow().rounded
    }

    /// Declines what is not JSON, and JSON that nests deeply or has a huge number or half of a surrogate pair.
    pub fn parse_str(&self, json: &str) -> Result<Value> {
        // One object may hold a huge text, so the templates' own pace is not enough.
        Template::collect_if_due()?;
        let builder = &mut *self.0.borrow_mut();
        builder.keys.resize_with(REMEMBERED, || None);
        builder.shapes.resize_with(REMEMBERED, || (0, None));
        let mut parser = serde_json::Deserializer::from_str(json);
        let value = builder.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
        (builder.open_keys, builder.open_values) = Default::default();
        value.or(Err(Stop::Declined))
    }
}

#[derive(Default)]
struct Builder {
    keys: Vec<Option<(Box<str>, Atom)>>,
    /// The hash of a list of keys, and its template from the second time that it is seen.
    shapes: Vec<(u64, Option<Template>)>,
    /// The members of the objects that are not yet closed.
    open_keys: Buffer<Atom>,
    open_values: Buffer<Value>,
    rounded: Option<i128>,
}

impl Builder {
    #[cold]
    fn note_large(&mut self, integer: i128) {
        self.rounded =
            self.rounded.or_else(|| ((integer as f64).to_string() != integer.to_string()).then_some(integer));
    }

    fn key(&mut self, key: &str) -> Result<Atom> {
        if key.len() > MAX_RECORD_LEN {
            return Atom::named(key);
        }
        match &mut self.keys[hash(key.as_bytes()) as usize % REMEMBERED] {
            Some((known, atom)) if **known == *key => Ok(atom.clone()),
            place => Ok(place.insert((key.into(), Atom::named(key)?)).1.clone()),
        }
    }

    /// Makes an object of the open members from `first` on.
    fn close_object(&mut self, first: usize) -> Result<Value> {
        let (keys, values) = (&self.open_keys[first..], &mut self.open_values[first..]);
        let hash = hash(keys);
        let (known, template) = &mut self.shapes[hash as usize % REMEMBERED];
        if *known != hash || keys.len() > MAX_RECORD_LEN {
            (*known, *template) = (hash, None);
        } else if !template.as_ref().is_some_and(|template| template.has_names(keys)) {
            *template = Template::of_objects(keys).ok();
        }
        let object = match template {
            Some(template) => template.object(values)?,
            None => Value::new_object(keys.iter().zip(values.iter().cloned()))?,
        };
        self.open_keys.truncate(first);
        self.open_values.truncate(first);
        Ok(object)
    }
}

/// A collision costs only a missed shortcut, so the hash need not be a strong one.
fn hash(items: &[impl Hash]) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    items.hash(&mut hasher);
    hasher.finish()
}

fn stopped<E: de::Error>(_: Stop) -> E {
    E::custom("left to QuickJS")
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> std::result::Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> std::result::Result<Value, E> {
        if value.unsigned_abs() > MAX_EXACT {
            self.note_large(value.into());
        }
        Ok((value as f64).into())
    }

    fn visit_u64<E>(self, value: u64) -> std::result::Result<Value, E> {
        if value > MAX_EXACT {
            self.note_large(value.into());
        }
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> std::result::Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> std::result::Result<Value, E> {
        Text::from_utf8(value).map(Value::from).map_err(stopped)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let mut elements = Buffer::default();
        while let Some(element) = items.next_element_seed(&mut *self)? {
            elements.push(element);
        }
        Value::new_array(elements).map_err(stopped)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> std::result::Result<Value, A::Error> {
        let first = self.open_keys.len();
        while let Some(key) = members.next_key_seed(Key(self))? {
            let value = members.next_value_seed(&mut *self)?;
            self.open_keys.push(key);
            self.open_values.push(value);
        }
        self.close_object(first).map_err(stopped)
    }
}

struct Key<'a>(&'a mut Builder);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Atom;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<Atom, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = Atom;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> std::result::Result<Atom, E> {
        self.0.key(key).map_err(stopped)
    }
}
