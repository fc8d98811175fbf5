//! Answers a resumed script's calls from the record of the run that failed.

use std::collections::{HashMap, VecDeque};

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::protocol::{Answer, CallState, Recorded};
use crate::text::{counted, excerpt};

const CHECK_FIRST: &str = "in the earlier run this call was cut or never answered, so it may have taken effect. \
    It was not made again. Check whether it did. If so, take it out of the script; if not, resume once more and it will run.";

#[derive(Default)]
struct Doubts {
    waiting: VecDeque<usize>,
    /// The last one that was reached. A retry in the same run is refused as well.
    refused: Option<usize>,
}

type Key = (String, String);

pub struct Replay {
    /// An entry leaves once it is reached.
    record: Vec<Option<Recorded>>,
    done: HashMap<Key, VecDeque<usize>>,
    unknown: HashMap<Key, Doubts>,
    replayed: usize,
    refused: Vec<Recorded>,
    pub had_side_effects: bool,
}

/// The order of keys does not make a different call.
fn key(tool: &str, input: &RawValue, ignored: &[&str]) -> Key {
    let sorted = serde_json::from_str(input.get()).map(|mut arguments: Map<String, Value>| {
        arguments.retain(|name, _| !ignored.contains(&name.as_str()));
        let mut value = Value::Object(arguments);
        value.sort_all_objects();
        value.to_string()
    });
    (tool.to_owned(), sorted.unwrap_or_else(|_| input.get().to_owned()))
}

/// A command that timed out comes back with a longer timeout, and is still the same command.
fn key_of_effect(tool: &str, input: &RawValue) -> Key {
    key(tool, input, if tool == "Bash" { &["timeout", "description", "run_in_background"] } else { &[] })
}

impl Replay {
    pub fn new(record: Vec<Recorded>) -> Self {
        let (mut done, mut unknown) = (HashMap::<_, VecDeque<_>>::new(), HashMap::<_, Doubts>::new());
        for (index, Recorded { tool, input, answer }) in record.iter().enumerate() {
            match answer.state {
                CallState::Done => done.entry(key(tool, input, &[])).or_default().push_back(index),
                CallState::Unknown => unknown.entry(key_of_effect(tool, input)).or_default().waiting.push_back(index),
                CallState::Failed | CallState::Denied => {}
            }
        }
        let had_side_effects = record.iter().any(is_side_effect);
        let record = record.into_iter().map(Some).collect();
        Self { record, done, unknown, replayed: 0, refused: Vec::new(), had_side_effects }
    }

    /// The entry that stands for this call and its answer, or `None` for a new call.
    pub fn recall(&mut self, tool: &str, input: &RawValue) -> Option<(usize, Answer)> {
        if let Some(index) = self.done.get_mut(&key(tool, input, &[])).and_then(VecDeque::pop_front) {
            self.replayed += 1;
            return Some((index, self.record[index].take()?.answer));
        }
        let doubts = self.unknown.get_mut(&key_of_effect(tool, input))?;
        let index = doubts.waiting.pop_front().or(doubts.refused)?;
        doubts.refused = Some(index);
        self.refused.extend(self.record[index].take());
        Some((index, Answer::new(CallState::Unknown, CHECK_FIRST)))
    }

    /// One line. Each of its lists names at most `named` calls.
    pub fn summary(&self, named: usize, whole_at: &str) -> String {
        let list = |heading: &str, entries: Vec<&Recorded>| {
            let name = |entry: &&Recorded| {
                let doubt = if entry.answer.state == CallState::Unknown { " (unknown)" } else { "" };
                format!("{} {}{doubt}", entry.tool, excerpt(entry.input.get(), 100))
            };
            let mut names: Vec<_> = entries.iter().take(named).map(name).collect();
            names.extend(
                (entries.len() > named).then(|| format!("and {} more, listed in {whole_at}", entries.len() - named)),
            );
            if names.is_empty() { String::new() } else { format!(" {heading}: {}.", names.join("; ")) }
        };
        // The script may have caught these refusals, and the next resume will make the calls.
        let refused = list("Not made again, so check before the next resume", self.refused.iter().collect());
        let missed = list(
            "Recorded but not reached",
            self.record.iter().flatten().filter(|entry| is_side_effect(entry)).collect(),
        );
        format!("[Resumed: {} replayed.{refused}{missed}]", counted(self.replayed, "call"))
    }
}

fn is_side_effect(entry: &Recorded) -> bool {
    !entry.answer.is_read_only() && matches!(entry.answer.state, CallState::Done | CallState::Unknown)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn raw(json: &str) -> Box<RawValue> {
        RawValue::from_string(json.to_owned()).unwrap()
    }

    fn recorded(input: &str, state: CallState, text: &str) -> Recorded {
        Recorded { tool: "T".into(), input: raw(input), answer: Answer::new(state, text) }
    }

    #[test]
    fn an_unknown_call_is_refused_however_often_it_is_retried() {
        let mut replay =
            Replay::new(vec![recorded("{}", CallState::Unknown, ""), recorded(r#"{"a":1}"#, CallState::Done, "")]);
        for _ in 0..2 {
            assert_eq!(replay.recall("T", &raw("{}")).unwrap().1.state, CallState::Unknown);
        }
        assert_eq!(
            replay.summary(5, ""),
            r#"[Resumed: 0 calls replayed. Not made again, so check before the next resume: T {} (unknown). Recorded but not reached: T {"a":1}.]"#
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_nth_same_call_gets_the_nth_answer_and_no_more(
            first in prop::collection::vec((0..4u8, any::<bool>()), 0..20),
            second in prop::collection::vec(0..5u8, 0..30),
        ) {
            let state = |done| if done { CallState::Done } else { CallState::Failed };
            let entry = |(at, &(n, done)): (usize, &(u8, bool))| recorded(&format!(r#"{{"n":{n},"z":0}}"#), state(done), &at.to_string());
            let mut replay = Replay::new(first.iter().enumerate().map(entry).collect());
            for (at, &n) in second.iter().enumerate() {
                let nth = second[..at].iter().filter(|&&earlier| earlier == n).count();
                let expected = (0..first.len()).filter(|&index| first[index] == (n, true)).nth(nth);
                let recalled = replay.recall("T", &raw(&format!(r#"{{"z":0,"n":{n}}}"#)));
                prop_assert_eq!(recalled.map(|(index, answer)| (index, answer.text)), expected.map(|index| (index, index.to_string())));
            }
        }
    }
}
