//! What can be told of a call from its tool and arguments alone.

use std::cell::OnceCell;
use std::collections::HashSet;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::shell::Reading;
use super::topics::{Topic, Topics};
use crate::host::{Effect, Host};
use crate::text::words;
use codemode_shared::pattern;

/// How many of a call's words, and of its names, become topics.
const MOST_TOPICS: usize = 2000;
/// A number of up to this many digits may equal an item's id by chance.
const SHORT_DIGITS: usize = 4;
/// A number that is further from the clock than a month is taken for an id.
const NEAR_MS: f64 = 31.0 * 24.0 * 3_600_000.0;

/// One call, read by the traits of its tool.
pub struct Facts {
    /// The tool's name.
    pub tool: String,
    /// Those that change what the call does, with their keys sorted.
    pub arguments: Map<String, Value>,
    /// Equal for two calls that do the same.
    pub identity: String,
    /// Absent for a call that may change anything.
    pub effect: Option<Effect>,
    /// The one file that the call reads or changes.
    pub file: Option<String>,
    /// The shell command, if it is one.
    pub command: Option<String>,
    /// Two calls meet here unless it is certain that neither bears on the other, as with Edits of two files.
    pub reach: Topics,
    reading: Option<Reading>,
    files: OnceCell<Topics>,
    subject: OnceCell<Topics>,
}

impl Facts {
    /// Reads a call.
    pub fn of(host: &Host, tool: &str, input: &RawValue) -> Self {
        let traits = host.tools.get(tool).cloned().unwrap_or_default();
        // Arguments that nest too deep to parse are compared as text.
        let whole = || Map::from_iter([("input".to_owned(), input.get().into())]);
        let mut arguments: Map<String, Value> = serde_json::from_str(input.get()).unwrap_or_else(|_| whole());
        arguments.retain(|name, _| !traits.ignored.iter().flatten().any(|ignored| ignored == name));
        arguments.sort_keys();
        arguments.values_mut().for_each(Value::sort_all_objects);
        let text = |name: &Option<String>| arguments.get(name.as_ref()?)?.as_str().map(str::to_owned);
        let (command, file) = (text(&traits.command), text(&traits.file));
        let reading = command.as_deref().map(Reading::of);
        let mut reach = file.as_deref().map(path_topics).unwrap_or_default();
        if file.is_none() {
            reach.add(Topic::NoFile, Topic::Any);
        }
        reach.add(Topic::Any, Topic::NoFile);
        Self {
            tool: tool.to_owned(),
            identity: format!("{tool} {}", serde_json::json!(arguments)),
            effect: traits.effect.or(reading.as_ref().is_some_and(|it| it.only_reads).then_some(Effect::Reads)),
            files: OnceCell::new(),
            subject: OnceCell::new(),
            file,
            command,
            reach,
            reading,
            arguments,
        }
    }

    /// Whether the call is known to change nothing.
    pub fn only_reads(&self) -> bool {
        matches!(self.effect, Some(Effect::Reads | Effect::Computes))
    }

    /// The first word of a command.
    pub fn program(&self) -> Option<&str> {
        self.reading.as_ref().map(|reading| reading.program.as_str())
    }

    /// Two calls meet here if one could be the other, changed. They have one tool, and Writes have one file too.
    pub fn kind(&self) -> Topics {
        self.file.as_deref().filter(|_| self.effect == Some(Effect::Overwrites)).map_or_else(
            || {
                let mut topics = Topics::default();
                topics.add(Topic::Tool(&self.tool), Topic::Tool(&self.tool));
                topics
            },
            path_topics,
        )
    }

    /// Two calls meet here if they seem to name one file, as `cat log` does with `date >> log` or an Edit of `log`.
    pub fn files(&self) -> &Topics {
        self.files.get_or_init(|| {
            let mut topics = self.file.as_deref().map(path_topics).unwrap_or_default();
            if let Some(name) = self.file.as_deref().and_then(|path| names(path).last()).map(last_part) {
                topics.add(Topic::FileName(name), Topic::Mention(name));
            }
            for name in self.texts().iter().flat_map(|text| names(text)).take(MOST_TOPICS).map(last_part) {
                topics.add(Topic::Mention(name), Topic::FileName(name));
            }
            let operands = self.reading.iter().flat_map(|reading| &reading.operands).flat_map(|text| names(text));
            for operand in operands.filter(|operand| operand.len() > 2).take(MOST_TOPICS) {
                topics.add(Topic::Operand(operand), Topic::Operand(operand));
            }
            topics
        })
    }

    /// As `files`, and also if they share a word, as `mail annika` does with `send({ to: 'annika' })`.
    pub fn subject(&self) -> &Topics {
        self.subject.get_or_init(|| {
            let mut topics = self.files().clone();
            let texts = self.texts();
            for word in texts.iter().flat_map(|text| words(text)).filter(|word| word.len() > 2).take(MOST_TOPICS) {
                topics.add(Topic::Word(word), Topic::Word(word));
            }
            topics
        })
    }

    /// Whether one of `items` is an argument, a name within one, or the last part of either.
    pub fn names_any(&self, items: &HashSet<String>) -> bool {
        let texts = self.texts();
        let operands = self.reading.iter().flat_map(|reading| &reading.operands);
        let wholes = texts.iter().chain(&self.file).chain(operands);
        let mut all = wholes.flat_map(|text| names(text).chain([text.as_str()]));
        all.any(|name| items.contains(name) || items.contains(last_part(name)))
    }

    /// What [`Self::names_any`] goes by, less the short numbers that may be counts or amounts. Such a number must be
    /// an operand, a path's last part, or an argument that is called an id.
    pub fn sure_names(&self) -> Vec<String> {
        let fields = self.fields();
        let operands = || self.reading.iter().flat_map(|reading| &reading.operands);
        let is_id = |key: &str| {
            pattern!(r"(?i:(^|_)(id|iid|number|key|issue|ticket|pr)s?$)|[a-z](Id|ID|Number|Key)s?$").is_match(key)
        };
        let ids = fields.iter().filter(|(key, _)| is_id(key)).map(|(_, text)| text);
        let wholes = fields.iter().map(|(_, text)| text).chain(&self.file).chain(operands());
        let parts = wholes.flat_map(|text| names(text).chain([text.as_str()]));
        let telling = parts.filter(|name| name.len() > SHORT_DIGITS || !name.bytes().all(|c| c.is_ascii_digit()));
        let all = telling.chain(ids.chain(operands()).map(String::as_str));
        all.flat_map(|name| [name, last_part(name)]).map(str::to_owned).collect()
    }

    /// The identity without what may be the time of day, as on a clock or as a count since 1970 that is near `now_ms`.
    pub fn timeless(&self, now_ms: f64) -> String {
        let is_other_number = |text: &str| {
            text.parse().is_ok_and(|count: f64| [count, count * 1000.0].iter().all(|ms| (ms - now_ms).abs() > NEAR_MS))
        };
        let times = pattern!(r"([0-9]{10}|[0-9]{1,2}:[0-9]{2}:[0-9]{2})[0-9.]*").find_iter(&self.identity);
        times
            .filter(|time| !is_other_number(time.as_str()))
            .fold(self.identity.clone(), |rest, time| rest.replacen(time.as_str(), "", 1))
    }

    /// The UUIDs in the arguments.
    pub fn uuids(&self) -> impl Iterator<Item = &str> {
        pattern!("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").find_iter(&self.identity).map(|found| found.as_str())
    }

    fn texts(&self) -> Vec<String> {
        self.fields().into_iter().map(|(_, text)| text).collect()
    }

    /// The strings and numbers in the arguments, by key. A file's tool is about its path alone, so it has none.
    fn fields(&self) -> Vec<(&str, String)> {
        let mut waiting: Vec<_> = self.arguments.iter().filter(|_| self.file.is_none()).collect();
        let mut texts = Vec::new();
        while let Some((key, value)) = waiting.pop() {
            match value {
                Value::String(text) => texts.push((key.as_str(), text.clone())),
                Value::Number(number) => texts.push((key.as_str(), number.to_string())),
                Value::Array(items) => waiting.extend(items.iter().map(|item| (key, item))),
                Value::Object(members) => waiting.extend(members),
                Value::Null | Value::Bool(_) => {}
            }
        }
        texts
    }
}

/// The folder is not known here, so `src/a.js` meets `/work/src/a.js`, and does not meet `/work/lib/a.js`.
fn path_topics(path: &str) -> Topics {
    let parts: Vec<_> = path.trim().split('/').filter(|part| !["", ".", "..", "~"].contains(part)).collect();
    let mut topics = Topics::default();
    topics.add(Topic::Path(&parts), Topic::PathEnd(&parts));
    for start in 0..parts.len() {
        topics.add(Topic::PathEnd(&parts[start..]), Topic::Path(&parts[start..]));
    }
    topics
}

/// What could be paths: `sh -c 'date >out/log'` has `sh`, `-c`, `date` and `out/log`.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let found = text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
    found.map(|name| name.trim_end_matches(['.', '/'])).filter(|name| !name.is_empty())
}

fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    fn facts(tool: &str, input: Value) -> Facts {
        Facts::of(&Host::example(), tool, &to_raw_value(&input).unwrap())
    }

    #[test]
    fn an_operand_is_shared_wherever_it_is_written() {
        let command = |text: &str| facts("Bash", json!({ "command": text }));
        let shares = |text: &&str| command("cd src && cat -n notes").files().meets(command(text).files());
        let sharing = [
            "rm \"notes\"",
            "date>>notes",
            "sh -c 'date >notes; ls'",
            "for f in notes; do rm $f; done",
            "sh <<E\nrm notes\nE",
            "echo \"$(rm notes)\"",
        ];
        let others = ["cd notes && make", "rm -n src", "rm notes.old", "cat other", "make # notes"];
        assert_eq!(sharing.into_iter().find(|text| !shares(text)), None);
        assert_eq!(others.into_iter().find(shares), None);
    }

    #[test]
    fn a_path_meets_any_that_ends_in_it_and_any_call_that_has_no_file() {
        let edit = |path: &str| facts("Edit", json!({ "file_path": path }));
        let own = edit("./src/a.js");
        for (other, meets) in [
            (edit("/work/src/a.js"), true),
            (edit("a.js"), true),
            (edit("/work/lib/a.js"), false),
            (facts("Send", json!({})), true),
        ] {
            assert_eq!([own.reach.meets(&other.reach), other.reach.meets(&own.reach)], [meets; 2]);
        }
    }
}
