//! Hides the credentials in a call's arguments. Those that no config has are given away only by their names.

use std::cmp::Reverse;

use codemode_shared::credentials;
use serde_json::Value;

use super::recognise::Hidden;
use super::{Secrets, hide, marker};
use crate::exact;
use crate::wording::HIDDEN;

/// The credentials that were found in the arguments, with their markers. The call's error may repeat them.
#[derive(Default)]
pub struct Found(Vec<(String, String)>);

impl Found {
    fn note(&mut self, name: &str, value: &str) -> String {
        let after_scheme = value.split_once(' ').map(|(_, rest)| rest).filter(|rest| rest.len() >= 8);
        self.0.extend([value].into_iter().chain(after_scheme).map(|text| (text.to_owned(), marker(name))));
        marker(name)
    }

    pub fn hide_in(&self, text: &str) -> String {
        let mut all: Vec<_> = self.0.iter().map(|(secret, marker)| (secret.as_str(), marker.as_str())).collect();
        all.sort_by_key(|(secret, _)| Reverse(secret.len()));
        hide(text, &all).unwrap_or_else(|| text.to_owned())
    }
}

impl Secrets {
    pub fn hide_in_arguments(&self, input: &mut Value) -> Found {
        self.hide_in_error_data(input);
        let mut found = Found::default();
        self.hide_by_name(input, &mut Vec::new(), &mut found);
        found
    }

    /// `names` are those of the fields that hold `value`, the innermost last.
    fn hide_by_name(&self, value: &mut Value, names: &mut Vec<String>, found: &mut Found) {
        match value {
            Value::String(text) => exact::edit(text, |text| self.hide_in_field(text, names, found)),
            Value::Number(number) => {
                let text = number.to_string();
                let hidden = self.hide_in_field(&self.hide_in_error(&text), names, found);
                if hidden != text {
                    *value = hidden.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_by_name(item, names, found)),
            Value::Object(fields) => {
                // Headers and variables often come as `{ name, value }`.
                let label = ["name", "key", "Name", "Key"].iter().find_map(|key| fields.get(*key)?.as_str());
                let label = label.map(str::to_owned);
                for (key, field) in fields {
                    names.push(label.as_ref().filter(|_| key.eq_ignore_ascii_case("value")).unwrap_or(key).clone());
                    self.hide_by_name(field, names, found);
                    names.pop();
                }
            }
            _ => {}
        }
    }

    fn hide_in_field(&self, text: &str, names: &[String], found: &mut Found) -> String {
        let mut outwards = names.iter().rev().take_while(|name| !self.names.exempts(name));
        match outwards.find(|name| self.names.judge(name, text, false) != Hidden::Nowhere) {
            Some(name) => found.note(name, text),
            None => self.hide_in_prose(text, found),
        }
    }

    fn hide_in_prose(&self, text: &str, found: &mut Found) -> String {
        let (mut hidden, mut copied) = (String::new(), 0);
        for (name, place) in credentials::in_text(text, |name, value| self.names.judge(name, value, false)) {
            if !text[place.start..].trim_start_matches('[').starts_with(HIDDEN) {
                hidden += &text[copied..place.start];
                hidden += &found.note(name, &text[place.clone()]);
                copied = place.end;
            }
        }
        hidden + &text[copied..]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_credential_is_found_wherever_arguments_hold_one() {
        for mut input in [
            json!({ "headers": [{ "name": "Authorization", "value": "Bearer a-S3CRET-1" }] }),
            json!({ "secret": { "value": "a-S3CRET-1" } }),
            json!({ "url": "https://localhost/a?page=2&access_token=a-S3CRET-1&b=c" }),
            json!({ "note": "from https://localhost to pg://me:a-S3CRET-1@localhost" }),
            json!({ "env": ["DB=postgres://me:a-S3CRET-1@localhost"] }),
            json!({ "command": "curl -H 'Authorization: Bearer a-S3CRET-1' localhost" }),
            json!({ "body": r#"{"user":"me","password":"a-S3CRET-1"}"# }),
        ] {
            let error = Secrets::default().hide_in_arguments(&mut input).hide_in("No: a-S3CRET-1");
            assert!(!format!("{input} {error}").contains("S3CRET"), "{input} {error}");
        }
    }

    #[test]
    fn other_arguments_stay() {
        let input = json!({ "max_tokens": 4096, "key": "ABC-1234", "code": "token: string", "at": "http://é:80/a?b=" });
        let mut logged = input.clone();
        Secrets::default().hide_in_arguments(&mut logged);
        assert_eq!(logged, input);
    }

    #[test]
    fn a_number_that_is_hidden_leaves_valid_json() {
        let secrets = Secrets::default();
        secrets.learn("PIN", "7654321");
        let mut input = exact::parse(r#"{"password":24682468,"pin":7654321,"id":99999999999999997654321}"#).unwrap();
        secrets.hide_in_arguments(&mut input);
        let text = exact::to_text(&input);
        assert!(serde_json::from_str::<Value>(&text).is_ok() && !text.contains("2468") && !text.contains("765"));
    }
}
