//! The values behind `store` and `load`, fetched from the host on first use.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::rc::Rc;

use rquickjs::{Ctx, Result};

use super::value::{Native, OrThrow, Text};
use super::{Event, Link};
use crate::limits::{STORE_TOTAL_CHARS, STORE_VALUE_CHARS};
use crate::protocol::Question;
use crate::text::utf16_len;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("store: this value is {0} characters of JSON, and the limit is {STORE_VALUE_CHARS}. Save it in a file.")]
    Value(usize),
    #[error("store: the limit is {STORE_TOTAL_CHARS} characters in all. Free a key with store(key, undefined).")]
    Total,
}

struct Values {
    json: HashMap<String, String>,
    chars: usize,
}

impl Values {
    fn set(&mut self, key: &str, json: Option<&str>) -> std::result::Result<(), Refusal> {
        let size = |json: &str| utf16_len(key) + utf16_len(json);
        if let Some(chars) = json.map(utf16_len).filter(|&chars| chars > STORE_VALUE_CHARS) {
            return Err(Refusal::Value(chars));
        }
        let chars = self.chars - self.json.get(key).map_or(0, |old| size(old)) + json.map_or(0, size);
        if chars > STORE_TOTAL_CHARS {
            return Err(Refusal::Total);
        }
        self.chars = chars;
        match json {
            Some(json) => self.json.insert(key.to_owned(), json.to_owned()),
            None => self.json.remove(key),
        };
        Ok(())
    }
}

struct Store {
    link: Rc<Link>,
    values: RefCell<Option<Values>>,
}

impl Store {
    fn values(&self, ctx: &Ctx<'_>) -> Result<RefMut<'_, Values>> {
        if self.values.borrow().is_none() {
            let json: HashMap<String, String> = self.link.ask(Question::Store).or_throw(ctx)?;
            let chars = json.iter().map(|(key, json)| utf16_len(key) + utf16_len(json)).sum();
            self.values.replace(Some(Values { json, chars }));
        }
        Ok(RefMut::map(self.values.borrow_mut(), |values| values.as_mut().expect("fetched above")))
    }
}

pub fn install<'js>(native: &Native<'js>, link: &Rc<Link>) -> Result<()> {
    let store = Rc::new(Store { link: link.clone(), values: RefCell::default() });
    let reading = store.clone();
    native
        .define("stored", move |ctx: Ctx<'js>, Text(key)| Result::Ok(reading.values(&ctx)?.json.get(&key).cloned()))?;
    native.define("store", move |ctx: Ctx<'js>, Text(key), json: Option<Text>| {
        let json = json.map(|Text(json)| json);
        let outcome = store.values(&ctx)?.set(&key, json.as_deref());
        outcome.or_throw(&ctx).map(|()| store.link.send(Event::Store(key, json)))
    })
}
