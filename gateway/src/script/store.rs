//! What scripts keep with `store()`, for as long as the gateway runs.

use std::collections::BTreeMap;

use codemode::limits::STORE_TOTAL_CHARS;

#[derive(Debug, thiserror::Error)]
#[error("Nothing was stored: the store would pass its limit of {STORE_TOTAL_CHARS} characters.")]
pub struct Full;

/// Each value is JSON text.
#[derive(Default)]
pub struct Store(BTreeMap<String, String>);

impl Store {
    pub fn to_json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    /// The child checks the limit too, but it is not trusted, and cannot see scripts that run beside it.
    pub fn apply(&mut self, changes: BTreeMap<String, Option<String>>) -> Result<(), Full> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut next = self.0.clone();
        for (key, value) in changes {
            match value {
                Some(json) => next.insert(key, json),
                None => next.remove(&key),
            };
        }
        if next.iter().map(|(key, json)| key.chars().count() + json.chars().count()).sum::<usize>() > STORE_TOTAL_CHARS
        {
            return Err(Full);
        }
        self.0 = next;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_apply_all_or_none() {
        let mut store = Store::default();
        store.apply([("a".into(), Some("1".into())), ("b".into(), Some("2".into()))].into()).unwrap();
        store.apply([("b".into(), None)].into()).unwrap();
        store.apply([("a".into(), None), ("c".into(), Some("1".repeat(STORE_TOTAL_CHARS)))].into()).unwrap_err();
        assert_eq!(store.to_json(), r#"{"a":"1"}"#);
    }
}
