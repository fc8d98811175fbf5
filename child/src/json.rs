//! Keeps integers exact on their way into JavaScript.

use std::borrow::Cow;

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Puts quotes round each integer that a JavaScript number would round. Text that was not JSON stays invalid.
pub fn quote_big_integers(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let mut quoted = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => at = string_end(bytes, at),
            b'-' | b'0'..=b'9' => {
                at += bytes[at..]
                    .iter()
                    .take_while(|b| matches!(b, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                    .count();
                if is_big_integer(&json[start..at]) && !json[at..].trim_start().starts_with(':') {
                    quoted.extend([&json[copied..start], "\"", &json[start..at], "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(quoted + &json[copied..]) }
}

/// Puts `nan` and `infinity` in place of the `NaN` and `Infinity` that Python writes into JSON.
pub fn replace_non_finite<'a>(json: &'a str, nan: &str, infinity: &str) -> Cow<'a, str> {
    let bytes = json.as_bytes();
    let mut replaced = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(offset) = memchr::memchr3(b'"', b'N', b'I', &bytes[at.min(bytes.len())..]) {
        let start = at + offset;
        at = if bytes[start] == b'"' { string_end(bytes, start + 1) } else { start + 1 };
        for (word, with) in [("NaN", nan), ("Infinity", infinity)] {
            if json[start..].starts_with(word) && !json[start + word.len()..].trim_start().starts_with(':') {
                replaced.extend([&json[copied..start], with]);
                at = start + word.len();
                copied = at;
            }
        }
    }
    if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(replaced + &json[copied..]) }
}

/// The position after the quote that closes the string in which `at` lies.
pub fn string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += offset + 1;
        if bytes[at - 1] == b'"' {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

fn is_big_integer(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    digits.len() > 15
        && !digits.starts_with('0')
        && digits.bytes().all(|b| b.is_ascii_digit())
        && !digits.parse::<u64>().is_ok_and(|value| value <= MAX_SAFE_INTEGER)
}

/// Whether `text` may be a JSON object or array, which is when a script gets it as data.
pub fn looks_like_data(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn floats_and_text_that_is_not_json_are_left_alone() {
        for same in ["[1.12345678901234567890]", "[12345678901234567890e2]", "{12345678901234567890: 1}", "[\"\\"] {
            assert_eq!(quote_big_integers(same), same);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_unsafe_integers_become_strings(number: i64, shift in 0..20u32, text in r#"["\\0-9é]{0,30}"#) {
            let number = number >> shift;
            let expected = if number.unsigned_abs() > MAX_SAFE_INTEGER { json!(number.to_string()) } else { json!(number) };
            let source = json!([text, { "id": number }]).to_string();
            let read: Value = serde_json::from_str(&quote_big_integers(&source)).unwrap();
            prop_assert_eq!(read, json!([text, { "id": expected }]));
        }
    }
}
