//! How the texts that a script has parsed spelled their scalars. A copy of a parsed value has no text to go back to, and
//! this lets it still write `mode: 0755` and `rate = 1.0`. `js/edit/spell.js` chooses among the places that had a value.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use rquickjs::{Ctx, Object, Result, Value};

use super::memory::{Held, Meter};

/// Stands for the key of a scalar that is itself a key. `js/edit/spell.js` has it too.
pub const AS_KEY: &str = "\0key";
/// Stands for any key.
const ANY_KEY: &str = "\0any";
/// How many of the keys that held a value are kept by name.
const NAMED_KEYS: usize = 8;
/// Entries in tables that double.
const BYTES_PER_USUAL: usize = 20;
const BYTES_PER_UNUSUAL: usize = 240;

pub struct Spellings {
    hasher: RandomState,
    /// Scalars that were read as the writer would spell them.
    usual: RefCell<HashSet<u64>>,
    unusual: RefCell<HashMap<u64, Box<str>>>,
    /// By value alone, the first keys that had an unusual spelling.
    keys: RefCell<HashMap<u64, Vec<Box<str>>>>,
    held: Held,
}

impl Spellings {
    pub fn new(meter: &Meter) -> Self {
        let held = Held::new(meter, 0);
        Self {
            hasher: RandomState::new(),
            usual: RefCell::default(),
            unusual: RefCell::default(),
            keys: RefCell::default(),
            held,
        }
    }

    fn hash(&self, key: &str, value: &Value<'_>) -> Result<u64> {
        let text = value.as_string().map(rquickjs::String::to_string).transpose()?;
        Ok(self.hasher.hash_one((key, text, value.as_number().map(f64::to_bits))))
    }

    /// Notes a number, or text that stood without quotes.
    pub fn note_bare(&self, key: &str, value: &Value<'_>, written: &str) -> Result<()> {
        if value.as_number().is_some_and(|number| number.to_string() == written) {
            return self.note_usual(key, value);
        }
        if self.unusual.borrow_mut().insert(self.hash(key, value)?, written.into()).is_none() {
            let mut keys = self.keys.borrow_mut();
            let keys = keys.entry(self.hash(ANY_KEY, value)?).or_default();
            if keys.len() < NAMED_KEYS {
                keys.push(key.into());
            }
            self.held.add(BYTES_PER_UNUSUAL + written.len() + key.len());
        }
        Ok(())
    }

    pub fn note_usual(&self, key: &str, value: &Value<'_>) -> Result<()> {
        let mut usual = self.usual.borrow_mut();
        if usual.insert(self.hash(key, value)?) {
            let is_first = usual.insert(self.hash(ANY_KEY, value)?);
            self.held.add(BYTES_PER_USUAL * (1 + usize::from(is_first)));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.unusual.borrow().is_empty()
    }

    /// Where a value was read, as `js/data/native.d.ts` has it.
    pub fn find<'js>(&self, ctx: &Ctx<'js>, key: &str, value: &Value<'js>) -> Result<Vec<Object<'js>>> {
        let (keys, usual, unusual) = (self.keys.borrow(), self.usual.borrow(), self.unusual.borrow());
        let Some(others) = keys.get(&self.hash(ANY_KEY, value)?) else { return Ok(Vec::new()) };
        let others = others.iter().map(|other| &**other).filter(|&other| other != key && other != AS_KEY);
        let mut sources = Vec::new();
        for key in others.chain([key, ANY_KEY]) {
            let hash = self.hash(key, value)?;
            let spelling = unusual.get(&hash).map(|spelling| Some(&**spelling));
            for text in spelling.into_iter().chain(usual.contains(&hash).then_some(None)) {
                let source = Object::new(ctx.clone())?;
                source.set("key", key)?;
                source.set("text", text)?;
                sources.push(source);
            }
        }
        Ok(sources)
    }
}
