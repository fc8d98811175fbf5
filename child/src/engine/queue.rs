//! What a host is told of a call that waits for its turn.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::protocol::{Call, Queued};

/// Room for a path or a command, and not for a file's content.
const ARGUMENT_BYTES: usize = 1024;

/// The call with only its short arguments.
pub fn brief(call: &Call) -> Queued {
    let arguments: BTreeMap<String, &RawValue> = serde_json::from_str(call.input.get()).unwrap_or_default();
    let short = arguments.into_iter().filter(|(_, value)| value.get().len() <= ARGUMENT_BYTES);
    let input = short.filter_map(|(name, value)| Some((name, serde_json::from_str::<Value>(value.get()).ok()?)));
    Queued { id: call.id, tool: call.tool.clone(), input: Value::Object(input.collect()) }
}
